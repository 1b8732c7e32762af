"""A rehearsal: the config and behaviours meet the live servers, and nothing is called."""

from __future__ import annotations

import asyncio
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Literal

import reactivex as rx

from agent_daw.app.fit import misfits
from agent_daw.app.instrument import Instrument
from agent_daw.app.rack import thoughtbox_at, where_is
from agent_daw.behaviour.api import Behaviour
from agent_daw.journal.writer import Journal
from agent_daw.pads.color_when import holds
from agent_daw.reasoning import MARKERS
from agent_daw.settings.files import SettingsError, did_you_mean
from agent_daw.settings.layout import place_of
from agent_daw.settings.load import defaults
from agent_daw.settings.model import Server, Settings
from agent_daw.settings.pads import Pad
from agent_daw.settings.tools import properties, tool_pads
from agent_daw.state.faces import OBSERVING
from agent_daw.state.model import State
from agent_daw.store.catalogue import OPERATIONS
from agent_daw.targets.server import list_tools
from agent_daw.targets.thoughtbox import address
from streams.events import PADS, THOUGHTBOX, Place, Signal, Tool, Unreachable

PATIENCE = 30.0
EVENTS = (
    *("thought_added", "thought_revised", "thought_branched", "branch_created", "session_started"),
    *("session_ended", "problem_created", "problem_status_changed", "proposal_created"),
    *("proposal_merged", "consensus_marked", "message_posted", "workspace_created", "hub_changed"),
    *("pattern_created", "pattern_linked"),
    *("agent_status", "agent_output", "agent_request", "agent_turn_ended"),
)
_OPEN = {"type": "object", "additionalProperties": True}


@dataclass(frozen=True)
class Finding:
    status: Literal["ok", "note", "failed"]
    subject: str
    detail: str


async def rehearse(settings: Settings, behaviours: Sequence[Behaviour]) -> list[Finding]:
    state = _started(settings, behaviours)
    findings = [Finding("failed", name, why) for name, why in state.faults.items()]
    findings += _overlaps(behaviours)
    boxes = {f"mcp.{name}": server for name, server in vars(settings.mcp).items() if server}
    servers = {**settings.servers, **boxes}
    answers = await asyncio.gather(*(_ask(s, name in boxes) for name, s in servers.items()))
    tools = {THOUGHTBOX: _operations(), "flight": _default_operations("flight")}
    for (name, server), answer in zip(servers.items(), answers, strict=True):
        if isinstance(answer, str):
            findings.append(Finding("failed", name, answer))
        elif name in boxes:
            findings.append(_thoughtbox(name, answer))
        else:
            tools[name] = {tool.name: tool for tool in answer}
            findings += [Finding("ok", name, f"{len(answer)} tools")]
            findings += _laid_out(name, server, answer, settings)
    bound = {place_of(pad): pad.operation for b in behaviours for pad in b.pads}
    for pad in (pad for pad in settings.pads if pad.operation and pad not in defaults().pads):
        subject = f"bank {pad.bank}, pad {pad.pad}"
        if (over := bound.get(place_of(pad))) and over != pad.behaviour:
            findings.append(Finding("note", subject, f"The behaviour {over} plays here instead."))
        findings += (Finding("failed", subject, fault) for fault in _idle_fields(pad))
        findings += _pad(subject, pad, state, tools)
        if pad.shift_action:
            findings += _pad(f"{subject} with Shift", pad.shifted(), state, tools)
    return [*findings, *_idle_strip(settings)]


def _started(settings: Settings, behaviours: Sequence[Behaviour]) -> State:
    """The state once each behaviour has been given its streams. Their calls go nowhere."""
    with closing(Journal(":memory:")) as journal:
        instrument = Instrument(settings, journal, asyncio.get_running_loop())
        instrument.start(lambda call: rx.never())
        instrument.configure(settings, behaviours)
        instrument.stop()
        return instrument.loop.state


def _overlaps(behaviours: Sequence[Behaviour]) -> Iterator[Finding]:
    owners: dict[Place, str] = {}
    for pad in (pad for behaviour in behaviours for pad in behaviour.pads):
        if (other := owners.setdefault(place_of(pad), pad.operation)) != pad.operation:
            detail = f"{other} and {pad.operation} both play it. Move one, or add alongside=True."
            yield Finding("failed", f"bank {pad.bank}, pad {pad.pad}", detail)


async def _ask(server: Server, thoughtbox: bool) -> tuple[Tool, ...] | str:
    try:
        where = thoughtbox_at(server) if thoughtbox else where_is(server)
        where = address(where) if isinstance(where, str) else where
        return await list_tools(where, timeout=min(PATIENCE, server.timeout / 1000))
    except SettingsError as error:
        return str(error)
    except Unreachable as error:
        fix = "Start it, or mend its url." if server.address else "Try its command in a terminal."
        return f"{str(error).rstrip('.')}. {fix}"


def _thoughtbox(name: str, tools: Sequence[Tool]) -> Finding:
    if {"thoughtbox_gateway", "thoughtbox_execute", "read_thoughts"} & {t.name for t in tools}:
        return Finding("ok", name, "Thoughtbox answers")
    return Finding("failed", name, 'This is not Thoughtbox. List it under "servers" instead.')


