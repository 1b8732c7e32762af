"""Items that bear on what is being said now."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from agent_daw.flight.earlier import Kept, Summary
from agent_daw.flight.guess.english import subjects
from agent_daw.flight.inputs import Heading
from agent_daw.flight.picture import Item, Picture, Quote

Why = Literal["neighbour", "similar", "same tag", "earlier flight"]
Period = tuple[datetime | None, datetime | None]

_SIMILAR = 0.4


@dataclass(frozen=True, slots=True)
class Related:
    """An item of this flight, or of the earlier one that `flight` names."""

    id: str
    heading: Heading
    text: str
    quote: Quote
    why: Why
    score: float
    flight: str | None = None


def related(
    picture: Picture, now: str, earlier: Sequence[Summary] = (), period: Period = (None, None)
) -> tuple[Related, ...]:
    """What bears on the words `now`, best first. What they themselves say is left out."""
    focus = frozenset(subjects(now))
    since, until = period
    found = list(_in_this_flight(picture, now, focus))
    for summary in earlier:
        if (since and summary.ended < since) or (until and summary.ended > until):
            continue
        for kept in summary.items:
            if (likeness := _likeness(kept, focus)) >= _SIMILAR:
                found.append(_related(kept, "earlier flight", 0.9 * likeness, summary.id))
    return tuple(sorted(found, key=lambda item: -item.score))


def _in_this_flight(picture: Picture, now: str, focus: frozenset[str]) -> Iterator[Related]:
    """In the graph, the options of a choice are neighbours, and so are connected themes."""
    alike = [(item, _likeness(item, focus)) for item in picture]
    choices = {item.branch_point for item, likeness in alike if likeness >= _SIMILAR} - {None}
    theme = picture.altitude[-1].theme if picture.altitude else None
    linked = {id for link in picture.connections if theme in link.themes for id in link.themes}
    tagged = Counter(tag for item in picture for tag in item.tags)
    shared_tags = {tag for tag in tagged if not focus.isdisjoint(subjects(tag))}
    for item, likeness in alike:
        if item.text in now:
            continue
        tags = shared_tags.intersection(item.tags)
        if likeness >= _SIMILAR:
            yield _related(item, "similar", likeness)
        elif item.branch_point in choices:
            yield _related(item, "neighbour", 0.5)
        elif item.theme != theme and tags:
            yield _related(item, "same tag", 0.2 + 0.2 / min(tagged[tag] for tag in tags))
        elif item.theme != theme and item.theme in linked:
            yield _related(item, "neighbour", 0.2 * item.score)


def _likeness(item: Item | Kept, focus: frozenset[str]) -> float:
    own = subjects(item.text)
    shared = len(focus.intersection(own))
    return shared / max(2, min(len(own), len(focus) + 2))


def _related(item: Item | Kept, why: Why, score: float, flight: str | None = None) -> Related:
    return Related(item.id, item.heading, item.text, item.quote, why, round(score, 2), flight)
