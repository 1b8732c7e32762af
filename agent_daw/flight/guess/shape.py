"""The shape of the talk: themes, altitude, connections and gravity wells."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, pairwise

from agent_daw.flight.earlier import Summary
from agent_daw.flight.guess.english import telling
from agent_daw.flight.guess.talk import Talk
from agent_daw.flight.picture import Connection, Level, Source, Stretch, Theme, Well

_SHORTEST = 45
_LONGEST = 220
_SAME_THEME = 0.3
_KEYWORDS = 8
_MOST_WELLS = 40


class Shape:
    """Passages, cut where the subject changes, and grouped into themes by the words they share."""

    def __init__(self, talk: Talk) -> None:
        self._talk = talk
        self._passages = [range(*ends) for ends in pairwise(_cuts(talk))]
        self._spread = Counter(key for passage in self._passages for key in self._keys(passage))
        self._said: defaultdict[str, list[str]] = defaultdict(list)
        self._spellings: dict[str, str] = {}
        self._as_noun: Counter[str] = Counter()
        for sentence in talk.sentences:
            for key, words, noun in sentence.phrases:
                self._said[key].append(words)
                self._as_noun[key] += noun
        self._worth = {
            key: math.log(1 + len(self._passages) / spread) * self._namelike(key)
            for key, spread in self._spread.items()
        }
        self._groups = self._grouped()
        self.theme_at = [""] * len(talk.sentences)
        for group in self._groups:
            id = f"t{talk[group[0]].id}"
            for at in group:
                self.theme_at[at] = id

    def spelling(self, key: str) -> str:
        """How a phrase was most often said, preferring lower case to a sentence's capital."""
        if key not in self._spellings:
            said = Counter(self._said.get(key, ()))
            self._spellings[key] = max(said, key=lambda w: (w.islower(), said[w]), default="")
        return self._spellings[key]

    def themes(self, names: Mapping[int, str]) -> list[Theme]:
        """`names` holds an agent's names, by a sentence of the theme."""
        talk = self._talk
        given = {self.theme_at[at]: name for at, name in names.items()}
        total = sum(sentence.length for sentence in talk.sentences) or 1
        themes = []
        named: set[str] = set()
        for group in self._groups:
            id, keys = self.theme_at[group[0]], self._distinct(self._ranked(group), 4)
            keywords = tuple(map(self.spelling, keys))
            best = max(group, key=lambda at: sum(key in keys for key, _, _ in talk[at].phrases))
            name = self._name(group, keys, named) or " ".join(talk[best].text.split()[:4])
            named.add(name.lower())
            share = round(sum(talk[at].length for at in group) / total, 4)
            text = given.get(id) or name[0].upper() + name[1:]
            source: Source = "agent" if id in given else "guess"
            themes.append(Theme(id, text, talk[best].quote, share, keywords, source))
        return sorted(themes, key=lambda theme: -theme.share)

    def altitude(self) -> Iterator[Stretch]:
        talk = self._talk
        levels = _levels(talk)
        steps = groupby(range(len(levels)), key=lambda at: (levels[at], self.theme_at[at]))
        for (level, theme), positions in steps:
            run = [talk[at] for at in positions]
            clearest = next((sentence for sentence in run if sentence.has(level)), run[0])
            words = sum(sentence.length for sentence in run)
            yield Stretch(level, theme, run[0].quote.at, run[-1].quote.at, words, clearest.quote)

    def connections(self) -> list[Connection]:
        """Where one theme names a thing that belongs to another; spoken links come first."""
        homes: dict[str, str] = {}
        found: dict[frozenset[str], tuple[bool, Connection]] = {}
        for at, sentence in enumerate(self._talk.sentences):
            here, spoken = self.theme_at[at], sentence.has("links")
            for key, words, noun in sentence.phrases:
                home = homes.setdefault(key, here)
                clear = (spoken or (" " in key and noun)) and self._spread[key] <= 3
                pair = frozenset((home, here))
                if home != here and clear and (pair not in found or spoken > found[pair][0]):
                    found[pair] = spoken, Connection(words, (home, here), sentence.quote)
        return [link for _, link in sorted(found.values(), key=lambda pair: not pair[0])]

    def wells(self, earlier: Sequence[Summary]) -> list[Well]:
        pulls: dict[str, float] = {}
        before: defaultdict[str, list[str]] = defaultdict(list)
        for summary in earlier:
            for key in summary.wells:
                before[key].append(summary.id)
        for key, said in self._said.items():
            visits = self._spread[key] + len(before.get(key, ()))
            mentions = len(said)
            if (
                visits >= 2
                and mentions + len(key.split()) + 2 * (key in before) >= 5
                and self._as_noun[key]
            ):
                pulls[key] = math.sqrt(mentions * visits) * self._namelike(key)
        keys = self._distinct(sorted(pulls, key=lambda key: -pulls[key]), _MOST_WELLS)
        return [
            Well(
                self.spelling(key),
                self._talk[self._first_saying(key)].quote,
                len(self._said[key]),
                self._spread[key],
                round(pulls[key] / pulls[keys[0]], 2),
                tuple(before.get(key, ())),
            )
            for key in keys
            if pulls[key] >= pulls[keys[0]] / 3 or key in before
        ]

    def _name(self, group: list[int], keys: list[str], named: set[str]) -> str:
        """The speaker's heading, or else what the theme dwells on: two things if said together."""
        heading = self._talk[group[0]].signpost or ""
        if group[0] and _announces(self._talk, group[0]) and heading.lower() not in named:
            return heading
        keys = [key for key in keys if self.spelling(key).lower() not in named]
        counts = self._keys(group)
        things = [key for key in keys if counts[key] > 1 and self._as_noun[key]]
        nouns = [key for key in self._ranked(group) if self._as_noun[key]]
        opening = self._keys(group[:2])

        def aptness(key: str) -> tuple[bool, bool]:
            return " " in key or telling(key), key in opening

        if not things:
            nouns.sort(key=lambda key: -len(self._said[key]))
        best = max(things or nouns[:3] or keys[:1], key=aptness, default="")
        fuller = (key for key in nouns if " " in key and best in key.split())
        best = next((key for key in fuller if 2 * counts[key] >= max(3, counts[best])), best)
        said = ({key for key, _, _ in self._talk[at].phrases} for at in group)
        together = Counter(key for keys in said if best in keys for key in keys)
        partners = [key for key in things if key not in best and together[key] > 1]
        return " and ".join(map(self.spelling, [best, *partners[:1]]))

    def _first_saying(self, key: str) -> int:
        places = self._talk.places[key.split()[0]]
        return next(at for at in places if key in self._keys([at]))

    def _keys(self, positions: Sequence[int]) -> Counter[str]:
        sentences = self._talk.sentences
        return Counter([key for at in positions for key, _, _ in sentences[at].phrases])

    def _namelike(self, key: str) -> float:
        count = len(self._said[key])
        pair = (1.8 if count > 1 else 0.8) if " " in key else 1.0
        return pair * (0.4 + 0.6 * min(1.0, 2 * self._as_noun[key] / count))

    def _weights(self, counts: Counter[str]) -> dict[str, float]:
        return {key: count * self._worth[key] for key, count in counts.items()}

    def _ranked(self, positions: Sequence[int]) -> list[str]:
        weights = self._weights(self._keys(positions))
        return sorted(weights, key=lambda key: -weights[key])

    @staticmethod
    def _distinct(keys: list[str], count: int) -> list[str]:
        """The first `count` phrases that share no word."""
        kept: list[str] = []
        seen: set[str] = set()
        for key in keys:
            if seen.isdisjoint(key.split()):
                kept.append(key)
                seen.update(key.split())
            if len(kept) == count:
                break
        return kept

    def _grouped(self) -> list[list[int]]:
        """A passage joins a theme like it. One that dwells on nothing joins the last."""
        groups: list[list[int]] = []
        previous = 0
        owners: defaultdict[str, dict[int, float]] = defaultdict(dict)
        for passage in self._passages:
            counts = self._keys(passage)
            weights = self._weights(counts)
            top = sorted(weights, key=weights.__getitem__, reverse=True)[:_KEYWORDS]
            size = math.hypot(*(weights[key] for key in top))
            likeness: defaultdict[int, float] = defaultdict(float)
            for key in top:
                for group, weight in owners[key].items():
                    likeness[group] += weight * weights[key] / size
            group = max(likeness, key=likeness.__getitem__, default=len(groups))
            dwells = any(counts[key] > 1 and self._as_noun[key] for key in top)
            unlike = likeness[group] < _SAME_THEME
            if unlike and groups and not dwells and not _announces(self._talk, passage[0]):
                group = previous
            elif unlike:
                group = len(groups)
                groups.append([])
                for key in top:
                    owners[key][group] = weights[key] / size
            groups[group].extend(passage)
            previous = group
        return groups


