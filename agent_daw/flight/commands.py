"""The two spoken commands: "where are we" and "land it"."""

from __future__ import annotations

import re
from typing import Literal

Command = Literal["where_are_we", "land_it"]

_LEAD_IN = (
    r"ok|okay|o\.k|so|alright|all right|right|well|now|and|um+|uh+|erm?|hm+|yeah|yes|hey|good"
    r"|great|cool|anyway|then|please|let['’]?s|go ahead and"
)
_SIGN_OFF = r"now|then|please|at|so far|right now|thanks|thank you"
_GAP = r"[\s,;:–—-]+"
_COMMAND = re.compile(
    rf"[\s\"“'‘(–—-]*(?:(?:{_LEAD_IN})\.?{_GAP})*"
    rf"(?:(?P<where>where\s+are\s+we)|land\s+it)(?:{_GAP}(?:{_SIGN_OFF}))*[\s.?!…,\"”'’)]*",
    re.IGNORECASE,
)
# An ellipsis trails off inside a sentence: "we need to... land it" is one sentence.
_SENTENCE_END = re.compile(r"(?:(?<!\.)\.|[?!])[\"”'’)]*\s+|\n")
_LONGEST = 120


def spoken_command(text: str) -> tuple[Command | None, str]:
    """Return the command that ends `text`, if any, and the words before it.

    A command is a whole sentence, with at most a few words of lead-in ("okay so where are we").
    Without one, the words come back unchanged.
    """
    speech = text.rstrip()
    near_the_end = max(0, len(speech) - _LONGEST)
    starts = [end.end() for end in _SENTENCE_END.finditer(speech, near_the_end)]
    for start in starts if near_the_end else [0, *starts]:
        if said := _COMMAND.fullmatch(speech, start):
            return "where_are_we" if said["where"] else "land_it", speech[:start].rstrip()
    return None, text
