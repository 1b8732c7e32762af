"""Score what an utterance does: breaks off, asks, suggests, commits or offers a choice."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from agent_daw.flight.detect.context import of_neighbours, of_turn
from agent_daw.flight.detect.features import ROLES, Words, of_words
from agent_daw.flight.detect.series import logistic, window_sums
from agent_daw.flight.detect.table import shipped
from agent_daw.flight.detect.words import is_acknowledgement, is_conversation, words

if TYPE_CHECKING:
    from agent_daw.flight.transcript import Said

LABELS = ("unfinished", "question", "suggestion", "action", "either_or")

_RUN = 40
_ALONE = 2.0
_SURE = 3.0
_FULL_STOP = 2.5
_CLOSERS = " \t\r\n\"'”’)]»*_"
_CHECK = re.compile(r"(?:^|[,.] )(?:right|okay|ok|yeah|you know|huh|eh)\?", re.IGNORECASE)


def scores(text: str, before: str = "", after: str = "") -> Mapping[str, float]:
    """Each label's score from 0 to 1. A label applies from 0.5."""
    return _scores(_odds(1, [words(before), words(text), words(after)], []), text)


def labels(text: str, before: str = "", after: str = "") -> tuple[str, ...]:
    """The labels that apply to `text`, given the utterances on either side."""
    return _applying(scores(text, before, after))


def score_transcript(said: Sequence[Said]) -> list[Mapping[str, float]]:
    """`scores` for every utterance, from a wider context.

    Between several speakers, turns and pauses count too.
    """
    spoken = [words(utterance.text) for utterance in said]
    speakers = [utterance.speaker for utterance in said]
    starts = [utterance.start for utterance in said]
    several = len(set(speakers) - {None}) > 1
    odds = [
        _odds(at, spoken, of_turn(at, spoken, speakers, starts) if several and own else [])
        for at, own in enumerate(spoken)
    ]
    if is_conversation([is_acknowledgement(own) for own in spoken]):
        swayed = sway(
            [row["suggestion"] for row in odds], shipped("acts", "words").about["typical"]
        )
        for row, value in zip(odds, swayed, strict=True):
            row["suggestion"] = value
    else:
        # Nobody interrupts a monologue, so "so, staffing" is a heading and not a stump.
        for row, own in zip(odds, spoken, strict=True):
            if own and own[-1] not in ROLES:
                row["unfinished"] -= _ALONE
    return [_scores(row, utterance.text) for row, utterance in zip(odds, said, strict=True)]


def label_transcript(said: Sequence[Said]) -> list[tuple[str, ...]]:
    """`labels` for every utterance, from `score_transcript`."""
    return [_applying(found) for found in score_transcript(said)]


def sway(odds: Sequence[float], typical: float) -> list[float]:
    """Suggestions come in runs: raise the log-odds where those nearby score above `typical`."""
    excess = [logistic(value) - typical for value in odds]
    nearby = window_sums(excess, -_RUN, _RUN + 1)
    return [
        value + math.log1p((total - own) / (2 * _RUN) / (typical + 0.02))
        for value, own, total in zip(odds, excess, nearby, strict=True)
    ]


def _applying(found: Mapping[str, float]) -> tuple[str, ...]:
    return tuple(label for label in LABELS if found[label] >= 0.5)


def _odds(at: int, spoken: Sequence[Words], turn: list[str]) -> dict[str, float]:
    if not spoken[at]:
        return dict.fromkeys(LABELS, -math.inf)
    model = "turns" if turn else "words"
    table = shipped("acts", model)
    rows = table.rows(
        of_words(spoken[at], table.about["classes"]) + of_neighbours(at, spoken) + turn
    )
    columns = {label: f"{model}/{label}" for label in LABELS}
    return {
        label: table.total(column, rows) + table.about["offsets"][column]
        for label, column in columns.items()
    }


def _scores(odds: dict[str, float], text: str) -> Mapping[str, float]:
    if odds["question"] > -math.inf:
        _punctuate(odds, text)
    return {label: logistic(value) for label, value in odds.items()}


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
