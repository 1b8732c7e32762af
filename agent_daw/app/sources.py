"""The files that the player writes: config, behaviours and calibration, and their hot reload."""

from __future__ import annotations

import asyncio
import importlib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from agent_daw import home
from agent_daw.app.wiring import OWN
from agent_daw.behaviour.api import Behaviour
from agent_daw.behaviour.load import Score, load_scores
from agent_daw.settings.files import SettingsError
from agent_daw.settings.load import config_file, load_settings
from agent_daw.settings.model import Observatory, Server, Settings

SETTLE_MS = 50


@dataclass
class Sources:
    """The command line's choices, which outrank the config, and the behaviours last read."""

    config: Path | None = None
    behaviours: Path | None = None
    thoughtbox: str | None = None
    observatory: str | None = None
    scores: dict[Path, Score] = field(default_factory=dict)

    @property
    def behaviours_path(self) -> Path:
        return (self.behaviours or Path(home.config_dir(), "behaviours")).resolve()

    def settings(self) -> Settings:
        """Raises `SettingsError`."""
        settings = load_settings(self.config)
        try:
            if self.thoughtbox:
                mcp = settings.mcp.model_construct(
                    gateway=Server.model_validate({"url": self.thoughtbox})
                )
                settings = settings.model_copy(update={"mcp": mcp})
            if self.observatory:
                url = Observatory.model_validate({"url": self.observatory}).url
                observatory = settings.observatory.model_copy(update={"url": url})
                settings = settings.model_copy(update={"observatory": observatory})
        except ValueError:
            raise SettingsError(
                "--thoughtbox takes a URL like http://localhost:1731/mcp, "
                "and --observatory one like ws://localhost:1729."
            ) from None
        return settings

    def read_behaviours(self) -> tuple[tuple[Behaviour, ...], list[str]]:
        """The last good behaviours of every file, and the faults."""
        reserved = {behaviour.name for behaviour in OWN}
        self.scores = load_scores(self.behaviours_path, self.scores, reserved)
        good = tuple(b for score in self.scores.values() for b in score.behaviours)
        return good, [score.fault for score in self.scores.values() if score.fault]

    async def watch(self, others: Callable[[], list[Path]], changed: Callable[[], None]) -> None:
        """Call `changed` after each save. Folders are watched, so a save by rename is seen too."""
        watchfiles = await asyncio.to_thread(importlib.import_module, "watchfiles")

        def files() -> set[Path]:
            given = (config_file(self.config), self.behaviours_path, *others())
            return {path for each in given for path in (each.absolute(), each.resolve())}

        def folders() -> set[Path]:
            near = {next(p for p in path.parents if p.is_dir()) for path in files()}
            return near | {path for path in files() if path.is_dir()}

        def matters(_: object, name: str) -> bool:
            path = Path(name)
            inside = path.parent in watched and path.suffix in (".py", ".json")
            return inside or any(file.is_relative_to(path) for file in watched)

        while True:
            watched, around = files(), folders()
            async for _ in watchfiles.awatch(
                *around, watch_filter=matters, step=SETTLE_MS, recursive=False
            ):
                changed()
                if (files(), folders()) != (watched, around):
                    break
