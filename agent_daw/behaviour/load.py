"""Reading the player's behaviours from their Python files."""

from __future__ import annotations

import sys
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

from pydantic import ValidationError

from agent_daw.behaviour.api import Behaviour
from agent_daw.behaviour.host import describe_error


@dataclass(frozen=True)
class Score:
    """A file's last good behaviours, and what is wrong with it now, if anything."""

    source: bytes = b""
    behaviours: tuple[Behaviour, ...] = ()
    fault: str = ""


def behaviour_files(where: Path) -> list[Path]:
    """The file itself, or a folder's Python files, but for tests and names that start with `_`."""
    if not where.is_dir():
        return [where] if where.exists() else []
    skipped = ("test_", "conftest", "_", ".")
    return [path for path in sorted(where.glob("*.py")) if not path.name.startswith(skipped)]


def load_scores(where: Path, before: dict[Path, Score], reserved: set[str]) -> dict[Path, Score]:
    """Run each file that has changed. One that fails keeps its last good behaviours."""
    scores: dict[Path, Score] = {}
    for path in behaviour_files(where):
        taken = reserved | {b.name for score in scores.values() for b in score.behaviours}
        scores[path] = _load(path, before.get(path, Score()), taken)
    return scores


def _load(path: Path, last: Score, taken: set[str]) -> Score:
    source = last.source
    try:
        source = path.read_bytes()
        if source == last.source and not last.fault:
            return last
        found = _run(path, source)
        if clash := taken & {behaviour.name for behaviour in found}:
            raise ValueError(f'another behaviour is called "{min(clash)}". Rename this one')
        return Score(source, found)
    except SyntaxError as error:
        fault = f"{path.name}, line {error.lineno}: SyntaxError: {error.msg}"
    except ValidationError as error:
        causes = (f"{fault['loc'][0]}: {fault['msg']}" for fault in error.errors())
        plain = ValueError("; ".join(causes)).with_traceback(error.__traceback__)
        fault = describe_error("Loading", plain, str(path))
    except (Exception, SystemExit) as error:
        fault = describe_error("Loading", error, str(path))
        fault = fault if path.name in fault else f"{path.name}: {fault}"
    return Score(source, last.behaviours, fault)


def _run(path: Path, source: bytes) -> tuple[Behaviour, ...]:
    """Compile the bytes themselves: cached bytecode can miss two saves within one second."""
    module = ModuleType(f"agent_daw_behaviours.{path.stem}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    sys.path.append(str(path.parent))
    try:
        exec(compile(source, str(path), "exec", dont_inherit=True), vars(module))
    finally:
        sys.path.remove(str(path.parent))
    found = [value for value in vars(module).values() if isinstance(value, Behaviour)]
    elsewhere = {other.stem for other in behaviour_files(path.parent)}
    return tuple({b.name: b for b in found if b.play.__module__ not in elsewhere}.values())
