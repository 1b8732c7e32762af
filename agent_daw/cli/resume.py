"""`agent-daw resume`: go on with the latest flight, in the running bridge or in a new one."""

from __future__ import annotations

import argparse

from agent_daw.cli import play
from agent_daw.cli.running import is_running, post
from agent_daw.cli.terminal import harmless, in_utf8


def run(args: argparse.Namespace) -> int:
    if not is_running(args.data_dir):
        return play.run(args)
    resumed = post(args.data_dir, "/flight/resume")
    in_utf8()
    print(f"Resumed flight {resumed['flight']}.\n")
    print(harmless(resumed["text"].partition("\n\n")[2]))
    return 0
