"""Real questions, told from rhetorical ones, and the words that answered them."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Collection, Iterator

from agent_daw.flight.guess.english import telling, topical
from agent_daw.flight.guess.paths import decides
from agent_daw.flight.guess.talk import Sentence, Talk
from agent_daw.flight.guess.threads import broken_off
from agent_daw.flight.picture import Item

_NEAR = 8
_PUZZLING = 30
_INSIGHTS = 4
_AMOUNT = re.compile(
    r"\b(?:how (?:much|many|long|often|big|far)|what(?:.s| is| time)|when)\b", re.IGNORECASE
)
_OPEN_ENDED = re.compile(r"\b(?:what|how|why|when|where|who|which)\b", re.IGNORECASE)
_WHEN = re.compile(r"^(?:\w+,? ){0,2}(?:when|what (?:day|date))\b", re.IGNORECASE)
_PUZZLE = re.compile(r"\b(?:why|how (?:come|did|is)|where|what.{1,4}\w+ing)\b", re.IGNORECASE)
_WHY = re.compile(r"\bwhy\b", re.IGNORECASE)


def questions(talk: Talk, used: Collection[int]) -> Iterator[tuple[int, Item]]:
    """Each question once, at its first asking."""
    repeats: set[int] = set()
    asked: set[frozenset[str]] = set()
    insights = [at for at, sentence in enumerate(talk.sentences) if sentence.has("realises")]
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
            answer = _answer_realised(talk, at, insights)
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
    if sentence.has("relative") and sentence.ending != "?":
        return False
    if broken_off(talk, at) or (sentence.has("tagged") and not sentence.has("asks", "wonders")):
        return False
    if sentence.has("chatter") or any(talk[n].has("shrugs") for n in talk.after(at, 1)):
        return False
    follows = not sentence.has("question") and any(
        talk[n].has("question") for n in talk.before(at, 2)
    )
    if sentence.has("unknown") and len(sentence.subjects) < 2 and follows:
        return False  # "I don't know what the rule is" only admits it.
    around = (*talk.before(at, 2), at, *talk.after(at, 3))
    if sum(talk[n].has("philosophical") for n in around) >= 3 - sentence.has("philosophical"):
        return False  # Musing wants no answer.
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


def _confirms(guess: Sentence, reply: Sentence) -> bool:
    """ "I think it's the bucket. Yes, the bucket."."""
    return _states(guess) and bool(reply.subjects) and reply.terms <= guess.terms


def _fits(question: Sentence, reply: Sentence) -> bool:
    """Whether a reply is the kind of thing that was asked for, in whatever words."""
    if reply.has("option", "ranges", "idea", "past"):
        return False
    if _WHEN.search(question.text):
        return reply.has("calendar", "number") or bool(reply.due)
    if _AMOUNT.search(question.text):
        return reply.has("number")
    if _OPEN_ENDED.search(question.text):
        named = reply.has("settles") and bool(reply.subjects)
        return named or (reply.has("verdict") and reply.has("number"))
    return reply.has("affirms", "echoes")


def _answer_realised(talk: Talk, at: int, insights: list[int]) -> int | None:
    """ "Oh, of course" answers the question whose words are near it, or else the last "why"."""
    question = talk[at]
    start = bisect_right(insights, at)
    for n in insights[start : start + _INSIGHTS]:
        near = [
            m for m in (n, *talk.after(n, 2), *talk.before(n, 1)) if m > at and _states(talk[m])
        ]
        shared = {term for m in near for term in talk[m].stems if term in question.stems}
        particular = sum(talk.rarity(t) for t in shared if topical(t) and telling(t))
        if particular >= 0.7 or (particular and len(shared) > 1):
            return max(near, key=lambda m: len(talk[m].terms & shared))
        last_asked = n - at <= _PUZZLING and not any(_real(talk, m) for m in range(at + 1, n))
        if last_asked and talk[n].has("explains") and _PUZZLE.search(question.text):
            return n
        if last_asked and len(shared) > 1:
            return max(near, key=lambda m: len(talk[m].subjects))
    return None


def _answer_nearby(talk: Talk, at: int) -> int | None:
    question = talk[at]
    amount, why = _AMOUNT.search(question.text), _WHY.search(question.text)
    yes_or_no = not _OPEN_ENDED.search(question.text)
    doubted = looked = checking = searching = False
    for n in talk.after(at, _NEAR):
        reply = talk[n]
        shared = len(question.terms & reply.terms)
        on_topic = len(reply.terms.intersection(question.subjects))
        if n > at + 1 and reply.has("question") and not on_topic and _real(talk, n):
            break
        doubted = doubted or reply.has("unknown", "unready")
        announced, looked = looked, reply.has("answers")
        checked, checking = checking, reply.has("looks")
        if checked and (on_topic or shared) and _states(reply):
            return n
        searching = searching or checking
        if not _states(reply) or not (reply.terms or reply.has("affirms", "echoes")):
            continue
        fitting = _fits(question, reply)
        if (
            fitting
            and (searching or reply.has("settles"))
            and not checking
            and not _wavers(talk, n)
        ):
            return n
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
            or (reply.has("affirms") and n <= at + 3 and _confirms(talk[n - 1], reply))
            or (reply.has("echoes") and yes_or_no and n == at + 1)
            or (fitting and n == at + 1 and (reply.length <= 6 or reply.has("refers")) and amount)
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
        if most and talk[n].length <= len(shared) + 4:  # The subject is called up again.
            for reply in talk.after(n, 4):
                if talk[reply].has("settles", "answers", "decides") and _states(talk[reply]):
                    return reply
        for reply in talk.after(n, 2):
            if not _states(talk[reply]):
                break
            back = talk[n].has("returns", "question") and talk[reply].has("affirms", "number")
            if talk[reply].has("answers") or back:
                return reply
    return None
