"""Any text as a full-text query, and the passage of a note that answers it."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence

from notewright_plugins.indexes.words import clauses, searchable, unspaced_runs

_MOST_TERMS = 64
_LONGEST_TERM = 200
_EXCERPT_CHARACTERS = 200
_LEAD_CHARACTERS = 60
_MOST_PLACES = 50
_TERM = re.compile(r'["“]([^"“”]*)["”]|(\S+)')
_COMMON = (
    "a about an and any are as at be been but by can could did do does for from had has have how "
    "i if in into is it its me my no not of on or our should so than that the their them then "
    "there these they this to us was we were what when where which who why will with would you your"
)
COMMON_WORDS = frozenset(_COMMON.split())


def terms_of(query: str, *, any_word: bool) -> list[str]:
    """Words and "quoted phrases". Nothing else in a query has a meaning."""
    terms = [
        term[:_LONGEST_TERM]
        for phrase, word in _TERM.findall(query)
        for term in ([phrase] if phrase else clauses(word))
    ]
    if any_word:
        terms = [piece for term in terms for piece in _pieces(term)]
        terms = [t for t in terms if t.lower().strip("?!.,;:") not in COMMON_WORDS] or terms
    worded = (term for term in terms if any(map(str.isalnum, term)))
    return list(dict.fromkeys(worded))[:_MOST_TERMS]


def match_expression(terms: Sequence[str], *, any_word: bool) -> str:
    phrases = ('"' + searchable(term).replace('"', " ") + '"' for term in terms)
    return (" OR " if any_word else " AND ").join(phrases)


def excerpt(body: str, terms: Sequence[str]) -> str:
    """The passage that holds the most of `terms`, on one line; else the body's opening."""
    text = " ".join(body.split())
    plain = _plain(text)
    places = sorted(
        (place, number) for number, term in enumerate(terms) for place in _places(plain, term)
    )
    reach, best, most = _EXCERPT_CHARACTERS - _LEAD_CHARACTERS, 0, 0
    for index, (place, _) in enumerate(places):
        near = {n for other, n in places[index : index + _MOST_PLACES] if other < place + reach}
        if len(near) > most:
            best, most = place, len(near)
    start = max(0, min(best - _LEAD_CHARACTERS, len(text) - _EXCERPT_CHARACTERS))
    if start:
        start = text.find(" ", start - 1, min(best, start + 20)) + 1 or start
    end = start + _EXCERPT_CHARACTERS
    if end < len(text) and (space := text.rfind(" ", end - 20, end + 1)) > 0:
        end = space
    return "…" * (start > 0) + text[start:end] + "…" * (end < len(text))


def mentions(text: str, terms: Sequence[str]) -> bool:
    plain = _plain(text)
    return any(_places(plain, term) for term in terms)


def _pieces(term: str) -> list[str]:
    """A sentence with no spaces would match only whole, so it is cut into pairs of characters."""
    pieces: list[str] = []
    for run in unspaced_runs(term):
        term = term.replace(run, " ", 1)
        pieces += (run[index : index + 2] for index in range(max(1, len(run) - 1)))
    return pieces + term.split() if pieces else [term]


def _places(plain: str, term: str) -> list[int]:
    """Where `term` starts a word or, failing that, where ever shorter stems of it do."""
    word = re.sub(r"^\W+", "", _plain(unicodedata.normalize("NFC", term)))
    for length in range(len(word), max(min(len(word), 3), len(word) - 6, 1) - 1, -1):
        places: list[int] = []
        stem, place = word[:length], -1
        while len(places) < _MOST_PLACES and (place := plain.find(stem, place + 1)) >= 0:
            if not (stem[0].isascii() and place and "a" <= plain[place - 1] <= "z"):
                places.append(place)
        if places:
            return places
    return []


def _plain(text: str) -> str:
    """Without case and accents, at the same offsets."""
    if text.isascii():
        return text.lower()
    bases = {ord(char): unicodedata.normalize("NFKD", char)[0].lower()[0] for char in set(text)}
    return text.translate({code: base for code, base in bases.items() if ord(base) < 0x1100})
