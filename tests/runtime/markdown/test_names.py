"""Slugs and file names are a stored format: a change here strands people's notes."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from notewright.markdown import avoid_device_name, file_name, name_fault, slug
from notewright.markdown._names import identity

SLUGS = {
    "Head Office": "head-office",
    "  Don't  stop_me (now)! ": "dont-stop-me-now",
    "Ole\u0301": "ol\u00e9",
    "ＡＢＣ①": "abc1",
    "Straße": "straße",
    "Погода": "погода",
    "天気": "天気",
    "मौसम": "मौसम",
    "C++": "c",
    "???": "note-a03b221c",
    "a" * 400: "a" * 111 + "-abd5e54b",
}
NAMES = {
    "Blade Runner": "Blade Runner",
    "Alien: Romulus": "Alien Romulus",
    "Face/Off": "Face Off",
    'What "If"?': "What If",
    "[[C#]] ^1 100%%": "C 1 100",
    ".hidden": "hidden",
    "E.T. & co, 50%": "E.T. & co, 50%",
}


@pytest.mark.parametrize(("text", "expected"), SLUGS.items())
def test_slug_is_pinned(text, expected):
    assert slug(text) == expected


@pytest.mark.parametrize(("text", "expected"), NAMES.items())
def test_file_name_is_pinned(text, expected):
    assert file_name(text) == expected


@pytest.mark.parametrize(
    ("name", "safe"), [("CON", "CON_"), ("nul.md", "nul_.md"), ("cone", "cone")]
)
def test_device_names_are_pinned(name, safe):
    assert avoid_device_name(name) == safe


@given(st.text(st.characters(codec="utf-8"), min_size=1))
def test_any_text_gives_a_legal_name(text):
    for name in (slug(text), file_name(text)):
        assert name_fault(avoid_device_name(f"{name}.md")) is None
        assert not name.startswith(".")


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("Head Office", "head-office"),
        ("Acme, Inc.", "ACME Inc"),
        ("Ole\u0301", "OL\u00c9"),
        ("it’s", "it's"),
    ],
)
def test_same_thing(left, right):
    assert identity(left) == identity(right)


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("C++", "C#"),
        ("C", "C#"),
        ("C++ tips", "C tips"),
        (".NET", "net"),
        ("???", "!!!"),
        ("$5", "€5"),
        ("A", "A-"),
    ],
)
def test_different_things(left, right):
    assert identity(left) != identity(right)
