"""Cut a run of utterances into topics."""

import math
from collections import Counter
from collections.abc import Sequence

from agent_daw.flight.detect.words import words

_WINDOW = 12


def topics(texts: Sequence[str]) -> list[int]:
    """The topic number of each utterance: 0 at first, and one more at each change."""
    terms = [[word for word in words(text) if len(word) > 4] for text in texts]
    likeness = [1.0] * len(texts)
    for at in range(_WINDOW, len(texts) - _WINDOW):
        left = Counter(term for row in terms[at - _WINDOW : at] for term in row)
        right = Counter(term for row in terms[at : at + _WINDOW] for term in row)
        likeness[at] = len(left & right) / math.sqrt(1 + len(left) * len(right))
    found, topic, last = [], 0, 0
    for at, value in enumerate(likeness):
        if at - last >= _WINDOW and value < 0.15 and value == min(likeness[at - 8 : at + 8]):
            topic, last = topic + 1, at
        found.append(topic)
    return found
