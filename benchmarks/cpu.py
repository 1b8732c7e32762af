"""CPU at rest, with a controller plugged in and a console open."""

from benchmarks.figure import Figure
from benchmarks.stage import stage


def figures(quick: bool):
    seconds = 3 if quick else 8
    with stage(midi=True, probe=False) as bridge, bridge.console():
        bridge.bank(1)
        bridge.cpu_while(2)
        yield Figure("CPU stopped", bridge.cpu_while(seconds), "%", most=1)
        bridge.press("play")
        yield Figure("CPU running", bridge.cpu_while(seconds), "%", most=5)
