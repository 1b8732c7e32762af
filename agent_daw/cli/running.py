"""Reaching the bridge that has a data folder, if one has."""

from __future__ import annotations

import json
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


def post(folder: Path, route: str, **body: Any) -> dict[str, Any]:
    """The bridge's answer. Its refusal, or its silence, ends the command."""
    try:
        port, token = int((folder / "port").read_text()), (folder / "token").read_text().strip()
        connection = HTTPConnection("127.0.0.1", port, timeout=PATIENCE)
        connection.request("POST", route, json.dumps(body), {"Authorization": f"Bearer {token}"})
        with connection.getresponse() as response:
            reply = dict(json.load(response))
        connection.close()
    except (OSError, ValueError, HTTPException):
        raise SystemExit(
            f"Agent DAW has the data folder {folder}, but does not answer. "
            "It may be starting or stopping: try again."
        ) from None
    if "error" in reply:
        raise SystemExit(reply["error"])
    return reply
