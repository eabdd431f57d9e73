"""Any text as a full-text query, and the passage of a note that answers it."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence

from notewright.markdown import Span
from notewright_plugins.indexes.words import clauses, searchable, unspaced_runs

_MOST_TERMS = 64
_LONGEST_TERM = 200
_EXCERPT_CHARACTERS = 200
_LEAD_CHARACTERS = 60
_MOST_PLACES = 50
_REACH_FOR_SPACE = 20  # how far an excerpt's ends move, so as not to cut a word
_SHORTEST_STEM = 3
_LONGEST_ENDING = 6
_TERM = re.compile(r'["“]([^"“”]*)["”]|(\S+)')
_COMMON = (
    "a about an and any are as at be been but by can could did do does for from had has have how "
    "i if in into is it its me my no not of on or our should so than that the their them then "
    "there these they this to us was we were what when where which who why will with would you your"
)
COMMON_WORDS = frozenset(_COMMON.split())


def terms_of(query: str, *, any_word: bool) -> list[str]:
    """Words and "quoted phrases". Nothing else in a query has a meaning."""
    terms = []
    for phrase, word in _TERM.findall(query):
        for term in [phrase] if phrase else clauses(word):
            terms.append(term[:_LONGEST_TERM])
    if any_word:
        terms = _telling_pieces(terms)
    worded = (term for term in terms if any(map(str.isalnum, term)))
    return list(dict.fromkeys(worded))[:_MOST_TERMS]


def match_expression(terms: Sequence[str], *, any_word: bool) -> str:
    """The FTS5 query for `terms`. Each is quoted, so that none is taken for an operator."""
    phrases = []
    for term in terms:
        phrase = searchable(term).replace('"', " ")
        phrases.append(f'"{phrase}"')
    operator = " OR " if any_word else " AND "
    return operator.join(phrases)


def excerpt(body: str, terms: Sequence[str]) -> str:
    """The passage that holds the most of `terms`, on one line; else the body's opening."""
    text = " ".join(body.split())
    start, end = _passage_around(text, _best_place(text, terms))
    passage = text[start:end]
    if start > 0:
        passage = f"…{passage}"
    if end < len(text):
        passage = f"{passage}…"
    return passage


def mentions(text: str, terms: Sequence[str]) -> bool:
    """Whether any of `terms`, or a stem of one, starts a word in `text`."""
    plain = _plain(text)
    return any(_places(plain, term) for term in terms)


def _best_place(text: str, terms: Sequence[str]) -> int:
    """The first place of a term from which an excerpt reaches the most of the others."""
    plain = _plain(text)
    places = []
    for number, term in enumerate(terms):
        places += [(place, number) for place in _places(plain, term)]
    places.sort()
    reach = _EXCERPT_CHARACTERS - _LEAD_CHARACTERS
    best, most = 0, 0
    for index, (place, _) in enumerate(places):
        following = places[index : index + _MOST_PLACES]
        near = {number for other, number in following if other < place + reach}
        if len(near) > most:
            best, most = place, len(near)
    return best


def _passage_around(text: str, place: int) -> Span:
    """It starts a little before `place`. Its end lies past the end of a short `text`."""
    start = max(0, min(place - _LEAD_CHARACTERS, len(text) - _EXCERPT_CHARACTERS))
    if start:
        space = text.find(" ", start - 1, min(place, start + _REACH_FOR_SPACE))
        if space >= 0:
            start = space + 1
    end = start + _EXCERPT_CHARACTERS
    if end < len(text):
        space = text.rfind(" ", end - _REACH_FOR_SPACE, end + 1)
        if space > 0:
            end = space
    return start, end


def _telling_pieces(terms: Sequence[str]) -> list[str]:
    """Common words would match every note, so they stay only if there is nothing else."""
    pieces = []
    for term in terms:
        pieces += _pieces(term)
    telling = [piece for piece in pieces if piece.lower().strip("?!.,;:") not in COMMON_WORDS]
    return telling or pieces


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
    shortest = max(min(len(word), _SHORTEST_STEM), len(word) - _LONGEST_ENDING, 1)
    for length in range(len(word), shortest - 1, -1):
        places = _word_starts(plain, word[:length])
        if places:
            return places
    return []


def _word_starts(plain: str, stem: str) -> list[int]:
    places: list[int] = []
    place = plain.find(stem)
    while place >= 0 and len(places) < _MOST_PLACES:
        is_inside_word = stem[0].isascii() and place > 0 and "a" <= plain[place - 1] <= "z"
        if not is_inside_word:
            places.append(place)
        place = plain.find(stem, place + 1)
    return places


def _plain(text: str) -> str:
    """Without case and accents, at the same offsets."""
    if text.isascii():
        return text.lower()
    bases = {}
    for character in set(text):
        base = unicodedata.normalize("NFKD", character)[0].lower()[0]
        if base < "\N{HANGUL CHOSEONG KIYEOK}":  # later scripts keep their marks
            bases[ord(character)] = base
    return text.translate(bases)
