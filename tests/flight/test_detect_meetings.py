"""The targets, on meetings that were neither trained nor tuned on, through the command."""

import json
import subprocess
import sys
from argparse import Namespace

import pytest

from agent_daw.cli import flight

FIELDS = {"words alone": (), "speakers and times": ("start", "speaker")}
TARGETS = {"unfinished": 0.70, "question": 0.66, "suggestion": 0.48}


@pytest.mark.timeout(600)
@pytest.mark.parametrize("given", FIELDS)
def test_held_out_meetings_meet_the_targets(given, shared, tmp_path, capfd):
    gold, transcript = shared / "flight" / "dev", tmp_path / "transcript.ndjson"
    for meeting in gold.glob("*.jsonl"):
        rows = map(json.loads, meeting.read_bytes().splitlines())
        said = [{"text": row["stt"]} | {key: row[key] for key in FIELDS[given]} for row in rows]
        transcript.write_text("\n".join(map(json.dumps, said)))
        assert (
            flight.run(Namespace(file=transcript, json=True, data_dir=tmp_path, config=None)) == 0
        )
        found = json.loads(capfd.readouterr().out)["utterances"]
        (tmp_path / meeting.name).write_text("\n".join(map(json.dumps, found)))

    def score(*flags):
        command = [sys.executable, gold.parent / "score.py", gold, tmp_path, "--json", *flags]
        return json.loads(subprocess.check_output(command))

    f1 = {label: row["f1"] for label, row in score()["labels"].items()}
    pk = {corpus: score("--corpus", corpus)["pk"] for corpus in ("ami", "icsi")}
    print(f"{given}: F1 {f1}, Pk {pk}")
    assert {label: f1[label] for label, least in TARGETS.items() if f1[label] < least} == {}
    assert pk["ami"] <= 0.25
