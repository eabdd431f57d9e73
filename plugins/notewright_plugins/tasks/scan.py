"""The tasks of a note: the list items that Obsidian takes for tasks, and the plugin reads."""

from __future__ import annotations

import re
from dataclasses import dataclass

from notewright.markdown import Note, line_start, next_line
from notewright_plugins.tasks.line import TaskLine
from notewright_plugins.tasks.settings import State, TaskSettings

_CHECKBOX = re.compile(r" \[.\]")


@dataclass(frozen=True)
class Task:
    """`number` is its line in the file, from 1, and `parent` that of the item that holds it."""

    number: int
    line: TaskLine
    state: State
    parent: int | None


def tasks_in(note: Note, settings: TaskSettings) -> list[Task]:
    """In the note's order. With a global filter, only the checkboxes that have it."""
    text = note.text
    if settings.global_filter not in text or not _CHECKBOX.search(text, note.body_start):
        return []
    tasks: dict[int, Task] = {}
    for item in note.markdown.list_items:
        if item.task is None or item.line in tasks:
            continue
        start = max(line_start(text, item.start), note.body_start)
        source = text[start : next_line(text, start)].removesuffix("\n").removesuffix("\r")
        line = TaskLine.parse(source, dataview=settings.dataview)
        if line and settings.global_filter in source[line.body_start :]:
            tasks[item.line] = Task(item.line, line, settings.state_of(line.symbol), item.parent)
    return list(tasks.values())
