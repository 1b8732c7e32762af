"""Recognisers that print JSON: Vosk and Deepgram."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass

from streams.events import Draft, Heard, Say
from streams.voice.lines import LIMIT, printable

CUT_SHORT = Say("The recogniser sent a broken JSON message. Check its last words.", error=True)

_OPENING = re.compile(r'\{\s*(?:"|\Z)')
_INSIDE = re.compile(r'"\w+"\s*:|[\[\]{},\s]+\Z')
_KNOWN_KEY = re.compile(r'\{\s*"(?:partial|text|result|alternatives|type|channel)"\s*:')
_FINAL_WORDS = re.compile(r'(?:"text"|"is_final":\s*true.{0,500}?"transcript")\s*:\s*"([^"]*)')
_DEEPGRAM = ("Results", "Metadata", "SpeechStarted", "UtteranceEnd")
_VOSK_RULE = "#" * 80
_VOSK_BANNER = "Press Ctrl+C to stop the recording"
_MOST_LINES = 5_000


@dataclass(frozen=True, slots=True)
class Prose:
    """A line that is no part of a message."""

    text: str


Reading = Draft | Heard | Say | Prose


class Messages:
    """Gathers lines into JSON messages, and hands back the lines that only looked like one."""

    def __init__(self) -> None:
        self.held: list[str] = []
        self._size = 0
        self._seen = False
        self._deepgram = False
        self._vosk = False

    def claims(self, text: str) -> bool:
        """Whether the unfinished line `text` may be part of a message."""
        return bool(self.held or _OPENING.match(text)) or text.startswith("####")

    def expects_more(self, text: str) -> bool:
        """Whether a recogniser has surely stalled in mid-message, at the unfinished line `text`."""
        source = "\n".join([*self.held, text])
        if not (_KNOWN_KEY.match(source) or (self._seen and _OPENING.match(source))):
            return False
        try:
            json.loads(source)
        except (ValueError, RecursionError):
            return True
        return False

    def read(self, text: str) -> list[Reading]:
        """What a whole line, not blank, completes."""
        if not self.held and not _OPENING.match(text):
            return [] if self._is_banner(text) else [Prose(text)]
        self.held.append(text)
        self._size += len(text)
        fits = self._size <= 2 * LIMIT and len(self.held) <= _MOST_LINES
        if fits and len(self.held) > 1 and not text.endswith("}") and _INSIDE.match(text):
            return []
        source = "\n".join(self.held)
        try:
            readings = self._interpret(json.loads(source))
        except json.JSONDecodeError as error:
            if fits and error.pos == len(source):
                return []
        except (ValueError, RecursionError):
            pass
        else:
            lines = self._take()
            self._seen |= readings is not None
            return [Prose(line) for line in lines] if readings is None else readings
        if len(self.held) == 1:
            return self.release()
        self.held.pop()
        return [*self.release(), *self.read(text)]

    def release(self) -> list[Reading]:
        """Give up on the lines that are held."""
        lines = self._take()
        source = " ".join(lines)
        if not (self._seen and _KNOWN_KEY.match(source)):
            return [Prose(line) for line in lines]
        words = _FINAL_WORDS.search(source)
        return [CUT_SHORT, Heard(words[1][:LIMIT])] if words else [CUT_SHORT]

    def _take(self) -> list[str]:
        lines, self.held, self._size = self.held, [], 0
        return lines

    def _is_banner(self, text: str) -> bool:
        if text == _VOSK_RULE:
            self._vosk = True
            return True
        if self._vosk and text == "Done":
            self._vosk = False
            return True
        return self._vosk and text == _VOSK_BANNER

    def _interpret(self, message: object) -> list[Reading] | None:
        match message:
            case {"channel": {"alternatives": [{"transcript": str(text)}, *_]}, **rest}:
                self._deepgram = True
                return [(Heard if rest.get("is_final") else Draft)(printable(text))]
            case {"type": str(kind)} if self._deepgram or kind in _DEEPGRAM:
                self._deepgram = True
                return []
            case {"partial": str(text)} | {"text": str(text), "partial": True}:
                self._vosk |= len(self.held) > 1
                return [Draft(printable(text))]
            case {"text": str(text)} | {"alternatives": [{"text": str(text)}, *_]}:
                self._vosk |= len(self.held) > 1
                return [Heard(printable(text))]
        return None
