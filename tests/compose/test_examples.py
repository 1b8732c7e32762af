"""The examples' marble tests have a stand-in for a server. Here they meet the real store."""

import json
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_examples_play_on_the_real_program(tmp_path, start_bridge):
    stub = {"command": sys.executable, "args": [str(ROOT / "tests/agents/stub.py")]}
    agents = [{"name": name, **stub} for name in ("writer", "reviewer")]
    (config := tmp_path / "config.json").write_text(json.dumps({"agents": agents}))
    bridge = start_bridge("--config", config, "--behaviours", ROOT / "examples")
    bridge.open_session("Ferns.")

    bridge.say("Ferns like shade.")
    bridge.say("Write that down.")
    bridge.until(lambda state: state["thoughts"])

    bridge.bank(8)
    for pad, words in ((9, "Ferns need water."), (10, "ferns"), (12, "ferns")):
        bridge.play(pad, words)
    bridge.say("Write a poem.")
    bridge.tap(13)
    bridge.until(lambda state: "After 6 turns" in str(state["message"]), timeout=60)
    bridge.press("play")
    bridge.until(lambda state: state["pads"][10]["color"] == [0, 127, 0])

    assert [(call["operation"], call["status"]) for call in bridge.log("call")[2:]] == [
        (operation, "done")
        for operation in (
            *("thought", "thought", "session.analyze", "session.search", "session.search"),
            *("session.extract_learnings", *["ask"] * 6),
        )
    ]
