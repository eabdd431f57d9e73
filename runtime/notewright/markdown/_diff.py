"""Unified diffs that stay quick on large notes."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from difflib import SequenceMatcher

_CONTEXT = 3
_MOST_LINE_PAIRS = 4_000_000  # difflib is quadratic at worst; past this, show one large hunk
_LINE = re.compile(r"[^\n]*\n|[^\n]+")


def unified_diff(
    old_path: str | None,
    new_path: str | None,
    before: bytes,
    after: bytes,
    mask: Callable[[str], str],
) -> str:
    """`mask` hides secrets and must keep the number of lines."""
    head = (
        f"--- {f'a/{old_path}' if old_path else '/dev/null'}\n"
        f"+++ {f'b/{new_path}' if new_path else '/dev/null'}\n"
    )
    if before == after:
        return head
    try:
        old, new = before.decode(), after.decode()
    except UnicodeDecodeError:
        return head + "Binary files differ\n"
    shown_old, shown_new = (_LINE.findall(mask(text)) if text else [] for text in (old, new))
    lines = []
    for hunk in _hunks(_LINE.findall(old), _LINE.findall(new)):
        lines.append(
            f"@@ -{_range(hunk[0][1], hunk[-1][2])} +{_range(hunk[0][3], hunk[-1][4])} @@\n"
        )
        for tag, i, i_end, j, j_end in hunk:
            lines += ((" " if tag == "equal" else "-") + line for line in shown_old[i:i_end])
            lines += ("+" + line for line in shown_new[j:j_end] if tag != "equal")
    unended = "\n\\ No newline at end of file\n"
    return head + "".join(line if line.endswith("\n") else line + unended for line in lines)


def _hunks(old: list[str], new: list[str]) -> Iterator[list[tuple[str, int, int, int, int]]]:
    shortest = min(len(old), len(new))
    head = next((i for i in range(shortest) if old[i] != new[i]), shortest)
    tail = next((i for i in range(shortest - head) if old[-1 - i] != new[-1 - i]), shortest - head)
    skip, spare = max(0, head - _CONTEXT), max(0, tail - _CONTEXT)
    left, right = old[skip : len(old) - spare], new[skip : len(new) - spare]
    if len(left) * len(right) > _MOST_LINE_PAIRS:
        yield [("replace", skip, skip + len(left), skip, skip + len(right))]
        return
    for group in SequenceMatcher(None, left, right).get_grouped_opcodes(_CONTEXT):
        yield [(tag, a + skip, b + skip, c + skip, d + skip) for tag, a, b, c, d in group]


def _range(start: int, end: int) -> str:
    return str(end) if end - start == 1 else f"{start + (end > start)},{end - start}"
