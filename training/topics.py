"""Train the model of topic changes in a conversation, on AMI's topics."""

import math
from collections import Counter

import numpy as np
from scipy.sparse import csr_matrix, diags, hstack, vstack
from sklearn.linear_model import LogisticRegression

from agent_daw.flight.detect.line import read_line
from agent_daw.flight.detect.meeting import BANDS, cohesion, cues, cuts
from agent_daw.flight.detect.series import number_runs
from agent_daw.flight.detect.table import Table
from training.corpus import FOLDS, Meeting
from training.linear import design, tabulate

STRENGTH = 0.15
COHESION_SCALE = 2.0
SAMPLED = 0.3
"""The share of places without a change that are trained on."""
THRESHOLDS = np.arange(0.04, 0.16, 0.005)


def train(everything: list[Meeting]) -> Table:
    """Fit where topics change, and set the threshold on meetings held out in turn."""
    common = _common(everything)
    meetings = [m for m in everything if m.corpus == "ami" and m.topics]
    found, keys = design((cues(spoken) for m in meetings for spoken in m.spoken), 30)
    share = np.asarray(found.mean(axis=0)).ravel()
    # Wide bands and frequent cues give large counts, so both are scaled down.
    scales = [((end - first) * (1 + 5 * (end - first) * share)) ** -0.5 for first, end in BANDS]
    ends = np.cumsum([len(m.said) for m in meetings])
    matrices = [
        _places(m, found[end - len(m.said) : end], scales, common)
        for m, end in zip(meetings, ends, strict=True)
    ]
    changes = np.concatenate([np.diff(m.topics, prepend=m.topics[0]) != 0 for m in meetings])
    folds = np.concatenate([[m.fold] * len(m.said) for m in meetings])
    sampled = changes | (np.random.default_rng(0).random(len(changes)) < SAMPLED)
    matrix, changes, folds = vstack(matrices, "csr")[sampled], changes[sampled], folds[sampled]

    def fit(kept: np.ndarray) -> tuple[np.ndarray, float]:
        model = LogisticRegression(
            C=STRENGTH, solver="liblinear", intercept_scaling=10, tol=1e-3, random_state=0
        ).fit(matrix[kept], changes[kept])
        return model.coef_[0], float(model.intercept_[0]) + math.log(SAMPLED)

    held_out = [fit(folds != fold) for fold in range(FOLDS)]
    errors = np.zeros(len(THRESHOLDS))
    for meeting, places in zip(meetings, matrices, strict=True):
        weights, offset = held_out[meeting.fold]
        odds = (places @ weights + offset).tolist()
        errors += [_pk(meeting.topics, cuts(odds, least)) / len(meetings) for least in THRESHOLDS]
    best = np.convolve(errors, np.ones(3), "valid").argmin() + 1
    print(f"topics: held-out Pk {errors[best]:.3f} at {THRESHOLDS[best]:.3f}", flush=True)

    weights, offset = fit(folds >= 0)
    *by_band, rest = np.split(weights, len(keys) * np.arange(1, len(BANDS) + 1))
    about = {
        "common": sorted(common),
        "cohesion": (rest * COHESION_SCALE).tolist(),
        "offset": offset,
        "threshold": float(THRESHOLDS[best]),
    }
    columns = zip(BANDS, by_band, scales, strict=True)
    return tabulate(about, {str(band): (keys, own * scale) for band, own, scale in columns})


def _common(meetings: list[Meeting]) -> set[str]:
    """Words that say nothing of the subject: those in a good share of both corpora's meetings."""
    shares = []
    for corpus in sorted({meeting.corpus for meeting in meetings}):
        own = [set().union(*m.spoken) for m in meetings if m.corpus == corpus]
        counts = Counter(word for vocabulary in own for word in vocabulary)
        shares.append({word for word, count in counts.items() if count >= 0.4 * len(own)})
    return set.intersection(*shares)


def _places(
    meeting: Meeting, found: csr_matrix, scales: list[np.ndarray], common: set[str]
) -> csr_matrix:
    """One row for each utterance: the cues in each band around it, then its cohesion."""
    shape = (len(meeting.said),) * 2
    bands = [
        diags([1.0] * (end - first), range(first, end), shape) @ found @ diags(scale)
        for (first, end), scale in zip(BANDS, scales, strict=True)
    ]
    measures = np.array(cohesion([read_line(said.text, common) for said in meeting.said]))
    return hstack([*bands, csr_matrix(measures.T * COHESION_SCALE)], "csr", np.float32)


def _pk(topics: list[int], found: list[int]) -> float:
    """How often two places, half a mean topic apart, are wrongly joined or parted."""
    truth = np.cumsum(np.diff(topics, prepend=topics[0]) != 0)
    guess = np.array(number_runs(found, len(truth)))
    k = max(1, round(len(truth) / (truth[-1] + 1) / 2))
    return float(np.mean((truth[k:] == truth[:-k]) != (guess[k:] == guess[:-k])))
