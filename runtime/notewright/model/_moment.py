"""Dates in Moment.js formats, which Obsidian's settings and templates use. Names are English."""

from __future__ import annotations

import re
from collections.abc import Mapping
from datetime import date, datetime, timedelta, timezone
from functools import lru_cache

from notewright.model._moment_tokens import EPOCH, LONG_FORMATS, TOKENS, UNITS, Token

_YEARS = ("year", "iso_year", "week_year")
_WEEKS = ("iso_week", "week")
_UNITS_OF_A_DAY = (*_YEARS, *_WEEKS, "quarter", "month", "day_of_year", "day", "weekday")
_BRACKETED = r"\[[^\[]*\]"
_LONG_FORMAT = rf"{_BRACKETED}|\\?(?:LTS|LT|L{{1,4}}|l{{1,4}})"
_TOKEN = "|".join(sorted(TOKENS, key=len, reverse=True))
# Moment takes `Hmm` for one token, so one backslash escapes all of it; and `w|` for plain text.
_PIECE = rf"(?s){_BRACKETED}|\\[Hh]mm(?:ss)?|\\?(?:[wW]\||{_TOKEN}|.)"


@lru_cache(maxsize=256)
def _pieces(layout: str) -> tuple[Token | str, ...]:
    """The tokens of `layout`, and the text between them."""
    expanded = re.sub(_LONG_FORMAT, lambda found: LONG_FORMATS.get(found[0], found[0]), layout)
    pieces: list[Token | str] = []
    for piece in re.findall(_PIECE, expanded):
        if piece in TOKENS:
            pieces.append(TOKENS[piece])
        elif piece.startswith("[") and piece.endswith("]"):
            pieces.append(piece[1:-1])
        else:
            pieces.append(piece.replace("\\", ""))
    return tuple(pieces)


def _tokens(layout: str) -> list[Token]:
    return [piece for piece in _pieces(layout) if isinstance(piece, Token)]


def _spelled(piece: Token | str, moment: datetime) -> str:
    return piece if isinstance(piece, str) else piece.spell(UNITS[piece.unit](moment))


def has_tokens(layout: str) -> bool:
    """Whether `layout` spells any part of a date or a time."""
    return any(token.unit != "nothing" for token in _tokens(layout))


def format_moment(moment: datetime, layout: str) -> str:
    """`moment` as Moment.js would format it."""
    return "".join(_spelled(piece, moment) for piece in _pieces(layout))


def moment_pattern(layout: str) -> str:
    """A regular expression with no groups, to be used without case, for dates in `layout`."""
    return _pattern(layout, "(?:{})")


@lru_cache(maxsize=256)
def _pattern(layout: str, group: str) -> str:
    """`group` is the format that wraps each token's pattern."""
    pattern = ""
    for piece in _pieces(layout):
        pattern += re.escape(piece) if isinstance(piece, str) else group.format(piece.pattern)
    return pattern


def _match(text: str, layout: str) -> re.Match[str] | None:
    return re.fullmatch(_pattern(layout, "({})"), text, re.IGNORECASE)


def reads_as_written(moment: datetime, layout: str) -> bool:
    """Whether the numbers can be told apart again, as they cannot in `MD`: 111 is two dates."""
    found = _match(format_moment(moment, layout), layout)
    written = tuple(_spelled(token, moment) for token in _tokens(layout))
    return found is not None and found.groups() == written


def missing_unit(layout: str) -> str | None:
    """What `layout` lacks to name one stretch of the calendar: `year`, `month` or `week`."""
    units = {token.unit for token in _tokens(layout)}
    if "timestamp" in units:
        return None
    if units.isdisjoint(_YEARS):
        return "year"
    if not units.isdisjoint((*_WEEKS, "day_of_year")):
        return None
    if "day" in units:
        return None if "month" in units else "month"
    return "week" if "weekday" in units else None


def parse_moment(text: str, layout: str) -> datetime | None:
    """The first moment that `layout` spells as `text`, if there is any."""
    found = _match(text, layout)
    if found is None:
        return None
    units: dict[str, int] = {}
    for token, spelled in zip(_tokens(layout), found.groups(), strict=True):
        number = token.read(spelled)
        is_known_better = token.is_short and token.unit in units
        if number is not None and not is_known_better:
            units[token.unit] = number
    try:
        return _moment_of(units)
    except (ValueError, OverflowError, OSError):
        return None


def _moment_of(units: Mapping[str, int]) -> datetime | None:
    zone = timezone(timedelta(minutes=units["offset"])) if "offset" in units else None
    if "timestamp" in units:
        instant = EPOCH + timedelta(milliseconds=units["timestamp"])
        return instant.astimezone(zone).replace(tzinfo=zone)
    day = _first_day(units)
    if day is None:
        return None
    hour_by_halves = units.get("hour_of_half", 0) + 12 * units.get("half", 0)
    return day.replace(
        hour=units.get("hour", hour_by_halves),
        minute=units.get("minute", 0),
        second=units.get("second", 0),
        microsecond=units.get("millisecond", 0) * 1000,
        tzinfo=zone,
    )


def _first_day(units: Mapping[str, int]) -> datetime | None:
    # A whole date needs nothing else, so a weekday in another language does no harm.
    if units.keys() >= {"year", "month", "day"}:
        return datetime(units["year"], units["month"], units["day"])
    year = next((units[unit] for unit in _YEARS if unit in units), None)
    if year is None:
        return None
    wanted = [(UNITS[unit], units[unit]) for unit in _UNITS_OF_A_DAY if unit in units]
    # A year of weeks can start and end some days outside the calendar's.
    first = max(date(year, 1, 1).toordinal() - 6, 1)
    last = date(year, 12, 31).toordinal() + 3
    for day in map(datetime.fromordinal, range(first, last + 1)):
        if all(number_of(day) == number for number_of, number in wanted):
            return day
    return None
