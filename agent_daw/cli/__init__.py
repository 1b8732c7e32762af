"""The `agent-daw` command. Each subcommand is a module, imported only when it runs."""

import sys


def main() -> int:
    if sys.argv[1:2] == ["hook"]:
        from agent_daw.cli import hook

        return hook.main(sys.argv[2:])
    from agent_daw.cli.parser import run

    return run(sys.argv[1:])
