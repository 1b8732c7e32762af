"""Match a sentence against the phrases of `cues.toml`."""

from __future__ import annotations

import re
import tomllib
from pathlib import Path

from agent_daw.flight.guess.english import LEAD_INS

_TABLES = tomllib.loads(Path(__file__).with_name("cues.toml").read_text(encoding="utf-8"))


def _one_line(table: str) -> str:
    return re.sub(r"\n\s*\|?", "|", table.strip())


def _compile(table: str) -> re.Pattern[str]:
    shorthand = _TABLES["shorthand"]
    pattern = re.sub("|".join(shorthand), lambda name: shorthand[name[0]].strip(), table)
    return re.compile(" (?:" + re.sub(r"\((?!\?)", "(?:", _one_line(pattern)) + ") ")


_CUES = {name: _compile(table) for name, table in _TABLES["cues"].items()}


def cues(words: list[str]) -> frozenset[str]:
    """The names of the cues that a sentence's plain words match."""
    start = next((at for at, word in enumerate(words) if word not in LEAD_INS), len(words))
    line = f" {' '.join([*words[:start], '<', *words[start:]])} > "
    return frozenset(name for name, pattern in _CUES.items() if pattern.search(line))
