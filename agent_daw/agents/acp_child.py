"""One run of an ACP agent's process. Its coroutines belong on the worker's loop."""

from __future__ import annotations

import asyncio
import json
import logging
import os
import shutil
import signal
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import cast

import acp
from acp import schema
from pydantic import ValidationError

from agent_daw.agents.acp_client import Client
from agent_daw.agents.acp_pipes import MAX_MESSAGE, Pipes
from agent_daw.agents.launch import Crashed, Launch, Listener, TurnFailed, folder_of
from agent_daw.agents.servers import McpServer

START_TIMEOUT = 180  # `npx` may have to download the agent first.
GRACE = 1.0
STDERR_KEPT = 2_000
LOG_IN_FIRST = -32000

# The SDK logs the messages that it cannot read, and those may hold the player's words.
logging.getLogger("acp").addHandler(logging.NullHandler())
logging.getLogger("acp").propagate = False


class Child:
    """An agent's process and its one session."""

    def __init__(self, launch: Launch, listener: Listener, home: asyncio.AbstractEventLoop) -> None:
        self._launch = launch
        self._client = Client(listener, home)
        self._stderr = b""
        self._session = ""
        self._stopping = False

    def stop(self) -> None:
        """Make `live` end. Any thread may call this."""
        self._stopping = True

    async def live(self, servers: Sequence[McpServer], started: Callable[[], object]) -> None:
        """Run the agent until `stop`, or raise `Crashed`. It never outlives the call."""
        process = await self._spawn()
        assert process.stdin and process.stdout
        pipes = Pipes(process.stdout, process.stdin, self._client.report)
        self._agent = acp.connect_to_agent(cast(acp.Client, self._client), pipes)
        draining = asyncio.create_task(self._drain(process))
        opening = asyncio.create_task(self._open(servers, started))
        try:
            # `wait` would also wait for the pipes, which the agent's own children may hold open.
            while process.returncode is None and not pipes.ended:
                if self._stopping or (opening.done() and opening.result()):
                    break
                await asyncio.sleep(0.05)
        finally:
            opening.cancel()
            await self._end(process)
            await asyncio.wait([draining], timeout=0.2)
            draining.cancel()
        if self._stopping:
            return
        why = "" if opening.cancelled() else opening.result()
        why = why or pipes.fault or f"It ended with exit code {process.returncode}"
        raise Crashed(f"{why}\n{self._stderr.decode(errors='replace')}".strip())

    async def prompt(self, text: str) -> str:
        """Play one turn, and return why it stopped."""
        try:
            block = schema.TextContentBlock(text=text)
            reply = await self._agent.prompt(session_id=self._session, prompt=[block])
        except acp.RequestError as error:
            raise TurnFailed(_explain(error)) from None
        except ValidationError:
            raise TurnFailed("Its reply does not follow ACP") from None
        return reply.stop_reason

    async def cancel(self) -> None:
        with suppress(ConnectionError):
            await self._agent.cancel(session_id=self._session)

    async def _spawn(self) -> Process:
        launch, folder = self._launch, folder_of(self._launch)
        env = {**acp.default_environment(), **launch.env}
        command = os.path.expanduser(launch.command)
        if Path(command).name == command:  # On Windows, `npx` is really `npx.cmd`.
            command = shutil.which(command, path=env.get("PATH")) or command
        if not folder.is_dir():
            raise Crashed(f"Its folder {folder} does not exist")
        try:
            return await asyncio.create_subprocess_exec(
                command,
                *launch.args,
                stdin=PIPE,
                stdout=PIPE,
                stderr=PIPE,
                env=env,
                cwd=folder,
                start_new_session=True,
                limit=MAX_MESSAGE,
            )
        except (OSError, ValueError) as error:
            raise Crashed(f"Cannot run {launch.command}: {error}") from None

    async def _open(self, servers: Sequence[McpServer], started: Callable[[], object]) -> str:
        """Open the session. Returns what went wrong, unless the exit code will tell it better."""
        try:
            async with asyncio.timeout(START_TIMEOUT):
                hello = await self._agent.initialize(protocol_version=acp.PROTOCOL_VERSION)
                if hello.protocol_version != acp.PROTOCOL_VERSION:
                    return f"It speaks ACP {hello.protocol_version}, not {acp.PROTOCOL_VERSION}"
                mcp = hello.agent_capabilities and hello.agent_capabilities.mcp_capabilities
                describe = _over_http if mcp and mcp.http else _over_stdio
                session = await self._agent.new_session(
                    cwd=str(folder_of(self._launch)),
                    mcp_servers=[describe(server) for server in servers],
                )
        except TimeoutError:
            return f"It did not answer in {START_TIMEOUT} s. Does that command speak ACP?"
        except acp.RequestError as error:
            return _explain(error)
        except ValidationError:
            return "Its reply does not follow ACP"
        except ConnectionError:
            return ""
        self._session = session.session_id
        started()
        return ""

    async def _drain(self, process: Process) -> None:
        while process.stderr and (chunk := await process.stderr.read(65536)):
            self._stderr = (self._stderr + chunk)[-STDERR_KEPT:]

    async def _end(self, process: Process) -> None:
        """Close its input, then ask it to end, then end it, with whatever it started."""
        try:
            await self._agent.close()
            await _exit_of(process)
            _signal(process, force=False)
            await _exit_of(process)
        finally:
            _signal(process, force=True)
            await _exit_of(process)


async def _exit_of(process: Process) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(GRACE):
            while process.returncode is None:
                await asyncio.sleep(0.01)


def _signal(process: Process, *, force: bool) -> None:
    with suppress(ProcessLookupError, PermissionError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL if force else signal.SIGTERM)


def _explain(error: acp.RequestError) -> str:
    if error.code == LOG_IN_FIRST:
        return f"Log in with the agent's own command, then restart it ({error})"
    return f"{error}: {json.dumps(error.data, ensure_ascii=False)}" if error.data else str(error)


def _over_http(server: McpServer) -> schema.HttpMcpServer:
    headers = [schema.HttpHeader(name=name, value=value) for name, value in server.headers.items()]
    return schema.HttpMcpServer(type="http", name=server.name, url=server.url, headers=headers)


def _over_stdio(server: McpServer) -> schema.McpServerStdio:
    address = json.dumps({"url": server.url, "headers": dict(server.headers)})
    return schema.McpServerStdio(
        name=server.name,
        command=sys.executable,
        args=["-P", "-m", "agent_daw.agents.relay"],
        env=[schema.EnvVariable(name="AGENT_DAW_RELAY", value=address)],
    )
