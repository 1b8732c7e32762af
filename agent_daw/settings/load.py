"""The player's config, laid over the defaults."""

from __future__ import annotations

import os
import re
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from agent_daw import home
from agent_daw.settings.files import SettingsError, read_model
from agent_daw.settings.model import Server, Settings
from streams.events import map_leaves


@cache
def defaults() -> Settings:
    return Settings.model_validate_json((files("agent_daw.defaults") / "default.json").read_bytes())


def config_file(given: Path | None) -> Path:
    """The file named on the command line, or the one in the config folder."""
    return given or Path(home.config_dir(), "config.json")


def load_settings(given: Path | None = None) -> Settings:
    """Read the config, or raise `SettingsError`. Only a file that was named has to exist."""
    path = config_file(given)
    if given is None and not path.exists():
        return defaults()
    folder = path.resolve().parent
    own = _anchored(read_model(path, Settings), folder)
    try:
        servers = {name: _settled(server, folder) for name, server in own.servers.items()}
        boxes = {name: _settled(box, folder) for name, box in vars(own.mcp).items() if box}
    except SettingsError as error:
        raise SettingsError(f'{path}: a server\'s "defaults": {error}') from None
    mcp = own.mcp.model_copy(update=boxes)
    return over_defaults(own.model_copy(update={"servers": servers, "mcp": mcp}))


def over_defaults(own: Settings) -> Settings:
    """Later pads, buttons and contexts replace earlier ones of the same position or name."""
    base = defaults()
    given_over = {server.bank: name for name, server in own.servers.items() if server.bank}
    contexts = base.encoder.contexts + own.encoder.contexts
    return own.model_copy(
        update={
            "banks": {**base.banks, **given_over, **own.banks},
            "pads": tuple(pad for pad in base.pads if pad.bank not in given_over) + own.pads,
            "function_buttons": base.function_buttons + own.function_buttons,
            "encoder": own.encoder.model_copy(update={"contexts": contexts}),
        }
    )


def expand(text: str) -> str:
    """Replace each `${NAME}` or `${NAME:-fallback}` from the environment."""

    def value(found: re.Match[str]) -> str:
        text = os.environ.get(found[1])
        if (text := text if found[2] is None else text or found[2]) is None:
            raise SettingsError(f"${{{found[1]}}} is not set. Set it, then start agent-daw again.")
        return str(text)

    return re.sub(r"\$\{(\w+)(?::-([^}]*))?\}", value, text)


def _settled(server: Server, folder: Path) -> Server:
    """With the variables in its `defaults` filled in. The others wait until it is started."""
    filled = map_leaves(server.defaults, lambda v: expand(v) if isinstance(v, str) else v)
    relative = server.cwd and not server.cwd.startswith("$")
    cwd = str(folder / os.path.expanduser(server.cwd or "")) if relative else server.cwd
    return server.model_copy(update={"defaults": filled, "cwd": cwd})


def _anchored(value: Any, folder: Path) -> Any:
    """Settings whose paths no longer depend on the working folder."""
    if isinstance(value, Path):
        return folder / value.expanduser()
    if isinstance(value, tuple):
        return tuple(_anchored(part, folder) for part in value)
    if hasattr(value, "model_copy"):
        names = value.model_fields_set - {"pads"}
        return value.model_copy(update={n: _anchored(getattr(value, n), folder) for n in names})
    return value
