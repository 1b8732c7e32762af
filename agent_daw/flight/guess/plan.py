"""The birth plan: what the speaker means to do, has yet to work out, or puts off."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import replace

from agent_daw.flight.guess.english import vocabulary
from agent_daw.flight.guess.talk import Sentence, Talk
from agent_daw.flight.guess.threads import broken_off
from agent_daw.flight.inputs import Heading
from agent_daw.flight.picture import Item

_POINTING_BACK = frozenset({"that", "it", "this", "which", "not", "let", "maybe", "because"})
_INTENTS = vocabulary("later unready simmers must will orders leans todo task floats")
_KINDS: dict[Heading, str] = {"implement_now": "task", "needs_work": "unready", "future": "parked"}


def plan(talk: Talk, used: Collection[int]) -> Iterator[tuple[int, Item]]:
    """Each intention once, with the sentences that repeat it as its echoes."""
    found: dict[int, Item] = {}
    for at, sentence in enumerate(talk.sentences):
        if sentence.cues.isdisjoint(_INTENTS):
            continue
        heading = _heading(sentence) or _completed(talk, at)
        if not heading or (at in used and not (sentence.due and heading == "implement_now")):
            continue
        if broken_off(talk, at) or any(talk[n].has("withdraws") for n in talk.after(at, 1)):
            continue
        about = _about(talk, at, heading)
        if about is None or (about != at and about in used):
            continue
        if about in found and found[about].heading == heading:
            found[about] = replace(found[about], due=found[about].due or sentence.due)
            continue
        pressing = sentence.due.horizon == "this_week" if sentence.due else sentence.has("todo")
        score = 0.3 + talk.weight(about) / 3 + (0.3 if pressing else 0.1 if sentence.due else 0)
        outcome = None if about == at else sentence.quote
        afterthought = (talk[n].due for n in talk.after(at, 1) if len(talk[n].terms) <= 2)
        due = sentence.due or talk[about].due or next(afterthought, None)
        found[about] = talk.item(about, heading, _KINDS[heading], score, due=due, outcome=outcome)
    yield from _merged(talk, found)


def _heading(sentence: Sentence) -> Heading | None:
    if sentence.has("question", "reported"):
        return None
    due = sentence.due
    soon = due is not None and due.horizon != "future"
    if sentence.has("later") and sentence.has("wishes") and not (soon or sentence.has("past")):
        return "future"
    if sentence.has("unready", "simmers"):
        return "needs_work"
    if sentence.has("supposes", "rejects", "chatter", "agenda", "habit") and not sentence.has(
        "todo"
    ):
        return None
    dated = (due and sentence.has("must", "will", "orders")) or sentence.has("soon")
    dated = dated and (sentence.has("task", "chore") or not sentence.has("past"))
    if due and due.words == "right now":
        dated = sentence.has("leans", "must") and sentence.text.rstrip(".!").endswith("now")
    if (
        sentence.has("todo")
        or dated
        or (sentence.has("task", "chore") and not sentence.has("idea"))
    ):
        put_off = due and not soon and due.words.startswith(("next", "in "))
        return "future" if put_off else "implement_now"
    return None


def _completed(talk: Talk, at: int) -> Heading | None:
    """A pause may part an intention from its time: "I'll sand the door" … "tomorrow"."""
    sentence = talk[at]
    if not (sentence.subjects and sentence.has("will", "must", "floats")):
        return None
    if sentence.has("question", "past", "agenda", "chatter", "reported"):
        return None
    for n in (*talk.after(at, 1), *talk.before(at, 1)):
        time = talk[n]
        if time.length > 4 or (time.subjects and not time.has("later")) or time.has("must", "will"):
            continue
        if time.has("later") and n < at:
            return "future"
        if time.due and sentence.has("will", "must") and not sentence.has("supposes"):
            return "future" if time.due.horizon == "future" else "implement_now"
    return None


def _about(talk: Talk, at: int, heading: Heading) -> int | None:
    """The sentence that says what is meant: "Park that for later" means the one before."""
    sentence = talk[at]
    points_back = heading != "implement_now" and sentence.first in _POINTING_BACK
    named = sentence.subjects or (heading == "implement_now" and len(sentence.terms) > 3)
    earlier = [n for n in talk.before(at, 3) if talk[n].subjects]
    if sentence.has("defers") and earlier:
        asked = (n for n in talk.before(at, 4) if talk[n].has("question", "or"))
        return next(asked, earlier[0])
    if points_back:
        for n in earlier:
            if _heading(talk[n]) == heading or (talk[n].has("idea") and len(sentence.subjects) < 3):
                return n
    if named:
        return at
    if heading == "implement_now" and not sentence.due:
        return None
    return next((n for n in earlier if not talk[n].has("question")), None)


def _numbered_apart(one: Sentence, other: Sentence) -> bool:
    """Fixing ticket 12 is not fixing ticket 13."""
    first, second = ({term for term in s.terms if term.isdigit()} for s in (one, other))
    return bool(first - second and second - first)


def _merged(talk: Talk, found: dict[int, Item]) -> Iterator[tuple[int, Item]]:
    """A repeat keeps the first id, and takes the newest heading and date."""
    repeats: set[int] = set()
    said: set[frozenset[str]] = set()
    for at, item in sorted(found.items()):
        if at in repeats or talk[at].terms in said:
            continue
        said.add(talk[at].terms)
        subjects = talk[at].subjects
        again = [
            n
            for n, shared in talk.mentions(subjects, at)
            if n in found
            and n not in repeats
            and len(shared) >= 0.67 * max(len(subjects), len(talk[n].subjects))
            and len(talk[n].terms & talk[at].terms) > 1
            and not _numbered_apart(talk[at], talk[n])
        ]
        if again:
            repeats.update(again)
            newest = found[again[-1]]
            item = replace(
                item,
                heading=newest.heading,
                kind=newest.kind,
                due=newest.due or (item.due if newest.heading == item.heading else None),
                score=min(1.0, item.score + 0.1 * len(again)),
                echoes=tuple(talk[n].quote for n in again),
            )
        yield at, item
