"""Which of the repository's paths that a note names are no longer there."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path

from notewright.markdown import Note

_URL_OR_WIKILINK = re.compile(r"://\S++|\[\[[^\[\]\n]*+\]\]")
_WORD = re.compile(r"""(?<![^\s`("'])[\w.@+-][\w.@+/-]*+(?![*<{]|://)""")
_SOURCE_FILE = re.compile(
    r"\.(?:c|cc|cfg|cpp|cs|css|go|h|html|ini|java|jsx?|json|kt|lock|md|mjs|php|py|rb|rs|sh|sql"
    r"|swift|tf|toml|tsx?|txt|vue|xml|ya?ml)$"
)
_HOST = re.compile(r"[\w.-]+\.(?:com|org|net|io|dev)/")
_NOT_SEARCHED = ("node_modules", "__pycache__", ".git", ".venv")
_MOST_FOLDERS = 5000


class Repository:
    """The files of a repository, against which notes are checked."""

    def __init__(self, root: Path) -> None:
        self._root = root

    def missing_paths(self, note: Note) -> list[str]:
        """The paths that the note's body names and that are gone, each once."""
        return [path for path in dict.fromkeys(self._named(note)) if not self._has(path)]

    def _named(self, note: Note) -> Iterator[str]:
        text = _URL_OR_WIKILINK.sub("://", note.body)
        for found in _WORD.finditer(text):
            word = found[0].rstrip(".").removeprefix("./")
            is_code = text.endswith("`", 0, found.start())
            if self._is_path(word, is_code=is_code):
                yield word

    def _is_path(self, word: str, *, is_code: bool) -> bool:
        """What "and/or", "Node.js" and `os.path` are not."""
        if ".." in word.split("/") or _HOST.match(word) or not word.strip("./"):
            return False
        is_source = _SOURCE_FILE.search(word) is not None
        if "/" not in word:
            return is_code and is_source and not word.startswith(".")
        is_rooted = os.path.isdir(self._root / word.partition("/")[0])
        return is_source or (is_code and (is_rooted or word.endswith("/")))

    def _has(self, path: str) -> bool:
        if os.path.lexists(self._root / path):
            return True
        return "/" not in path and (self._file_names is None or path in self._file_names)

    @cached_property
    def _file_names(self) -> set[str] | None:
        """A bare name may mean a file in any folder. None where there are too many to tell."""
        names: set[str] = set()
        walk = os.walk(self._root)
        for _, folders, files in islice(walk, _MOST_FOLDERS):
            folders[:] = [name for name in folders if name not in _NOT_SEARCHED]
            names.update(files)
        return None if next(walk, None) else names
