"""One name for a file or folder, however it was typed."""

from __future__ import annotations

import os
import unicodedata
from pathlib import Path


def real_path(path: str | os.PathLike[str]) -> Path:
    """`path` made absolute, with links followed and each name spelled as the disk lists it.

    On macOS, `notes` opens `Notes`, and so does another Unicode form of a name, but
    `os.path.realpath` keeps what was typed. Names that do not exist stay as they are.
    """
    anchor, *names = Path(os.path.realpath(path)).parts
    real = Path(anchor)
    for name in names:
        real /= _listed_name(real, name)
    return real


def _listed_name(folder: Path, name: str) -> str:
    if not _may_be_listed_otherwise(folder, name):
        return name
    try:
        listed = os.listdir(folder)
    except OSError:  # one may pass through a folder that one may not list
        return name
    if name in listed:
        return name
    # Form first: a disk that ignores form alone may also hold the name in another case.
    for simplify in (_without_form, _without_form_or_case):
        for candidate in listed:
            if simplify(candidate) == simplify(name):
                return candidate
    return name


def _may_be_listed_otherwise(folder: Path, name: str) -> bool:
    """Spares a disk that tells cases apart from listing every folder on the way."""
    if not os.path.lexists(folder / name):
        return False
    return not name.isascii() or os.path.lexists(folder / name.swapcase())


def _without_form(name: str) -> str:
    return unicodedata.normalize("NFD", name)


def _without_form_or_case(name: str) -> str:
    return _without_form(name).casefold()