def _default_operations(target: str) -> dict[str, Tool]:
    plays = (play for pad in defaults().pads for play in (pad, pad.shifted()))
    return {pad.call: Tool(pad.call, _OPEN) for pad in plays if pad.target == target}


def _operations() -> dict[str, Tool]:
    """They take the same arguments on every Thoughtbox, so the store's schemas serve for all."""
    beyond = {name: Tool(name, _OPEN) for name in (*OBSERVING, "notebook.list_cells")}
    own = {name: Tool(name, op.arguments.model_json_schema()) for name, op in OPERATIONS.items()}
    return {**_default_operations(THOUGHTBOX), **beyond, **own}


def _laid_out(name: str, server: Server, tools: tuple[Tool, ...], own: Settings) -> list[Finding]:
    """A tool that one line cannot play is only a note: its pad is dark, and says why."""
    replaced = {pad.pad for pad in own.pads if pad.bank == server.bank}
    notes = [
        Finding("note", f"bank {pad.bank}, pad {pad.pad}", fault)
        for pad, tool in zip(tool_pads(name, server, tools), tools, strict=False)
        if pad.pad not in replaced
        for fault in misfits(pad, tool, server.defaults, picks=False)
    ]
    if server.bank and (rest := [tool.name for tool in tools[len(PADS) :]]):
        notes.append(Finding("note", name, f'Give these their own "pads": {", ".join(rest)}.'))
    taken = {argument for tool in tools for argument in properties(tool.schema)}
    return notes + [
        Finding("failed", name, f'No tool takes the default "{key}".{did_you_mean(key, taken)}')
        for key in server.defaults
        if key not in taken
    ]


def _pad(
    subject: str, pad: Pad, state: State, tools: Mapping[str, Mapping[str, Tool]]
) -> list[Finding]:
    faults = [*_call_faults(pad, state, tools), *_rule_faults(pad)]
    if faults:
        return [Finding("failed", subject, fault) for fault in faults]
    if pad.gateway and pad.target not in tools:
        return [Finding("note", subject, f"Not checked, since {pad.target} did not answer.")]
    if pad.target == THOUGHTBOX and pad.call not in OPERATIONS and not state.settings.mcp.gateway:
        return [Finding("note", subject, f"{pad.call} needs Thoughtbox. Give --thoughtbox URL.")]
    return [Finding("ok", subject, f"{pad.call} on {pad.target}" if pad.gateway else pad.call)]


def _call_faults(pad: Pad, state: State, tools: Mapping[str, Mapping[str, Tool]]) -> Iterator[str]:
    if pad.gateway is None and pad.behaviour not in state.behaviours:
        fix = did_you_mean(pad.behaviour, state.behaviours) or " Write it, or name a gateway."
        yield f'No behaviour is called "{pad.behaviour}".{fix}'
    if pad.behaviour == "marker" and str(pad.args.get("marker")) not in MARKERS:
        yield f'A marker needs "args": {{"marker": "H"}}, or another of {", ".join(MARKERS)}.'
    if (offered := tools.get(pad.target)) is None:
        return
    if (tool := offered.get(pad.call)) is None:
        fix = did_you_mean(pad.call, offered) or f" It has {', '.join(sorted(offered))}."
        yield f'{pad.target} has no "{pad.call}".{fix}'
    elif server := state.settings.servers.get(pad.target):
        yield from misfits(pad, tool, server.defaults, picks=False)
    else:
        yield from misfits(pad, tool, {"nextThoughtNeeded": True}, picks=True)


def _idle_fields(pad: Pad) -> Iterator[str]:
    """A behaviour reads its pad as it likes. On any other, these need a source to act on."""
    played = {*pad.sources, *pad.shifted().sources}
    listed: dict[str, Iterable[str]] = {
        "values": pad.values,
        "spoken": pad.spoken,
        "optional": pad.optional,
    }
    for field, names in listed.items():
        for name in (name for name in names if pad.gateway and name not in played):
            fix = did_you_mean(name, played) or ' Add it to "argSources".'
            yield f'"{field}" names "{name}", which has no source.{fix}'


def _idle_strip(settings: Settings) -> Iterator[Finding]:
    plays = (play for pad in settings.pads for play in (pad, pad.shifted()))
    used = {name for pad in plays for name, how in pad.sources.items() if how == "fromTouchStrip"}
    used |= {"bpm", "confidence"}
    for name in {settings.strip(shift).parameter for shift in (False, True)} - used:
        detail = f'No pad takes "{name}" fromTouchStrip.{did_you_mean(name, used)}'
        yield Finding("note", "touchStrip", detail)


def _rule_faults(pad: Pad) -> Iterator[str]:
    for rule in pad.color_when:
        if (event := rule.event.replace(":", "_")) not in EVENTS:
            fix = did_you_mean(event, EVENTS) or f" The events are {', '.join(EVENTS)}."
            yield f'No event is called "{rule.event}".{fix}'
        try:
            holds(rule.condition or "true", Signal(rule.event))
        except ValueError as error:
            if "SyntaxError" in str(error):
                yield f"The colorWhen condition for {rule.event} is not JavaScript: {error}."
