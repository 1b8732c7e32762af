"""Titles and names made from dictated words."""

from __future__ import annotations

import re
import unicodedata

from agent_daw.reasoning.markers import parse_marker

TITLE_LENGTH = 80
SLUG_LENGTH = 48

_END = re.compile(r"""[.!?…]["'”’)\]]{0,3}(?=\s|$)|[。！？]+|\n""")
_ABBREVIATION = re.compile(r"\b(?:mr|mrs|ms|dr|prof|vs|e\.g|i\.e|cf|approx)$", re.IGNORECASE)


def first_sentence(text: str) -> tuple[str, str]:
    """The first sentence, with its closing mark, and the rest."""
    text = text.strip()
    for end in _END.finditer(text):
        shortened = _ABBREVIATION.search(text, max(0, end.start() - 6), end.start())
        if not (shortened and end[0] == "."):
            return text[: end.end()].strip(), text[end.end() :].strip()
    return text, ""


def title_of(text: str) -> str:
    """The first sentence without its marker or full stop, on one line, cut at a word if long."""
    sentence, _ = first_sentence(parse_marker(text).text)
    title = " ".join(sentence.split())
    title = title.rstrip(".。") or title
    if len(title) <= TITLE_LENGTH:
        return title
    cut = title[: TITLE_LENGTH - 1]
    whole_words = cut.rpartition(" ")[0]
    return (whole_words if len(whole_words) > TITLE_LENGTH // 2 else cut).rstrip(",;: ") + "…"


def slug(name: str) -> str:
    """A name as `a-z`, `0-9` and hyphens. Empty when it has no Latin letter or digit."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    bare = "".join(c for c in letters if not unicodedata.combining(c) and c not in "'’")
    return "-".join(re.findall(r"[a-z0-9]+", bare))[:SLUG_LENGTH].rstrip("-")
