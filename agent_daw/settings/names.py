"""The names of buttons, actions and encoder contexts, and their other spellings.

Case, spaces and punctuation never matter: `Note Repeat`, `noteRepeat` and `note-repeat` are one.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import Any, Literal, get_args

from agent_daw.settings.files import did_you_mean
from streams.events import BANKS, BUTTONS

Action = Literal[
    "none", "play", "stop", "record", "overdub", "shift", "erase", "main", "earlier_pads",
    "note_repeat", "latch", "undo", "full_level", "sixteen_level", "tap", "mute", "inbox",
    "bank_prev", "bank_next", "bank_1", "bank_2", "bank_3", "bank_4", "bank_5", "bank_6", "bank_7",
    "bank_8", "select", "back", "next_item", "previous_item", "scroll_down", "scroll_up", "widen",
    "narrow", "increase", "decrease", "faster", "slower",
]  # fmt: skip
Context = Literal["erase", "held", "boot", "list", "value", "idle"]


def _key(text: str, filler: frozenset[str]) -> tuple[str, ...]:
    """The words that matter, in any order: `previousBank` and `Pad Bank ←` come out the same."""
    for sign, word in (("←", " prev "), ("<", " prev "), ("→", " next "), (">", " next ")):
        text = text.replace(sign, word)
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_]+", text)
    same = {"previous": "prev", "left": "prev", "right": "next", "16": "sixteen"}
    plain = [same.get(word.lower(), word.lower()) for word in words]
    return tuple(sorted([word for word in plain if word not in filler] or plain))


class Spellings:
    """`others` gives a name's further spellings, apart by commas. `filler` words are ignored."""

    def __init__(
        self, kind: str, names: Iterable[str], others: Mapping[str, str], filler: str = ""
    ) -> None:
        self.kind, self.names, self._filler = kind, tuple(names), frozenset(filler.split())
        forms = [(form, name) for name, text in others.items() for form in text.split(",")]
        forms += [(name, name) for name in self.names]
        self._by_words = {_key(form, self._filler): name for form, name in forms}
        self._by_letters = {re.sub(r"[\W_]", "", form): name for form, name in forms}

    def find(self, text: str) -> str | None:
        letters = re.sub(r"[\W_]", "", text).lower()
        return self._by_words.get(_key(text, self._filler)) or self._by_letters.get(letters)

    def read(self, text: Any) -> str:
        """The name that `text` spells, or `ValueError` with the choices."""
        if isinstance(text, str) and (name := self.find(text)):
            return name
        near = did_you_mean(str(text).lower(), self.names)
        raise ValueError(
            f'no {self.kind} is called "{text}".{near} The {self.kind}s are {", ".join(self.names)}'
        )


BUTTON = Spellings(
    "button",
    BUTTONS,
    {
        "play": "play start",
        "record": "rec",
        "bank_prev": "bank down, bank back",
        "bank_next": "bank up, bank forward",
        "encoder_push": "encoder, encoder press, encoder click, push, jog push",
        "sixteen_level": "16 levels",
        "tap": "tap tempo",
    },
    filler="pad button transport",
)

ACTION = Spellings(
    "action",
    get_args(Action),
    {
        "none": ", noop, no op, nothing, null, ignore, off",
        "play": "start, start clock, play clock",
        "stop": "stop clock",
        "record": "rec, arm, arm record, arm recording, recording, start recording",
        "overdub": "layer, overdubbing",
        "shift": "modifier, shift modifier, shift held, alternate",
        "erase": "clear, clear words, clear voice, clear buffer, clear voice buffer",
        "main": "home, main bank, main screen",
        "note_repeat": "loop, repeat",
        "undo": "undo last, undo last operation",
        "full_level": "max velocity, full velocity",
        "sixteen_level": "16 levels, velocity spread",
        "tap": "tap tempo",
        "bank_prev": "bank down, bank back",
        "bank_next": "bank up, bank forward",
        **{f"bank_{number}": f"select bank {number}" for number in BANKS},
        "bank_1": "select bank 1, first bank",
        "bank_7": "select bank 7, agents, agent dashboard, agent bank",
        "select": "confirm, confirm select, confirm value, enter, load, load session, "
        "load highlighted, load highlighted session, load selected, load selected session, "
        "select session, load context",
        "back": "cancel, cancel back",
        "next_item": "next, next session, next thought, scroll next",
        "previous_item": "prev, prev session, prev thought, scroll prev",
        "scroll_down": "scroll lcd down, scroll display down, lcd down, scroll forward",
        "scroll_up": "scroll lcd up, scroll display up, lcd up, scroll back",
        "increase": "increment, increment value, increase value, inc, value up",
        "decrease": "decrement, decrement value, decrease value, dec, value down",
        "faster": "tempo up, bpm up, increase bpm, increase tempo",
        "slower": "tempo down, bpm down, decrease bpm, decrease tempo",
    },
    filler="toggle mode jump go goto return switch to pad transport sequence hold",
)

CONTEXT = Spellings(
    "context",
    get_args(Context),
    {
        "held": "sustained, read thoughts, read thoughts held",
        "boot": "stage 0, stage 0 boot",
        "list": "lists, navigate, sessions, session list",
        "value": "from encoder, encoder, encoder value, from encoder value",
        "idle": "default, scroll",
    },
    filler="any field pad",
)

PARAMETER = Spellings(
    "parameter", ("bpm", "confidence"), {"bpm": "tempo", "confidence": "confidence threshold"}
)
