"""The features of an utterance's own words. Training and detection both read them from here."""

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
ROLES = {
    word: role
    for role, members in {
        "be": "is are was were am isn't aren't wasn't weren't",
        "do": "do does did don't doesn't didn't has haven't hasn't",
        "can": "can could should would will shall may might must can't couldn't shouldn't "
        "wouldn't won't",
        "who": "i we you they he she",
        "it": "it that this there these those",
        "any": "anybody anyone anything everybody everyone somebody someone any",
        "it's": "it's that's there's he's she's we're they're you're i'm i've we've you've",
        "we'll": "i'll we'll you'll they'll it'll i'd we'd you'd let's",
        "wh": "what how why where when who which what's how's where's who's",
        "the": "the a an my our your their his its some",
        "of": "of in on at for with from by about into",
        "and": "and but so because then well okay yeah oh now",
        "if": "if whether",
        "or": "or",
        "to": "to",
        "have": "have",
        "think": "think know mean guess wonder wondering suppose sure",
        "maybe": "maybe perhaps probably possibly",
    }.items()
    for word in members.split()
}
_HELPING = frozenset({"be", "do", "can", "have"})
_SUBJECTS = frozenset({"who", "it", "any", "the"})
_VAGUE = frozenset({"something", "anything", "whatever", "so", "what", "less", "$"})
_PERSONS = ("i", "we", "you", "your")
_EDGE = 40


def rare(word: str) -> str:
    """What stands for a word that is too rare to have a class."""
    return "-" + next((ending for ending in _ENDINGS if word.endswith(ending)), "")


def _classes(words: Words, classes: Classes) -> tuple[list[str], list[str]]:
    found = [classes.get(word) or classes[rare(word)] for word in words]
    return [pair[0] for pair in found], [pair[1] for pair in found]


def proper_start(words: Words) -> int:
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


def length_band(words: Words) -> int:
    """The number of words, coarsely: from 0 to 10."""
    return bisect(_LENGTHS, len(words))


def of_words(words: Words, classes: Classes) -> list[str]:
    """The utterance itself: n-grams of words and of classes, and how it begins and ends."""
    if len(words) > 2 * _EDGE:
        words = [*words[:_EDGE], *words[-_EDGE:]]
    fine, coarse = _classes(words, classes)
    at, length = proper_start(words), length_band(words)
    size = min(length // 2, 4)
    marked, shapes = ["^", *words, "$"], ["^", *fine, "$"]
    found = ["", f"n{length}", f"m{length_band(words[at:])}", *words]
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
    return found + _grammar(words, at, size)


def _grammar(words: Words, at: int, size: int) -> list[str]:
    """Word order by grammatical role: above all, a verb before its subject, as in "can we"."""
    roles = ["^", *(ROLES.get(word, "_") for word in words), "$", "$"]
    found = [f"<r{' '.join(roles[at + 1 : at + 1 + n])}" for n in range(1, 6)]
    found += [f">r{' '.join(roles[-2 - n : -2])}" for n in range(2, 6)]
    found += [f"P{word} {roles[at + 1]}" for word in _PERSONS if word in words]
    found += [f"p{word} {size}" for word in _PERSONS if word in words]
    for place, word in enumerate(words):
        last, role, following, beyond = roles[place : place + 4]
        left = length_band(words[place:]) // 2
        if role in _HELPING and following in _SUBJECTS:
            kind = "I" if following in ("who", "any") or role != "have" else "H"
            found += (
                f"{kind}{last} {role} {following}",
                f"{kind}{last} {following} {beyond}",
                f"{kind}{role} {following} {beyond}",
                f"{kind}{following} {left} {place == at}",
                f"{kind}{roles[max(place - 1, 0)]} {last} {following}",
            )
        elif role == "wh":
            found += (
                f"W{last} {following} {beyond}",
                f"W{word} {following} {place == at}",
                f"W{following} {left} {place == at}",
            )
        elif role == "or" and place > at:
            choice = words[place + 1] if place + 1 < len(words) else "$"
            asks = any(a in _HELPING and b in _SUBJECTS for a, b in pairwise(roles[: place + 1]))
            vague = choice in _VAGUE
            found += (f"O{roles[at + 1]} {vague}", f"O{asks} {vague}", f"O{asks} {following}")
        elif role in ("can", "we'll", "maybe"):
            found += [f"M{word} {other}" for other in words[place + 2 : place + 4]]
            found += (f"M{last} {word} {following}", f"M{word} {min(place - at, 6)}")
    return found
