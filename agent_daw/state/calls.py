"""Reducers for a call's life: its words, its light, its prompt and its result."""

from __future__ import annotations

from agent_daw.settings.colors import PALETTE
from agent_daw.settings.model import THOUGHTBOXES
from agent_daw.state import agents, display, sessions, shelves
from agent_daw.state.lines import clip
from agent_daw.state.model import Glow, Result, State
from streams.events import Call, Place, Prompt, replace

FLASH_SECONDS = 0.6

# For each operation that lists things: the fields of its data, and the shelves that they fill.
_LISTS = {
    "session.list": {"sessions": "sessions"},
    "sessions": {"sessions": "sessions"},
    "list_problems": {"problems": "problems"},
    "list_proposals": {"proposals": "proposals"},
    "list_consensus": {"markers": "markers"},
    "list_workspaces": {"workspaces": "workspaces"},
    "notebook.list_cells": {"cells": "cells"},
    "workspace_status": {
        "problems": "problems",
        "proposals": "proposals",
        "markers": "markers",
        "agents": "hub",
    },
}
_SEARCHES = {
    "session.list": "sessions",
    "session.search": "sessions",
    "session.discovery": "sessions",
    "knowledge.find_patterns": "patterns",
}


def flash(state: State, place: Place | None, phase: str, reason: str = "") -> State:
    if place is None:
        return state
    color = PALETTE[{"done": "green", "cancelled": "white", "unknown": "magenta"}.get(phase, "red")]
    glow = Glow(color, "flash", state.now, state.now + FLASH_SECONDS, phase, reason)
    return replace(state, lives={**state.lives, place: glow})


def on_call(state: State, call: Call) -> State:
    own = call.target in THOUGHTBOXES
    if call.quiet:
        return _learn(state, call) if call.ok and own else state
    before = state.calls.get(call.key)
    if before is None and (marker := call.meta.get("marker")) and marker == state.marker:
        state = replace(state, marker=None)
    if before is None and call.meta.get("handout"):
        state = replace(state, handed_out=True, handout=state.handout if state.shift else None)
    if call.words and not (before and before.words):
        state = replace(state, buffer=state.buffer.take((s.id for s in call.words), call.key))
    if call.ended:
        return _end(state, call, own)
    state = replace(state, calls={**state.calls, call.key: call})
    if call.phase == "listening":
        return replace(state, showing="words")
    if call.phase == "asking":
        state = display.ask(state, Prompt(call.key, call.confirm))
        if call.live:
            return display.bring_up(state, call.key)
        return display.say(state, f"{call.label} needs your answer. Press Inbox.")
    if call.phase == "waiting":
        state = replace(state, last_write=call) if call.write else state
        return sessions.on_issued(state, call) if own else state
    return state


def _end(state: State, call: Call, own: bool) -> State:
    calls = {key: other for key, other in state.calls.items() if key != call.key}
    state = display.withdraw(replace(state, calls=calls), call.key)
    state = flash(state, call.place, call.phase, call.detail)
    if state.last_write and state.last_write.key == call.key:
        state = replace(state, last_write=call if call.ok else None)
    if call.ok:
        state = display.show(state, Result(call.label, call.text or "Done."))
        return _offer(_learn(state, call), call) if own else state
    if call.phase == "unknown":
        about = clip(" ".join(s.text for s in call.words), 200)
        text = f"Send {call.label} again? It may already have landed. {call.detail}\n{about}"
        state = display.ask(replace(state, calls={**calls, call.key: call}), Prompt(call.key, text))
        return display.say(state, f"{call.label}: outcome unknown. Press Inbox.", error=True)
    buffer = state.buffer.give_back(call.words, call.key, asked=call.phase == "cancelled")
    state = replace(state, buffer=buffer, marker=state.marker or call.meta.get("marker"))
    state = sessions.on_lost(state, call) if own else state
    if call.phase == "cancelled":
        return display.say(state, f"Cancelled: {call.label}.")
    return display.show(state, Result(call.label, call.detail, error=True))


def _learn(state: State, call: Call) -> State:
    """Keep the session and the shelves up to date with an answer."""
    data = call.data if isinstance(call.data, dict) else {}
    for field, name in _LISTS.get(call.operation, {}).items():
        items = shelves.items_of(name, data.get(field, ()))
        if name == "sessions":
            state = shelves.merge_sessions(state, items)
        else:
            state = shelves.stock(state, name, items)
    if call.operation == "workspace_status":
        state = agents.restock(state)
    elif call.operation == "knowledge.find_patterns" and not call.args.get("query"):
        state = shelves.stock(state, "patterns", shelves.items_of("patterns", data["patterns"]))
    elif call.operation == "health":
        state = replace(state, health=data.get("status", "healthy"))
    elif call.operation == "thought" and not call.quiet:
        state = _touch_session(state, call)
    return sessions.on_landed(state, call)


def _touch_session(state: State, call: Call) -> State:
    """The session just written to is the most recent, before any listing says so."""
    if not (state.session and sessions.is_current(state, call)):
        return state
    newest = max(
        (str(i.data.get("updatedAt")) for i in shelves.shelf(state, "sessions")), default=""
    )
    if (listed := shelves.shelf(state, "sessions")) and listed[0].id == call.data["sessionId"]:
        return state
    record = {"id": call.data["sessionId"], "title": state.session.title, "updatedAt": newest + "+"}
    return shelves.merge_sessions(state, shelves.items_of("sessions", [record]))


def _offer(state: State, call: Call) -> State:
    """Put the encoder on what the player has just listed."""
    if name := _SEARCHES.get(call.operation):
        found = shelves.items_of(name, call.data.get(name, ()))
    elif call.operation == "get_structure" and call.meta.get("lines") and state.session:
        found = sessions.lines_of(state.session)
    elif len(lists := _LISTS.get(call.operation, {})) == 1:
        return replace(state, cursor=shelves.pick(state, *lists.values()))
    else:
        return state
    here = call.place is None or call.place == state.place(call.place.pad)
    if not (found and here):
        return state
    cursor = next((item for item in found if item.mine), found[0])
    return replace(state, found=found, cursor=cursor, showing="list")
