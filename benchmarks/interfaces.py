"""Words and strikes through each way in, with a small and a large history by turns."""

import json
import socket
import time
from collections import defaultdict
from contextlib import ExitStack

from benchmarks.figure import Figure, median
from benchmarks.performance import performance
from benchmarks.stage import Stage, speech, stage, stroke

PAUSE = 0.04


def figures(quick: bool):
    histories = (None, performance(quick).folder)
    with ExitStack() as stack:
        players = [Player(stack, history) for history in histories]
        for player in players * (8 if quick else 30):
            player.play_each_way()
        for player in players:
            player.bridge.settled()
    small, large = (player.delays() for player in players)
    for name in sorted(small):
        ours, floor = median(large[name]), median(small[name])
        yield Figure(f"{name}, large history, median", ours, "ms", floor, "small history")


class Player:
    def __init__(self, stack: ExitStack, history) -> None:
        self.bridge: Stage = stack.enter_context(stage(midi=True, history=history))
        bridge, mk2 = self.bridge, self.bridge.mk2
        console = stack.enter_context(bridge.console())
        voice = stack.enter_context(socket.socket(socket.AF_UNIX))
        voice.connect(str(bridge.folder / "voice.sock"))
        self._mouths = {
            "HTTP": bridge.say,
            "stdin": lambda text: bridge.pipe(f"{text}\n".encode()),
            "the voice socket": lambda text: voice.sendall(f"{text}\n".encode()),
        }
        self._hands = {
            "HTTP": bridge.strike,
            "the console's socket": lambda pad: console.send(json.dumps(stroke(pad))),
            "MIDI": lambda pad: (mk2.strike(pad), mk2.release(pad)),
        }
        self._words, self._said, self._struck = speech(), [], []

    def play_each_way(self) -> None:
        for mouth, hand in zip(self._mouths, self._hands, strict=True):
            text = next(self._words)
            self._said.append((f"Words by {mouth}", time.monotonic()))
            self._mouths[mouth](text)
            time.sleep(PAUSE)
            self._struck.append((f"Strike by {hand}", time.monotonic()))
            self._hands[hand](len(self._struck) % 16 + 1)
            time.sleep(PAUSE)

    def delays(self) -> dict[str, list[float]]:
        """By way in, once the bridge has stopped."""
        stamps, took = self.bridge.stamps, defaultdict(list)
        played = [ended for _, ended, _ in stamps.hits]
        for sent, ends in ((self._said, stamps.heard), (self._struck, played)):
            ours = [at for at in ends if at > sent[0][1]]
            for (name, began), ended in zip(sent, ours, strict=True):
                took[name].append(ended - began)
        return took
