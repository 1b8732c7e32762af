"""Draw the picture of a flight from its record."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime

from agent_daw.flight.earlier import Summary
from agent_daw.flight.guess.dates import horizon
from agent_daw.flight.guess.english import subjects
from agent_daw.flight.guess.paths import Paths
from agent_daw.flight.guess.plan import plan
from agent_daw.flight.guess.questions import questions
from agent_daw.flight.guess.shape import Shape
from agent_daw.flight.guess.talk import Sentence, Talk
from agent_daw.flight.guess.threads import threads
from agent_daw.flight.inputs import HEADINGS, Heading
from agent_daw.flight.marks import Act, Board
from agent_daw.flight.picture import HORIZONS, Horizon, Item, Picture

_UNDATED: dict[Heading, Horizon] = {
    "implement_now": "this_week",
    "needs_work": "this_month",
    "future": "future",
}
_TAGS = 4


@dataclass(frozen=True, slots=True)
class Record:
    """A flight at one moment. Each act comes with the number of sentences heard before it."""

    sentences: tuple[Sentence, ...]
    acts: tuple[tuple[int, Act], ...]
    utterances: int


def draw(record: Record, earlier: Sequence[Summary] = (), today: date | None = None) -> Picture:
    """The roadmap counts from `today`, or else from the day of the last words."""
    talk = Talk(record.sentences)
    board = Board(talk, record.acts)
    paths = Paths(talk, board.decisions())
    shape = Shape(talk)
    start, end = (talk[0].quote.at, talk[-1].quote.at) if talk.sentences else (None, None)
    today = today or (end.date() if isinstance(end, datetime) else None)
    placed = board.lay_over(_guesses(talk, paths))
    placed.sort(key=lambda p: (not p[1].players, p[1].source != "agent", -p[1].score, p[0]))
    lists: dict[Heading, list[Item]] = {heading: [] for heading in HEADINGS}
    for at, item in placed:
        lists[item.heading].append(_finished(item, at, talk, shape, today))
    return Picture(
        utterances=record.utterances,
        words=sum(len(sentence.text.split()) for sentence in talk.sentences),
        start=start,
        end=end,
        items={heading: tuple(items) for heading, items in lists.items()},
        roadmap=_roadmap(lists),
        branch_points=tuple(paths.branch_points()),
        themes=tuple(shape.themes(board.theme_names())),
        altitude=tuple(shape.altitude()),
        connections=tuple(shape.connections()),
        gravity_wells=tuple(shape.wells(earlier)),
    )


def _guesses(talk: Talk, paths: Paths) -> Iterator[tuple[int, Item]]:
    """A sentence goes to the first reading that claims it."""
    yield from paths.items()
    used = paths.used()
    for reading in (questions, plan, paths.undecided, threads):
        found = list(reading(talk, used))
        used.update(at for at, _ in found)
        yield from found


def _finished(item: Item, at: int, talk: Talk, shape: Shape, today: date | None) -> Item:
    known = [term for term in subjects(item.text) if term in talk.places]
    tags = sorted(known, key=talk.rarity)[:_TAGS]
    due = item.due
    if due and due.day and today:
        due = replace(due, horizon=horizon(due.day, today))
    return replace(
        item,
        score=round(item.score, 2),
        due=due,
        theme=shape.theme_at[at] if at >= 0 else None,
        tags=tuple(filter(None, map(shape.spelling, tags))),
    )


def _roadmap(lists: Mapping[Heading, list[Item]]) -> dict[Horizon, tuple[Item, ...]]:
    """What has a spoken date comes first."""
    columns: dict[Horizon, list[Item]] = {name: [] for name in HORIZONS}
    for heading, undated in _UNDATED.items():
        for item in lists[heading]:
            moved_out = heading == "future" and item.source != "guess"
            columns[item.due.horizon if item.due and not moved_out else undated].append(item)
    return {name: tuple(sorted(items, key=lambda i: not i.due)) for name, items in columns.items()}
