"""`agent-daw check`: the config and behaviours, against the live servers. Nothing is called."""

from __future__ import annotations

import argparse
import asyncio
from pathlib import Path

from loguru import logger

from agent_daw.app.rehearsal import Finding, rehearse
from agent_daw.app.sources import Sources
from agent_daw.cli.terminal import harmless
from agent_daw.devices.catalog import Catalog, MidiSetup
from agent_daw.settings.load import config_file, defaults


def run(args: argparse.Namespace) -> int:
    logger.remove()
    sources = Sources(args.config, args.behaviours, args.thoughtbox, args.observatory)
    try:
        settings, findings = sources.settings(), [_config(args.config)]
    except ValueError as error:
        settings, findings = defaults(), _failed("config", str(error).splitlines())
    try:
        Catalog.load(MidiSetup.of(settings, args.data_dir))
    except ValueError as error:
        findings += _failed("controller", str(error).splitlines())
    if args.behaviours and not args.behaviours.exists():
        findings += _failed("behaviours", [f"{args.behaviours}: no such file or folder."])
    behaviours, faults = sources.read_behaviours()
    findings += _failed("behaviours", faults)
    for path, score in sources.scores.items():
        if names := ", ".join(behaviour.name for behaviour in score.behaviours):
            findings.append(Finding("ok", path.name, f"loads {names}"))
        elif not score.fault:
            findings.append(Finding("note", path.name, "No behaviour here. Is @plays() missing?"))
    findings += asyncio.run(rehearse(settings, behaviours))
    for finding in findings:
        print(harmless(f"{finding.status:<7}{finding.subject}: {finding.detail}"))
    failed = sum(finding.status == "failed" for finding in findings)
    print(f"\n{failed} to fix." if failed else "\nReady to play.")
    return 1 if failed else 0


def _failed(subject: str, faults: list[str]) -> list[Finding]:
    return [Finding("failed", subject, fault) for fault in faults]


def _config(given: Path | None) -> Finding:
    if (path := config_file(given)).exists():
        return Finding("ok", "config", str(path))
    here = " To check the one here, add --config config.json." * Path("config.json").exists()
    return Finding("note", "config", f"There is no {path}, so the defaults play.{here}")
