"""The thread catcher: sentences broken off and ideas raised, that the talk never came back to."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from agent_daw.flight.guess.english import telling
from agent_daw.flight.guess.paths import decides
from agent_daw.flight.guess.talk import Talk
from agent_daw.flight.picture import Item

_ELABORATION = 2


def threads(talk: Talk, used: Collection[int]) -> Iterator[tuple[int, Item]]:
    for at, sentence in enumerate(talk.sentences):
        if at in used or not (sentence.subjects or (sentence.stems and sentence.length >= 9)):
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
        return sentence.has("dangles", "unended", "sets_up") or sentence.unfinished >= 0.5
    if not talk.after(at, 1):
        return False
    following = talk[at + 1]
    interrupted = following.has("restarts", "chatter", "moves_on")
    if sentence.has("hangs"):
        return not sentence.ending or interrupted or sentence.length > 5
    if sentence.ending:
        return sentence.has("dangles") and following.has("abandons")
    if sentence.has("stranded") or (sentence.has("question") and not sentence.has("dangles")):
        return False
    if following.has("abandons") and sentence.has("sets_up", "dangles"):
        return True
    unusual = bool(following.ending) and all(talk[n].ending for n in talk.before(at, 1))
    if sentence.has("unended") and (unusual or interrupted):
        return True
    if sentence.has("dangles"):
        if interrupted and sentence.has("sets_up") and not sentence.has("may_end"):
            return True
        if interrupted or sentence.has("sets_up"):
            return unusual or sentence.unfinished >= 0.35
        return unusual or (sentence.unfinished >= 0.6 and not sentence.has("may_end"))
    if unusual and (interrupted or sentence.has("sets_up") or sentence.unfinished >= 0.5):
        return True
    return following.has("chatter") and sentence.unfinished >= 0.6


def _raised(talk: Talk, at: int) -> bool:
    sentence = talk[at]
    if not sentence.has("idea", "floats", "aside"):
        return False
    if sentence.has("rhetorical", "withdraws", "perceives"):
        return False
    if sentence.has("alternative") and not sentence.has("idea"):
        return False
    if sentence.has("reversible") and (sentence.has("undoes") or not sentence.has("idea")):
        return False
    if sentence.has("reversible") and any(
        talk[n].has("decides", "leans") for n in talk.before(at, 3)
    ):
        return False
    shortest = 4 if sentence.has("question") else 5 if sentence.has("idea") else 6
    if sentence.length < shortest or not sentence.subjects:
        return False
    if sentence.has("returns") and any(talk.places[t][0] < at - 2 for t in sentence.subjects):
        return False
    if any(talk[n].has("idea") and _elaborates(talk, at, n) for n in talk.before(at, 1)):
        return False
    floated = sentence.has("option", "must", "supposes") and sentence.has("aside")
    hedged = sentence.suggestion >= 0.7 and sentence.has("floats")
    hedged = hedged and not sentence.has("or", "past") and sentence.first != "if"
    return floated or ((sentence.has("idea") or hedged) and len(sentence.terms) >= 2)


def _elaborates(talk: Talk, at: int, idea: int) -> bool:
    if not talk[idea].ending and not talk[at].has("idea"):
        return True
    return talk[at].has("refers") and not talk[at].terms.isdisjoint(talk[idea].subjects)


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
    weights = {term: weight * (1 if telling(term) else 0.5) for term, weight in weights.items()}
    total = sum(weights.values())
    own = set(filter(telling, fresh))
    pairs = {key for key, _, _ in talk[at].phrases if " " in key}
    lingering = 0
    for n, shared in talk.mentions(subjects, after):
        part = sum(weights[term] for term in shared) / total
        new, particular = not fresh.isdisjoint(shared), not own.isdisjoint(shared)
        # Words that the talk was using anyway, or that any talk uses, are weak evidence.
        enough = (len(shared) > 1 and (particular or not own)) or n <= at + 6
        announced = talk[n].has("returns") or (
            talk[n - 1].has("returns") and len(talk[n - 1].subjects) < 2
        )
        if (
            (part >= 0.55 and (enough or (particular and len(subjects) == 1)))
            or (new and len(shared) > 1 and any(key in pairs for key, _, _ in talk[n].phrases))
            or (announced and (particular or part >= 0.3 or (new and talk[n].has("returns"))))
            or (particular and talk[n].signpost)
        ):
            return True
        lingering += particular and n <= at + 8
    return lingering >= 2
