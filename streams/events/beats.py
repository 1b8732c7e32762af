"""Musical time: 24 ticks to the beat, four beats to the bar."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

PPQN = 24
BAR = 4 * PPQN

Grid = Literal["immediate", "beat", "bar", "4bar"]
GRID_TICKS: dict[Grid, int] = {"immediate": 0, "beat": PPQN, "bar": BAR, "4bar": 4 * BAR}


@dataclass(frozen=True, slots=True)
class Transport:
    """What the clock is asked to do."""

    running: bool
    bpm: float


@dataclass(frozen=True, slots=True)
class Tick:
    """Tick `n` since Play, due at `due` seconds. `skipped` ticks before it were lost in a stall."""

    n: int
    due: float = 0.0
    skipped: int = 0

    def crosses(self, every: int) -> bool:
        """Whether a line drawn each `every` ticks falls on this tick, or on one it skipped."""
        return self.n % every <= self.skipped


@dataclass(frozen=True, slots=True)
class Stopped:
    """The clock has stopped."""


Clock = Tick | Stopped
