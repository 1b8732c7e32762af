"""Turn dictation into the bare words that the models were trained on."""

import re

_WORD = re.compile(r"\w+(?:'\w+)*")
_FILLERS = frozenset({"uh", "um", "uhm", "umm", "er", "erm", "hm", "hmm", "mm", "mhm", "mmm"})


def words(text: str) -> list[str]:
    """Lowercase words without punctuation or fillers."""
    found = _WORD.findall(text.lower().replace("’", "'"))
    return ["okay" if word == "ok" else word for word in found if word not in _FILLERS]
