"""Real questions, told from rhetorical ones, and the words that answered them."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

from agent_daw.flight.guess.paths import decides
from agent_daw.flight.guess.talk import Sentence, Talk
from agent_daw.flight.guess.threads import broken_off
from agent_daw.flight.picture import Item

_NEAR = 8
_AMOUNT = re.compile(
    r"\b(?:how (?:much|many|long|often|big|far)|what(?:.s| is| time)|when)\b", re.IGNORECASE
)
_OPEN_ENDED = re.compile(r"\b(?:what|how|why|when|where|who|which)\b", re.IGNORECASE)
_WHY = re.compile(r"\bwhy\b", re.IGNORECASE)


def questions(talk: Talk, used: Collection[int]) -> Iterator[tuple[int, Item]]:
    """Each question once, at its first asking."""
    repeats: set[int] = set()
    asked: set[frozenset[str]] = set()
    for at, sentence in enumerate(talk.sentences):
        if at in used or at in repeats or sentence.terms in asked or not _real(talk, at):
            continue
        asked.add(sentence.terms)
        mentions = talk.mentions(sentence.subjects, at)
        again = [
            n
            for n, shared in mentions
            if len(shared) >= max(2, 0.6 * len(sentence.subjects)) and _real(talk, n)
        ]
        repeats.update(again)
        echoes = tuple(talk[n].quote for n in again)
        admitted = any(talk[n].has("unknown") for n in (at, *talk.after(at, 2)))
        score = min(1.0, 0.2 + talk.weight(at) / 2 + 0.2 * admitted + 0.1 * len(again))
        answer = _answer_nearby(talk, at)
        if answer is None:
            answer = _answer_later(talk, at, mentions)
        if answer is None:
            yield at, talk.item(at, "open_questions", "question", score, echoes=echoes)
        else:
            sums_up = talk[answer].first == "that" and answer > at + 1 and _states(talk[answer - 1])
            outcome = talk[answer - 1 if sums_up else answer].quote
            yield at, talk.item(at, "resolved_questions", "question", score, outcome=outcome)


def _real(talk: Talk, at: int) -> bool:
    sentence = talk[at]
    if not sentence.has("question", "wonders") or sentence.has("rhetorical", "idea"):
        return False
    if broken_off(talk, at) or (sentence.has("tagged") and not sentence.has("asks", "wonders")):
        return False
    if sentence.has("chatter") or any(talk[n].has("shrugs") for n in talk.after(at, 1)):
        return False
    asked_outright = sentence.has("asks", "wonders") and sentence.length >= 4
    if not sentence.subjects:
        return asked_outright and len(sentence.terms) >= 2 and sentence.length >= 6
    return asked_outright or sentence.length >= 6


def _states(sentence: Sentence) -> bool:
    return not sentence.has("question", "wonders", "unknown", "supposes", "unready", "hangs")


def _wavers(talk: Talk, at: int) -> bool:
    """Whether a bare "I don't know" soon takes a sentence back."""
    return any(talk[n].has("unknown") and not talk[n].subjects for n in talk.after(at, 3))


def _restates(question: Sentence, reply: Sentence) -> bool:
    """Whether a plain statement says nearly all that was asked, or half of it with the figure."""
    if reply.has("must", "option", "idea", "ranges", "later") or not reply.terms - question.terms:
        return False
    figure = (reply.has("number") and _AMOUNT.search(question.text)) or (
        reply.has("calendar") and question.first == "when"
    )
    shared = question.terms & reply.terms
    return len(shared) >= max(2, (0.5 if figure else 0.75) * len(question.terms))


def _answer_nearby(talk: Talk, at: int) -> int | None:
    question = talk[at]
    amount, why = _AMOUNT.search(question.text), _WHY.search(question.text)
    yes_or_no = not _OPEN_ENDED.search(question.text)
    doubted = looked = checking = False
    for n in talk.after(at, _NEAR):
        reply = talk[n]
        shared = len(question.terms & reply.terms)
        on_topic = len(reply.terms.intersection(question.subjects))
        if n > at + 1 and reply.has("question") and not on_topic and _real(talk, n):
            break
        doubted = doubted or reply.has("unknown", "unready")
        announced, looked = looked, reply.has("answers")
        checked, checking = checking, reply.has("looks")
        if checked and on_topic and _states(reply):
            return n
        if not _states(reply) or not (reply.terms or reply.has("affirms")):
            continue
        informs = reply.has("number", "affirms") or len(reply.subjects) > 1
        if reply.has("answers") and (shared or (informs and n <= at + 4 and not doubted)):
            return n
        if (doubted or _wavers(talk, n)) and not announced:
            continue
        figure = reply.has("number") and not reply.has("option", "ranges")
        if (
            (announced and (shared or n <= at + 5))
            or (reply.has("affirms") and ((yes_or_no and n <= at + 2) or on_topic >= 2))
            or (decides(reply) and (shared or (n <= at + 3 and reply.subjects)))
            or _restates(question, reply)
            or (amount and figure and (shared > 1 or (shared and n <= at + 4)))
            or (why and reply.has("because") and (on_topic or n == at + 1))
        ):
            return n
    return None


def _answer_later(talk: Talk, at: int, mentions: list[tuple[int, list[str]]]) -> int | None:
    subjects = talk[at].subjects
    for n, shared in mentions:
        clear = len(shared) >= min(2, len(subjects))
        clear = clear or (talk[n].has("number") and _restates(talk[at], talk[n]))
        if not clear and not (talk[n].has("returns", "answers") and talk.rarity(shared[0]) > 0.7):
            continue
        most = clear and len(shared) >= 0.5 * len(subjects)
        if _states(talk[n]):
            if _restates(talk[at], talk[n]) and not _wavers(talk, n):
                return n
            if talk[n].has("answers") or (most and (talk[n].has("affirms") or decides(talk[n]))):
                return n
            if most and talk[n - 1].has("answers") and len(talk[n - 1].subjects) < 2:
                return n
        for reply in talk.after(n, 2):
            if not _states(talk[reply]):
                break
            back = talk[n].has("returns", "question") and talk[reply].has("affirms", "number")
            if talk[reply].has("answers") or back:
                return reply
    return None
