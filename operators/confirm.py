from __future__ import annotations

from reactivex import Observable

from operators.base import Operator, Run, operator
from streams.events import Answer, Call


def confirm(
    answers: Observable[Answer], dropped: Observable[Call] | None = None
) -> Operator[Call, Call]:
    """Hold each call that has a question until the player answers it.

    calls    -a----b-----c-
    answers  ---y-----n----
    out      -?-a--?--X--c-    ? is asking, X cancelled; c had no question
    """

    def start(calls: Observable[Call], run: Run[Call]) -> None:
        asked: dict[str, Call] = {}

        def arrive(call: Call) -> None:
            if call.confirm:
                asked[call.key] = call
            run.emit(call.at("asking" if call.confirm else "waiting"))

        def answer(given: Answer) -> None:
            if call := asked.pop(given.key, None):
                run.emit(call.at("waiting") if given.yes else call.at("cancelled", "Declined."))

        run.on(answers, answer)
        run.on(dropped, lambda call: asked.pop(call.key, None))
        run.on(calls, arrive, run.complete)

    return operator(start)
