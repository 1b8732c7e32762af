"""What all agents share: the way out for events, the open questions and the player's focus."""

from __future__ import annotations

import asyncio
import secrets
from collections.abc import Callable
from dataclasses import dataclass

from streams.events import AgentGone, AgentSeen, Link, Prompt, Say, Signal, Withdrawn

News = AgentSeen | AgentGone | Prompt | Withdrawn | Signal | Say | Link

TEXT_EVERY = 0.1
TEXT_APART = 0.0125


@dataclass(frozen=True, slots=True)
class Verdict:
    """What the player's gesture decided."""

    allow: bool
    reason: str = ""


@dataclass(frozen=True, slots=True)
class Question:
    """A permission request. Its verdict is None when it closes without the player's answer."""

    key: str
    gist: str
    text: str
    verdict: asyncio.Future[Verdict | None]

    def withdraw(self) -> None:
        if not self.verdict.done():
            self.verdict.set_result(None)


class Board:
    """Holds the questions that can be answered, and paces the news that is only text."""

    def __init__(self, emit: Callable[[News], None]) -> None:
        self.emit = emit
        self.focus: str | None = None
        self._questions: dict[str, Question] = {}
        self._due: dict[Callable[[], None], None] = {}
        self._timer: asyncio.TimerHandle | None = None

    def open(self, gist: str, text: str) -> Question:
        key = f"request-{secrets.token_hex(12)}"
        question = Question(key, gist, text, asyncio.get_running_loop().create_future())
        self._questions[key] = question
        return question

    def close(self, question: Question) -> None:
        question.withdraw()
        del self._questions[question.key]
        self.emit(Withdrawn(question.key))

    def decide(self, key: str, verdict: Verdict) -> None:
        question = self._questions.get(key)
        if question and not question.verdict.done():
            question.verdict.set_result(verdict)

    def soon(self, show: Callable[[], None]) -> None:
        """Call `show` once before long. Agents take turns, so no burst can hold up a tick."""
        self._due[show] = None
        if self._timer is None:
            self._wind()

    def clear(self) -> None:
        for question in self._questions.values():
            question.withdraw()
        self._due.clear()

    def _wind(self) -> None:
        pause = max(TEXT_APART, TEXT_EVERY / len(self._due))
        self._timer = asyncio.get_running_loop().call_later(pause, self._show_next)

    def _show_next(self) -> None:
        self._timer = None
        if show := next(iter(self._due), None):
            del self._due[show]
            if self._due:
                self._wind()
            show()
