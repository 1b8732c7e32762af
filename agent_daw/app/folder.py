"""The data folder: the player's alone, and one bridge's at a time."""

from __future__ import annotations

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from agent_daw.settings.files import write_text


def make_private(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    if folder.stat().st_mode & 0o077:
        folder.chmod(0o700)


@contextmanager
def occupy(folder: Path) -> Iterator[None]:
    """Hold the folder's lock, or exit with the reason."""
    lock = FileLock(folder / "lock", blocking=False)
    port = folder / "port"
    try:
        make_private(folder)
        lock.acquire()
    except Timeout:
        where = f" at http://127.0.0.1:{port.read_text().strip()}" if port.exists() else ""
        raise SystemExit(
            f"Agent DAW is already running{where} with the data folder {folder}. "
            "Stop it, or choose another folder with --data-dir."
        ) from None
    except OSError as error:
        raise SystemExit(
            f"The data folder {folder} cannot be used: {error.strerror}. "
            "Make it writable, or choose another with --data-dir."
        ) from None
    try:
        yield
    finally:
        port.unlink(missing_ok=True)
        lock.release()


def token(folder: Path, name: str) -> str:
    """The token kept under `name`, made on first use. It outlives restarts."""
    path = folder / name
    if (
        not path.exists()
        or not path.read_bytes().strip().replace(b"-", b"").replace(b"_", b"").isalnum()
    ):
        write_text(path, secrets.token_urlsafe(32))
    return path.read_text().strip()
