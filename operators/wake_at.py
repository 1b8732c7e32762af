from __future__ import annotations

import math

from reactivex import Observable, abc

from operators.base import Operator, Run, operator


def wake_at() -> Operator[float, float]:
    """Emit each time when it comes, unless another has replaced it. Infinity never comes.

    times  -4-6------9-
    out    ------6---9-
    """

    def start(times: Observable[float], run: Run[float]) -> None:
        due = math.inf
        alarm: abc.DisposableBase | None = None

        def ring() -> None:
            nonlocal due
            rung, due = due, math.inf
            run.emit(rung)

        def set_for(time: float) -> None:
            nonlocal due, alarm
            if time != due:
                due = time
                if alarm:
                    alarm.dispose()
                alarm = None if math.isinf(time) else run.after(time - run.now() + 1e-5, ring)

        run.on(times, set_for, run.complete)

    return operator(start)
