"""Match a sentence against the phrases of `cues.toml`."""

from __future__ import annotations

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from agent_daw.flight.guess.english import LEAD_INS

_TABLES = tomllib.loads(Path(__file__).with_name("cues.toml").read_text(encoding="utf-8"))
_START = re.compile(r"WE |< |[a-z](?![?*+])")


def _one_line(table: str) -> str:
    return re.sub(r"\n\s*\|?", "|", table.strip())


def _grouped(pattern: str) -> str:
    """Gather the phrases that start alike, so that one comparison rules them all out."""
    by_start: defaultdict[str, list[str]] = defaultdict(list)
    depth = start = 0
    for mark in re.finditer(r"[()|]|$", pattern):
        depth += (mark[0] == "(") - (mark[0] == ")")
        if not depth and mark[0] != ")":
            phrase, start = pattern[start : mark.start()], mark.end()
            for each in _spread(phrase):
                head = shared[0] if (shared := _START.match(each)) else ""
                by_start[head].append(each.removeprefix(head))
    return "|".join(f"{head}({'|'.join(rests)})" for head, rests in by_start.items())


def _spread(phrase: str) -> list[str]:
    """Turn "(is|are) urgent" into "is urgent" and "are urgent"."""
    either = re.fullmatch(r"\(([a-z |]+)\)( .*)", phrase)
    return [first + either[2] for first in either[1].split("|")] if either else [phrase]


def _compile(table: str) -> re.Pattern[str]:
    shorthand = _TABLES["shorthand"]
    grouped = _grouped(_one_line(table))
    pattern = re.sub("|".join(shorthand), lambda name: shorthand[name[0]].strip(), grouped)
    return re.compile(" (?:" + re.sub(r"\((?!\?)", "(?:", _one_line(pattern)) + ") ")


_CUES = {name: _compile(table) for name, table in _TABLES["cues"].items()}
_ALONE = [(name, cue.search) for name, cue in _CUES.items() if name not in _TABLES["beside"]]
_BESIDE = [(name, needs, _CUES[name].search) for name, needs in _TABLES["beside"].items()]


def cues(words: list[str], traits: Iterable[str]) -> frozenset[str]:
    """A sentence's `traits`, with the names of the cues that its plain words match."""
    start = next((at for at, word in enumerate(words) if word not in LEAD_INS), len(words))
    line = f" {' '.join([*words[:start], '<', *words[start:]])} > "
    found = {*traits, *(name for name, search in _ALONE if search(line))}
    return frozenset(found).union(
        name for name, needs, search in _BESIDE if not found.isdisjoint(needs) and search(line)
    )
