"""Replacing ranges of a text and nothing else."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass

_LINE_BREAK = re.compile(r"\r\n|\n")


@dataclass(frozen=True)
class Splice:
    """Put `text` in place of the characters from `start` up to `end`."""

    start: int
    end: int
    text: str


def apply_splices(source: str, splices: Iterable[Splice]) -> str:
    pieces: list[str] = []
    position = 0
    for splice in sorted(splices, key=lambda splice: (splice.start, splice.end)):
        if splice.start < position:
            raise ValueError("splices overlap")
        pieces += (source[position : splice.start], splice.text)
        position = splice.end
    return "".join(pieces) + source[position:]


def line_start(text: str, position: int) -> int:
    return text.rfind("\n", 0, position) + 1


def next_line(text: str, position: int) -> int:
    """Where the line after the one that holds `position` starts, or the end of the text."""
    return text.find("\n", position) + 1 or len(text)


def shared_start(left: str, right: str) -> int:
    """How many characters two texts start with alike."""
    low, high = 0, min(len(left), len(right))
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if left[low:middle] == right[low:middle] else (low, middle - 1)
    return low


def with_newlines(text: str, newline: str) -> str:
    return _LINE_BREAK.sub(newline, text)