def _cuts(talk: Talk) -> list[int]:
    """Cut at each signpost, and inside a long passage where the fewest words carry over."""
    count = len(talk.sentences)
    carried = [0.0] * (count + 1)
    for places in talk.places.values():
        for left, right in pairwise(places):
            if right - left <= 8:
                for gap in range(left + 1, right + 1):
                    carried[gap] += 1
    cuts, words = [0], 0
    seams: list[tuple[float, int, int]] = []
    for at, sentence in enumerate(talk.sentences):
        if words >= _SHORTEST:
            turn = (
                sentence.has("restarts")
                or sentence.quote.utterances != talk[at - 1].quote.utterances
            )
            seams.append((carried[at] - turn - sentence.has("restarts"), at, words))
            if _announces(talk, at):
                cuts.append(at)
                words, seams = 0, []
            elif words >= _LONGEST:
                _, cut, before = min(seams)
                cuts.append(cut)
                words -= before
                seams = [(c, n, w - before) for c, n, w in seams if w - before >= _SHORTEST]
        words += sentence.length
    return [*cuts, count] if count else []


def _announces(talk: Talk, at: int) -> bool:
    """A few bare words are a signpost, unless they are an exclamation or only an echo."""
    sentence = talk[at]
    if not sentence.signpost or not talk.after(at, 1):
        return False
    recurs = any(talk.places[term][-1] > at for term in sentence.subjects)
    echo = any(talk[n].terms.intersection(sentence.subjects) for n in talk.before(at, 2))
    led_in = sentence.length > len(sentence.signpost.split())
    return not echo and (recurs or sentence.ending == "." or led_in)


def _levels(talk: Talk) -> list[Level]:
    """Talk is operational until two sentences close together rise above it."""
    levels: list[Level] = ["operational"] * len(talk.sentences)
    rising: tuple[tuple[Level, tuple[str, ...]], ...] = (
        ("strategic", ("strategic", "later", "philosophical")),
        ("philosophical", ("philosophical",)),
    )
    for level, cues in rising:
        marked = [at for at, sentence in enumerate(talk.sentences) if sentence.has(*cues)]
        for left, right in pairwise(marked):
            if right - left <= 4:
                levels[left : right + 1] = [level] * (right + 1 - left)
    return levels
