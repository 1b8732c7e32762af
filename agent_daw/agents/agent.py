"""One coding agent as the player sees it, whichever protocol carries it."""

from __future__ import annotations

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from agent_daw.agents.board import Board, Question
from agent_daw.agents.branch import branch_of
from agent_daw.agents.wording import one_line, storable, tail, visible
from streams.events import (
    AgentGone,
    AgentSeen,
    AgentStatus,
    Prompt,
    Refused,
    Reply,
    Signal,
    Unknown,
)

MAX_DETAIL = 8_000
MAX_TEXT = 200_000
MAX_QUEUED = 32
MAX_QUESTIONS = 16


@dataclass(eq=False, slots=True)
class Instruction:
    """Words on their way to an agent. Once `taken`, they cannot be called back."""

    text: str
    remember: Callable[[Mapping[str, Any]], None] = lambda memo: None
    wants_answer: bool = False
    taken: bool = False
    outcome: asyncio.Future[Reply | Exception] = field(default_factory=asyncio.Future)

    def settle(self, outcome: Reply | Exception) -> None:
        if not self.outcome.done():
            self.outcome.set_result(outcome)


class Agent(ABC):
    """Keeps an agent's status, questions and waiting words, and reports each change."""

    def __init__(self, board: Board, id: str, folder: Path | None, title: str = "") -> None:
        self.id = id
        self._board = board
        self._title = title
        self._folder = folder
        self._branch = ""
        self._looking: asyncio.Task[None] | None = None
        self._prompt = ""
        self._state: AgentStatus = "offline"
        self._doing = ""
        self._log = ""
        self._output = ""
        self._questions: list[Question] = []
        self._queue: list[Instruction] = []
        self._asked: list[Instruction] = []
        self._shown: AgentSeen | None = None
        self._left = False

    @property
    def name(self) -> str:
        """The configured name, or the folder's."""
        return self._title or one_line(self._folder.name if self._folder else "", 40) or "agent"

    async def instruct(self, instruction: Instruction) -> Reply:
        """Wait until the agent has the words, or has answered them if an answer is wanted."""
        if len(self._queue) >= MAX_QUEUED:
            raise Refused(f"{MAX_QUEUED} instructions already wait for {self.name}.")
        self._queue.append(instruction)
        try:
            self._offer()
            self.show()
            outcome = await instruction.outcome
        finally:
            if instruction in self._queue and not instruction.taken:
                self._queue.remove(instruction)
                self.show()
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    @abstractmethod
    def interrupt(self) -> Reply:
        """Stop the turn, or raise `Refused`."""

    @abstractmethod
    def restart(self) -> Reply:
        """Start the agent afresh, or raise `Refused`."""

    @abstractmethod
    def _offer(self) -> None:
        """Hand over waiting words now, if the protocol and the agent's state allow it."""

    @abstractmethod
    def _why_words_wait(self) -> str:
        """What the waiting words are waiting for."""

    def show(self) -> None:
        """Report whatever has changed."""
        if self._left:
            return
        before, seen = self._shown, self._seen()
        self._shown = seen
        if seen != before:
            self._board.emit(seen)
        if before is None or seen.status != before.status:
            self._signal("agent_status", status=seen.status)
        if self._output:
            output, self._output = self._output, ""
            self._signal("agent_output", text=storable(output))

    def leave(self, why: str) -> None:
        """Free the pad, and give back the words that the agent never had."""
        self._left = True
        self._withdraw_questions()
        for instruction in self._queue:
            if not instruction.taken:
                instruction.settle(Refused(f"{self.name} {why}, so it never had the words."))
        self._fail_asks(why)
        self._board.emit(AgentGone(self.id))

    def _seen(self) -> AgentSeen:
        status: AgentStatus = "review" if self._questions else self._state
        doing = f"Asks: {self._questions[0].gist}" if self._questions else self._doing
        if any(not instruction.taken for instruction in self._queue):
            doing = f"{self._why_words_wait()}. {doing}"
        place = one_line(self._folder.name, 40) if self._folder else ""
        place += f"@{one_line(self._branch, 40)}" if self._branch else ""
        name = f"{self._title} {place}".strip() or self.name
        name += f": {self._prompt}" if self._prompt else ""
        parts = [question.text for question in self._questions] or [self._log.strip()]
        if self._folder and not self._questions:
            parts.append(visible(f"In {self._folder}"))
        detail = tail("\n\n".join(filter(None, parts)), MAX_DETAIL)
        queued = tuple(instruction.text for instruction in self._queue)
        return AgentSeen(self.id, name, status, doing, detail, queued)

    def _signal(self, type: str, **fields: Any) -> None:
        self._board.emit(Signal(type, {"agent": self.id, "name": self.name, **fields}))

    def _become(self, state: AgentStatus, doing: str) -> None:
        """A new status shows at once; a new line of text takes its turn."""
        changed = state != self._state
        self._state, self._doing = state, one_line(doing, 200)
        if changed:
            self.show()
        else:
            self._board.soon(self.show)

    def _write(self, text: str) -> None:
        self._log = tail(self._log + visible(tail(text, MAX_DETAIL)), MAX_DETAIL)
        self._board.soon(self.show)

    def _stream(self, text: str) -> None:
        self._output = tail(self._output + text, MAX_TEXT)
        self._write(text)

    def _begin_turn(self, prompt: str) -> None:
        self._prompt, self._log = one_line(prompt, 60), ""
        self._write(f"> {prompt}\n\n")
        self._become("working", "Working")

    def _end_turn(self, answer: str, reason: str) -> None:
        """Report a turn's end. `reason` is ACP's stop reason, or "error"."""
        self._withdraw_questions()
        answer, finished = storable(tail(answer, MAX_TEXT)), reason == "end_turn"
        if finished:
            data = {"agent": self.id, "name": self.name, "text": answer}
            for instruction in self._asked:
                instruction.settle(Reply(data, answer or f"{self.name} gave no answer."))
        self._fail_asks(f"stopped early ({reason})")
        self.show()
        self._signal("agent_turn_ended", text=answer, finished=finished, reason=reason)
        self._look_at_branch()

    def _fail_asks(self, why: str) -> None:
        asked, self._asked = self._asked, []
        for instruction in asked:
            instruction.settle(Unknown(f"{self.name} had the words, but {why}: no answer."))

    def _take(self, fits: Callable[[str], bool] = bool) -> Instruction | None:
        """The next waiting words, if they fit, with their departure already in the journal."""
        for instruction in list(self._queue):
            if instruction.taken or instruction.outcome.done():
                continue
            if not fits(instruction.text):
                break
            try:
                instruction.remember({"agent": self.id})
            except Exception as error:
                instruction.settle(Refused(f"The words could not be journalled: {error}"))
                continue
            instruction.taken = True
            return instruction
        return None

    def _delivered(self, instruction: Instruction) -> None:
        self._queue.remove(instruction)
        if instruction.wants_answer:
            self._asked.append(instruction)
            if self._left:
                self._fail_asks("has left")
        else:
            data = {"agent": self.id, "name": self.name}
            instruction.settle(Reply(data, f"Delivered to {self.name}"))
        self.show()

    def _undelivered(self, instruction: Instruction, failure: Refused | Unknown) -> None:
        self._queue.remove(instruction)
        instruction.settle(failure)
        self.show()

    @contextmanager
    def _asking(self, gist: str, text: str) -> Iterator[Question]:
        """Put a question to the player for as long as the block lasts."""
        question = self._board.open(one_line(gist), visible(text))
        self._questions.append(question)
        try:
            self.show()
            self._board.emit(Prompt(question.key, question.text, self.id))
            self._signal("agent_request", text=question.text)
            yield question
        finally:
            self._questions.remove(question)
            self._board.close(question)
            self.show()

    def _can_ask(self, text: str) -> bool:
        """A request is shown in full or not at all."""
        return len(text) <= MAX_TEXT and len(self._questions) < MAX_QUESTIONS

    def _withdraw_questions(self) -> None:
        for question in self._questions:
            question.withdraw()

    def _look_at_branch(self) -> None:
        async def look(folder: Path) -> None:
            self._branch = await asyncio.to_thread(branch_of, folder)
            self._board.soon(self.show)

        if self._folder and (self._looking is None or self._looking.done()):
            self._looking = asyncio.create_task(look(self._folder))
