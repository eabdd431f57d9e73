"""The five periods that have plans. Each kind is also the name of its surface."""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import date, timedelta

from notewright.errors import ValidationError
from notewright.model import DateFault, iso_date

KINDS = ("year", "quarter", "month", "week", "day")
_MONTHS_IN = {"year": 12, "quarter": 3, "month": 1}
_NAME = re.compile(r"([0-9]{4})(?:[- ]?([qw])([0-9]{1,2})|-([0-9]{1,2}))?")
_RELATIVE = re.compile(f"(last|this|next) ({'|'.join(KINDS)})")
_DAYS = {"yesterday": "last day", "today": "this day", "tomorrow": "next day"}
_DAY = timedelta(days=1)
_YEARS = range(1000, 9999)  # four digits, with room for a week that runs into the next


@dataclass(frozen=True, order=True)
class Period:
    """`start` and `end` are its first and last day."""

    start: date
    end: date
    kind: str

    @staticmethod
    def around(day: date, kind: str) -> Period:
        """The period of this kind that holds `day`."""
        if kind == "day":
            return Period(day, day, kind)
        if kind == "week":
            monday = day - _DAY * day.weekday()
            return Period(monday, monday + _DAY * 6, kind)
        first = (day.month - 1) // _MONTHS_IN[kind] * _MONTHS_IN[kind]
        years, month = divmod(first + _MONTHS_IN[kind], 12)
        following = date(day.year + years, month + 1, 1)
        return Period(date(day.year, first + 1, 1), following - _DAY, kind)

    @property
    def name(self) -> str:
        """Such as `2031-W02`. `parse_period` reads it back."""
        start, week = self.start, self.start.isocalendar()
        return {
            "year": f"{start.year}",
            "quarter": f"{start.year}-Q{(start.month + 2) // 3}",
            "month": f"{start.year}-{start.month:02}",
            "week": f"{week.year}-W{week.week:02}",
            "day": start.isoformat(),
        }[self.kind]

    @property
    def parents(self) -> list[Period]:
        """The periods one level up. A week can lie in two months; most of it is in the first."""
        if self.kind == KINDS[0]:
            return []
        above = KINDS[KINDS.index(self.kind) - 1]
        days = (self.start + (self.end - self.start) // 2, self.start, self.end)
        return list(dict.fromkeys(Period.around(day, above) for day in days))

    def holds(self, day: str) -> bool:
        """Whether this ISO date lies in the period."""
        return self.start.isoformat() <= day <= self.end.isoformat()


def parse_period(text: str, today: date, field: str) -> Period:
    """The period that a name, a date or words such as `next week` mean. Blames `field` if none."""
    words = " ".join(text.lower().split())
    relative = _RELATIVE.fullmatch(_DAYS.get(words, words))
    if relative:
        which, kind = relative.groups()
        now = Period.around(today, kind)
        days = {"last": now.start - _DAY, "this": today, "next": now.end + _DAY}
        return Period.around(days[which], kind)
    try:
        day, kind = _first_day(text.strip(), words)
        if day.year in _YEARS:
            return Period.around(day, kind)
        problem = f"{text} is out of range"
    except DateFault as fault:
        problem = str(fault)
    except (ValueError, OverflowError):
        problem = f"there is no {text} in the calendar"
    hint = "A period is 2031, 2031-Q1, 2031-01, 2031-W02, 2031-01-09, today or next week."
    raise ValidationError.one("period", f"{field}: {problem}", field=field, hint=hint)


def _first_day(text: str, words: str) -> tuple[date, str]:
    found = _NAME.fullmatch(words)
    if found is None:
        return date.fromisoformat(iso_date(text)), "day"
    year, number = int(found[1]), int(found[3] or found[4] or 1)
    if found[2] == "w":
        return date.fromisocalendar(year, number, 1), "week"
    if found[2] == "q":
        return date(year, number * 3 - 2, 1), "quarter"
    return date(year, number, 1), "month" if found[4] else "year"
