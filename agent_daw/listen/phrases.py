"""Voice-activity detection: from a stream of sound to the phrases spoken in it."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from faster_whisper.vad import get_vad_model

from agent_daw.listen.audio import RATE, Samples

FRAME = 512
"""Samples that the detector judges at a time: 32 ms."""


def _frames(seconds: float) -> int:
    return round(seconds * RATE / FRAME)


_STEP = _frames(0.128)
_CONTEXT = _frames(1.0)
_LEAD_IN = _frames(0.4)
_TRAIL = _frames(0.25)
_PAUSE = _frames(0.7)
_SHORTEST = _frames(0.16)
_LONGEST = _frames(25.0)
_STARTS, _GOES_ON = 0.5, 0.35


def silero() -> Callable[[Samples], Samples]:
    """Silero's detector: the chance that each frame of the samples is speech."""
    model = get_vad_model()
    return lambda samples: np.ravel(model(samples))


class Phrases:
    """A phrase ends at a pause, or at its quietest moment when it outgrows Whisper's window."""

    def __init__(self, detect: Callable[[Samples], Samples]) -> None:
        self._detect = detect
        self._waiting: Samples = np.zeros(0, np.float32)
        self._context: Samples = np.zeros(_CONTEXT * FRAME, np.float32)
        self._frames: list[Samples] = []
        self._chances: list[float] = []
        self._silent = 0
        self.speaking = False

    def feed(self, samples: Samples) -> list[Samples]:
        """The phrases that `samples` complete."""
        phrases: list[Samples] = []
        self._waiting = np.concatenate([self._waiting, samples])
        while len(self._waiting) >= _STEP * FRAME:
            step, self._waiting = np.split(self._waiting, [_STEP * FRAME])
            # The detector keeps no state between calls, so each hears the last second again.
            window = np.concatenate([self._context, step])
            self._context = window[len(step) :].copy()
            chances = self._detect(window)[-_STEP:]
            for frame, chance in zip(np.split(step, _STEP), chances, strict=True):
                phrases += self._advance(frame, float(chance))
        return phrases

    def flush(self) -> list[Samples]:
        """The phrase that the end of the sound has cut off."""
        return self.feed(np.zeros((_PAUSE + _CONTEXT) * FRAME, np.float32))

    def _advance(self, frame: Samples, chance: float) -> list[Samples]:
        self._frames.append(frame)
        self._chances.append(chance)
        self.speaking |= chance >= _STARTS
        self._silent = 0 if chance >= _GOES_ON else self._silent + 1
        if not self.speaking:
            del self._frames[:-_LEAD_IN], self._chances[:-_LEAD_IN]
        elif self._silent >= _PAUSE:
            self.speaking = False
            return self._cut(len(self._frames) - _PAUSE + _TRAIL)
        elif len(self._frames) >= _LONGEST:
            half = _LONGEST // 2
            power = np.square(self._frames[half:]).mean(axis=1)
            return self._cut(half + 1 + int(np.convolve(power, np.ones(3), "valid").argmin()))
        return []

    def _cut(self, end: int) -> list[Samples]:
        frames, chances = self._frames[: max(end, 0)], self._chances[: max(end, 0)]
        del self._frames[: len(frames)], self._chances[: len(frames)]
        spoken = sum(chance >= _STARTS for chance in chances)
        return [np.concatenate(frames)] if spoken >= _SHORTEST else []
