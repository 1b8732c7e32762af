"""`agent-daw flight`: the picture of a transcript, as Markdown or JSON."""

from __future__ import annotations

import argparse
import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from agent_daw.flight import detect
from agent_daw.flight.commands import spoken_command
from agent_daw.flight.fold import Flight
from agent_daw.flight.guess.paths import decides
from agent_daw.flight.inputs import Spoken
from agent_daw.flight.report import markdown
from agent_daw.flight.transcript import Said, TranscriptError, read_transcript


def run(args: argparse.Namespace) -> int:
    if args.file is None:
        raise SystemExit("name a transcript: agent-daw flight FILE")
    try:
        said = read_transcript(Path(args.file))
    except TranscriptError as error:
        raise SystemExit(str(error)) from None
    flight = Flight(
        Spoken(number, spoken_command(line.text)[1], line.start, line.speaker)
        for number, line in enumerate(said, 1)
    )
    if args.json:
        print(json.dumps({"utterances": _utterances(said, flight), **flight.picture().to_json()}))
    else:
        sys.stdout.buffer.write(markdown(flight.picture()).encode())
    return 0


def _utterances(said: Sequence[Said], flight: Flight) -> list[dict[str, Any]]:
    sentences = flight.record().sentences
    decisions = {id for s in sentences if decides(s) for id in s.quote.utterances}
    rows = zip(
        said, detect.label_transcript(said), detect.topics([s.text for s in said]), strict=True
    )
    return [
        {
            "id": number,
            "text": line.text,
            "start": line.start,
            "speaker": line.speaker,
            "labels": [*labels, "decision"] if number in decisions else list(labels),
            "topic": topic,
        }
        for number, (line, labels, topic) in enumerate(rows, 1)
    ]
