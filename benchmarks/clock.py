"""Tick lateness, drift and CPU at 120 BPM, beside isobar's clock."""

import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from types import SimpleNamespace

from benchmarks.figure import Figure, median, p99
from benchmarks.stage import stage

A_SECOND = 48


def lateness(ticks: list) -> list[float]:
    """Of each tick after the first second, against a grid drawn from tick 0.

    A skipped tick is as late as the one that stood in for it.
    """
    (_, first, origin), late = ticks[0], []
    for at, n, _ in ticks:
        while len(late) <= n - first:
            late.append(at - origin - len(late) / A_SECOND)
    return late[A_SECOND:]


def drift(late: list[float]) -> float:
    return abs(median(late[-A_SECOND:]) - median(late[:A_SECOND]))


def isobar_ticks(seconds: int) -> tuple[list, float]:
    from isobar import Clock

    def tick() -> None:
        ticks.append((time.monotonic(), len(ticks), began + 1 / A_SECOND))
        clock.running = len(ticks) < seconds * A_SECOND

    ticks: list = []
    clock = Clock(SimpleNamespace(ticks_per_beat=24, tick=tick), 120, 24)
    cpu, began = time.process_time(), time.monotonic()
    clock.run()
    return ticks, 100 * (time.process_time() - cpu) / (time.monotonic() - began)


def figures(quick: bool):
    seconds = 5 if quick else 16
    with stage() as bridge:
        bridge.press("play")
        cpu = bridge.cpu_while(seconds)
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        ticks, their_cpu = pool.submit(isobar_ticks, seconds).result()
    ours, theirs = lateness(bridge.stamps.ticks), lateness(ticks)
    off, their_off = (p99([abs(each) for each in late]) for late in (ours, theirs))
    yield Figure("Tick lateness, p99", off, "ms", their_off, "isobar", times=0.5)
    yield Figure(f"Drift in {seconds} s", drift(ours), "ms", drift(theirs), "isobar", most=0.1)
    yield Figure("CPU with the clock running", cpu, "%", their_cpu, "isobar", times=1)
