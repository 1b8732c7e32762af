"""The MCP servers that agents are given."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from urllib.parse import urlencode

BRIDGE = "agent-daw"
THOUGHTBOX = "agent-daw-thoughtbox"
THOUGHTBOX_TOKEN = "THOUGHTBOX_TOKEN"


@dataclass(frozen=True, slots=True)
class McpServer:
    """A server on streamable HTTP."""

    name: str
    url: str
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)

    def for_agent(self, name: str) -> McpServer:
        """The bridge's hub learns from the address who is calling."""
        if self.name != BRIDGE:
            return self
        return replace(self, url=f"{self.url}?{urlencode({'agent': name})}")


def servers_for(port: int, agent_token: str, thoughtbox: str | None = None) -> list[McpServer]:
    """The bridge's own `/mcp`, then the Thoughtbox at the URL `thoughtbox` if there is one."""
    servers = [McpServer(BRIDGE, f"http://127.0.0.1:{port}/mcp", _bearer(agent_token))]
    if thoughtbox:
        servers.append(McpServer(THOUGHTBOX, thoughtbox, _bearer(os.getenv(THOUGHTBOX_TOKEN))))
    return servers


def _bearer(token: str | None) -> dict[str, str]:
    return {"Authorization": f"Bearer {token}"} if token else {}
