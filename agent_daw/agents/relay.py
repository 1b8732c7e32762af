"""An HTTP MCP server on stdio, for the ACP agents that take no other kind.

The server's address comes in the environment, where no list of processes shows its token.
"""

from __future__ import annotations

import json
import os
from typing import Any

import anyio
import httpx2
from mcp.client.streamable_http import streamable_http_client
from mcp.server.stdio import stdio_server


async def relay(url: str, headers: dict[str, str]) -> None:
    """Pass messages both ways until either side closes."""
    timeout = httpx2.Timeout(30, read=None)
    async with (
        httpx2.AsyncClient(headers=headers, timeout=timeout, trust_env=False) as http,
        streamable_http_client(url, http_client=http) as (from_server, to_server),
        stdio_server() as (from_agent, to_agent),
        to_agent,
        anyio.create_task_group() as both,
    ):

        async def carry(source: Any, sink: Any) -> None:
            async for message in source:
                if not isinstance(message, Exception):
                    await sink.send(message)
            both.cancel_scope.cancel()

        both.start_soon(carry, from_agent, to_server)
        both.start_soon(carry, from_server, to_agent)


if __name__ == "__main__":
    address = json.loads(os.environ["AGENT_DAW_RELAY"])
    anyio.run(relay, address["url"], address["headers"])
