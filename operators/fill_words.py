from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

from reactivex import operators as ops

from operators.base import Operator
from streams.events import (
    Call,
    Refused,
    Sentence,
    Spoken,
    first_sentence,
    join_sentences,
    map_leaves,
    replace,
)

SLUG_WORDS = 6
SLUG_LENGTH = 48


def fill_words() -> Operator[Call, Call]:
    """Put a call's words in the place of its `Spoken` arguments.

    calls  -a---b-    a took "Approve. It is sound."  b took "Don't approve."
    out    -A---F-    A has verdict "approve" and reasoning "It is sound."  F failed
    """
    return ops.map(_filled)


def slug(text: str) -> str:
    """The opening words in `a-z0-9-`; empty when there are none in that alphabet."""
    bare = unicodedata.normalize("NFKD", re.sub("['’]", "", text)).encode("ascii", "ignore")
    words = re.findall(r"[a-z0-9]+", bare.decode().lower())
    return "-".join(words[:SLUG_WORDS])[:SLUG_LENGTH].rstrip("-")


def _filled(call: Call) -> Call:
    if call.phase != "struck":
        return call
    try:
        return replace(call, args=map_leaves(call.args, lambda leaf: _fill(leaf, call.words)))
    except Refused as refusal:
        return call.at("failed", str(refusal))


def _fill(slot: Any, words: Sequence[Sentence]) -> Any:
    if not isinstance(slot, Spoken):
        return slot
    if not words:
        return ... if slot.default is None else slot.default
    opening = first_sentence(words)
    if slot.choices is not None:
        return _choose(join_sentences(opening), slot.choices)
    if slot.part == "slug":
        return slug(join_sentences(opening))
    part = {"passage": words, "title": opening, "rest": words[len(opening) :]}[slot.part]
    return slot.prefix + join_sentences(part)


def _plain(text: str) -> str:
    """Without the case and punctuation that a recogniser adds at will. A question stays one."""
    return " ".join(
        re.sub(r"""[-_–—.,!;:…"“”。]""", " ", re.sub("['’]", "", text.casefold())).split()
    )


def _choose(said: str, choices: Mapping[str, Sequence[str]]) -> str:
    plain = _plain(said)
    for value, forms in choices.items():
        if plain and plain in map(_plain, (value, *forms)):
            return value
    raise Refused(f"Say one of these, as a sentence of its own: {', '.join(choices)}.")
