"""The files that the player writes: config, behaviours and calibration, and their hot reload."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import aclosing, suppress
from dataclasses import dataclass, field
from pathlib import Path

from agent_daw import late
from agent_daw.app.wiring import OWN
from agent_daw.behaviour.api import Behaviour
from agent_daw.behaviour.load import Score, load_scores
from agent_daw.journal.database import FILE
from agent_daw.settings.files import SettingsError
from agent_daw.settings.load import config_file, load_settings
from agent_daw.settings.model import Observatory, Server, Settings

SETTLE_MS = 50
LOOK_EVERY_MS = 500

Stamps = dict[Path, tuple[int, int, int, int]]


@dataclass
class Sources:
    """The command line's choices, which outrank the config, and the behaviours last read."""

    config: Path | None = None
    behaviours: Path | None = None
    thoughtbox: str | None = None
    observatory: str | None = None
    scores: dict[Path, Score] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._as_read = _stamps(self._own())  # A save before the watch begins counts too.

    @property
    def behaviours_path(self) -> Path:
        """By default, the folder `behaviours` beside the config."""
        return (self.behaviours or config_file(self.config).with_name("behaviours")).resolve()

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
        """Call `changed` after each save, also of `others`, which are files or folders.

        Folders are watched, so a save by rename is seen too. The journal's folder is not, since
        every word stirs it: its files, and those whose folder is yet to be made, are looked at
        twice a second.
        """
        watchfiles = await late.load("watchfiles")

        def folders() -> set[Path]:
            paths = {path for each in (*self._own(), *others()) for path in (each, each.resolve())}
            near = {path if path.is_dir() else path.parent for path in paths}
            return {folder for folder in near if folder.is_dir() and not (folder / FILE).exists()}

        seen = {**_stamps([*self._read(), *others()]), **self._as_read}
        while True:
            watched = folders()
            stirs = watchfiles.awatch(
                *watched,
                watch_filter=None,
                step=SETTLE_MS,
                rust_timeout=LOOK_EVERY_MS,
                yield_on_timeout=True,
                recursive=False,
                ignore_permission_denied=True,
            )
            with suppress(FileNotFoundError):  # A folder went away just now.
                async with aclosing(stirs):
                    async for _ in stirs:
                        if (now := _stamps([*self._own(), *others()])) != seen:
                            seen = now
                            changed()
                        if folders() != watched:
                            break

    def _own(self) -> list[Path]:
        return [config_file(self.config), self.behaviours_path, *self._read()]

    def _read(self) -> list[Path]:
        return [path for score in self.scores.values() for path in score.sources]


def _stamps(paths: Iterable[Path]) -> Stamps:
    """What tells one save from the next, for each file, and for the files in each folder."""
    stamps = {}
    for path in paths:
        for file in [*path.glob("[!.]*.py"), *path.glob("[!.]*.json")] if path.is_dir() else [path]:
            with suppress(OSError):
                stat = file.stat()
                stamps[file] = stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns
    return stamps
