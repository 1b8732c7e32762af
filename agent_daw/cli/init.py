"""`agent-daw init`: a starter config, behaviour and marble test."""

from __future__ import annotations

import argparse
import shlex
from importlib.resources import files
from pathlib import Path

from agent_daw.cli.terminal import harmless

STARTER = {
    "config.json": "starter/config.json",
    "config.schema.json": "schema.json",
    "behaviours/starter.py": "starter/starter.py.txt",
    "behaviours/test_starter.py": "starter/test_starter.py.txt",
}


def run(args: argparse.Namespace) -> int:
    folder: Path = args.folder or Path.cwd()
    for name, source in STARTER.items():
        content = files("agent_daw.defaults").joinpath(source).read_bytes()
        try:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            written = _write_new(folder / name, content)
        except OSError as error:
            cause = f"{error.filename}: {error.strerror}. Choose another folder."
            raise SystemExit(harmless(cause)) from None
        print(f"wrote {name}" if written else f"kept  {name}, which was there already")
    print("\nNext:")
    if folder != Path.cwd():
        print(harmless(f"  cd {shlex.quote(str(folder))}"))
    print("  python -m pytest behaviours            run the marble test (pip install pytest)")
    print("  agent-daw check --config config.json   check the pads against their servers")
    print("  agent-daw --config config.json         play: Bank 8, pads 9 and 10. Saves reload")
    return 0


def _write_new(path: Path, content: bytes) -> bool:
    try:
        with path.open("xb") as file:
            file.write(content)
    except FileExistsError:
        return False
    return True
