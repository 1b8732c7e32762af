"""`agent-daw log`: everything said and sent, oldest first."""

from __future__ import annotations

import argparse
import io
import json
import sqlite3
import sys
import time
from contextlib import closing
from typing import Any

from agent_daw.cli.terminal import harmless
from agent_daw.journal.database import FILE, JournalError, connect, entries, explain


def run(args: argparse.Namespace) -> int:
    path = args.data_dir / FILE
    if not path.exists():
        print(
            f"Nothing has been said yet: there is no journal in {args.data_dir}.", file=sys.stderr
        )
        return 0
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        with closing(connect(path)) as db:
            for entry in entries(db):
                print(harmless(json.dumps(entry, ensure_ascii=False) if args.json else line(entry)))
    except sqlite3.Error as error:
        raise SystemExit(str(explain(path, error))) from None
    except JournalError as error:
        raise SystemExit(str(error)) from None
    return 0


def line(entry: dict[str, Any]) -> str:
    when = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(entry["at"]))
    if entry["kind"] == "utterance":
        status, text = "erased" if entry["erased"] else "said", entry["text"]
    else:
        args = {name: value for name, value in entry["args"].items() if name != "sessionId"}
        shown = json.dumps(args, ensure_ascii=False) if args else ""
        status, text = entry["status"], f"{entry['operation']} {shown} {entry['detail']}".rstrip()
    indented = text.replace("\n", "\n" + " " * (len(when) + 13))
    return f"{when}  {status:<9}  {indented}"
