"""A flight as a fold: inputs go in one by one, and a picture can be drawn at any moment."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from datetime import date, datetime

from agent_daw.flight import detect
from agent_daw.flight.draw import Record, draw
from agent_daw.flight.earlier import Summary
from agent_daw.flight.guess import english, options, phrases, split
from agent_daw.flight.guess.talk import Sentence, read
from agent_daw.flight.inputs import Input, Spoken, When
from agent_daw.flight.marks import Act
from agent_daw.flight.picture import Picture, Quote

_PAUSE = 30.0
"""Seconds between two utterances after which the second cannot finish the first."""


class Flight:
    """The same inputs in the same order always give the same picture, with the same ids.

    `add` and `record` belong to one thread. A record is immutable, so `draw` can run on another.
    """

    def __init__(self, inputs: Iterable[Input] = ()) -> None:
        self._sentences: list[Sentence] = []
        self._acts: list[tuple[int, Act]] = []
        self._last: Spoken | None = None
        self._before: list[tuple[int, Sentence | None, Spoken | None]] = []
        for given in inputs:
            self.add(given)

    def add(self, given: Input) -> None:
        if isinstance(given, Spoken):
            self._hear(given)
        else:
            self._acts.append((len(self._sentences), given))

    def rewind(self, utterances: int) -> None:
        """Go back to where only the first `utterances` had been heard."""
        if utterances < len(self._before):
            count, newest, self._last = self._before[utterances]
            self._sentences[max(0, count - 1) :] = [newest] if newest else []
            self._acts = [(heard, act) for heard, act in self._acts if heard <= count]
            del self._before[utterances:]

    def heard(self, utterances: int) -> int:
        """How many sentences the first `utterances` made."""
        known = utterances < len(self._before)
        return self._before[utterances][0] if known else len(self._sentences)

    def record(self) -> Record:
        return Record(tuple(self._sentences), tuple(self._acts), len(self._before))

    def picture(self, earlier: Sequence[Summary] = (), today: date | None = None) -> Picture:
        return draw(self.record(), earlier, today)

    def latest(self, sentences: int = 3) -> str:
        """What is being said now."""
        return " ".join(sentence.text for sentence in self._sentences[-sentences:])

    def _hear(self, spoken: Spoken) -> None:
        newest = self._sentences[-1] if self._sentences else None
        self._before.append((len(self._sentences), newest, self._last))
        for n, (offset, text) in enumerate(split.sentences(spoken.text)):
            id, quote = f"s{spoken.id}.{offset}", Quote(text, spoken.at, (spoken.id,))
            if n == 0 and self._finishes_the_last(spoken, text):
                start = self._sentences.pop()
                ids = (*start.quote.utterances, spoken.id)
                id, quote = start.id, Quote(f"{start.text} {text}", start.quote.at, ids)
            self._sentences.append(read(id, quote, self.latest(1)))
            self._last = spoken

    def _finishes_the_last(self, spoken: Spoken, text: str) -> bool:
        last = self._last
        if not last or last.speaker != spoken.speaker or _between(last.at, spoken.at) > _PAUSE:
            return False
        recent = self._sentences[-4:]
        # Typed words may sit beside dictation with no marks, which also has no capitals.
        cased = not last.text.islower() or not recent[-1].text.islower()
        marked = cased and any(s.ending in (".", "?") for s in recent)
        punctuated = marked or bool(split.ending(text))
        return split.continues(recent[-1].text, text, punctuated)


def clear_caches() -> None:
    """Drop the words that speed-ups keep in memory. Call it when words are forgotten."""
    detect.forget()
    words = (english.spelled_out, english.stem, phrases.shared)
    for cached in (options.offered, options.chosen, *words):
        cached.cache_clear()


def _between(earlier: When, later: When) -> float:
    if earlier is None or later is None:
        return 0.0
    start, end = (at.timestamp() if isinstance(at, datetime) else at for at in (earlier, later))
    return end - start
