"""How a new task joins a list. Another kind of marker would start a list of its own."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import count, repeat

from notewright.markdown import Note, line_start
from notewright_plugins.sections import own_text as sections
from notewright_plugins.tasks.scan import Task

_PREFIX = re.compile(r"([ \t>]*+)(?:([-*+])|([0-9]{1,8})([.)]))[ \t]")
_TAB_STOP = 4


def prefixes_at(note: Note, end: int) -> Iterator[str]:
    """What goes before the checkbox of each task that is added after the text up to `end`."""
    items = [item for item in note.markdown.list_items if item.start < end]
    if items and not note.text[items[-1].end : end].strip():
        outermost = next((item for item in reversed(items) if item.parent is None), items[-1])
        previous = _prefix(note, outermost.start)
        if previous and not previous[1]:
            return _following(previous)
    return repeat("- ")


def place_for_subtask(note: Note, task: Task, *, tabs: bool) -> tuple[int, Iterator[str]]:
    """The last line of all that `task` holds, and the prefixes of new items under it."""
    family = {task.number}
    last = task.number
    previous = None
    for item in note.markdown.list_items:
        if item.line == task.number or item.parent in family:
            family.add(item.line)
            # Markdown counts a comment on the next line as part of the item.
            own_end = sections.own_text(note, item.start, item.end).end
            last = max(last, note.line_at(own_end - 1))
            if item.parent == task.number and item.line != task.number:
                previous = _prefix(note, item.start) or previous
    if previous:
        return last, _following(previous)
    line = task.line
    # Markdown wants a child to start no further left than its parent's checkbox.
    width = line.text.index("[") - len(line.indent)
    fits_tab = width <= _TAB_STOP and not line.indent.strip("\t")
    step = "\t" if tabs and fits_tab else " " * max(width, _TAB_STOP)
    bullet = line.marker if len(line.marker) == 1 else "-"
    return last, repeat(f"{line.indent}{step}{bullet} ")


def _prefix(note: Note, position: int) -> re.Match[str] | None:
    return _PREFIX.match(note.text, max(line_start(note.text, position), note.body_start))


def _following(previous: re.Match[str]) -> Iterator[str]:
    indent, bullet, number, delimiter = previous.groups()
    if bullet:
        return repeat(f"{indent}{bullet} ")
    return (f"{indent}{each}{delimiter} " for each in count(int(number) + 1))
