"""Dates as people write them. A spelling that could be two dates is refused."""

from __future__ import annotations

import re
from datetime import date, datetime

from notewright.model._moment import month_number

_YEAR_FIRST = re.compile(r"(\d{4}) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?)日?")
_YEAR_LAST = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})")
_NAMED = re.compile(
    r"(?:[a-z]{3,9}, )?(?:(\d\d?)(?:st|nd|rd|th)?[ -]([a-z]+)|([a-z]+)\.? (\d\d?)(?:st|nd|rd|th)?)"
    r"[.,]?[ -](\d{4})",
    re.IGNORECASE,
)
_WITH_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d")


class DateFault(ValueError):
    def __init__(self, message: str, code: str = "format") -> None:
        super().__init__(message)
        self.code = code


def iso_date(text: str) -> str:
    """`YYYY-MM-DD`. A time of day is dropped."""
    text = " ".join(text.split())
    if _WITH_TIME.match(text):
        return iso_date_time(text)[:10]
    if found := _YEAR_FIRST.fullmatch(text):
        return _real(text, *map(int, found.groups()))
    if found := _YEAR_LAST.fullmatch(text):
        first, second, year = map(int, found.groups())
        if first != second and 0 < first <= 12 and 0 < second <= 12:
            raise DateFault(
                f"{text} is ambiguous: write {_real(text, year, second, first)} "
                f"or {_real(text, year, first, second)}",
                "ambiguous_date",
            )
        return _real(text, year, min(first, second), max(first, second))
    if (found := _NAMED.fullmatch(text)) and (month := month_number(found[2] or found[3])):
        return _real(text, int(found[5]), month, int(found[1] or found[4]))
    raise DateFault(f"{text!r} is not a date; write it as YYYY-MM-DD")


def iso_date_time(text: str) -> str:
    """`YYYY-MM-DDTHH:MM:SS`, with the offset if `text` has one."""
    text = text.strip()
    if not _WITH_TIME.match(text):
        return f"{iso_date(text)}T00:00:00"
    try:
        return datetime.fromisoformat(text).isoformat()
    except ValueError:
        raise DateFault(f"{text!r} is not a date and time; write YYYY-MM-DDTHH:MM:SS") from None


def is_date_time(text: str) -> bool:
    """Obsidian stores date-times with no offset, which RFC 3339 alone would refuse."""
    try:
        return bool(_WITH_TIME.match(text) and iso_date_time(text))
    except DateFault:
        return False


def _real(text: str, year: int, month: int, day: int) -> str:
    try:
        return date(year, month, day).isoformat()
    except ValueError:
        raise DateFault(f"{text} is not a date in the calendar") from None
