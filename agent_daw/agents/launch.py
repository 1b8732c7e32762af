"""What passes between a launched agent's pad and the thread that speaks ACP to it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from agent_daw.agents.board import Verdict


class Launch(Protocol):
    """An entry of the config's `agents`."""

    @property
    def name(self) -> str: ...
    @property
    def command(self) -> str: ...
    @property
    def args(self) -> Sequence[str]: ...
    @property
    def folder(self) -> str | Path | None: ...
    @property
    def env(self) -> Mapping[str, str]: ...


def folder_of(launch: Launch) -> Path:
    return Path(launch.folder or ".").expanduser().absolute()


@dataclass(frozen=True, slots=True)
class Progress:
    """A step of a turn: more of the answer, a new activity, or only a sign of life."""

    text: str = ""
    doing: str = ""
    tool: bool = False


@dataclass(frozen=True, slots=True)
class Permission:
    """A tool call that waits for a verdict. `once` is false if it can only be allowed for good."""

    call_id: str
    gist: str
    text: str
    once: bool


class Listener(Protocol):
    """Hears a child, on the instrument's loop."""

    def progress(self, step: Progress) -> None: ...
    async def permit(self, request: Permission) -> Verdict | None: ...


class TurnFailed(Exception):
    """The agent answered a prompt with an error, and lives on."""


class Crashed(Exception):
    """The agent has ended or cannot be used. Lines after the first are from its stderr."""
