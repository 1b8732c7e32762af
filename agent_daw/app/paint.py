"""Painting the controller from the state."""

from __future__ import annotations

from collections.abc import Callable

from reactivex import abc

from agent_daw.state.events import Wake
from agent_daw.state.loop import Loop
from agent_daw.state.model import State
from agent_daw.view.frame import Frame
from agent_daw.view.pads import looks
from agent_daw.view.surface import frame, next_change
from operators.wake_at import wake_at


def paint(loop: Loop, show: Callable[[Frame], None]) -> abc.DisposableBase:
    """Show a frame after each turn that changed the state, and at each step of an animation."""

    def draw(state: State) -> float:
        pads = looks(state)
        show(frame(state, pads))
        return next_change(state, pads)

    plugged = loop.settled().filter(lambda state: state.device is not None)
    steps = plugged.map(draw).pipe(wake_at())
    return steps.subscribe(lambda _: loop.put(Wake()), scheduler=loop.time)
