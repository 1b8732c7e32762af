"""Labelled meetings, and folds that keep each series of meetings together."""

import gzip
import json
from dataclasses import dataclass
from pathlib import Path

from agent_daw.flight.detect.words import words
from agent_daw.flight.transcript import Said

FOLDS = 4


@dataclass(frozen=True, eq=False)
class Meeting:
    name: str
    corpus: str
    fold: int
    annotated: frozenset[str]
    said: list[Said]
    spoken: list[list[str]]
    labels: list[list[str]]
    topics: list[int | None] | None


def read_meetings(folder: Path) -> list[Meeting]:
    """Every meeting of a folder's manifest. AMI's four meetings of one team share a fold."""
    manifest = json.loads((folder / "manifest.json").read_bytes())
    series = sorted({name[:6] for name in manifest})
    meetings = []
    for name, about in sorted(manifest.items()):
        path = next(folder.glob(f"{name}.jsonl*"))
        data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        rows = [json.loads(line) for line in data.splitlines()]
        meetings.append(
            Meeting(
                name,
                about["corpus"],
                series.index(name[:6]) % FOLDS,
                frozenset(about["labels"]),
                [Said(row["stt"], row["start"], row["speaker"]) for row in rows],
                [words(row["stt"]) for row in rows],
                [row["labels"] for row in rows],
                [row["topic"] for row in rows] if about["topics"] else None,
            )
        )
    return meetings
