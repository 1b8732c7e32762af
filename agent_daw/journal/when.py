"""Times as people type them."""

from __future__ import annotations

import re
from datetime import date, datetime, time, timedelta

from agent_daw.journal.database import ALWAYS, Period

FORMS = 'today, yesterday, 14:30, 2027-01-31, "2027-01-31 14:30", or an age such as 10m, 2h or 3d'

_AGE = re.compile(
    r"([0-9]{1,6}) ?(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:ours?)?|d(?:ays?)?|w(?:eeks?)?)"
    r"(?: ago)?"
)
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
_DAYS_BACK = {"today": 0, "yesterday": 1}


def period(since: str | None, until: str | None, now: datetime | None = None) -> Period:
    """A day given as `until` counts to its end. Raises `ValueError` with the forms it takes."""
    now = now or datetime.now()
    start = ALWAYS[0] if since is None else _moment(since, now, days_on=0)
    end = ALWAYS[1] if until is None else _moment(until, now, days_on=1)
    if start > end:
        raise ValueError("That period ends before it begins.")
    return start, end


def _moment(typed: str, now: datetime, days_on: int) -> float:
    text = " ".join(typed.lower().split())
    try:
        if age := _AGE.fullmatch(text):
            return now.timestamp() - int(age[1]) * _SECONDS[age[2][0]]
        if re.fullmatch(r"[0-9]{1,2}(:[0-9]{2}){1,2}", text):
            clock = time.fromisoformat(text if text[2] == ":" else f"0{text}")
            return datetime.combine(now.date(), clock).timestamp()
        if text in _DAYS_BACK:
            day = now.date() - timedelta(_DAYS_BACK[text])
        elif ":" in text:
            return datetime.fromisoformat(text.upper()).timestamp()
        else:
            day = date.fromisoformat(text)
        return datetime.combine(day + timedelta(days_on), time()).timestamp()
    except (ValueError, OverflowError, OSError):
        raise ValueError(f"{typed[:60]!r} is not a time. Give {FORMS}.") from None
