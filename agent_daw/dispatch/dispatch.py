"""Sending chords to their targets."""

from __future__ import annotations

from collections.abc import Callable, Hashable

import reactivex as rx
from reactivex import Observable

from agent_daw.dispatch.bind import bind
from agent_daw.journal.writer import Journal
from agent_daw.state.loop import Loop
from operators.base import Operator
from operators.in_lanes import in_lanes
from streams.events import Call, Refused

Post = Callable[[Call], Observable[Call]]
"""Delivers one call, and emits it at each later phase, the last of which has `ended`."""


def dispatch(
    post: Post, journal: Journal, loop: Loop, ended: Observable[Call]
) -> Operator[tuple[Call, ...], Call]:
    """In strike order to one target, and in parallel across targets."""

    def lane_of(call: Call) -> Hashable:
        if call.target == "agents":
            return call.target, call.args.get("agent"), call.operation in ("interrupt", "restart")
        link = loop.state.links.get(call.target)
        stuck = not call.write and link is not None and link.status == "down"
        return call.target, call.quiet or stuck

    def send(call: Call) -> Observable[Call]:
        try:
            return post(bind(call, journal))
        except (Refused, OSError) as refusal:
            return rx.return_value(call.at("failed", str(refusal)), loop.time)

    return in_lanes(lane_of, send, ended)
