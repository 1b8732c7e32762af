from __future__ import annotations

from reactivex import Observable, abc

from operators.base import Operator, Run, operator
from streams.events import Gesture, Hit, Pressure, Release

BOUNCE = 0.030
INSTANT = 0.002
"""Seconds within which a release is a program's tap: no pad comes up so soon."""


def one_hit() -> Operator[Gesture, Gesture]:
    """Count a pad that retriggers within 30 ms as one hit, and as one hold. Other gestures pass.

    pad    -ara-----r--ar---    r is the release; a column is 10 ms
    out    -a-------r--a-r--

    A release within those 30 ms may be a bounce, so it waits for their end or another gesture.
    """

    def start(gestures: Observable[Gesture], run: Run[Gesture]) -> None:
        struck: dict[int, float] = {}
        doubted: dict[int, abc.DisposableBase] = {}

        def release(pad: int) -> None:
            doubted.pop(pad).dispose()
            run.emit(Release(pad))

        def release_all() -> None:
            for pad in tuple(doubted):
                release(pad)

        def play(gesture: Gesture) -> None:
            if not isinstance(gesture, Hit | Release | Pressure):
                release_all()
                return run.emit(gesture)
            pad, now = gesture.pad, run.now()
            age = now - struck.get(pad, float("-inf"))
            if isinstance(gesture, Hit):
                if age < BOUNCE:
                    return doubted.pop(pad).dispose() if pad in doubted else None
                if pad in doubted:
                    release(pad)
                struck[pad] = now
            elif isinstance(gesture, Release) and INSTANT < age < BOUNCE:
                if pad not in doubted:
                    doubted[pad] = run.after(BOUNCE - age, lambda: release(pad))
                return None
            return run.emit(gesture)

        def finish() -> None:
            release_all()
            run.complete()

        run.on(gestures, play, finish)

    return operator(start)
