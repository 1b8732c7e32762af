"""Word classes, found by clustering words on the company that they keep."""

from collections import Counter
from itertools import pairwise

import numpy as np
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.preprocessing import normalize

from agent_daw.flight.detect.features import rare
from training.corpus import Meeting

OWN_CLASS = 150
CONTEXTS = 300
LEAST_COUNT = 8


def word_classes(meetings: list[Meeting]) -> dict[str, list[str]]:
    """Each word's fine and coarse class. They act much as parts of speech."""
    utterances = [row for meeting in meetings for row in meeting.spoken]
    counts = Counter(word for row in utterances for word in row)
    pairs = Counter(
        pair
        for row in utterances
        for pair in pairwise(["", *(w if counts[w] >= LEAST_COUNT else rare(w) for w in row), ""])
    )
    totals: Counter[str] = Counter()
    for (word, _), count in pairs.items():
        totals[word] += count
    vocabulary = [word for word, _ in totals.most_common()]
    place = {word: at for at, word in enumerate(vocabulary)}
    left, right = np.zeros((2, len(place), CONTEXTS))
    for (first, second), count in pairs.items():
        if place[first] < CONTEXTS:
            left[place[second], place[first]] += count
        if place[second] < CONTEXTS:
            right[place[first], place[second]] += count
    company = np.hstack([normalize(np.sqrt(left)), normalize(np.sqrt(right))])
    points = normalize(TruncatedSVD(40, random_state=0).fit_transform(company))
    weight = np.sqrt([totals[word] for word in vocabulary])
    fine, coarse = (
        KMeans(size, n_init=3, random_state=0).fit_predict(points, sample_weight=weight)
        for size in (24, 40)
    )
    return {
        word: [word if at < OWN_CLASS else f"#{fine[at]}", str(coarse[at])]
        for at, word in enumerate(vocabulary)
        if word
    }
