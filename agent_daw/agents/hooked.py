"""An agent that runs in the player's own terminal, and can be reached only when its hook calls."""

from __future__ import annotations

import asyncio
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from agent_daw.agents import hook_events as replies
from agent_daw.agents.agent import Agent, Instruction
from agent_daw.agents.board import Board, Question, Verdict
from agent_daw.agents.hook_events import HookEvent, HookReply, Vendor
from agent_daw.agents.wording import gist, spell_out
from streams.events import Refused, Reply, Say, Unknown

MAX_CONTINUATIONS = 8  # Claude Code ignores a ninth in a row.
MAX_CONTEXT = 9_900  # It cuts longer context down to a preview.
NEEDS_TYPING = ("AskUserQuestion", "ExitPlanMode")


@dataclass(frozen=True, slots=True)
class Patience:
    """How long things last, in seconds."""

    request: float = 570  # Within the 600 s that `connect` gives the hook.
    codex_request: float = 4
    codex_selected: float = 120
    parallel_tools: float = 2
    receipt: float = 2
    busy: float = 15 * 60
    quiet: float = 2 * 60 * 60


@dataclass(frozen=True, slots=True)
class Response:
    """A reply for the hook. `receipt` is told, once, whether it reached the agent."""

    body: HookReply
    receipt: Callable[[bool], None] | None = None


@dataclass(frozen=True, slots=True)
class _Request:
    event: HookEvent
    question: Question
    since: float


SILENCE = Response({})


