"""Pads made from what an MCP server says of its tools."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from agent_daw.settings.model import Server
from agent_daw.settings.pads import Pad, Source
from streams.events import PADS, Tool


def argument(tool: Tool | None, name: str) -> Mapping[str, Any]:
    """One argument's schema, looking through references and "or null"."""
    found = tool.schema.get("properties", {}).get(name) if tool else None
    if tool is None or not isinstance(found, dict):
        return {}
    parts = [p for p in found.get("anyOf", ()) if isinstance(p, dict) and p.get("type") != "null"]
    found = {**(parts[0] if parts else {}), **found}
    return {**tool.schema.get("$defs", {}).get(found.get("$ref", "").split("/")[-1], {}), **found}


def unfilled(pad: Pad, tool: Tool, server: Server) -> list[str]:
    """The arguments that the tool requires and nothing gives it."""
    given = {*pad.args, *pad.arg_sources, *server.defaults}
    return [name for name in tool.schema.get("required", ()) if name not in given]


def tool_pads(name: str, server: Server, tools: tuple[Tool, ...]) -> list[Pad]:
    """The first sixteen tools. Words fill a required text, and the encoder a required number."""
    pads = []
    for number, tool in zip(PADS, tools if server.bank else (), strict=False):
        sources: dict[str, Source] = {}
        for needed in tool.schema.get("required", ()):
            kind = argument(tool, needed).get("type")
            source: Source = "fromVoice" if kind == "string" else "fromEncoder"
            usable = kind in ("string", "integer", "number", "boolean")
            if usable and needed not in server.defaults and source not in sources.values():
                sources[needed] = source
        color = "red" if tool.destructive else "teal" if tool.read_only else "orange"
        label = tool.title or tool.name.removeprefix(f"{name}_").replace("_", " ").capitalize()
        pad = {"bank": server.bank, "pad": number, "label": label, "color": color}
        call = {"gateway": name, "operation": tool.name, "argSources": sources}
        pads.append(Pad.model_validate({**pad, **call}))
    return pads
