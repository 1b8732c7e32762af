"""Sentences, each read once as it arrives, and an index of where their words recur."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from sys import intern
from typing import Any

from agent_daw.flight import detect
from agent_daw.flight.guess import split
from agent_daw.flight.guess.cues import cues
from agent_daw.flight.guess.dates import spoken_date
from agent_daw.flight.guess.english import NUMBERS, plain, stem, topical
from agent_daw.flight.guess.phrases import Phrase, phrases, signpost
from agent_daw.flight.inputs import Heading
from agent_daw.flight.picture import Due, Item, Quote

_LOOK_AHEAD = 30


@dataclass(frozen=True, slots=True)
class Sentence:
    """A sentence and what can be told from it alone. Its id is where it starts in the journal."""

    id: str
    quote: Quote
    length: int
    first: str
    ending: str
    stems: tuple[str, ...]
    subjects: tuple[str, ...]
    phrases: tuple[Phrase, ...]
    signpost: str | None
    cues: frozenset[str]
    due: Due | None
    unfinished: float
    suggestion: float

    @property
    def text(self) -> str:
        return self.quote.text

    @property
    def terms(self) -> frozenset[str]:
        """Made when asked for, since a set is five times the size of `stems`."""
        return frozenset(self.stems)

    def has(self, *names: str) -> bool:
        return not self.cues.isdisjoint(names)


@lru_cache(maxsize=4096)
def _shared(cues: frozenset[str]) -> frozenset[str]:
    """Most sentences have the same few cues, so they share one set."""
    return cues


def read(id: str, quote: Quote, before: str) -> Sentence:
    words = plain(quote.text)
    stems = dict.fromkeys(filter(None, map(stem, words)))
    scores = detect.scores(quote.text, before)
    ending = split.ending(quote.text)
    hedged = split.hedged(quote.text)
    traits = {
        "unmarked": ending in ("", "…"),
        "hangs": split.hangs(words) and not hedged,
        "dangles": split.dangles(words) and not hedged,
        "restarts": split.restarts(quote.text),
        "number": any(word in NUMBERS or word[0].isdigit() for word in words),
        "or": not {"or", "versus", "between", "instead", "rather"}.isdisjoint(words),
    }
    found = cues(words, (name for name, holds in traits.items() if holds))
    opens_as_question = "asks" in found and scores["question"] >= (0.03 if ending else 0.15)
    unmarked = not ending and scores["question"] >= 0.8
    if ending == "?" or (ending != "…" and (opens_as_question or unmarked)):
        found |= {"question"}
    return Sentence(
        id=id,
        quote=quote,
        length=len(words),
        first=intern(next((w for w in words if w not in ("and", "but", "so", "okay")), "")),
        ending=ending,
        stems=tuple(stems),
        subjects=tuple(filter(topical, stems)),
        phrases=phrases(quote.text),
        signpost=signpost(quote.text),
        cues=_shared(found),
        due=spoken_date(" ".join(words), quote.at),
        unfinished=scores["unfinished"],
        suggestion=scores["suggestion"],
    )


class Talk:
    """All the sentences so far, by position."""

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self.sentences = sentences
        self.places: defaultdict[str, list[int]] = defaultdict(list)
        for at, sentence in enumerate(sentences):
            for term in sentence.subjects:
                self.places[term].append(at)

    def __getitem__(self, at: int) -> Sentence:
        return self.sentences[at]

    def after(self, at: int, count: int) -> range:
        return range(at + 1, min(at + 1 + count, len(self.sentences)))

    def before(self, at: int, count: int) -> range:
        """Nearest first."""
        return range(at - 1, max(-1, at - 1 - count), -1)

    def rarity(self, term: str) -> float:
        """1 for a term said once or twice, and less the more often it is said."""
        return 1 / math.sqrt(max(1.0, len(self.places.get(term, ())) / 2))

    def mentions(self, terms: Iterable[str], after: int) -> list[tuple[int, list[str]]]:
        """The next sentences that use any of `terms`, in order, each with those that it uses."""
        found: defaultdict[int, list[str]] = defaultdict(list)
        for term in terms:
            places = self.places.get(term, [])
            start = bisect_right(places, after)
            for at in places[start : start + _LOOK_AHEAD]:
                found[at].append(term)
        return sorted(found.items())

    def weight(self, at: int) -> float:
        """From 0 to 1: how much a sentence says, and how much of that the flight dwells on."""
        pull = sum(1.3 - self.rarity(term) for term in self[at].subjects)
        return pull / (pull + 2)

    def item(self, at: int, heading: Heading, kind: str, score: float, **more: Any) -> Item:
        sentence = self[at]
        context = next((self[n].quote for n in self.before(at, 3) if self[n].subjects), None)
        fields = {"id": sentence.id, "text": sentence.text, "context": context, **more}
        return Item(heading=heading, kind=kind, quote=sentence.quote, score=score, **fields)
