from __future__ import annotations

from reactivex import Observable

from operators.base import Operator, Run, operator
from streams.events import Gesture, Hit

BOUNCE = 0.030


def one_hit() -> Operator[Gesture, Gesture]:
    """Count a pad that retriggers within 30 ms as one hit. Other gestures pass.

    hits   -aa-b-a--    a column is 21 ms
    out    -a--b-a--
    """

    def start(gestures: Observable[Gesture], run: Run[Gesture]) -> None:
        struck: dict[int, float] = {}

        def play(gesture: Gesture) -> None:
            if isinstance(gesture, Hit):
                now = run.now()
                if now - struck.get(gesture.pad, float("-inf")) < BOUNCE:
                    return
                struck[gesture.pad] = now
            run.emit(gesture)

        run.on(gestures, play, run.complete)

    return operator(start)
