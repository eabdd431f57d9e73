"""A body's list items, tasks and block ids."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from notewright.markdown._splice import next_line

if TYPE_CHECKING:
    from notewright.markdown._layout import Span
    from notewright.markdown._note import Note

_MARKER = r"(?:[-*+]|[0-9]{1,9}[.)])"
_ITEM = re.compile(rf"\s*[\s>]*?({_MARKER})[ \t]*(?:\[([^\r\n])\][ \t]+)?")
_NESTED = re.compile(rf"{_MARKER}[ \t]")
_DEEP_ITEM = re.compile(rf"^[ \t>]*[ \t]({_MARKER})[ \t]", re.MULTILINE)
_BLOCK_ID = re.compile(r"\^(?<![^\s\]]\^)([A-Za-z0-9-]++)[ \t]*+(?=\r?\n|\Z)")


@dataclass(frozen=True)
class ListItem:
    """It runs from its marker to the end of its own text, before any item that it holds.

    `text_start` follows the marker and the checkbox, and `task` is the checkbox's character.
    `line` and `parent`, the line of the item that holds it, count from 1 in the file.
    """

    start: int
    end: int
    text_start: int
    line: int
    task: str | None
    parent: int | None
    block_id: str | None


@dataclass(frozen=True)
class Block:
    """The paragraph, list item or other block that `^id` names."""

    id: str
    start: int
    end: int


def list_items(
    note: Note, spans: Sequence[Span], is_hidden: Callable[[int], bool]
) -> Iterator[ListItem]:
    text = note.text
    holders: list[tuple[int, int | None]] = []
    doubled = 0
    for index, (start, end) in enumerate(spans):
        found = _ITEM.match(text, start)
        if found is None or is_hidden(found.start(1)):
            continue
        while holders and holders[-1][0] <= found.start(1):
            holders.pop()
        own_end = min(end, spans[index + 1][0]) if index + 1 < len(spans) else end
        below = text.find("\n", found.end(), own_end) + 1 or own_end
        # CommonMark takes an item that is indented too far for more text; Obsidian lists it.
        deep = [m.start(1) for m in _DEEP_ITEM.finditer(text, below, own_end)]
        starts = [found.start(1), *(each for each in deep if not is_hidden(each))]
        line = note.line_at(starts[0])
        # In Obsidian a list that opens as `- - a` has no parent, and goes on at one tab.
        if holders and holders[-1][1] == line:
            holders[-1], doubled = (holders[-1][0], None), line
        elif holders and holders[-1][1] == doubled and text.endswith("\n\t", 0, starts[0]):
            holders[-1] = (holders[-1][0], None)
        above = [(-1, holders[-1][1] if holders else None)]
        for first, last in zip(starts, [*starts[1:], own_end], strict=True):
            column = _column(text, first) if first != starts[0] else 0
            while above[-1][0] >= column:
                above.pop()
            yield from _items_of_line(note, first, last, above[-1][1])
            above.append((column, note.line_at(first)))
        holders.append((end, line))


def blocks(
    text: str,
    sections: Sequence[Span],
    items: Sequence[ListItem],
    is_hidden: Callable[[int], bool],
) -> dict[str, Block]:
    found = [Block(item.block_id, item.start, item.end) for item in items if item.block_id]
    listed = {block.end for block in found}
    for index, (start, end) in enumerate(sections):
        end = _trimmed(text, start, end)
        name = _block_id(text, start, end)
        if name and end not in listed and not is_hidden(end - 1):
            stands_alone = index > 0 and end - start == len(name) + 1
            found.append(Block(name, sections[index - 1][0] if stands_alone else start, end))
    return {block.id.lower(): block for block in sorted(found, key=lambda block: block.start)}


def _items_of_line(note: Note, start: int, end: int, parent: int | None) -> Iterator[ListItem]:
    """An item, and those that open right after its checkbox, as in `- [ ] 1. text`."""
    text, line = note.text, note.line_at(start)
    end = _trimmed(text, start, end)
    name = _block_id(text, start, end)
    if name is None and "^" in text[start:end]:  # it may end the first of several paragraphs
        name = _block_id(text, start, _trimmed(text, start, min(end, next_line(text, start))))
    while found := _ITEM.match(text, start):
        yield ListItem(start, max(end, found.end(1)), found.end(), line, found[2], parent, name)
        if found[2] is None or not _NESTED.match(text, found.end()):
            break
        start, parent, name = found.end(), line, None


def _column(text: str, position: int) -> int:
    return len(text[text.rfind("\n", 0, position) + 1 : position].expandtabs(4))


def _trimmed(text: str, start: int, end: int) -> int:
    """`end`, less white space and the quote marks that open the next line."""
    kept = len(text[start:end].rstrip(" \t\r\n>"))
    return start + kept + len(text[start + kept : end].partition("\n")[0].rstrip())


def _block_id(text: str, start: int, end: int) -> str | None:
    caret = text.rfind("^", start, end)
    found = _BLOCK_ID.fullmatch(text, caret, end) if caret >= 0 else None
    return found[1] if found else None
