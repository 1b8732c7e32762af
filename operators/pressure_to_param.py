from __future__ import annotations

from collections.abc import Sequence

from reactivex import Observable, abc

from operators.base import B, Operator, Run, operator
from streams.events import Gesture, Hit, Pressure, Release, Slide, Turn

DWELL = 0.150
"""Seconds for which a lighter pressure must be held to count."""
HYSTERESIS = 4


def zone_of(level: float, zones: int) -> int:
    """Which of `zones` equal parts of 0-127 holds `level`. Three parts break at 43 and 85."""
    return max(0, min(zones - 1, int(level * zones / 127)))


def pressure_to_param(values: Sequence[B]) -> Operator[Gesture, B]:
    """Turn one pad's gestures into a value from `values`, lightest first, whenever it changes.

    pad    -2--5-9---5---0r    a digit is pressure, r the release; a column is 83 ms
    out    -l--m-h----m----

    It starts from the strike's velocity. The encoder steps it and the strip sets it. A zone is
    left only by a clear margin. Pressure falls through every zone on its way to a release, so a
    lighter zone counts only once it has been held for 150 ms, and zero never does.
    """

    def start(gestures: Observable[Gesture], run: Run[B]) -> None:
        zone: int | None = None
        weighed = 0
        easing: abc.DisposableBase | None = None

        def settle(new: int | None) -> None:
            nonlocal zone
            stop_easing()
            if new != zone:
                zone = new
                if new is not None:
                    run.emit(values[new])

        def stop_easing() -> None:
            nonlocal easing
            if easing:
                easing.dispose()
            easing = None

        def sticky(level: int, current: int) -> int:
            low, high = (zone_of(level + way * HYSTERESIS, len(values)) for way in (-1, 1))
            edge = level in (0, 127)
            return current if low <= current <= high and not edge else zone_of(level, len(values))

        def play(gesture: Gesture) -> None:
            nonlocal easing, weighed
            if isinstance(gesture, Hit):
                weighed = zone_of(gesture.velocity, len(values))
                settle(None)
                settle(weighed)
            elif zone is None or isinstance(gesture, Release):
                settle(None)
            elif isinstance(gesture, Turn):
                settle(max(0, min(len(values) - 1, zone + gesture.delta)))
            elif isinstance(gesture, Slide):
                settle(sticky(gesture.value, zone))
            elif isinstance(gesture, Pressure) and not gesture.value:
                stop_easing()
                weighed = zone
            elif isinstance(gesture, Pressure) and sticky(gesture.value, weighed) != weighed:
                weighed = zone_of(gesture.value, len(values))
                stop_easing()
                if weighed >= zone:
                    settle(weighed)
                else:
                    easing = run.after(DWELL, lambda: settle(weighed))

        run.on(gestures, play, run.complete)

    return operator(start)
