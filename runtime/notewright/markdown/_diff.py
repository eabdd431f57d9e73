"""Unified diffs that stay quick on large notes."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

_CONTEXT = 3
_MOST_LINE_PAIRS = 4_000_000  # difflib is quadratic at worst; past this, show one large hunk
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_NO_NEWLINE = "\n\\ No newline at end of file\n"


class _Run(NamedTuple):
    """Old lines, and the new lines that take their place. Ranges count from 0."""

    old: range
    new: range
    is_equal: bool


def unified_diff(
    old_path: str | None,
    new_path: str | None,
    before: bytes,
    after: bytes,
    mask: Callable[[str], str],
) -> str:
    """The change from `before` to `after`. A path is None where the file does not exist.

    `mask` hides secrets and must keep the number of lines, as they are compared unmasked.
    """
    old_name = f"a/{old_path}" if old_path else "/dev/null"
    new_name = f"b/{new_path}" if new_path else "/dev/null"
    head = f"--- {old_name}\n+++ {new_name}\n"
    if before == after:
        return head
    try:
        old, new = before.decode(), after.decode()
    except UnicodeDecodeError:
        return head + "Binary files differ\n"
    shown_old = _LINE.findall(mask(old)) if old else []
    shown_new = _LINE.findall(mask(new)) if new else []
    lines: list[str] = []
    for hunk in _hunks(_LINE.findall(old), _LINE.findall(new)):
        old_range = _spelled_range(hunk[0].old.start, hunk[-1].old.stop)
        new_range = _spelled_range(hunk[0].new.start, hunk[-1].new.stop)
        lines.append(f"@@ -{old_range} +{new_range} @@\n")
        for run in hunk:
            if run.is_equal:
                lines += _marked(" ", shown_old, run.old)
            else:
                lines += _marked("-", shown_old, run.old)
                lines += _marked("+", shown_new, run.new)
    return head + "".join(lines)


def _hunks(old: list[str], new: list[str]) -> Iterator[list[_Run]]:
    # Only the middle, where the two differ, is given to difflib.
    head = _shared_lines(old, new)
    tail = _shared_lines(old[head:][::-1], new[head:][::-1])
    above = max(0, head - _CONTEXT)
    below = max(0, tail - _CONTEXT)
    old_numbers = range(above, len(old) - below)
    new_numbers = range(above, len(new) - below)
    if len(old_numbers) * len(new_numbers) > _MOST_LINE_PAIRS:
        yield [_Run(old_numbers, new_numbers, is_equal=False)]
        return
    matcher = SequenceMatcher(None, old[above : old_numbers.stop], new[above : new_numbers.stop])
    for group in matcher.get_grouped_opcodes(_CONTEXT):
        yield [
            _Run(old_numbers[old_start:old_end], new_numbers[new_start:new_end], tag == "equal")
            for tag, old_start, old_end, new_start, new_end in group
        ]


def _shared_lines(old: list[str], new: list[str]) -> int:
    """How many lines the two start with alike."""
    for count, (old_line, new_line) in enumerate(zip(old, new, strict=False)):
        if old_line != new_line:
            return count
    return min(len(old), len(new))


def _marked(mark: str, lines: list[str], numbers: range) -> Iterator[str]:
    for line in lines[numbers.start : numbers.stop]:
        yield mark + line if line.endswith("\n") else mark + line + _NO_NEWLINE


def _spelled_range(start: int, end: int) -> str:
    count = end - start
    if count == 1:
        return str(end)
    first = start + 1 if count else start  # an empty range is named by the line above it
    return f"{first},{count}"
