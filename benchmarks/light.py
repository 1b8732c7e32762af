"""From a strike on real MIDI ports to its pad's light, while the screen redraws."""

import time

from benchmarks.clock import lateness
from benchmarks.figure import Figure, median, p99
from benchmarks.stage import paced, speech, stage

PACE = 0.101
"""Seconds between strikes. It is no multiple of a tick, so they fall all over the grid."""


def figures(quick: bool):
    words = speech()
    with stage(midi=True) as bridge, bridge.console():
        bridge.press("play")
        for turn in paced(60 if quick else 250, PACE):
            bridge.say(next(words))
            time.sleep(PACE / 4)
            bridge.mk2.strike(turn % 16 + 1)
            time.sleep(PACE / 4)
            bridge.mk2.release(turn % 16 + 1)
        bridge.settled()
    stamps = bridge.stamps
    hits = stamps.hits[-len(stamps.port) :]
    delays = [
        next(at for at, lit, *_ in stamps.colours if at > played and lit == pad) - entered
        for entered, (played, _, pad) in zip(stamps.port, hits, strict=True)
    ]
    assert sum(at > stamps.port[0] for at in stamps.tiles) > len(hits), "the screen stood still"
    late = lateness(stamps.ticks)
    yield Figure("Strike to light, p99", p99(delays), "ms", median(delays), "median", most=2)
    yield Figure("Tick lateness meanwhile, p99", p99(late), "ms", median(late), "median", most=1)
