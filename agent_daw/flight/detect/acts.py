"""Score what an utterance does: breaks off, asks, suggests, commits or offers a choice."""

import math
import re
from collections.abc import Mapping, Sequence

from agent_daw.flight.detect import features
from agent_daw.flight.detect.features import Words
from agent_daw.flight.detect.table import shipped
from agent_daw.flight.detect.words import words
from agent_daw.flight.transcript import Said

LABELS = ("unfinished", "question", "suggestion", "action", "either_or")

_SURE = 3.0
_FULL_STOP = 2.5
_CLOSERS = " \t\r\n\"'”’)]»*_"
_CHECK = re.compile(r"(?:^|[,.] )(?:right|okay|ok|yeah|you know|huh|eh)\?", re.IGNORECASE)


def scores(text: str, before: str = "", after: str = "") -> Mapping[str, float]:
    """Each label's score from 0 to 1. A label applies from 0.5."""
    return _scores(text, words(text), words(before), words(after), [])


def labels(text: str, before: str = "", after: str = "") -> tuple[str, ...]:
    """The labels that apply to `text`, given the utterances on either side."""
    return _applying(scores(text, before, after))


def score_transcript(said: Sequence[Said]) -> list[Mapping[str, float]]:
    """`scores` for every utterance. Between several speakers, turns and pauses count too."""
    spoken = [words(utterance.text) for utterance in said]
    speakers = [utterance.speaker for utterance in said]
    starts = [utterance.start for utterance in said]
    several = len(set(speakers) - {None}) > 1
    padded = [[], *spoken, []]
    return [
        _scores(
            utterance.text,
            spoken[at],
            padded[at],
            padded[at + 2],
            features.of_turn(at, spoken, speakers, starts) if several and spoken[at] else [],
        )
        for at, utterance in enumerate(said)
    ]


def label_transcript(said: Sequence[Said]) -> list[tuple[str, ...]]:
    """`labels` for every utterance, from `score_transcript`."""
    return [_applying(found) for found in score_transcript(said)]


def _applying(found: Mapping[str, float]) -> tuple[str, ...]:
    return tuple(label for label in LABELS if found[label] >= 0.5)


def _scores(
    text: str, spoken: Words, before: Words, after: Words, turn: list[str]
) -> Mapping[str, float]:
    if not spoken:
        return dict.fromkeys(LABELS, 0.0)
    table = shipped("acts")
    rows = table.rows(
        features.of_words(spoken, table.about["classes"])
        + features.of_neighbours(spoken, before, after)
        + turn
    )
    model = "turns" if turn else "words"
    odds = {
        label: table.total(f"{model}/{label}", rows) + table.about["offsets"][f"{model}/{label}"]
        for label in LABELS
    }
    _punctuate(odds, text)
    return {label: 0.5 + 0.5 * math.tanh(value / 2) for label, value in odds.items()}


def _punctuate(odds: dict[str, float], text: str) -> None:
    """Move the log-odds by the punctuation, which the training speech did not have."""
    text = text.rstrip(_CLOSERS)
    if "?" in _CHECK.sub("", text):
        odds["question"] = max(odds["question"], _SURE)
    elif text.endswith((".", "!", "?")) and not text.endswith(".."):
        odds["question"] -= _FULL_STOP
        odds["either_or"] -= _FULL_STOP
    if text.endswith(("..", ". . .", "…", "-", "–", "—")):
        odds["unfinished"] = max(odds["unfinished"], _SURE)
    elif text.endswith((".", "!", "?")):
        odds["unfinished"] -= _FULL_STOP
