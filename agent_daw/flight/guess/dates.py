"""Spoken dates, and where they fall on the roadmap."""

from __future__ import annotations

import re
from calendar import monthrange
from datetime import date, datetime, timedelta

from agent_daw.flight.inputs import When
from agent_daw.flight.picture import Due, Horizon

_DAYS = "monday|tuesday|wednesday|thursday|friday|saturday|sunday"
_MONTHS = "january|february|march|april|may|june|july|august|september|october|november|december"
_COUNTS = {"a": 1, "one": 1, "a couple of": 2, "two": 2, "a few": 3, "three": 3, "four": 4}
_COUNTS |= {"five": 5, "six": 6, "seven": 7, "eight": 8, "nine": 9, "ten": 10}
_UNITS = {"day": 1, "week": 7, "fortnight": 14, "month": 30}
_NTH = r"(?:st|nd|rd|th)"
_DATE = re.compile(
    r"\b(?:(?P<today>today|tonight|this (?:morning|afternoon|evening)|right (?:away|now)"
    r"|straight away|asap|end of (?:the )?day)"
    r"|(?P<overmorrow>day after tomorrow)|(?P<tomorrow>tomorrow)"
    rf"|(?P<next_week>(?:(?:{_DAYS}) )?next week(?:end)?|next (?:{_DAYS}))"
    r"|(?P<this_week>this week(?:end)?|(?:end of|over|at|before) the week(?:end)?)"
    rf"|(?<!last )(?<!every )(?<! a )(?<!it is )(?P<weekday>{_DAYS})"
    r"|(?P<next_month>next month)|(?P<this_month>this month|end of (?:the )?month)"
    r"|(?P<far>next (?:year|quarter|spring|summer|autumn|fall|winter))"
    rf"|(?:in|within) (?:the next )?(?P<count>\d{{1,3}}|{'|'.join(_COUNTS)}) "
    rf"(?P<unit>{'|'.join(_UNITS)})s?"
    rf"|(?:by|in|on|before|until|end of) (?:the )?(?:(?P<nth>\d\d?){_NTH}? (?:of )?)?"
    rf"(?P<month>{_MONTHS})(?: (?:the )?(?P<number>\d\d?){_NTH}?)?)\b"
)
_HINT = re.compile(rf"day|week|month|night|morrow|this |right |away|asap|next |{_MONTHS}")
"""Every date holds one of these, and they are far quicker to look for."""
_WITHOUT_A_CALENDAR: dict[str, Horizon] = {
    "today": "this_week",
    "tomorrow": "this_week",
    "overmorrow": "this_week",
    "weekday": "this_week",
    "this_week": "this_week",
    "next_week": "next_week",
    "this_month": "this_month",
}


def spoken_date(words: str, at: When) -> Due | None:
    """The date in a sentence's plain words, counted from when they were said."""
    if not _HINT.search(words):
        return None
    # A weekday may only describe: "book the Saturday class tomorrow".
    found = min(_DATE.finditer(words), key=lambda said: bool(said["weekday"]), default=None)
    if not found:
        return None
    if isinstance(at, datetime) and (day := _day(found, at.date())):
        return Due(found[0], horizon(day, at.date()), day)
    if found["unit"]:
        days = _days(found)
        near: Horizon = "this_week" if days < 7 else "next_week" if days < 14 else "this_month"
        return Due(found[0], near if days < 30 else "future")
    return Due(found[0], _WITHOUT_A_CALENDAR.get(found.lastgroup or "", "future"))


def horizon(day: date, today: date) -> Horizon:
    """Weeks end on Sunday. What is overdue, or due tomorrow, belongs to this week."""
    sunday = today + timedelta(6 - today.weekday())
    if day <= max(sunday, today + timedelta(1)):
        return "this_week"
    if day <= sunday + timedelta(7):
        return "next_week"
    return "this_month" if day <= _month_end(today) else "future"


def _days(found: re.Match[str]) -> int:
    return (_COUNTS.get(found["count"]) or int(found["count"])) * _UNITS[found["unit"]]


def _month_end(day: date) -> date:
    return day.replace(day=monthrange(day.year, day.month)[1])


def _day(found: re.Match[str], today: date) -> date | None:
    named = next((n for n, name in enumerate(_DAYS.split("|")) if name in found[0]), 6)
    if found["unit"]:
        return today + timedelta(_days(found))
    if found["month"]:
        month = _MONTHS.split("|").index(found["month"]) + 1
        number = int(found["nth"] or found["number"] or 31)
        last = _month_end(date(today.year + ((month, number) < (today.month, today.day)), month, 1))
        return last.replace(day=max(1, min(number, last.day)))
    offsets = {
        "today": 0,
        "tomorrow": 1,
        "overmorrow": 2,
        "weekday": (named - today.weekday() - 1) % 7 + 1,
        "this_week": 6 - today.weekday(),
        "next_week": 7 + named - today.weekday(),
        "this_month": (_month_end(today) - today).days,
        "next_month": (_month_end(_month_end(today) + timedelta(1)) - today).days,
    }
    return today + timedelta(offsets[found.lastgroup]) if found.lastgroup in offsets else None
