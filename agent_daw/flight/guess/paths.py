"""The path tracker: choices that were laid out, and the explicit words that settled them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from agent_daw.flight.guess import options
from agent_daw.flight.guess.english import figure, subjects, topical
from agent_daw.flight.guess.options import Option
from agent_daw.flight.guess.talk import Sentence, Talk
from agent_daw.flight.picture import BranchPoint, Item, Quote, Reversibility

_NEAR = 16
_ORDINALS = (
    re.compile(r"\b(?:the first(?: one| option|\W*$)|former|option (?:one|a|1))\b", re.IGNORECASE),
    re.compile(r"\b(?:the second(?: one| option|\W*$)|latter|option (?:two|b|2))\b", re.IGNORECASE),
    re.compile(r"\b(?:the third(?: one| option|\W*$)|option (?:three|c|3))\b", re.IGNORECASE),
)


@dataclass(slots=True, eq=False)
class Choice:
    """Options, each with its sentence. A choice that was not `framed` as one is only an "or"."""

    ways: list[tuple[int, Option]]
    framed: bool = True
    taken: int | None = None
    decided: int | None = None
    rejected: dict[int, int] = field(default_factory=dict)
    restated: list[int] = field(default_factory=list)

    @property
    def at(self) -> int:
        return self.ways[0][0]

    @property
    def last(self) -> int:
        return max([self.ways[-1][0], *self.restated[-1:]])

    def own_terms(self, way: int) -> frozenset[str]:
        others = (option.terms for n, (_, option) in enumerate(self.ways) if n != way)
        return self.ways[way][1].terms.difference(*others)

    def named(self, terms: frozenset[str]) -> tuple[int, float] | None:
        """The one option that `terms` point to, and how clearly."""
        scores = [
            sum(1 if topical(term) else 0.5 for term in self.own_terms(way) & terms)
            for way in range(len(self.ways))
        ]
        best = max(scores)
        return (scores.index(best), best) if best and scores.count(best) == 1 else None


def decides(sentence: Sentence) -> bool:
    """Whether a sentence is an explicit decision."""
    return sentence.has("decides") and not sentence.has("question", "supposes", "unready")


class Paths:
    """Every choice in the talk. `marked` holds the sentences that a pad called decisions."""

    def __init__(self, talk: Talk, marked: Collection[int]) -> None:
        self._talk = talk
        self._choices: list[Choice] = []
        self._by_term: defaultdict[str, list[Choice]] = defaultdict(list)
        for at, sentence in enumerate(talk.sentences):
            firm = decides(sentence) or at in marked
            verdict = sentence.has("verdict") and at > 0 and not talk[at - 1].stems
            leans = verdict or sentence.has("leans") or self._bare_name(at)
            hedged = sentence.has("supposes", "floats") and not sentence.has("resigned")
            leans = leans and not (hedged or sentence.has("question", "follows"))
            if self._settle_both(at, firm or leans):
                continue
            if sentence.has("rejects") and not (firm or all(options.chosen(sentence.text))):
                self._reject(at)
            elif not ((firm or leans) and self._settle(at, firm)):
                self._offer(at)
        once = dict.fromkeys(self._choices)
        self.choices = [c for c in once if c.taken is not None or c.rejected or c.framed]

    def used(self) -> set[int]:
        """The sentences that a settled choice accounts for."""
        settled = (choice for choice in self.choices if choice.decided is not None)
        return {
            at for c in settled for at in (c.decided or 0, *c.restated, *(at for at, _ in c.ways))
        }

    def branch_points(self) -> Iterator[BranchPoint]:
        for choice in self.choices:
            if len(choice.ways) > 1:
                names = tuple(option.text for _, option in choice.ways)
                taken = None if choice.taken is None else names[choice.taken]
                first = self._talk[choice.at]
                yield BranchPoint(first.id, first.text, first.quote, names, taken)

    def items(self) -> Iterator[tuple[int, Item]]:
        """Each path, with the sentence that settled it."""
        talk = self._talk
        for choice in self.choices:
            for way, (at, option) in enumerate(choice.ways):
                settled = choice.rejected.get(way, choice.decided)
                if settled is None:
                    continue
                shared = {
                    "id": f"{talk[at].id}/{option.offset}",
                    "text": option.text,
                    "outcome": talk[settled].quote,
                    "reversibility": self._reversibility(settled),
                    "branch_point": talk[choice.at].id if len(choice.ways) > 1 else None,
                }
                if way == choice.taken:
                    score = 0.25 * min(2, len(choice.ways)) + talk.weight(at) / 2
                    yield settled, talk.item(at, "paths_taken", "decision", score, **shared)
                else:
                    echoes = self._echoes(choice, way, settled)
                    score = 1 - 0.8 * 0.7 ** len(echoes)
                    item = talk.item(
                        at, "paths_not_taken", "option", score, echoes=echoes, **shared
                    )
                    yield settled, item

    def undecided(self, talk: Talk, used: Collection[int]) -> Iterator[tuple[int, Item]]:
        """Choices that were laid out and left open."""
        for choice in self.choices:
            at = choice.at
            if (
                self._open(choice)
                and not choice.rejected
                and at not in used
                and talk[at].has("option")
                and not any(talk[n].has("simmers") for n in talk.after(choice.last, 2))
            ):
                more = {"branch_point": talk[at].id}
                yield at, talk.item(at, "needs_work", "undecided", talk.weight(at) / 2, **more)

    @staticmethod
    def _open(choice: Choice) -> bool:
        return choice.framed and choice.taken is None

    def _add(self, choice: Choice) -> None:
        if not self._choices or self._choices[-1] is not choice:
            self._choices.append(choice)
        for _, option in choice.ways:
            for term in filter(topical, option.terms):
                self._by_term[term].append(choice)

    def _recent(self, at: int) -> list[Choice]:
        return [choice for choice in self._choices[:-7:-1] if at - choice.last <= _NEAR]

    def _bare_name(self, at: int) -> bool:
        """After some weighing, an option's name alone is the verdict: "So, slate."."""
        sentence = self._talk[at]
        if sentence.length > 3 or not sentence.subjects or not self._choices:
            return False
        choice = self._choices[-1]
        spoken_out = bool(sentence.ending) or sentence.has("restarts") or sentence.length == 1
        if not (spoken_out and self._open(choice) and 2 <= at - choice.last <= 8):
            return False
        if any(self._talk[n].has("refers") for n in self._talk.after(at, 1)):
            return False  # "Slate. It's heavy" only turns to it.
        return any(sentence.terms <= way.terms for _, way in choice.ways)

    def _offer(self, at: int) -> None:
        talk, sentence = self._talk, self._talk[at]
        if not sentence.has("or", "forks", "favours", "alternative"):
            return
        ways = [(at, way) for way in options.offered(sentence.text)] if sentence.has("or") else []
        if not ways and sentence.has("forks"):
            ways = [(at, way) for way in options.paired(sentence.text)]
            if ways:  # "There is X and there is Y" may only describe, so it is not framed.
                self._add(Choice(ways, framed=False))
                return
        if not ways and sentence.has("favours") and (rivals := self._rivals(at)):
            self._add(Choice(rivals, framed=False))
        elif sentence.has("alternative") and not ways and (way := options.whole(sentence.text)):
            last = next(iter(self._recent(at)), None)
            if last and self._open(last) and at - last.last <= 4:
                if len(last.ways) < 6:
                    last.ways.append((at, way))
                    self._add(last)
            elif first := self._first_option(at):
                self._add(Choice([first, (at, way)], framed=talk[first[0]].has("option")))
        elif ways and (same := self._same_choice([way for _, way in ways])):
            same.restated.append(at)
            self._add(same)
        elif ways:
            weighed = sentence.has("weighs") and not sentence.has("past", "rhetorical", "supposes")
            weighed = weighed and sentence.first != "that"
            named = any(any(map(topical, way.terms)) for _, way in ways)
            figures = sentence.has("question") and all(any(map(figure, w.terms)) for _, w in ways)
            self._add(Choice(ways[:6], weighed and (named or figures)))

    def _rivals(self, at: int) -> list[tuple[int, Option]]:
        """ "Ana wants X. Ben prefers Y" lays out a choice."""
        talk = self._talk
        if both := options.paired(talk[at].text):
            return [(at, way) for way in both]
        said = [n for n in talk.before(at, 3) if talk[n].has("favours")][:1]
        ways = [(n, way) for n in (*said, at) if (way := options.whole(talk[n].text))]
        return ways if len(ways) == 2 else []

    def _same_choice(self, ways: list[Option]) -> Choice | None:
        """An earlier choice between the same options."""
        for term in sorted(ways[0].terms):
            for choice in self._by_term.get(term, [])[-3:]:
                named = [choice.named(way.terms) for way in ways]
                clear = {found[0] for found in named if found and found[1] >= 1}
                if choice.framed and len(clear) == len(ways) == len(choice.ways):
                    return choice
        return None

    def _first_option(self, at: int) -> tuple[int, Option] | None:
        talk = self._talk
        earlier = [n for n in talk.before(at, 7) if talk[n].has("option") and talk[n].subjects]
        earlier = earlier or [n for n in talk.before(at, 2) if talk[n].subjects]
        option = options.whole(talk[earlier[0]].text) if earlier else None
        return (earlier[0], option) if option else None

    def _reject(self, at: int) -> None:
        for choice in self._recent(at):
            if choice.taken is None and (named := choice.named(self._talk[at].terms)):
                choice.rejected[named[0]] = at
                return

    def _settle_both(self, at: int, committed: bool) -> bool:
        """Taking one option and refusing another outranks whatever was read before it."""
        sentence = self._talk[at]
        if not (recent := self._recent(at)):
            return False
        both = options.opposed(sentence.text)
        if not both or sentence.has("question", "supposes", "unready"):
            return False
        taken, refused = both
        if not committed and sentence.has("option", "past"):
            return False
        for choice in recent:
            way, other = choice.named(taken.terms), choice.named(refused.terms)
            if not (way and other and way[0] != other[0]):
                continue
            # With no word of commitment, it may hold only the option's name and a verb.
            extra = taken.terms - choice.ways[way[0]][1].terms
            if committed or len(extra) <= (1 if sentence.has("rejects") else 0):
                self._take(choice, way[0], at)
                return True
        return False

    @staticmethod
    def _take(choice: Choice, way: int, at: int) -> None:
        if choice.taken != way:
            choice.taken, choice.decided = way, at
            choice.rejected.pop(way, None)

    def _settle(self, at: int, firm: bool) -> bool:
        sentence = self._talk[at]
        both = options.opposed(sentence.text) if firm else None
        taken, refused = both or options.chosen(sentence.text)
        terms = taken.terms if taken else frozenset()
        found = self._choice_named(at, terms, firm)
        if firm and not found:
            found = self._choice_pointed_at(at, terms, refused)
        if found:
            self._take(*found, at)
            return True
        if not taken or not any(map(topical, terms)):
            return False
        if refused and (firm or sentence.has("will", "prefers")):
            self._add(Choice([(at, taken), (at, refused)], taken=0, decided=at))
        elif firm and not sentence.has("past"):
            ways = self._loose_options(at, taken)
            self._add(Choice([*ways, (at, taken)], taken=len(ways), decided=at))
        else:
            return False
        return True

    def _choice_named(
        self, at: int, terms: frozenset[str], firm: bool
    ) -> tuple[Choice, int] | None:
        """The choice with an option that these words name. Far ones need firmer words."""
        far = [choice for term in sorted(terms) for choice in self._by_term.get(term, [])[-3:]]
        plainly = self._talk[at].has("commits") and not self._talk[at].due
        best: tuple[float, int, Choice, int] | None = None
        for choice in (*self._recent(at), *far):
            if not (named := choice.named(terms)):
                continue
            way, clarity = named
            near = at - max(choice.last, choice.decided or 0) <= _NEAR
            most = clarity >= sum(map(topical, terms)) / 2
            if choice.taken is not None:
                fits = clarity >= 1 and most and (firm or (way == choice.taken and clarity >= 2))
            elif near:
                fits = firm or (most and (choice.framed or clarity >= 1))
                pointed = clarity >= 1 or any(map(figure, choice.own_terms(way) & terms))
                fits = fits or (plainly and pointed and choice.framed and at - choice.last <= 8)
            else:
                fits = choice.framed and most and clarity >= (1 if firm else 2)
            if fits and (best is None or (clarity + near, choice.at) > best[:2]):
                best = clarity + near, choice.at, choice, way
        return best[2:] if best else None

    def _choice_pointed_at(
        self, at: int, terms: frozenset[str], refused: Option | None
    ) -> tuple[Choice, int] | None:
        """The open choice meant by "the second one", "not that one" or a bare "that's settled"."""
        talk = self._talk
        choice = next((c for c in self._recent(at) if self._open(c)), None)
        if not choice:
            return None
        for way, ordinal in enumerate(_ORDINALS[: len(choice.ways)]):
            if ordinal.search(talk[at].text):
                return choice, way
        if refused and len(choice.ways) == 2 and (named := choice.named(refused.terms)):
            return choice, 1 - named[0]
        if named := choice.named(talk[at].terms - (refused.terms if refused else frozenset())):
            return choice, named[0]
        if not any(map(topical, terms)):
            follows = [n for n in talk.after(at, 1) if talk[n].has("leans") or talk[n].length < 5]
            for near in (*follows, *talk.before(at, 2)):
                if near > choice.last and (named := choice.named(talk[near].terms)):
                    return choice, named[0]
        return None

    def _loose_options(self, at: int, taken: Option) -> list[tuple[int, Option]]:
        """ "We could do X. We could do Y. Let's go with Y" lays out a choice with no "or"."""
        talk = self._talk
        floor = max((c.decided or 0 for c in self._choices[-6:]), default=-1)
        floated = [n for n in talk.before(at, 8) if n > floor and talk[n].has("option")]
        ways = [(n, way) for n in floated[::-1] if (way := options.whole(talk[n].text))]
        others = [(n, way) for n, way in ways if not talk[n].has("reversible", "later")]
        others = [(n, way) for n, way in others if any(map(topical, way.terms))]
        rivals = [(n, way) for n, way in others if not any(map(topical, way.terms & taken.terms))]
        return rivals[-2:] if len(rivals) < len(others) else [w for w in rivals if at - w[0] <= 4]

    def _reversibility(self, at: int) -> Reversibility:
        for near in (at, *self._talk.after(at, 3), *self._talk.before(at, 1)):
            if self._talk[near].has("irreversible"):
                return "hard to reverse"
            if self._talk[near].has("reversible"):
                return "reversible"
        return "not said"

    def _echoes(self, choice: Choice, way: int, settled: int) -> tuple[Quote, ...]:
        own = sorted(filter(topical, choice.own_terms(way)))
        own = [term for term in own if self._talk.places[term][0] >= choice.at - 2] or own
        name = subjects(choice.ways[way][1].text)
        echoes = []
        for at, shared in self._talk.mentions(own, settled):
            sentence = self._talk[at]
            named = len(shared) > 1 or (len(name) <= 2 and shared[0] in name[-1:])
            if sentence.has("nags") or (at > settled + 3 and named):
                echoes.append(sentence.quote)
        return tuple(echoes)
