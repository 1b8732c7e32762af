"""Users' text on its way to a terminal."""

from __future__ import annotations

import io
import re
import sys
import time

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def harmless(text: str) -> str:
    """Control characters written out as JSON escapes, so that they stay text."""
    return _CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def in_utf8() -> None:
    """Print any words, whatever the locale."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")


def stamp(at: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(at))
