"""Reaching the bridge that has a data folder, if one has."""

from __future__ import annotations

import json
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

PATIENCE = 120


def is_running(folder: Path) -> bool:
    """The lock tells, since a crash leaves the `port` file behind."""
    if not (folder / "lock").exists():
        return False
    try:
        with FileLock(folder / "lock", blocking=False):
            return False
    except Timeout:
        return True
    except OSError:
        return False


def ask(
    folder: Path, route: str, body: dict[str, Any] | None = None, patience: float = PATIENCE
) -> tuple[int, dict[str, Any]] | None:
    """The bridge's port and its answer, or None if it gives none. With a `body`, it is a POST."""
    method, content = ("GET", None) if body is None else ("POST", json.dumps(body))
    try:
        port, token = int((folder / "port").read_text()), (folder / "token").read_text().strip()
        with closing(HTTPConnection("127.0.0.1", port, timeout=patience)) as connection:
            connection.request(method, route, content, {"Authorization": f"Bearer {token}"})
            return port, dict(json.load(connection.getresponse()))
    except (OSError, ValueError, HTTPException):
        return None


def post(folder: Path, route: str, **body: Any) -> dict[str, Any]:
    """The bridge's answer. Its refusal, or its silence, ends the command."""
    if not (answered := ask(folder, route, body)):
        raise SystemExit(
            f"Agent DAW has the data folder {folder}, but does not answer. "
            "It may be starting or stopping: try again."
        )
    _, reply = answered
    if "error" in reply:
        raise SystemExit(reply["error"])
    return reply
