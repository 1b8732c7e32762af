"""A player at the real program: only words and gestures go in, and only `/state` comes out."""

import time
import uuid

import pytest

from tests.bridge import eventually

BOOT, SESSION, THOUGHTS = (1, 0), (1, 1), (1, 2)
HUB, MODELS, KNOWLEDGE, NOTEBOOK, AGENTS, PROMPTS = ((bank, 0) for bank in (2, 3, 4, 5, 7, 8))

AWKWARD = (
    'She said "it\'s `rm` time", ${process.exit()} \\n \\ }); //\nthen </script><img src=x> '
    "and {0} %s\u2028— café 🎛️👩‍🔬."
)


def covers(surface, pads=(), shift=()):
    """Declare the pads that a test plays. The `player` fixture fails it unless they were struck."""
    struck = [(*surface, pad, False) for pad in pads] + [(*surface, pad, True) for pad in shift]
    return pytest.mark.covers(*struck)


def only(*kinds):
    """Collect a test for these targets alone."""
    return pytest.mark.only(*kinds)


def unique(title):
    """A real server keeps what earlier tests wrote."""
    return f"{title} x{uuid.uuid4().hex[:6]}"


class Player:
    def __init__(self, bridge):
        self.bridge, self.struck = bridge, set()
        self.until = bridge.until
        self.connected()

    def connected(self):
        return self.until(lambda s: s["links"] and all(k["status"] == "up" for k in s["links"]), 60)

    def restart(self, *how):
        self.bridge.port = int(self.bridge.url.rpartition(":")[2])
        self.bridge.restart(*how)
        return self.connected()

    @property
    def state(self):
        return self.bridge.state

    @property
    def session(self):
        return self.state["session"]["id"]

    def show(self, surface):
        bank, page = surface
        if self.state["bank"] != bank:
            self.bridge.bank(bank)
        for _ in range(3):
            if bank != 1 or self.state["surface"] == page:
                return
            self.bridge.press("main", shift=True)
        pytest.fail(f"the pads of stage {page} cannot be reached")

    def strike(self, surface, pad, words=None, shift=False, velocity=100):
        self.show(surface)
        if words:
            self.bridge.say(words)
        self.bridge.tap(pad, shift, velocity)
        self.struck.add((*surface, pad, shift))

    def play(self, surface, pad, words=None, **how):
        """Strike a lit pad, and give its result."""
        self.show(surface)
        self.until(lambda state: state["pads"][pad - 1]["enabled"] or how.get("shift"))
        self.strike(surface, pad, words, **how)
        return self._answer()

    def _answer(self):
        state = self.bridge.settled()
        assert not state["resultError"], state["result"]
        assert not (state["message"] or {}).get("error"), state["message"]
        return state["result"]

    def refused(self, surface, pad, words=None, **how):
        """Strike a pad that must fail, and give the reason on show."""
        self.strike(surface, pad, words, **how)
        state = self.bridge.settled()
        if state["message"] and state["message"]["error"]:
            return state["message"]["text"]
        assert state["resultError"], state["result"]
        return state["result"]

    def asked(self, surface, pad, words=None):
        """Strike a pad that must ask first, and give the question."""
        self.strike(surface, pad, words)
        return self.until(lambda state: state["prompt"])["prompt"]["text"]

    def confirm(self):
        self.until(lambda state: state["prompt"] and state["prompt"]["ready"])
        return self.push()

    def decline(self):
        self.bridge.press("encoder_push", shift=True)
        assert not self.bridge.settled()["prompt"]

    def push(self):
        self.bridge.press("encoder_push")
        return self._answer()

    def erase(self):
        self.bridge.press("erase")

    def turn_to(self, surface, title, kind=None):
        """Turn the encoder to the item that has `title` in its own."""

        def row(state):
            items = state["list"]["items"] if state["list"] else ()
            fits = [title in item["title"] and kind in (None, item["kind"]) for item in items]
            return fits.index(True) if any(fits) else None

        self.show(surface)
        for turns in range(400):
            state = self.until(lambda s: row(s) is not None or (s["list"] or {}).get("after"))
            steps = 20 if row(state) is None else row(state) - state["list"]["cursor"]
            if not steps and turns:
                return
            self.bridge.turn(steps or 1)
        pytest.fail(f"the encoder never reached {title}")

    def labels(self, surface, pads):
        self.show(surface)
        shown = self.state["pads"]
        return [shown[pad - 1]["label"] for pad in pads]

    def pad_of(self, surface, label):
        """The dynamic pad that holds an item, once one does."""
        self.show(surface)
        pads = self.until(lambda state: label in [pad["label"] for pad in state["pads"]])["pads"]
        return next(pad["pad"] for pad in pads if pad["label"] == label)

    def recent(self, titles):
        """Wait for these on the Recent pads, which are sorted only as they come into view."""

        def there():
            self.bridge.bank(6)
            time.sleep(0.2)
            return {*titles} <= {*self.labels(BOOT, range(3, 13))}

        eventually(there)

    def slide_confidence(self, position):
        shift = [{"type": "button", "button": "shift", "down": down} for down in (True, False)]
        self.bridge.send(shift[0], {"type": "strip", "value": position}, shift[1])

    def begin(self, *thoughts, title=None):
        """Open a new session, load the cipher and record these thoughts."""
        self.play(BOOT, 2, title)
        self.play(SESSION, 1)
        for thought in thoughts:
            self.play(THOUGHTS, 1, thought)
        return self.session
