"""Date formats. The spellings are those of Moment.js 2.29.4."""

import time
from datetime import date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from notewright.model import format_moment, parse_moment

SUNDAY = datetime.fromisoformat("2026-03-01T00:05:09.087-03:30")
NEW_YEAR = datetime.fromisoformat("2027-12-31T13:45:00+00:00")


@pytest.mark.parametrize(
    ("moment", "layout", "text"),
    [
        (
            SUNDAY,
            "Y YY YYYY YYYYY YYYYYY y yo N NNNN",
            "2026 26 2026 02026 +002026 2026 2026th AD Anno Domini",
        ),
        (SUNDAY, "Q Qo M Mo MM MMM MMMM", "1 1st 3 3rd 03 Mar March"),
        (SUNDAY, "D Do DD DDD DDDo DDDD", "1 1st 01 60 60th 060"),
        (SUNDAY, "d do dd ddd dddd e E", "0 0th Su Sun Sunday 0 7"),
        (SUNDAY, "w wo ww W Wo WW", "10 10th 10 9 9th 09"),
        (NEW_YEAR, "gg gggg-ww GG GGGG-WW DDDo", "28 2028-01 27 2027-52 365th"),
        (SUNDAY, "H HH h hh k kk a A m mm s ss", "0 00 12 12 24 24 am AM 5 05 9 09"),
        (NEW_YEAR, "H h k a A Hmm hmmss", "13 1 13 pm PM 1345 14500"),
        (SUNDAY, "S SS SSS SSSSSS", "0 08 087 087000"),
        (SUNDAY, "Z ZZ X x", "-03:30 -0330 1772336109 1772336109087"),
        (SUNDAY, "L l LT LTS", "03/01/2026 3/1/2026 12:05 AM 12:05:09 AM"),
        (SUNDAY, "LL / ll", "March 1, 2026 / Mar 1, 2026"),
        (NEW_YEAR, "LLL / lll", "December 31, 2027 1:45 PM / Dec 31, 2027 1:45 PM"),
        (NEW_YEAR, "LLLL", "Friday, December 31, 2027 1:45 PM"),
        (NEW_YEAR, "llll", "Fri, Dec 31, 2027 1:45 PM"),
        (SUNDAY, "[Week] w [of LL] \\YYYY \\L \\Hmm \\d\\a\\y", "Week 10 of LL YYYY L Hmm day"),
        (SUNDAY, "[[[]YYYY]] [a]b] YYYY年M月", "[[]YYYY] a]b 2026年3月"),
    ],
)
def test_each_token_is_spelled_as_moment_does(moment, layout, text):
    assert format_moment(moment, layout) == text


@pytest.mark.posix
def test_a_time_without_an_offset_is_the_machines(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "IST-5:30")
        time.tzset()
        text = format_moment(datetime(2026, 3, 2), "Z X")
        read = parse_moment("1772389800", "X")
    time.tzset()
    assert (text, read) == ("+05:30 1772389800", datetime(2026, 3, 2))


@pytest.mark.parametrize(
    "layout",
    [
        *("YYYY-DDDD", "Y DDDo", "GGGG-[W]WW-E", "gggg-wo-e", "gg-ww-dd", "GG W dddd"),
        *("L", "ll", "LLLL", "YY Mo Do", "gggg/ww/MM-DD", "YYYY/Qo/MMM D"),
    ],
)
@given(day=st.dates(date(1971, 1, 1), date(2067, 12, 31)))
def test_a_day_is_read_back(layout, day):
    text = format_moment(datetime(day.year, day.month, day.day), layout)
    assert parse_moment(text, layout).date() == day


@pytest.mark.parametrize("clock", ["kk.m.s.SSS", "h.mm.ss.SSSS a", "x"])
@pytest.mark.parametrize("moment", [SUNDAY, NEW_YEAR])
def test_a_time_is_read_back(moment, clock):
    layout = f"YYYY-MM-DD {clock} ZZ"
    assert parse_moment(format_moment(moment, layout), layout).isoformat() == moment.isoformat()


@pytest.mark.parametrize(
    ("text", "layout", "first"),
    [
        ("2026-W01", "GGGG-[W]WW", datetime(2025, 12, 29)),
        ("2026-W01", "gggg-[W]ww", datetime(2025, 12, 28)),
        ("2026-W01", "YYYY-[W]WW", datetime(2026, 1, 1)),
        ("2026-3rd", "YYYY-Qo", datetime(2026, 7, 1)),
        ("1999/99-02", "YYYY/YY-MM", datetime(1999, 2, 1)),
        ("2026-03-02 Montag", "YYYY-MM-DD dddd", datetime(2026, 3, 2)),
        ("2026-366", "YYYY-DDDD", None),
        ("2025-W53", "GGGG-[W]WW", None),
        ("2026-02-30", "YYYY-MM-DD", None),
        ("2026 Smarch", "YYYY MMMM", None),
        ("0000", "YYYY", None),
        ("999999999999", "X", None),
    ],
)
def test_a_stretch_is_read_as_its_first_day(text, layout, first):
    assert parse_moment(text, layout) == first


def test_the_last_day_of_the_calendar_has_a_week():
    assert format_moment(datetime(9999, 12, 31), "gggg-ww") == "10000-01"
