"""Words, in scripts that put spaces between them and in those that do not."""

from __future__ import annotations

import re
import unicodedata
from functools import cache

_CHINESE_AND_JAPANESE = (
    "\u3005-\u3007\u3041-\u30fa\u30fc-\u30ff\u31f0-\u31ff\u3400-\u4dbf\u4e00-\u9fff"
    "\uf900-\ufaff\uff66-\uff9f\U00020000-\U000323af"
)
# Thai, Lao, Burmese and Khmer have no spaces either, and Korean joins particles to its words.
_UNSPACED = _CHINESE_AND_JAPANESE + "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\uac00-\ud7a3"
_CLAUSE_BREAK = re.compile(
    r"[\u3001\u3002\uff01\uff0c\uff1a\uff1b\uff1f](?<=[^\W\0-\x7f].)(?=[^\W\0-\x7f])"
)


@cache
def _runs(characters: str) -> re.Pattern[str]:
    # Compiled on demand: these large classes take milliseconds, and most vaults never need them.
    return re.compile(f"[{characters}]+")


def count_words(text: str) -> int:
    """Chinese and Japanese count a word a character."""
    if text.isascii():
        return len(text.split())
    runs = _runs(_CHINESE_AND_JAPANESE)
    characters = sum(map(len, runs.findall(text)))
    if not characters:
        return len(text.split())
    others = runs.sub(" ", text).split()
    return characters + sum(any(map(str.isalnum, word)) for word in others)


def unspaced_runs(text: str) -> list[str]:
    """Each stretch of `text` in a script that has no spaces between its words."""
    return [] if text.isascii() else _runs(_UNSPACED).findall(text)


def clauses(text: str) -> list[str]:
    """`text`, cut where Chinese or Japanese punctuation stands between two of their letters."""
    return [text] if text.isascii() else _CLAUSE_BREAK.split(text)


def searchable(text: str) -> str:
    """`text` in one Unicode form, with each character of an unspaced script as a word."""
    if text.isascii():
        return text.replace("\0", " ")
    encodable = text.encode(errors="replace").decode()
    # A private character is a word that nobody types, so no run matches across it.
    plain = " \ue000 ".join(clauses(encodable))
    plain = unicodedata.normalize("NFKC", plain)
    plain = plain.replace("\0", " ").replace("\ufe0f", " ")  # the mark that follows an emoji
    return _runs(_UNSPACED).sub(lambda run: f" {' '.join(run[0])} ", plain)
