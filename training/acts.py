"""Train the label models: one from words alone, one that also knows turns and pauses."""

import random
from collections.abc import Iterator
from itertools import groupby

import numpy as np
from scipy.sparse import csr_matrix, hstack
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.svm import LinearSVC

from agent_daw.flight.detect.acts import LABELS, sway
from agent_daw.flight.detect.context import of_neighbours, of_turn
from agent_daw.flight.detect.features import of_words
from agent_daw.flight.detect.table import Table
from training.classes import word_classes
from training.corpus import FOLDS, Meeting
from training.linear import design, tabulate

STRENGTH = {
    "unfinished": 0.006,
    "question": 0.004,
    "suggestion": 0.002,
    "action": 0.004,
    "either_or": 0.01,
}
CONTEXT_SCALE = 0.45
"""Context is weaker evidence than an utterance's own words, so its weights are held smaller."""

Places = list[tuple[Meeting, int]]


def train(meetings: list[Meeting]) -> Table:
    """Fit each label, and set its scale and threshold on meetings held out in turn."""
    classes = word_classes(meetings)
    places = [(m, at) for m in meetings for at, spoken in enumerate(m.spoken) if spoken]
    parts = [
        (*design((of_words(m.spoken[at], classes) for m, at in places), 5), 1.0),
        (*design(_neighbours(places), 20), CONTEXT_SCALE),
        (*design(_turns(places), 20), CONTEXT_SCALE),
    ]
    columns, offsets, typical = {}, {}, 0.0
    for model, used in (("words", parts[:2]), ("turns", parts)):
        matrix = hstack([part * scale for part, _, scale in used], format="csr", dtype=float)
        keys = np.concatenate([keys for _, keys, _ in used])
        scales = np.concatenate([np.full(len(keys), scale) for _, keys, scale in used])
        for label in LABELS:
            known = np.array([label in m.annotated for m, _ in places])
            rows = [place for place, kept in zip(places, known, strict=True) if kept]
            truth = np.array([label in m.labels[at] for m, at in rows])
            weights, odds = _fit(matrix[known], truth, rows, STRENGTH[label])
            offset = -_threshold(odds, truth)
            odds += offset
            if label == "suggestion":
                typical = typical or float(np.mean(1 / (1 + np.exp(-odds))))
                odds = _swayed(odds, rows, typical)
            print(f"{model}/{label}: held-out F1 {f1_score(truth, odds >= 0):.3f}", flush=True)
            columns[f"{model}/{label}"] = (keys, weights * scales)
            offsets[f"{model}/{label}"] = offset
    return tabulate({"classes": classes, "offsets": offsets, "typical": typical}, columns)


def _neighbours(places: Places) -> Iterator[list[str]]:
    """A few rows get less context, as a live flight's newest utterance does."""
    chance = random.Random(0)
    for meeting, at in places:
        back, on = chance.choices([(2, 3), (1, 1), (1, 0), (0, 0)], [91, 4, 3, 2])[0]
        first = max(at - back, 0)
        yield of_neighbours(at - first, meeting.spoken[first : at + on + 1])


def _turns(places: Places) -> Iterator[list[str]]:
    """A few rows lose their times, since a transcript may name speakers and give none."""
    chance = random.Random(0)
    for meeting, own in groupby(places, lambda place: place[0]):
        speakers = [said.speaker for said in meeting.said]
        starts = [said.start for said in meeting.said]
        untimed = [None] * len(starts)
        for _, at in own:
            timed = chance.random() > 0.05
            yield of_turn(at, meeting.spoken, speakers, starts if timed else untimed)


def _fit(
    matrix: csr_matrix, truth: np.ndarray, rows: Places, strength: float
) -> tuple[np.ndarray, np.ndarray]:
    """Weights from all rows, and each row's value while held out, both scaled to log-odds."""

    def weights(kept: np.ndarray) -> np.ndarray:
        # The feature that every row has serves as the intercept.
        machine = LinearSVC(
            C=strength,
            class_weight={False: 1, True: 2},
            dual=True,
            tol=0.2,
            fit_intercept=False,
            random_state=0,
        )
        return machine.fit(matrix[kept], truth[kept]).coef_[0]

    folds = np.array([meeting.fold for meeting, _ in rows])
    held_out = np.zeros(len(rows))
    for fold in range(FOLDS):
        held_out[folds == fold] = matrix[folds == fold] @ weights(folds != fold)
    slope = LogisticRegression().fit(held_out[:, None], truth).coef_[0, 0]
    return slope * weights(folds >= 0), slope * held_out


def _threshold(odds: np.ndarray, truth: np.ndarray) -> float:
    """The middle of the thresholds whose F1 is near the best, which is steadier than the best."""
    order = np.argsort(-odds)
    f1 = 2 * np.cumsum(truth[order]) / (np.arange(1, len(odds) + 1) + truth.sum())
    return float(np.median(odds[order][f1 >= f1.max() - 0.005]))


def _swayed(odds: np.ndarray, rows: Places, typical: float) -> np.ndarray:
    names = np.array([meeting.name for meeting, _ in rows])
    runs = np.split(odds, np.flatnonzero(names[1:] != names[:-1]) + 1)
    return np.concatenate([sway(run.tolist(), typical) for run in runs])
