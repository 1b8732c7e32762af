"""The journal's file and tables. `agent-daw log` needs no more than this module."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Any

FILE = "journal.db"
VERSION = 1

_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE entries (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,  -- utterance or call
    at REAL NOT NULL,    -- seconds since 1970
    text TEXT,           -- the utterance
    key TEXT,            -- from here on, the call
    store TEXT,          -- the Thoughtbox that was configured, or 'built-in'
    target TEXT,
    operation TEXT,
    args TEXT,
    session TEXT,
    words TEXT,          -- the sentences that it took, as [utterance, index] pairs
    struck TEXT,         -- its label, place and meta, and whether it writes
    status TEXT,
    detail TEXT,
    memo TEXT,           -- what its target needs to look for it; null while it is surely unsent
    result TEXT          -- for a write, the ids and numbers in its answer
);
CREATE INDEX utterances ON entries (id) WHERE kind = 'utterance';
CREATE UNIQUE INDEX keys ON entries (key) WHERE key IS NOT NULL;
CREATE INDEX unsettled ON entries (id) WHERE status IN ('waiting', 'unknown');
CREATE INDEX thoughts ON entries (session, id) WHERE operation = 'thought';
CREATE TABLE erased (
    utterance INTEGER, sentence INTEGER, PRIMARY KEY (utterance, sentence)
) WITHOUT ROWID;
CREATE TABLE memory (scope TEXT, name TEXT, value TEXT, PRIMARY KEY (scope, name)) WITHOUT ROWID;
PRAGMA user_version = {VERSION};
COMMIT;
"""


class JournalError(OSError):
    """The journal cannot be read or written. The message says why, and what to do."""


def explain(path: Path | str, error: sqlite3.Error) -> JournalError:
    fix = "Check that the folder is yours and writable, and that its disk has room."
    if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_NOTADB", "SQLITE_CORRUPT")):
        fix = (
            "The file is damaged. Move it aside to start a new one; sqlite3's .recover may save it."
        )
    return JournalError(f"The journal {path} cannot be used: {error}. {fix}")


def connect(path: Path | str, *, create: bool = False) -> sqlite3.Connection:
    """Open the journal. Each statement commits by itself."""
    try:
        db = sqlite3.connect(path, isolation_level=None, timeout=2)
        db.row_factory = sqlite3.Row
        version = db.execute("PRAGMA user_version").fetchone()[0]
        if version > VERSION:
            db.close()
            raise JournalError(f"The journal {path} is from a later release. Upgrade agent-daw.")
        db.executescript("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON;")
        if create and not version:
            db.executescript("PRAGMA journal_mode = WAL;" + _SCHEMA)
    except sqlite3.Error as error:
        raise explain(path, error) from None
    return db


def entries(db: sqlite3.Connection) -> Iterator[dict[str, Any]]:
    """Everything said and sent, oldest first."""
    erased = {row[0] for row in db.execute("SELECT utterance FROM erased")}
    for row in db.execute("SELECT * FROM entries ORDER BY id"):
        entry = {"kind": row["kind"], "id": row["id"], "at": row["at"]}
        if row["kind"] == "utterance":
            yield {**entry, "text": row["text"], "erased": row["id"] in erased}
        else:
            named = {name: row[name] for name in ("target", "operation", "status", "detail")}
            yield {**entry, **named, "args": json.loads(row["args"])}
