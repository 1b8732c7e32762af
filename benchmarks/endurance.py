"""Memory over eight hours of virtual time, for what grows with ticks and timers."""

import gc
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from multiprocessing import get_context

import psutil

from agent_daw.journal.writer import Journal
from agent_daw.testing import Rig
from benchmarks.figure import Figure
from benchmarks.performance import HOURS, SENTENCES_A_THOUGHT, THOUGHTS_AN_HOUR
from benchmarks.stage import scratch, speech


def hourly_megabytes(ticking: float) -> list[float]:
    """The clock runs for `ticking` seconds around each thought."""
    words, megabytes = speech(), []
    with scratch() as folder, closing(Journal(folder / "journal.db")) as journal:
        rig = Rig(journal=journal)
        for pad in (2, 1):
            rig.tap(pad)
            rig.wait(1)
        for _ in range(HOURS):
            for _ in range(THOUGHTS_AN_HOUR):
                for _ in range(SENTENCES_A_THOUGHT):
                    rig.say(next(words))
                    rig.wait((3600 / THOUGHTS_AN_HOUR - ticking) / SENTENCES_A_THOUGHT)
                rig.press("play")
                rig.wait(0.1)
                rig.tap(1)
                rig.wait(ticking - 0.1)
                rig.press("stop")
            assert len(rig.calls) >= THOUGHTS_AN_HOUR and not rig.errors
            rig.server.arrived.clear()
            gc.collect()
            megabytes.append(psutil.Process().memory_info().rss / 1e6)
    return megabytes


def figures(quick: bool):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        hourly = pool.submit(hourly_megabytes, 0.6 if quick else 2).result()
    name = "Memory after hour 8, in virtual time"
    yield Figure(name, hourly[-1], "MB", hourly[1], "after hour 2", times=1.05)
