"""Lay the player's pads and corrections, and an agent's notes, over the guesses."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from agent_daw.flight.guess import options
from agent_daw.flight.guess.dates import spoken_date
from agent_daw.flight.guess.english import plain, subjects
from agent_daw.flight.guess.talk import Talk
from agent_daw.flight.inputs import Correction, Heading, Mark, MarkKind, Note, ThemeName
from agent_daw.flight.picture import Due, Item, Quote

Act = Mark | Correction | Note | ThemeName

_HEADINGS: dict[MarkKind, Heading] = {
    "question": "open_questions",
    "conclusion": "conclusions",
    "plan": "implement_now",
    "assumption": "assumptions",
    "decision": "paths_taken",
    "branch": "paths_taken",
}
_SAME_FAMILY: dict[MarkKind, tuple[Heading, ...]] = {
    "question": ("open_questions", "resolved_questions"),
    "plan": ("implement_now", "needs_work", "future"),
    "decision": ("paths_taken",),
    "branch": ("paths_taken",),
}
_SHORT_PASSAGE = 4
_RECENT = 12


class Board:
    """Items by id, each with the position of its sentence, as the acts change them in turn."""

    def __init__(self, talk: Talk, acts: Sequence[tuple[int, Act]]) -> None:
        self._talk = talk
        self._positions = {sentence.id: at for at, sentence in enumerate(talk.sentences)}
        self._by_utterance: defaultdict[int, list[int]] = defaultdict(list)
        for at, sentence in enumerate(talk.sentences):
            for utterance in sentence.quote.utterances:
                self._by_utterance[utterance].append(at)
        self._taken: dict[Mark, list[int]] = {}
        self._acts = [(n, self._aimed(act, n) if isinstance(act, Mark) else act) for n, act in acts]
        self._items: dict[str, tuple[int, Item]] = {}
        self._guessed: defaultdict[int, list[str]] = defaultdict(list)
        self._hidden: set[str] = set()
        self._replaced: set[str] = set()
        self._corrected: set[str] = set()
        self._questions: dict[str, frozenset[str]] = {}

    def decisions(self) -> set[int]:
        """The last sentence of each decision that a pad marked."""
        return {took[-1] for mark, took in self._taken.items() if took and mark.kind == "decision"}

    def theme_names(self) -> dict[int, str]:
        named = ((act.theme[1:], act.name) for _, act in self._acts if isinstance(act, ThemeName))
        return {self._positions[id]: name for id, name in named if id in self._positions}

    def lay_over(self, guesses: Iterable[tuple[int, Item]]) -> list[tuple[int, Item]]:
        for at, item in guesses:
            self._put(at, item)
            self._guessed[at].append(item.id)
        for heard, act in self._acts:
            if isinstance(act, Mark):
                self._mark(act, heard)
            elif isinstance(act, Correction):
                self._correct(act)
            elif isinstance(act, Note):
                quote, due = Quote(act.text, act.at), _due(act)
                item = Item(
                    f"n{act.id}", act.heading, "note", act.text, quote, 0.5, "agent", due=due
                )
                self._put(heard - 1, item)
        gone = self._hidden | self._replaced
        return [placed for id, placed in self._items.items() if id not in gone]

    def _put(self, at: int, item: Item) -> None:
        self._items[item.id] = at, item
        if item.kind == "question":
            self._questions[item.id] = frozenset(subjects(item.text))

    def _aimed(self, mark: Mark, heard: int) -> Mark:
        """After long talk with no pause a pad takes all of it, but means what was just said."""
        talk, took = self._talk, self._took(mark, heard)
        if len(took) > _RECENT and mark.kind != "branch":
            for at in talk.after(took[-1], 1):
                first, *rest = talk[at].quote.utterances
                if rest and first in mark.utterances and rest[-1] not in mark.utterances:
                    took.append(at)  # The last words taken, which later speech has finished.
            tail = took[-_SHORT_PASSAGE:]
            named = (at for at in tail[::-1] if talk[at].subjects and not talk[at].has("refers"))
            took = tail[tail.index(next(named, tail[0])) :]
            ids = dict.fromkeys(id for at in took for id in talk[at].quote.utterances)
            mark = replace(mark, text=" ".join(talk[at].text for at in took), utterances=tuple(ids))
        self._taken[mark] = took
        return mark

    def _took(self, mark: Mark, heard: int) -> list[int]:
        """The sentences whose words a pad took: it may take only part of an utterance."""
        held = {at for id in mark.utterances for at in self._by_utterance.get(id, ())}
        words = f" {' '.join(plain(mark.text))} "
        found = []
        for at in sorted(held if mark.utterances else self._talk.before(heard, _RECENT)):
            said = f" {' '.join(plain(self._talk[at].text))} "
            if said in words or (words.strip() and words in said):
                found.append(at)
        return found

    def _mark(self, mark: Mark, heard: int) -> None:
        took = self._taken[mark]
        at = took[0] if took else heard - 1
        quote = Quote(mark.text, mark.at, mark.utterances)
        item = Item(f"m{mark.id}", _HEADINGS[mark.kind], mark.kind, mark.text, quote, 1.0, "pad")
        if mark.kind == "plan":
            item = replace(item, due=_due(mark))
        for id in () if mark.opens else [id for n in took for id in self._guessed.get(n, ())]:
            guess = self._items[id][1]
            same = guess.heading in _SAME_FAMILY.get(mark.kind, ())
            answered = mark.kind == "conclusion" and guess.kind == "question"
            if same or (len(took) <= _SHORT_PASSAGE and not (answered or guess.kind == "option")):
                self._replaced.add(id)
            if same and guess.kind == "decision":
                item = replace(
                    item, reversibility=guess.reversibility, branch_point=guess.branch_point
                )
        if mark.opens:
            self._replaced.add(mark.opens)
        if mark.kind == "conclusion" and (asks := self._question_for(mark, heard, took)):
            asked, question = self._items[asks]
            source = question.source if question.players else "pad"
            self._put(
                asked, replace(question, heading="resolved_questions", outcome=quote, source=source)
            )
        elif mark.text.strip():
            self._put(at, item)

    def _question_for(self, mark: Mark, heard: int, took: list[int]) -> str | None:
        """The question that shares most words with a conclusion, or else one just asked."""
        about = frozenset(subjects(mark.text))
        said = [self._talk[at].quote for at in took]
        best: tuple[tuple[float, bool, int], str] | None = None
        for id, asked_about in self._questions.items():
            at, question = self._items[id]
            if at >= heard or id in self._hidden or id in self._replaced:
                continue
            shared = len(about & asked_about) / max(1, len(asked_about))
            if question.heading == "resolved_questions" and question.source == "guess":
                shared = 2.0 if question.outcome in said else shared if shared >= 0.5 else -1
            elif question.heading != "open_questions":
                continue
            recent = heard - at <= (_RECENT if question.players or shared else _SHORT_PASSAGE)
            if shared >= 0.3 or (recent and shared >= 0):
                rank = shared, question.players, at
                best = max(best, (rank, id)) if best else (rank, id)
        return best[1] if best else None

    def _correct(self, correction: Correction) -> None:
        """The player's word is final: an agent cannot undo it, and no later guess does."""
        id, by_player = correction.item, correction.by == "player"
        if by_player:
            self._corrected.add(id)
        elif id in self._corrected:
            return
        if correction.heading is None:
            self._hidden.add(id)
        elif placed := self._items.get(id) or self._recalled(id, correction.heading):
            self._hidden.discard(id)
            at, item = placed
            moved = replace(item, heading=correction.heading)
            self._put(at, replace(moved, source="confirmed" if by_player else "agent"))

    def _recalled(self, id: str, heading: Heading) -> tuple[int, Item] | None:
        """An item that the player placed while it was a guess, and that later talk has closed."""
        sentence, _, offset = id.partition("/")
        if (at := self._positions.get(sentence)) is None:
            return None
        text = self._talk[at].text
        for option in (*options.offered(text), *options.chosen(text), options.whole(text)):
            if option and str(option.offset) == offset:
                text = option.text
                break
        self._guessed[at].append(id)
        return at, self._talk.item(
            at, heading, "kept", 0.5, id=id, text=text, due=self._talk[at].due
        )


def _due(act: Mark | Note) -> Due | None:
    return spoken_date(" ".join(plain(act.text)), act.at)
