"""Path patterns: `*` within a name, `**` across folders. Case and Unicode form are ignored."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache

from notewright.markdown import fold

_WILDCARD = re.compile(r"(\*\*/|\*\*|\*|\?)")
_PATTERNS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


def matches_any(path: str, globs: Iterable[str]) -> bool:
    """Whether a glob names `path` or a folder that holds it."""
    folded = fold(path)
    return any(_compiled(glob).fullmatch(folded) for glob in globs)


@lru_cache(maxsize=512)
def _compiled(glob: str) -> re.Pattern[str]:
    from_root = fold(glob).removeprefix("./").strip("/")
    pieces = _WILDCARD.split(from_root or "**")
    pattern = "".join(_PATTERNS.get(piece) or re.escape(piece) for piece in pieces)
    return re.compile(f"{pattern}(?:/.*)?", re.DOTALL)
