from __future__ import annotations

from reactivex import operators as ops

from operators.base import Operator
from streams.events import PPQN, Tick


def euclid(pulses: int, steps: int, step: float = 0.5, rotate: int = 0) -> Operator[Tick, Tick]:
    """Spread `pulses` as evenly as can be over each `steps` steps, of `step` beats each.

    grid   |...|...|...|...|
    out    x-----x-----x---x    euclid(3, 8)

    The pattern starts with Play, or `rotate` steps later. A pulse lost in a stall is not made up.
    """
    every = round(step * PPQN)
    if not 0 <= pulses <= steps or steps < 1 or every < 1:
        raise ValueError("euclid takes from 0 to `steps` pulses, and a step of a tick or more")

    def pulse(tick: Tick) -> bool:
        return tick.crosses(every) and (tick.n // every - rotate) * pulses % steps < pulses

    return ops.filter(pulse)
