"""Which git branch a folder is on."""

from __future__ import annotations

from pathlib import Path


def branch_of(folder: Path) -> str:
    """The branch, the start of a detached commit's hash, or "" outside a repository."""
    try:
        for place in (folder, *folder.parents):
            git = place / ".git"
            if git.is_file():  # A worktree or a submodule names its real git folder.
                git = place / _first_line(git).removeprefix("gitdir: ")
            if (git / "HEAD").is_file():
                head = _first_line(git / "HEAD")
                return head.removeprefix("ref: refs/heads/") if " " in head else head[:7]
    except (OSError, ValueError):
        pass
    return ""


def _first_line(path: Path) -> str:
    with path.open(encoding="utf-8") as file:
        return file.readline(4096).strip()
