"""The client's half of ACP: turns an agent's updates and requests into plain values."""

from __future__ import annotations

import asyncio
from collections import deque
from typing import Any

from acp import schema

from agent_daw.agents.launch import Listener, Permission, Progress
from agent_daw.agents.wording import gist, spell_out
from agent_daw.agents.worker import on

ToolCall = schema.ToolCallStart | schema.ToolCallProgress | schema.ToolCallUpdate
_DESCRIBING = ("title", "raw_input", "content", "locations")


class Client:
    """Runs on the worker's loop, and reports to a listener on the instrument's."""

    def __init__(self, listener: Listener, home: asyncio.AbstractEventLoop) -> None:
        self._listener = listener
        self._home = home
        self._calls: deque[tuple[str, dict[str, Any]]] = deque(maxlen=64)

    def report(self, step: Progress) -> None:
        self._home.call_soon_threadsafe(self._listener.progress, step)

    async def session_update(self, session_id: str, update: Any, **_: Any) -> None:
        if step := self._step(update):
            self.report(step)

    async def request_permission(
        self,
        session_id: str,
        tool_call: schema.ToolCallUpdate,
        options: list[schema.PermissionOption],
        **_: Any,
    ) -> schema.RequestPermissionResponse:
        call = self._merge(tool_call)
        by_kind = {option.kind: option.option_id for option in options}
        request = Permission(
            tool_call.tool_call_id, _gist(call), _in_full(call), "allow_once" in by_kind
        )
        verdict = await on(self._home, self._listener.permit(request))
        chosen = by_kind.get("allow_once" if verdict.allow else "reject_once") if verdict else None
        if chosen is None:
            return schema.RequestPermissionResponse(outcome=schema.DeniedOutcome())
        return schema.RequestPermissionResponse(outcome=schema.AllowedOutcome(option_id=chosen))

    def _step(self, update: Any) -> Progress | None:
        match update:
            case schema.ToolCallStart():
                return Progress(doing=_gist(self._merge(update)), tool=True)
            case schema.ToolCallProgress():
                self._merge(update)
                return Progress()
            case schema.AgentPlanUpdate(entries=entries):
                current = (entry.content for entry in entries if entry.status == "in_progress")
                return Progress(doing=next(current, "Planning"))
        return None

    def _merge(self, update: ToolCall) -> dict[str, Any]:
        """A request may name a call by its id alone, so what came before is kept."""
        call = next((call for id, call in self._calls if id == update.tool_call_id), None)
        if call is None:
            self._calls.append((update.tool_call_id, call := {}))
        call.update({key: got for key in _DESCRIBING if (got := getattr(update, key)) is not None})
        return call


def _gist(call: dict[str, Any]) -> str:
    return gist(call.get("title", "A tool"), call.get("raw_input"))


def _in_full(call: dict[str, Any]) -> str:
    lines = [f"Allow {call.get('title', 'a tool that the agent did not describe')}?"]
    lines += spell_out(call.get("raw_input"))
    for item in call.get("content", ()):
        match item:
            case schema.FileEditToolCallContent():
                lines += spell_out({"path": item.path, "from": item.old_text, "to": item.new_text})
            case schema.ContentToolCallContent(content=schema.TextContentBlock(text=text)):
                lines.append(text)
    lines += [f"Touches {place.path}" for place in call.get("locations", ())]
    return "\n".join(lines)
