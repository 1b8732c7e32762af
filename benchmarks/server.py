"""An MCP server on the SDK that logs when each call arrives: `python server.py LOG [PORT]`."""

import sys
import time

from mcp.server.mcpserver import MCPServer

server = MCPServer("arrivals", log_level="ERROR")


@server.tool()
async def note(text: str) -> str:
    """Keep the words."""
    at = time.monotonic()
    with open(sys.argv[1], "a") as log:
        print(at, text, file=log)
    return "Kept."


if __name__ == "__main__":
    if sys.argv[2:]:
        server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[2]))
    else:
        server.run()
