"""The thread catcher: sentences broken off and ideas raised, that the talk never came back to."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from agent_daw.flight.guess.paths import decides
from agent_daw.flight.guess.talk import Talk
from agent_daw.flight.picture import Item

_ELABORATION = 2


def threads(talk: Talk, used: Collection[int]) -> Iterator[tuple[int, Item]]:
    for at, sentence in enumerate(talk.sentences):
        if at in used or not sentence.subjects:
            continue
        if broken_off(talk, at):
            if not _came_back(talk, at, at):
                yield at, talk.item(at, "dropped_threads", "broken off", 0.3 + talk.weight(at) / 2)
        elif _raised(talk, at) and not _taken_up(talk, at):
            score = 0.2 + talk.weight(at) / 2 + sentence.suggestion / 5
            yield at, talk.item(at, "dropped_threads", "not taken up", score)


def broken_off(talk: Talk, at: int) -> bool:
    """The newest sentence is never broken off without a mark: its rest may be on the way."""
    sentence = talk[at]
    if sentence.length < 4 or sentence.ending == "?":
        return False
    if sentence.ending == "…":
        return sentence.has("dangles") or sentence.unfinished >= 0.5
    if not talk.after(at, 1):
        return False
    following = talk[at + 1]
    interrupted = following.has("restarts", "chatter")
    if sentence.has("hangs"):
        return not sentence.ending or interrupted or sentence.length > 5
    if sentence.ending:
        return sentence.has("dangles") and following.has("abandons")
    if sentence.has("question") and not sentence.has("dangles"):
        return False
    if following.has("abandons") and sentence.has("sets_up", "dangles"):
        return True
    unusual = bool(following.ending) and all(talk[n].ending for n in talk.before(at, 1))
    if sentence.has("dangles"):
        if interrupted and sentence.has("sets_up") and not sentence.has("may_end"):
            return True
        if interrupted or sentence.has("sets_up"):
            return unusual or sentence.unfinished >= 0.35
        return unusual or (sentence.unfinished >= 0.6 and not sentence.has("may_end"))
    return (unusual and interrupted) or (following.has("chatter") and sentence.unfinished >= 0.6)


def _raised(talk: Talk, at: int) -> bool:
    sentence = talk[at]
    if sentence.has("rhetorical", "reversible", "alternative", "withdraws") or sentence.length < 6:
        return False
    floated = sentence.has("option", "must", "supposes") and sentence.has("aside")
    hedged = sentence.suggestion >= 0.7 and sentence.has("floats")
    hedged = hedged and not sentence.has("or") and sentence.first != "if"
    return floated or ((sentence.has("idea") or hedged) and len(sentence.terms) >= 2)


def _taken_up(talk: Talk, at: int) -> bool:
    for n in talk.after(at, _ELABORATION):
        reply = talk[n]
        about_it = len(reply.subjects) < 2 or not reply.terms.isdisjoint(talk[at].subjects)
        if reply.has("withdraws") or (about_it and (decides(reply) or reply.has("task", "later"))):
            return True
    return _came_back(talk, at, at + _ELABORATION)


def _came_back(talk: Talk, at: int, after: int) -> bool:
    """Whether later talk uses enough of the words that set this sentence apart."""
    subjects = talk[at].subjects
    fresh = {term for term in subjects if talk.places[term][0] >= at - 1}
    weights = {term: talk.rarity(term) * (1 if term in fresh else 0.6) for term in subjects}
    total = sum(weights.values())
    pairs = {key for key, _, _ in talk[at].phrases if " " in key}
    lingering = 0
    for n, shared in talk.mentions(subjects, after):
        part = sum(weights[term] for term in shared) / total
        new = len(fresh.intersection(shared))
        if (
            (part >= 0.55 and (len(shared) > 1 or len(subjects) == 1 or n <= at + 6))
            or (new and len(shared) > 1 and any(key in pairs for key, _, _ in talk[n].phrases))
            or ((new or part >= 0.3) and (talk[n].has("returns") or talk[n - 1].has("returns")))
            or (new and talk[n].signpost)
        ):
            return True
        lingering += bool(new) and n <= at + 8
    return lingering >= 2
