"""The words that name things: key phrases, and the signposts that announce a subject."""

from __future__ import annotations

import re
from functools import lru_cache
from sys import intern

from agent_daw.flight.guess.english import (
    WORD,
    plain,
    spelled_out,
    stem,
    subjects,
    topical,
    vocabulary,
)

Phrase = tuple[str, str, bool]
"""Its stems, its words as said, and whether it stood where a noun would."""

_BEFORE_NOUNS = vocabulary("""
    the a an my our your their his her its this these those some of for about with on in from each
    every per no new old any
""")
_NAME = r"(?:the |my |our )?(?P<name>[\w'’-]+(?: [\w'’-]+){0,2}?)"
_LEAD = r"(?:(?:okay|ok|so|and|right|alright|now|then|um|uh|anyway|yeah|next|also)\b[ ,.]*)"
_ANNOUNCED = re.compile(
    r"\b(?:(?:brings|bring) (?:me|us) (?:on )?to|moving on to|(?:let's|want to) (?:talk|think) "
    r"(?:about|through)|then there's|as for|(?:next|first|last|other) (?:up|thing|topic|item) is"
    r"|on the subject of|turning to"
    rf"|next up,?) {_NAME}(?=\s*(?:[.,:;?!]|$| (?:and|because|which|before|so|i|we|now|is)\b))",
    re.IGNORECASE,
)
_BARE = re.compile(rf"{_LEAD}*{_NAME}(?: first| next| now)?\s*(?:[.:]?$|:)", re.IGNORECASE)


def phrases(text: str) -> tuple[Phrase, ...]:
    """Each topical word, and each pair of them that stand together."""
    found: list[Phrase] = []
    last, last_term, last_noun, start, end = "", "", False, 0, 0
    for word in WORD.finditer(text):
        parts = spelled_out(word[0].lower()) if word[0].isascii() else plain(word[0])
        bare = parts[0] if parts else ""
        term = stem(bare)
        noun = last in _BEFORE_NOUNS
        if topical(term):
            if topical(last_term) and text[end : word.start()] in (" ", "-"):
                noun = last_noun and not bare.endswith(("ed", "ly"))
                found.append((intern(f"{last_term} {term}"), text[start : word.end()], noun))
            found.append((term, intern(word[0][: len(bare)]), noun))
        last, last_term, last_noun, start, end = bare, term, noun, word.start(), word.end()
    return tuple(map(shared, found))


@lru_cache(maxsize=4096)
def shared(phrase: Phrase) -> Phrase:
    """One copy of a phrase that keeps being said."""
    return phrase


def signpost(text: str) -> str | None:
    """The subject that a sentence announces: "So, staffing." or "which brings me to the budget"."""
    found = _ANNOUNCED.search(text) or _BARE.match(text)
    if not found or not subjects(name := found["name"]):
        return None
    words = name.lower().split()
    whole = all(stem(word) or word == "and" for word in words) and "'" not in name
    whole = whole and words[0] not in ("last", "next")
    return name if whole and not words[-1].endswith(("ly", "ed")) else None
