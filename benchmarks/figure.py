"""A measured figure, its peer or floor, and its target."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

HEAD = "| Figure | Measured | Beside | Target | |\n|---|---|---|---|---|"


@dataclass(frozen=True)
class Figure:
    """The target is `most` in the figure's unit, or `times` its peer, or there is none."""

    name: str
    value: float
    unit: str
    peer: float | None = None
    peer_name: str = ""
    most: float | None = None
    times: float | None = None

    @property
    def limit(self) -> float | None:
        return self.most if self.times is None or self.peer is None else self.times * self.peer

    @property
    def missed(self) -> bool:
        return self.limit is not None and not self.value <= self.limit

    def row(self) -> str:
        measured, beside, target = self._amount(self.value), "", ""
        if self.peer is not None:
            beside = f"{self.peer_name} {self._amount(self.peer)}"
        if self.times is not None:
            measured += f" ({self.value / self.peer:.2f}×)" if self.peer else ""
            target = f"≤ {self.times:g}×"
        elif self.most is not None:
            target = f"≤ {self.most:g} {self.unit}"
        verdict = "**missed**" if self.missed else "met" if target else ""
        return f"| {self.name} | {measured} | {beside} | {target} | {verdict} |"

    def _amount(self, value: float) -> str:
        places = 0 if abs(value) >= 100 else 1 if abs(value) >= 10 else 2
        return f"{value:,.{places}f} {self.unit}"


def percentile(seconds: Iterable[float], share: float) -> float:
    """In milliseconds, by nearest rank: always a value that was measured."""
    ranked = sorted(seconds)
    return 1000 * ranked[math.ceil(share * len(ranked)) - 1]


def median(seconds: Iterable[float]) -> float:
    return percentile(seconds, 0.5)


def p99(seconds: Iterable[float]) -> float:
    return percentile(seconds, 0.99)
