"""What pads call: the reasoning server in any of its dialects, and any other MCP server."""