class Hooked(Agent):
    """A Claude Code or Codex session. Until its payloads tell which, it is treated as Codex."""

    def __init__(self, board: Board, id: str, patience: Patience) -> None:
        super().__init__(board, id, None)
        self.heard: float | None = None
        self._patience = patience
        self._doing = "Not heard from since the bridge started"
        self._vendor: Vendor | None = None
        self._requests: dict[str | None, _Request] = {}  # By subagent; None is the main one.
        self._tools: deque[HookEvent] = deque(maxlen=16)
        self._continuations = 0
        self._halting = False

    @property
    def has_words(self) -> bool:
        return any(not each.outcome.done() for each in self._queue)

    async def hear(self, event: HookEvent, connected: Callable[[], bool]) -> Response:
        """Follow one event, and say what the hook should print."""
        self._note(event)
        match event.name:
            case "SessionStart" if event.source != "compact":
                self._cut_short()
                self._become("idle", "Waiting for a prompt")
            case "UserPromptSubmit":
                return self._prompted(event.prompt or "", connected)
            case "PreToolUse" | "PostToolUse" | "PostToolUseFailure":
                return self._tool(event)
            case "PermissionRequest":
                return await self._request(event)
            case "Notification":
                self._notified(event)
            case "Stop":
                return self._stopped(event, connected)
            case "StopFailure":
                self._write(f"\n{event.error}")
                self._become("blocked", f"Failed: {event.error}")
                self._end_turn("", "error")
            case "Interrupt":
                self._interrupted()
        return SILENCE

    def interrupt(self) -> Reply:
        if self._state not in ("working", "review"):
            raise Refused(f"{self.name} is not working on anything.")
        if self._vendor != "claude":
            raise Refused(f"Codex's hooks cannot interrupt. Press Esc in {self.name}'s terminal.")
        self._halting = True
        self._withdraw_questions()
        self._become(self._state, "Will stop at its next step")
        return Reply({"agent": self.id}, f"{self.name} will stop at its next step")

    def restart(self) -> Reply:
        raise Refused(f"{self.name} runs in your own terminal: carry on there. {self._doing}")

    def expire(self, now: float) -> bool:
        """Let a status lapse, since a killed agent sends nothing. True when the pad can go."""
        if self.heard is not None and not self._questions:
            quiet = now - self.heard
            if quiet > self._patience.quiet:
                self._become("offline", "Not heard from for hours")
            elif quiet > self._patience.busy and self._state in ("working", "review"):
                self._become("idle", f"No news since: {self._doing}")
        return self._state == "offline" and not self.has_words

    def _offer(self) -> None:
        """Nothing can be handed over until the hook calls."""

    def _why_words_wait(self) -> str:
        if self._state in ("working", "review"):
            return "Words wait for the turn to end"
        return "A hook cannot wake it: words wait for its next prompt, or copy them"

    def _end_turn(self, answer: str, reason: str) -> None:
        self._halting = False
        self._tools.clear()
        super()._end_turn(answer, reason)

    def _note(self, event: HookEvent) -> None:
        self.heard = time.monotonic()
        if self._vendor != "codex":
            self._vendor = event.vendor or self._vendor
        if event.cwd and (self._folder is None or event.name == "UserPromptSubmit"):
            self._folder = Path(event.cwd)
            self._look_at_branch()
        if self._state == "offline" and event.name in ("SessionStart", "Notification"):
            self._become("idle", "Waiting for a prompt")

    def _cut_short(self) -> None:
        """Claude Code says nothing when the player interrupts it at the keyboard."""
        self._halting = False
        self._withdraw_questions()
        self._fail_asks("moved on")

    def _interrupted(self) -> None:
        self._become("idle", "Interrupted")
        self._end_turn("", "cancelled")

    def _prompted(self, prompt: str, connected: Callable[[], bool]) -> Response:
        self._cut_short()
        self._continuations = 0
        self._begin_turn(prompt)
        if pasted := self._take(lambda text: text.split() == prompt.split()):
            self._delivered(pasted)
        elif connected() and (words := self._take(lambda text: len(text) <= MAX_CONTEXT)):
            return self._hand_over(words, replies.add_to_prompt(words.text), new_turn=False)
        return SILENCE

    def _stopped(self, event: HookEvent, connected: Callable[[], bool]) -> Response:
        answer = event.last_assistant_message or ""
        self._continuations = self._continuations + 1 if event.stop_hook_active else 0
        self._write("\n")
        self._stream(answer)
        self._become("idle", answer or "Done")
        self._end_turn(answer, "end_turn")
        if self._continuations < MAX_CONTINUATIONS and connected() and (words := self._take()):
            return self._hand_over(words, replies.carry_on(words.text), new_turn=True)
        return SILENCE

    def _hand_over(self, words: Instruction, reply: HookReply, *, new_turn: bool) -> Response:
        def receipt(arrived: bool) -> None:
            if not arrived:
                doubt = f"{self.name}'s hook went away as the words were handed to it."
                self._undelivered(words, Unknown(doubt))
                return
            if new_turn:
                self._begin_turn(words.text)
            self._delivered(words)

        return Response(reply, receipt)

    def _tool(self, event: HookEvent) -> Response:
        request = self._requests.get(event.agent_id)
        if request and self._overtakes(event, request):
            request.question.withdraw()
        if event.is_interrupt and event.agent_id is None:
            self._interrupted()
            return SILENCE
        if self._halting and event.name != "PostToolUseFailure":
            return self._halt(event)
        doing = gist(event.tool_name or "A tool", event.tool_input)
        if event.name == "PreToolUse":
            self._tools.append(event)
            self._write(f"{doing}\n")
        if event.agent_id is None:
            self._become("working", doing)
        else:  # A subagent may work on in the background after the turn has ended.
            self._become("idle" if self._state == "idle" else "working", f"Subagent {doing}")
        return SILENCE

    def _overtakes(self, event: HookEvent, request: _Request) -> bool:
        """Whether a tool event shows that the request was answered in the terminal."""
        if event.name == "PreToolUse":
            return time.monotonic() - request.since > self._patience.parallel_tools
        ids = {tool.tool_use_id for tool in self._tools if tool.call == request.event.call}
        return event.call == request.event.call or event.tool_use_id in ids

    def _halt(self, event: HookEvent) -> Response:
        def receipt(arrived: bool) -> None:
            if arrived and self._halting and event.agent_id is None:
                self._interrupted()

        return Response(replies.halt(event), receipt)

    async def _request(self, event: HookEvent) -> Response:
        if self._halting:
            return self._halt(event)
        if replaced := self._requests.get(event.agent_id):
            replaced.question.withdraw()
        tool = event.tool_name or "a tool"
        brief = gist(tool, event.tool_input)
        lines = [f"Allow {tool}?", *spell_out(event.tool_input)]
        text = "\n".join([*lines, f"In {event.cwd}"] if event.cwd else lines)
        if tool in NEEDS_TYPING or not self._can_ask(text):
            self._write("\n".join([tool, *lines[1:], ""]))
            self._become("review", f"Answer in its terminal: {brief}")
            return SILENCE
        resting = self._state == "idle" and event.agent_id is not None
        self._state, self._doing = "idle" if resting else "working", brief
        with self._asking(brief, text) as question:
            request = self._requests[event.agent_id] = _Request(event, question, time.monotonic())
            try:
                verdict = await self._wait(request)
            finally:
                if self._requests.get(event.agent_id) is request:
                    del self._requests[event.agent_id]
        if self._halting:
            return self._halt(event)
        if verdict is None:
            return SILENCE

        def receipt(arrived: bool) -> None:
            if not arrived:
                self._board.emit(Say(f"Your answer did not reach {self.name}.", error=True))

        return Response(replies.decide(verdict), receipt)

    async def _wait(self, request: _Request) -> Verdict | None:
        """Codex shows its own prompt only once the hook returns, so it is not kept long."""
        question, patience = request.question, self._patience
        while not question.verdict.done():
            selected = self._board.focus == question.key
            limit = patience.codex_selected if selected else patience.codex_request
            left = request.since + (patience.request if self._vendor == "claude" else limit)
            left -= time.monotonic()
            if left <= 0:
                self._state, self._doing = "review", f"Answer in its terminal: {question.gist}"
                return None
            await asyncio.wait([question.verdict], timeout=min(left, 0.1))
        return question.verdict.result()

    def _notified(self, event: HookEvent) -> None:
        if event.notification_type == "idle_prompt" and self._state in ("working", "review"):
            self._cut_short()
            self._become("idle", "Waiting for a prompt")
        elif (
            event.notification_type in ("permission_prompt", "elicitation_dialog")
            and self._state != "review"
            and not self._questions
        ):
            self._become("review", f"Answer in its terminal: {event.message}")
