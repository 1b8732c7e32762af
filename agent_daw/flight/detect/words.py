"""Turn dictation into the bare words that the models were trained on."""

import re
from collections.abc import Sequence

_WORD = re.compile(r"\w+(?:'\w+)*")
_FILLERS = frozenset({"uh", "um", "uhm", "umm", "er", "erm", "hm", "hmm", "mm", "mhm", "mmm"})
_ACKNOWLEDGEMENTS = frozenset(
    {"yeah", "yes", "yep", "okay", "right", "no", "sure", "alright", "oh", "ah", "exactly"}
    | {"true", "well", "so", "good"}
)


def words(text: str) -> list[str]:
    """Lowercase words without punctuation or fillers."""
    found = _WORD.findall(text.lower().replace("’", "'"))
    return ["okay" if word == "ok" else word for word in found if word not in _FILLERS]


def is_acknowledgement(spoken: Sequence[str]) -> bool:
    """Whether an utterance is no more than "yeah" or "oh, okay"."""
    return bool(spoken) and _ACKNOWLEDGEMENTS.issuperset(spoken)


def is_conversation(acknowledgements: Sequence[bool]) -> bool:
    """Listeners say "yeah" and "okay": 12% of utterances or more, in every training meeting."""
    return sum(acknowledgements) >= max(12, 0.11 * len(acknowledgements))
