"""Words and strikes through each way in, with a small and a large history."""

import json
import socket
import time
from collections import defaultdict

from benchmarks.figure import Figure, median
from benchmarks.performance import performance
from benchmarks.stage import speech, stage, stroke

PAUSE = 0.03


def figures(quick: bool):
    turns = 8 if quick else 30
    small, large = (_play(history, turns) for history in (None, performance(quick).folder))
    for name in sorted(small):
        ours, floor = median(large[name]), median(small[name])
        yield Figure(f"{name}, large history, median", ours, "ms", floor, "small history")


def _play(history, turns: int) -> dict[str, list[float]]:
    words, said, struck = speech(), [], []
    with (
        stage(midi=True, history=history) as bridge,
        bridge.console() as console,
        socket.socket(socket.AF_UNIX) as voice,
    ):
        voice.connect(str(bridge.folder / "voice.sock"))
        mouths = {
            "HTTP": bridge.say,
            "stdin": lambda text: bridge.pipe(f"{text}\n".encode()),
            "the voice socket": lambda text: voice.sendall(f"{text}\n".encode()),
        }
        hands = {
            "HTTP": bridge.strike,
            "the console's socket": lambda pad: console.send(json.dumps(stroke(pad))),
            "MIDI": lambda pad: (bridge.mk2.strike(pad), bridge.mk2.release(pad)),
        }
        for _ in range(turns):
            for (mouth, say), (hand, strike) in zip(mouths.items(), hands.items(), strict=True):
                text = next(words)
                said.append((f"Words by {mouth}", time.monotonic()))
                say(text)
                time.sleep(PAUSE)
                struck.append((f"Strike by {hand}", time.monotonic()))
                strike(len(struck) % 16 + 1)
                time.sleep(PAUSE)
        bridge.settled()
    took, played = defaultdict(list), [ended for _, ended, _ in bridge.stamps.hits]
    for sent, ends in ((said, bridge.stamps.heard), (struck, played)):
        for (name, began), ended in zip(sent, [at for at in ends if at > sent[0][1]], strict=True):
            took[name].append(ended - began)
    return took
