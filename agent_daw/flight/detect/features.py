"""The features of an utterance. Training and detection both read them from here."""

from bisect import bisect
from collections.abc import Mapping, Sequence
from itertools import pairwise

Words = Sequence[str]
Classes = Mapping[str, Sequence[str]]
"""A word's fine class (the word itself, for the commonest) and its coarse class."""

_OPENERS = frozenset(
    {"so", "and", "but", "well", "okay", "yeah", "oh", "now", "then", "right", "no", "yes"}
    | {"actually", "anyway", "alright", "also", "like", "because", "just", "ah", "wait"}
)
_OPENING_PAIRS = frozenset({("i", "mean"), ("you", "know"), ("all", "right")})
_ENDINGS = ("ing", "ed", "ly", "tion", "er", "al", "s")
_LENGTHS = (1, 2, 3, 4, 5, 7, 10, 14, 20, 30)
_SECONDS = (-4, -2, -1, -0.5, -0.2, 0.1, 0.4, 0.8, 1.3, 2, 3, 5, 9)
_SECONDS_A_WORD = 0.27
_EDGE = 40
REACH = 5
"""How many utterances either side `of_turn` reads."""


def rare(word: str) -> str:
    """What stands for a word that is too rare to have a class."""
    return "-" + next((ending for ending in _ENDINGS if word.endswith(ending)), "")


def _classes(words: Words, classes: Classes) -> tuple[list[str], list[str]]:
    found = [classes.get(word) or classes[rare(word)] for word in words]
    return [pair[0] for pair in found], [pair[1] for pair in found]


def _opening(words: Words) -> int:
    """Where the utterance proper begins, after "okay so I mean"."""
    at = 0
    while at < len(words) - 1:
        if words[at] in _OPENERS:
            at += 1
        elif (words[at], words[at + 1]) in _OPENING_PAIRS and at < len(words) - 2:
            at += 2
        else:
            break
    return at


def _length(words: Words) -> int:
    return bisect(_LENGTHS, len(words))


def of_words(words: Words, classes: Classes) -> list[str]:
    """The utterance itself: n-grams of words and of classes, and how it begins and ends."""
    if len(words) > 2 * _EDGE:
        words = [*words[:_EDGE], *words[-_EDGE:]]
    fine, coarse = _classes(words, classes)
    at, length = _opening(words), _length(words)
    size = min(length // 2, 4)
    marked, shapes = ["^", *words, "$"], ["^", *fine, "$"]
    found = ["", f"n{length}", f"m{_length(words[at:])}", *words]
    found += [f"{a} {b}" for a, b in pairwise(marked)]
    found += [f"F{a} {b} {c}" for a, b, c in zip(shapes, shapes[1:], shapes[2:], strict=False)]
    found += [f"C{a} {b}" for a, b in pairwise(coarse)]
    found += [f"E{word}" for word in fine[at : at + 4]]
    found += [f"L{word}" for word in fine[-4:]]
    for kind, row, most in (("w", words, 3), ("f", fine, 4), ("c", coarse, 4)):
        for n in range(1, most + 1):
            head, tail = " ".join(row[at : at + n]), " ".join(row[-n:])
            found += (f"<{kind}{n}{head}", f">{kind}{n}{tail}")
            if n < 3:
                found += (f"<{kind}{n}{size}:{head}", f">{kind}{n}{size}:{tail}")
        found.append(f"<>{kind}{row[at]} {row[-1]}")
    if len(words) - at < 7:
        found.append("=" + " ".join(coarse[at:]))
    return found


def of_neighbours(words: Words, before: Words, after: Words) -> list[str]:
    """What was said just before and just after, whoever said it."""
    found = []
    for side, other in (("b", before), ("a", after)):
        if other:
            at = _opening(other)
            shared = len({word for word in words if len(word) > 3}.intersection(other))
            found += (
                f"{side}N{_length(other)}",
                f"{side}<{other[0]}",
                f"{side}<2{' '.join(other[:2])}",
                f"{side}<<{' '.join(other[at : at + 2])}",
                f"{side}>{other[-1]}",
                f"{side}S{min(shared, 3)}",
                f"{side}R{other[at] == words[_opening(words)]}",
            )
            found += [f"{side}W{word}" for word in other[:8]]
    return found


def of_turn(
    at: int,
    spoken: Sequence[Words],
    speakers: Sequence[str | None],
    starts: Sequence[float | None],
) -> list[str]:
    """How utterance `at` sits among the others' turns: who goes on, who answers, and how soon."""
    words, speaker = spoken[at], speakers[at]
    size = min(_length(words) // 2, 4)

    def pause(first: int, second: int) -> int | None:
        begun, followed = starts[first], starts[second]
        if begun is None or followed is None:
            return None
        return bisect(_SECONDS, followed - begun - _SECONDS_A_WORD * len(spoken[first]))

    found = []
    later = range(at + 1, min(at + REACH + 1, len(spoken)))
    earlier = range(at - 1, max(at - REACH - 1, -1), -1)
    for side, near in (("A", later), ("B", earlier)):
        same = "".join("=" if speakers[other] == speaker else "x" for other in near)
        found += (f"{side}1{same[:1]}", f"{side}3{same[:3]}", f"{side}#{same.count('=')}")
        found.append(f"{side}2{same[:2]}{size}")
        for who in "=x":
            tag = side + who
            if (place := same.find(who)) < 0 or not (other := spoken[near[place]]):
                continue
            gap = pause(*sorted((at, near[place])))
            next_door = place == 0
            opening = _opening(other)
            found += (
                f"{tag}G{gap}",
                f"{tag}G{gap} {size}",
                f"{tag}g{gap} {next_door} {len(other) > 3}",
                f"{tag}N{_length(other)} {next_door}",
                f"{tag}<{other[0]}",
                f"{tag}<{other[0]} {next_door} {len(other) > 1}",
                f"{tag}<<{' '.join(other[opening : opening + 2])}",
                f"{tag}>{other[-1]}",
                f"{tag}S{min(len({w for w in words if len(w) > 3}.intersection(other)), 3)}",
            )
            if side == "A":
                found.append(f"{tag}J{words[-1]} {gap and gap // 4}")
    return found
