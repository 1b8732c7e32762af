"""CPU at rest with a console open, without a controller and with one."""

from benchmarks.figure import Figure
from benchmarks.stage import stage


def figures(quick: bool):
    seconds = 3 if quick else 8
    for midi, how in ((False, "console only"), (True, "with a controller on JACK")):
        with stage(midi=midi, probe=False) as bridge, bridge.console():
            bridge.bank(1)
            bridge.cpu_while(2)
            yield Figure(f"CPU stopped, {how}", bridge.cpu_while(seconds), "%", most=1)
            bridge.press("play")
            yield Figure(f"CPU running, {how}", bridge.cpu_while(seconds), "%", most=5)
