"""The one loop: every event is folded into the state, then offered to whoever listens."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable
from typing import Any, TypeVar

import reactivex as rx
from reactivex import Observable, Subject, abc
from reactivex import operators as ops
from reactivex.subject import BehaviorSubject

from agent_daw.state.model import State
from agent_daw.state.reduce import reduce
from streams.events import Call
from streams.timebase import Timebase

T = TypeVar("T")


class Loop:
    """Whoever hears of an event finds its effect already in `state`."""

    def __init__(self, state: State, time: Timebase, on_fault: Callable[[Exception], None]) -> None:
        self.time = time
        self.state = state
        self.states = BehaviorSubject(state)
        self._on_fault = on_fault
        self._events: Subject[object] = Subject()
        self._calls: deque[Call] = deque()
        self._kinds: dict[type, Subject[Any]] = defaultdict(Subject)
        seed: tuple[object, State] = (None, state)
        self._events.pipe(ops.scan(self._fold, seed)).subscribe(self._offer)

    def put(self, event: object) -> None:
        """Play an event now or, in the middle of a turn, as soon as the present step is done.

        Calls keep the order in which they were put, so no phase overtakes an earlier one.
        """
        if isinstance(event, Call):
            self._calls.append(event)
            self.time.run(self._next_call)
        else:
            self.time.run(lambda: self._events.on_next(event))

    def _next_call(self) -> None:
        self._events.on_next(self._calls.popleft())

    def on(self, kind: type[T]) -> Observable[T]:
        """The events of one kind."""
        return self._kinds[kind]

    def watch(self, part: Callable[[State], T]) -> Observable[T]:
        """A part of the state: as it is now, and whenever it changes."""

        def subscribe(out: abc.ObserverBase[T], _: object = None) -> abc.DisposableBase:
            last: list[T] = []

            def look(state: State) -> None:
                value = part(state)
                if not last or (value is not last[0] and value != last[0]):
                    last[:] = [value]
                    out.on_next(value)

            return self.states.subscribe(look)

        return rx.create(subscribe)

    def settled(self) -> Observable[State]:
        """The state at the end of each turn that changed it."""
        return self.time.settled.pipe(
            ops.map(lambda _: self.state),
            ops.distinct_until_changed(comparer=lambda a, b: a is b),
        )

    def _fold(self, moment: tuple[object, State], event: object) -> tuple[object, State]:
        try:
            return event, reduce(moment[1], event, self.time.turn_began)
        except Exception as error:
            self._on_fault(error)
            return event, moment[1]

    def _offer(self, moment: tuple[object, State]) -> None:
        event, state = moment
        if state is not self.state:
            self.state = state
            self.states.on_next(state)
        if listeners := self._kinds.get(type(event)):
            listeners.on_next(event)
