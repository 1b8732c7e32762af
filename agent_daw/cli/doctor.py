"""`agent-daw doctor`: check everything that playing needs, and give the fix for each failure."""

from __future__ import annotations

import argparse
import asyncio
import io
import sys
import textwrap
from collections.abc import Iterator

from loguru import logger

from agent_daw.app import checkup
from agent_daw.app.sources import Sources
from agent_daw.cli.running import is_running
from agent_daw.cli.terminal import harmless
from agent_daw.devices.catalog import MidiSetup
from agent_daw.devices.diagnosis import Finding, diagnose
from agent_daw.settings.load import config_file, defaults

LABELS = {"ok": "ok", "note": "note", "failed": "FAILED"}
INDENT = " " * 8


def run(args: argparse.Namespace) -> int:
    """Exits with 1 if a check failed."""
    logger.remove()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    failed = 0
    for finding in _findings(args):
        failed += finding.status == "failed"
        print(_worded(finding))
    print(f"\n{failed} to fix." if failed else "\nReady to play.")
    return int(failed > 0)


def _findings(args: argparse.Namespace) -> Iterator[Finding]:
    folder, file = args.data_dir, config_file(args.config)
    sources = Sources(args.config, args.behaviours, args.thoughtbox, args.observatory)
    try:
        settings = sources.settings()
    except ValueError as error:
        settings = defaults()
        yield Finding("Config", "failed", f"{error}\nThe checks below use the defaults.")
    else:
        yield Finding("Config", "ok", str(file) if file.exists() else f"no {file}, so the defaults")
    yield from checkup.behaviours(sources)
    yield from checkup.data_folder(folder)
    bridge = checkup.ask_bridge(folder) if is_running(folder) else None
    state = bridge.state if bridge else None
    yield checkup.port(settings.port if args.port is None else args.port, bridge)
    if not args.no_midi:
        yield from diagnose(MidiSetup.of(settings, folder), state["device"] if state else None)
    yield from checkup.voice(folder, bridge)
    yield from checkup.agents(settings)

    from agent_daw.app.checkup_servers import servers  # Loads the MCP SDK, which takes a second.

    yield from asyncio.run(servers(settings, state))


def _worded(finding: Finding) -> str:
    fix = finding.fix and f"\n{'Fix: ' * (finding.status == 'failed')}{finding.fix}"
    text = textwrap.indent(harmless(f"{finding.check}: {finding.detail}{fix}"), INDENT)
    return LABELS[finding.status].ljust(len(INDENT)) + text.lstrip()
