"""Arithmetic on one number for each utterance."""

import math
from collections.abc import Iterable, Sequence
from itertools import accumulate
from operator import sub


def logistic(odds: float) -> float:
    """Log-odds as a share from 0 to 1."""
    return 0.5 + 0.5 * math.tanh(odds / 2)


def window_sums(values: Sequence[float], first: int, end: int) -> list[float]:
    """For each place, the sum from `first` to before `end` places on, with 0 beyond the ends."""
    reach = max(abs(first), abs(end))
    totals = list(accumulate([0.0] * reach + list(values) + [0.0] * reach, initial=0.0))
    return list(map(sub, totals[reach + end :][: len(values)], totals[reach + first :]))


def number_runs(cuts: Iterable[int], length: int) -> list[int]:
    """0 for each place before the first cut, 1 from there to the second, and so on."""
    starts = set(cuts)
    return list(accumulate(int(at in starts) for at in range(length)))
