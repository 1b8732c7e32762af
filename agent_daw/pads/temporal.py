"""The three ways in which a configured pad plays: once, sustained, and in a loop."""

from __future__ import annotations

import reactivex as rx
from reactivex import Observable
from reactivex import operators as ops

from agent_daw.behaviour.api import Streams, plays
from agent_daw.behaviour.arguments import call_for, levels
from agent_daw.state.events import Strike
from agent_daw.state.model import State
from operators.follow import follow
from operators.loop_repeat import loop_repeat
from operators.pressure_to_param import pressure_to_param
from streams.events import Call, Gesture, Hit, Pressure, replace, slots_of


@plays()
def oneshot(s: Streams) -> Observable[Call]:
    """One call a hit. Under Note Repeat, one a beat."""
    return rx.merge(s.hits.pipe(ops.filter(_single), ops.map(call_for)), _loops(s, beats=1))


@plays()
def loop(s: Streams) -> Observable[Call]:
    """One call a hit. Under Note Repeat, one a bar."""
    return rx.merge(s.hits.pipe(ops.filter(_single), ops.map(call_for)), _loops(s, beats=4))


@plays()
def sustained(s: Streams) -> Observable[Call]:
    """A call that follows pressure, the encoder and the strip for as long as its pad is down."""

    def hold(strike: Strike) -> Observable[Call]:
        id = strike.hold.id
        return rx.combine_latest(_zones(s, strike), s.state).pipe(
            ops.map(lambda both: call_for(strike, both[1], both[0])),
            ops.distinct_until_changed(lambda call: call.args),
            ops.take_until(s.releases.pipe(ops.filter(lambda lift: lift.hold.id == id))),
            follow(s.results.pipe(ops.filter(lambda call: call.hold == id))),
        )

    return rx.merge(s.hits.pipe(ops.filter(_single), ops.flat_map(hold)), _loops(s, beats=1))


def _single(strike: Strike) -> bool:
    return not (strike.state.note_repeat and strike.live)


def _zones(s: Streams, strike: Strike) -> Observable[int | None]:
    pad = strike.mapping
    name = next((name for name, source in pad.sources.items() if source == "fromPressure"), None)
    if name is None:
        return rx.of(None)
    weight: Observable[Gesture] = s.pressure.pipe(
        ops.filter(lambda press: press.hold.id == strike.hold.id),
        ops.map(lambda press: Pressure(press.pad, press.value)),
    )
    hands = (s.encoder, s.strip) if strike.live else ()
    return rx.merge(rx.of(Hit(strike.pad, strike.velocity)), weight, *hands).pipe(
        pressure_to_param(range(len(levels(strike.state, pad, name))))
    )


def _loops(s: Streams, beats: float) -> Observable[Call]:
    def repeat(strike: Strike) -> Observable[Call]:
        first = call_for(strike)
        needs_words = any(not slot.optional for slot in slots_of(first))

        def over(state: State) -> bool:
            down = (*state.held.values(), *state.latched)
            return not state.note_repeat or all(hold.id != first.hold for hold in down)

        def idle(state: State) -> bool:
            in_flight = any(call.hold == first.hold for call in state.calls.values())
            return in_flight or (needs_words and (not state.words or bool(state.buffer.draft)))

        every = strike.mapping.loop_interval or beats
        until = s.state.pipe(ops.filter(over))
        return rx.of(first).pipe(
            loop_repeat(s.clock, every, until, skip=s.state.pipe(ops.map(idle))),
            ops.map_indexed(lambda call, n: replace(call, quantize="immediate") if n else call),
            ops.skip(1 if strike.state.running and idle(strike.state) else 0),
            ops.take(1) if first.ended else ops.as_observable(),
        )

    return s.hits.pipe(ops.filter(lambda strike: not _single(strike)), ops.flat_map(repeat))
