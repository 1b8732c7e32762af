"""How long after its beat a quantized call arrives at an MCP server."""

import time
from collections import defaultdict

from benchmarks.arrival import PADS, servers
from benchmarks.figure import Figure, median, p99
from benchmarks.stage import stage

BPM = 480
"""The fastest tempo there is, for the most beats in the time."""
BEAT = 60 / BPM
GRACE = 0.03
"""A hit this soon after a beat leaves at once, so it says nothing about the grid."""


def figures(quick: bool):
    struck = []
    with servers() as (config, arrivals):
        with stage({**config, "clock": {"defaultBPM": BPM, "maxBPM": BPM}}) as bridge:
            bridge.press("play")
            began = time.monotonic()
            for turn in range(20 if quick else 100):
                for way, pad in PADS.items():
                    time.sleep((began + 0.45 * BEAT - time.monotonic()) % BEAT)
                    bridge.say(text := f"The key of {way} entry {turn} holds a timestamp.")
                    bridge.strike(pad)
                    struck.append((way, text))
            bridge.settled()
        arrived = arrivals()
    origin, delays = bridge.stamps.ticks[0][2], defaultdict(list)
    for (way, text), (at, *_) in zip(struck, bridge.stamps.hits[-len(struck) :], strict=True):
        if (past := (at - origin) % BEAT) > GRACE:
            delays[way].append(arrived[text] - (at - past + BEAT))
    for way, late in delays.items():
        name = f"A quantized call's arrival over {way} after its beat, p99"
        yield Figure(name, p99(late), "ms", median(late), "median", most=4)
