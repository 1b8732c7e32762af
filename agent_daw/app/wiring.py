"""The instrument's diagram, as one function."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import reactivex as rx
from reactivex import Observable
from reactivex import operators as ops

from agent_daw.behaviour.api import Behaviour
from agent_daw.behaviour.host import perform, perform_latest
from agent_daw.dispatch.dispatch import Post, dispatch
from agent_daw.dispatch.report import onward, second_tries
from agent_daw.dispatch.vet import vet
from agent_daw.journal.writer import Journal
from agent_daw.pads.built_in import BUILT_IN
from agent_daw.pads.resolve import resolve
from agent_daw.state.events import Played
from agent_daw.state.loop import Loop
from operators.chord_window import chord_window
from operators.confirm import confirm
from operators.fill_words import fill_words
from operators.one_hit import one_hit
from operators.quantize import quantize
from operators.take_words import take_words
from streams.clock import clock
from streams.events import Answer, Call, Gesture, Stopped, Tick, Transport

OWN = BUILT_IN


def wire(
    loop: Loop,
    gestures: Observable[Gesture],
    behaviours: Observable[Sequence[Behaviour]],
    restored: Observable[Call],
    journal: Journal,
    post: Post,
    lead: float,
) -> Observable[Any]:
    """Everything that happens, on its way into `loop`. Subscribe with the loop's timebase."""
    transport = loop.watch(lambda state: Transport(state.running, state.bpm))
    ticks = clock(transport, loop.time, lead).pipe(ops.do_action(loop.put))
    ended = loop.on(Call).pipe(ops.filter(lambda call: call.ended), ops.share())

    intents = rx.merge(
        rx.merge(gestures.pipe(one_hit()), loop.on(Played)).pipe(resolve(loop)),
        perform(OWN, loop, own=True),
        perform_latest(behaviours, loop),
    )
    ready = intents.pipe(
        onward("struck", loop, journal),
        take_words(
            loop.watch(lambda state: state.buffer),
            loop.watch(lambda state: state.held).pipe(
                ops.map(lambda h: {x.id for x in h.values()})
            ),
            lambda: loop.state.settings.voice.timeout / 1000,
            ended,
        ),
        fill_words(),
        vet(loop, ended),
        onward("struck", loop, journal),
        confirm(loop.on(Answer), ended),
        ops.merge(second_tries(loop)),
        onward("waiting", loop, journal),
    )
    results = rx.merge(ready, restored).pipe(
        quantize(rx.merge(loop.on(Tick), loop.on(Stopped)), _grid, ended.pipe(ops.map(_same))),
        chord_window(loop.time.settled),
        dispatch(post, journal, loop, ended),
        onward(None, loop, journal),
    )
    return rx.merge(results, ticks)


def _grid(call: Call) -> Any:
    return call.quantize


def _same(call: Call) -> Callable[[Call], bool]:
    return lambda other: other.key == call.key
