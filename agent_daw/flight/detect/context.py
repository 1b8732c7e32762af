"""The features of what surrounds an utterance: its neighbours' words, turns and pauses."""

from bisect import bisect
from collections.abc import Sequence

from agent_daw.flight.detect.features import ROLES, Words, length_band, proper_start

_SECONDS = (-4, -2, -1, -0.5, -0.2, 0.1, 0.4, 0.8, 1.3, 2, 3, 5, 9)
_SECONDS_A_WORD = 0.27
_REACH = 5
_REPLIES = {
    word: kind
    for kind, members in {
        "y": "yeah yes yep sure exactly",
        "n": "no nope not",
        "o": "okay right alright",
        "w": "well",
        "i": "i i'm i'd i've",
        "t": "it it's that's they the a",
        "s": "so and but",
        "q": "what do is are how can",
        "h": "oh ah",
    }.items()
    for word in members.split()
}


def _shared(words: Words, other: Words) -> int:
    return min(len({word for word in words if len(word) > 3}.intersection(other)), 3)


def _reply_kind(words: Words) -> str:
    return _REPLIES.get(words[0], "_") + "sl"[len(words) > 2] if words else "."


def of_neighbours(at: int, spoken: Sequence[Words]) -> list[str]:
    """What was said around utterance `at`, whoever said it."""
    words = spoken[at]
    near = {d: spoken[at + d] if 0 <= at + d < len(spoken) else () for d in (-2, -1, 1, 2, 3)}
    first, size, you = words[proper_start(words)], min(length_band(words) // 2, 4), "you" in words
    role = ROLES.get(first, "_")
    b2, b1, a1, a2, a3 = map(_reply_kind, near.values())
    found = [f"K1{a1}{a2}", f"K2{a1}{role}", f"K3{a1}{size}", f"K4{b1}{a1}", f"K5{b1}{b2}"]
    found += (f"K6{a1}{you}", f"K7{b1}{size}", f"K8{a2}{size}", f"K9{a2}{role}", f"K0{a3}")
    found.append(f"Ke{a1}{words[-1]}")
    for step, other in near.items():
        if not other:
            continue
        tag, start = f"@{step}", proper_start(other)
        found += (
            f"{tag}N{length_band(other)}",
            f"{tag}<{other[0]}",
            f"{tag}<2{' '.join(other[:2])}",
            f"{tag}S{_shared(words, other)}",
        )
        if abs(step) > 1:
            found += [f"@{step > 0}W{word}" for word in other[:5]]
            continue
        opening = other[start : start + 2]
        found += [f"{tag}W{word}" for word in other[:8]]
        found += (
            f"{tag}<<{' '.join(opening)}",
            f"{tag}r{' '.join([ROLES.get(word, '_') for word in opening])}",
            f"{tag}>{other[-1]}",
            f"{tag}R{other[start] == first}",
            f"{tag}E{len(other) < 4 and other[-1] in words} {other[-1] == words[-1]} {size}",
            f"{tag}Y{you} {'i' in other} {'you' in other}",
        )
    return found


def of_turn(
    at: int,
    spoken: Sequence[Words],
    speakers: Sequence[str | None],
    starts: Sequence[float | None],
) -> list[str]:
    """How utterance `at` sits among the others' turns: who goes on, who answers, and how soon."""
    words, speaker = spoken[at], speakers[at]
    size = min(length_band(words) // 2, 4)

    def pause(first: int, second: int) -> int | None:
        begun, followed = starts[first], starts[second]
        if begun is None or followed is None:
            return None
        return bisect(_SECONDS, followed - begun - _SECONDS_A_WORD * len(spoken[first]))

    found: list[str] = []
    later = range(at + 1, min(at + _REACH + 1, len(spoken)))
    earlier = range(at - 1, max(at - _REACH - 1, -1), -1)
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
            opening = proper_start(other)
            found += (
                f"{tag}G{gap}",
                f"{tag}G{gap} {size}",
                f"{tag}g{gap} {next_door} {len(other) > 3}",
                f"{tag}N{length_band(other)} {next_door}",
                f"{tag}<{other[0]}",
                f"{tag}<{other[0]} {next_door} {len(other) > 1}",
                f"{tag}<<{' '.join(other[opening : opening + 2])}",
                f"{tag}>{other[-1]}",
                f"{tag}S{_shared(words, other)}",
            )
            if side == "A":
                found.append(f"{tag}J{words[-1]} {gap and gap // 4}")
    return found + _reply(at, spoken, speakers, starts)


def _reply(
    at: int,
    spoken: Sequence[Words],
    speakers: Sequence[str | None],
    starts: Sequence[float | None],
) -> list[str]:
    """Who has the floor once the utterance is over, and what the others open with."""
    words, speaker = spoken[at], speakers[at]
    ends = (starts[at] or 0) + 0.7 * _SECONDS_A_WORD * len(words)
    later = [
        other
        for other in range(at + 1, min(at + 10, len(spoken)))
        if spoken[other] and ((start := starts[other]) is None or start >= ends)
    ][:4]
    theirs = [spoken[other] for other in later if speakers[other] != speaker]
    own = sum(len(spoken[other]) for other in later if speakers[other] == speaker)
    share = f"{bisect((1, 4, 12), own)}{bisect((1, 3, 8, 20), sum(map(len, theirs)))}"
    role = ROLES.get(words[proper_start(words)], "_")
    shape = "".join(
        "=" if speakers[other] == speaker else "xX"[len(spoken[other]) > 2] for other in later
    )
    found = [
        f"R{share}",
        f"R{share} {role}",
        f"R{share} {length_band(words) // 2}",
        f"R{shape[:3]}",
    ]
    found += [f"R<{reply[0]}" for reply in theirs[:2]]
    if theirs:
        first = theirs[0]
        found += [f"RW{word}" for word in first[:6]]
        found += (f"R1{first[0]} {role}", f"R2{' '.join(first[:2])}", f"R3{first[0]} {shape[:2]}")
        found.append(f"RY{'you' in words} {'i' in first} {shape[0]}")
    return found
