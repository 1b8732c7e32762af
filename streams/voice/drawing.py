"""Text that a recogniser draws again and again, and the part of it that is final already."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, auto

from streams.voice.overlap import count_words, overlap


class Redraw(Enum):
    """How surely a drawing revises the one before it."""

    ALWAYS = auto()
    """whisper-stream: the same window of audio, heard again."""
    MOSTLY = auto()
    """hear: the whole transcript, which starts afresh now and then."""
    MAYBE = auto()
    """A bare carriage return, which some programs use to end a line."""


@dataclass(frozen=True, slots=True)
class Drawing:
    """The newest `text`, and the earlier text that was `said` for good."""

    text: str = ""
    said: str = ""

    @property
    def pending(self) -> str:
        """The words that are not final yet."""
        return overlap(self.said, self.text).rest

    def settled(self) -> Drawing:
        """The same drawing, all of it final."""
        return Drawing(self.text, self.text or self.said)

    def redrawn(self, text: str, redraw: Redraw) -> tuple[str, Drawing]:
        """The words that `text` leaves behind by starting afresh, and the new drawing."""
        if self._revised_by(text, redraw):
            return "", Drawing(text, self.said)
        return self.pending, Drawing(text)

    def _revised_by(self, text: str, redraw: Redraw) -> bool:
        if redraw is Redraw.ALWAYS or not self.text:
            return True
        likeness = overlap(self.text, text).likeness
        if redraw is Redraw.MAYBE:
            return likeness >= 0.6 and len(text) >= len(self.text) - 3
        words = count_words(self.text)
        if words >= 3 and 2 * len(text) < len(self.text):
            return False
        if words >= 12 and text.startswith(self.text[: len(self.text) // 2]):
            return True
        # A recogniser's first few words can change beyond recognition.
        return likeness >= 0.4 or (words < 6 and not self.said)
