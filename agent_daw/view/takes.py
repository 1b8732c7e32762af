"""How takes look: on their pads, and as piano rolls."""

from __future__ import annotations

from typing import Any

from agent_daw.settings.colors import PALETTE, Color, scaled
from agent_daw.settings.pads import Animation, Pad
from agent_daw.state.deck import Deck, Take

NOTES_SHOWN = 256
_DRAWN = ("tick", "bank", "pad", "velocity", "duration")


def look(deck: Deck, pad: Pad) -> tuple[Color, Animation]:
    """Empty slots are dim, and pulse while a take waits for one."""
    slot = pad.args.get("slot", pad.pad)
    if deck.mode and deck.into == slot:
        return PALETTE["red"], "pulse"
    if slot in deck.takes:
        return pad.color, "pulse" if slot in deck.playing else "solid"
    inviting = deck.draft is not None and not deck.mode
    return (scaled(pad.color, 0.4), "pulse") if inviting else (scaled(pad.color, 0.12), "solid")


def rolls(deck: Deck) -> list[dict[str, Any]]:
    def roll(slot: int | None, take: Take) -> dict[str, Any]:
        return {
            "slot": slot,
            "name": take.name,
            "lengthTicks": take.length_ticks,
            "playing": slot in deck.playing,
            "recording": slot is None and deck.mode is not None,
            "events": [{k: getattr(note, k) for k in _DRAWN} for note in take.events[:NOTES_SHOWN]],
        }

    unsaved = [roll(None, deck.draft)] if deck.draft else []
    return unsaved + [roll(slot, take) for slot, take in sorted(deck.takes.items())]
