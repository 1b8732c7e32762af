"""`doctor`'s checks of the targets and the Observatory. They connect, and write nothing."""

from __future__ import annotations

import asyncio
from typing import Any

from websockets.asyncio.client import connect
from websockets.exceptions import WebSocketException

from agent_daw.app.checkup import PATIENCE
from agent_daw.app.rack import observatory_url, thoughtbox_at, where_is
from agent_daw.devices.diagnosis import Finding
from agent_daw.settings.files import SettingsError
from agent_daw.settings.model import Server, Settings
from agent_daw.targets.address import Http
from agent_daw.targets.server import Server as ServerTarget
from agent_daw.targets.thoughtbox import Thoughtbox
from agent_daw.targets.thoughtbox.gateway import Gateway
from streams.events import THOUGHTBOX, Link, Target

SLOW_START = 20
"""Seconds for a server that has to be started first."""
_START_IT = "Start the server and check its URL and token, or try its command by hand."


async def servers(settings: Settings, state: dict[str, Any] | None) -> list[Finding]:
    """A running bridge's own word on its targets is taken, so that none is started twice."""
    links = state["links"] if state else map(vars, await _visited(settings))
    found = [_finding(link["target"], link["status"], link["detail"]) for link in links]
    target = next((each for each in found if each.check == f"Target {THOUGHTBOX}"), None)
    gateway = target is not None and target.detail.startswith(Gateway.title)
    if settings.observatory.url or (gateway and settings.mcp.gateway):
        found.append(await _observatory(settings))
    elif gateway:
        fix = "Give doctor the bridge's --thoughtbox and --observatory."
        found.append(Finding("Observatory", "note", "not checked", fix))
    return found


def _finding(target: str, status: str, detail: str) -> Finding:
    if status == "connecting":
        return Finding(f"Target {target}", "note", status, "Run doctor again in a moment.")
    if status == "down":
        return Finding(f"Target {target}", "failed", detail, _START_IT)
    return Finding(f"Target {target}", "ok", detail or status)


async def _visited(settings: Settings) -> list[Link]:
    mcp = settings.mcp
    others = {"hub": mcp.hub, "observability": mcp.observability}
    thoughtboxes = {THOUGHTBOX: mcp.gateway} | {n: s for n, s in others.items() if s != mcp.gateway}
    visits = [_visit(name, server, True) for name, server in thoughtboxes.items() if server]
    visits += [_visit(name, server, False) for name, server in settings.servers.items()]
    own = [] if mcp.gateway else [Link(THOUGHTBOX, "up", "Built-in store")]
    return [*own, *await asyncio.gather(*visits)]


async def _visit(name: str, server: Server, thoughtbox: bool) -> Link:
    """Connect as the bridge does, until the target is up or down."""
    verdict: asyncio.Future[Link] = asyncio.get_running_loop().create_future()
    timeout = PATIENCE if server.address else SLOW_START

    def hear(news: object) -> None:
        if isinstance(news, Link) and news.status != "connecting" and not verdict.done():
            verdict.set_result(news)

    try:
        target: Target = (
            Thoughtbox(thoughtbox_at(server), hear, {}, name=name, timeout=timeout)
            if thoughtbox
            else ServerTarget(name, where_is(server), hear, timeout=timeout)
        )
    except SettingsError as error:
        return Link(name, "down", str(error))
    running = asyncio.create_task(target.run())
    try:
        return await verdict
    finally:
        running.cancel()
        await asyncio.wait([running])


async def _observatory(settings: Settings) -> Finding:
    fix = "Start Thoughtbox with THOUGHTBOX_OBSERVATORY_ENABLED=true, and check --observatory."
    try:
        url = observatory_url(settings)
    except SettingsError as error:
        return Finding("Observatory", "failed", str(error))
    if url is None:
        return Finding("Observatory", "note", "no address is known", fix)
    try:
        async with connect(url, proxy=None, open_timeout=PATIENCE, close_timeout=1):
            return Finding("Observatory", "ok", repr(Http(url)))
    except (OSError, ValueError, WebSocketException):
        silent, file = f"{Http(url)!r} does not answer", settings.observatory.events_file
    if file and file.is_file():
        return Finding("Observatory", "note", f"{silent}, so events are read from {file}", fix)
    return Finding("Observatory", "failed", silent, fix)
