"""Keeps habits alive.

The Tasks plugin writes a repeating task's next occurrence only when it is ticked inside Obsidian.
Ticked as text, the habit would end without a word.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import ClassVar

from notewright.markdown import Note
from notewright.model import Json, Schema
from notewright.plugin import Draft, Finding, Gate, hookimpl
from notewright_plugins.tasks.scan import Task, tasks_in
from notewright_plugins.tasks.settings import TaskSettings

_TICK_IN_OBSIDIAN = "tick it in Obsidian, which writes the next occurrence"
_END_ON_PURPOSE = "to end the habit, use update_task with recurrence: null"


class RepeatingTasks(Gate):
    """Refuses an edit that ticks a repeating task, or takes its line or its rule away."""

    options_schema: ClassVar[Schema] = {
        "type": "object",
        "additionalProperties": False,
        "properties": {
            "ending": {
                "enum": ["refuse", "warn"],
                "description": "What happens if a habit's line or rule is taken away.",
            }
        },
    }

    def check(self, draft: Draft) -> Iterator[Finding]:
        if draft.before is None or not ("🔁" in draft.before or "repeat::" in draft.before):
            return
        settings = TaskSettings.of(draft.vault)
        was_open, was_closed = _habits(tasks_in(Note(draft.path, draft.before), settings))
        is_open, is_closed = _habits(tasks_in(draft.note, settings))
        gone = _less(was_open, is_open)
        live = {task.line.description for task in was_open}
        closed = _not_reworded(_less(is_closed, was_closed), _less(was_closed, is_closed))
        ticked = [task for task in closed if gone or task.line.description in live]
        for task in ticked:
            message = f"{task.line.description!r} repeats, and cannot be ticked or cancelled here"
            start = draft.text.find(task.line.text)
            yield Finding("closed", message, _TICK_IN_OBSIDIAN, start, start + len(task.line.text))
        if ticked:
            return
        came = _less(is_open, was_open)
        ended = _not_reworded(gone, came)
        for task in ended[_rules_set(draft.arguments) :]:
            yield Finding(
                "ended",
                f"{task.line.description!r} (line {task.number}) would no longer repeat",
                _END_ON_PURPOSE,
                action=draft.options.get("ending", "refuse"),
            )


def _habits(tasks: Sequence[Task]) -> tuple[list[Task], list[Task]]:
    """The open and the closed. To the plugin `[X]` is open, but Obsidian shows it ticked."""
    opened, closed = [], []
    for task in tasks:
        if "recurrence" not in task.line.values:
            continue
        if task.state != "open" or task.line.symbol in "xX":
            closed.append(task)
        else:
            opened.append(task)
    return opened, closed


def _less(tasks: Sequence[Task], others: Sequence[Task]) -> list[Task]:
    """`tasks` without one of the same description for each of `others`."""
    unmatched = Counter(task.line.description for task in others)
    return [task for task in tasks if not _take(unmatched, task.line.description)]


def _not_reworded(tasks: Sequence[Task], others: Sequence[Task]) -> list[Task]:
    """A habit that went and one that came, with the same rule, are one habit reworded."""
    rules = Counter(task.line.values["recurrence"] for task in others)
    return [task for task in tasks if not _take(rules, task.line.values["recurrence"])]


def _take(counts: Counter[str], key: str) -> bool:
    counts[key] -= 1
    return counts[key] >= 0


def _rules_set(arguments: Mapping[str, Json]) -> int:
    """How many of `update_task`'s updates set or remove a recurrence on purpose."""
    updates = arguments.get("updates")
    if not isinstance(updates, list):
        return 0
    changes = [update.get("set") or () for update in updates if isinstance(update, dict)]
    return sum("recurrence" in change for change in changes)


@hookimpl
def notewright_gates() -> Mapping[str, Gate]:
    """Offer this module's gate."""
    return {"repeating_tasks": RepeatingTasks()}
