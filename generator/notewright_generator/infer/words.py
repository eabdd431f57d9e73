"""Names for surfaces, and telling a misspelling from a rare word."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping

from notewright.markdown import fold

_IRREGULAR = {"people": "person", "children": "child", "series": "series", "news": "news"}
_ENDS_IN_IE = ("movies", "cookies", "zombies", "smoothies", "selfies", "calories", "ties", "pies")
_LONGEST_NAME = 40
# A misspelling is this many times rarer than the word that was meant.
_RARITY = 4


def singular_name(label: str) -> str:
    """`02 Board games` is `board_game`. Empty if the label has no Latin letter."""
    plain = unicodedata.normalize("NFKD", label).encode("ascii", "ignore").decode().lower()
    words = re.findall(r"[a-z0-9]+", re.sub(r"^[^a-z]+", "", plain))
    return "_".join([*words[:-1], *map(_singular, words[-1:])])[:_LONGEST_NAME].rstrip("_")


def _singular(word: str) -> str:
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    if word.endswith("ies") and word not in _ENDS_IN_IE:
        return f"{word[:-3]}y"
    if word.endswith(("sses", "ches", "shes", "xes")):
        return word[:-2]
    return word if len(word) < 4 or word.endswith(("ss", "us", "is")) else word.removesuffix("s")


def misspellings(counts: Mapping[str, int]) -> dict[str, str]:
    """Each rare word that is a slip away from a common one, with that one."""
    total, found = sum(counts.values()), {}
    common = sorted((word for word in counts if counts[word] >= _RARITY), key=lambda w: -counts[w])
    for word, count in counts.items():
        if count <= max(1, total * 0.03):
            meant = (w for w in common if counts[w] >= count * _RARITY and _is_slip(word, w))
            if right := next(meant, None):
                found[word] = right
    return found


def _is_slip(word: str, meant: str) -> bool:
    word, meant = fold(word).strip("[] "), fold(meant).strip("[] ")
    if word == meant:
        return True
    if re.sub(r"\d", "", word) == re.sub(r"\d", "", meant) or len(meant) < 3:  # p1, p2
        return False
    return _is_within(word, meant, 1 if len(meant) < 7 else 2)


def _is_within(left: str, right: str, slips: int) -> bool:
    """A slip is a letter added, dropped or changed, or two letters swapped."""
    same = next((i for i, (a, b) in enumerate(zip(left, right, strict=False)) if a != b), None)
    if same is None or not slips:
        return same is None and abs(len(left) - len(right)) <= slips
    left, right = left[same:], right[same:]
    rests = [(left[1:], right), (left, right[1:]), (left[1:], right[1:])]
    rests += [(left[2:], right[2:])] * (left[:2] == right[:2][::-1])
    return any(_is_within(a, b, slips - 1) for a, b in rests)
