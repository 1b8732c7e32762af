"""The target named "agents"."""

from __future__ import annotations

import asyncio
import time
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from contextlib import AsyncExitStack
from pathlib import Path

from aiohttp import web

from agent_daw.agents.agent import MAX_TEXT, Agent, Instruction
from agent_daw.agents.board import Board, News, Verdict
from agent_daw.agents.hook_events import HookEvent
from agent_daw.agents.hook_route import HookRoute
from agent_daw.agents.hooked import SILENCE, Hooked, Patience, Response
from agent_daw.agents.launch import Launch
from agent_daw.agents.launched import Launched, load_sdk
from agent_daw.agents.servers import McpServer
from agent_daw.agents.worker import worker_loop
from streams.events import Answer, Link, Refused, Reply, Request, Unknown

HOOKED = "hook:"
MAX_HOOKED = 64
OPERATIONS = ("instruct", "ask", "interrupt", "restart")


class Agents:
    """Every coding agent, behind the operations that `docs/agents.md` lists."""

    name = "agents"

    def __init__(
        self,
        launches: Iterable[Launch],
        emit: Callable[[News], None],
        servers: Callable[[], Sequence[McpServer]],
        data_dir: Path,
        patience: Patience | None = None,
    ) -> None:
        self._board = Board(emit)
        self._servers = servers
        self._data_dir = data_dir
        self._patience = patience or Patience()
        self._launched = {launch.name: Launched(self._board, launch) for launch in launches}
        self._hooked: dict[str, Hooked] = {}
        self._gone: deque[str] = deque(maxlen=1000)
        self._route = HookRoute(self._hear, self._patience.receipt)
        self._up = asyncio.Event()

    async def run(self) -> None:
        """Serve hooks and run the launched agents. Cancelling this ends their processes."""
        async with AsyncExitStack() as stack:
            stack.enter_context(self._route.announced(self._data_dir))
            stack.callback(self._board.clear)
            self._up.set()
            self._board.emit(Link(self.name, "up"))
            if self._launched:
                for agent in self._launched.values():
                    agent.show()
                await load_sdk()
                worker = await stack.enter_async_context(worker_loop())
                lives = await stack.enter_async_context(asyncio.TaskGroup())
                for agent in self._launched.values():
                    lives.create_task(agent.run(worker, self._servers))
            while True:
                await asyncio.sleep(min(1.0, self._patience.busy))
                self._expire()

    async def ready(self) -> None:
        await self._up.wait()

    async def call(self, request: Request) -> Reply:
        operation, text = request.operation, request.args.get("text")
        if operation not in OPERATIONS:
            raise Refused(f"Agents have no {operation!r}, only {', '.join(OPERATIONS)}.")
        if operation == "interrupt":
            return self._find(request).interrupt()
        if operation == "restart":
            return self._find(request).restart()
        if request.memo is not None:
            raise Unknown("The bridge stopped as these words were handed over. Ask the agent.")
        if not isinstance(text, str) or not text.strip():
            raise Refused("An instruction needs words.")
        if len(text) > MAX_TEXT:
            raise Refused(f"An instruction holds {MAX_TEXT:,} characters at most.")
        agent = self._find(request, await_hook=True)
        return await agent.instruct(Instruction(text, request.remember, operation == "ask"))

    def answer(self, answer: Answer) -> None:
        """Pass on the player's gesture: the only way in which a request is ever allowed."""
        self._board.decide(answer.key, Verdict(answer.yes is True, answer.reason.strip()))

    def select(self, agent: str | None, prompt: str | None) -> None:
        """Follow the player's focus. Codex is kept waiting only for the request that has it."""
        self._board.focus = prompt

    async def hook(self, request: web.Request) -> web.StreamResponse:
        """Handle `POST /hook`, once the agents' token has been checked."""
        return await self._route.handle(request)

    def _find(self, request: Request, *, await_hook: bool = False) -> Agent:
        id = request.args.get("agent")
        if not isinstance(id, str) or not id:
            raise Refused("No agent is selected.")
        agent: Agent | None = self._launched.get(id) or self._hooked.get(id)
        if agent is None and id in self._gone:
            raise Refused("That agent has left.")
        if agent is None and await_hook and id.startswith(HOOKED):
            agent = self._admit(id)  # It may date from before the bridge started.
        if agent is None:
            raise Refused(f"There is no agent {id!r}.")
        return agent

    async def _hear(self, event: HookEvent, connected: Callable[[], bool]) -> Response:
        id = HOOKED + event.session_id
        if event.name == "SessionEnd":
            self._dismiss(id, "has left")
        elif event.known and (agent := self._hooked.get(id) or self._admit(id)):
            return await agent.hear(event, connected)
        return SILENCE

    def _admit(self, id: str) -> Hooked | None:
        if len(self._hooked) >= MAX_HOOKED:
            spare = [agent for agent in self._hooked.values() if not agent.has_words]
            if not spare:
                return None
            self._dismiss(min(spare, key=lambda agent: agent.heard or 0).id, "lost its place")
        agent = self._hooked[id] = Hooked(self._board, id, self._patience)
        return agent

    def _dismiss(self, id: str, why: str, *, for_good: bool = True) -> None:
        if for_good:
            self._gone.append(id)
        if agent := self._hooked.pop(id, None):
            agent.leave(why)

    def _expire(self) -> None:
        now = time.monotonic()
        for agent in list(self._hooked.values()):
            if agent.expire(now):
                self._dismiss(agent.id, "fell silent", for_good=agent.heard is not None)
