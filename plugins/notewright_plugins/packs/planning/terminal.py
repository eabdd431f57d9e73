"""Results as a person reads them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

import click

from notewright.results import Result
from notewright_plugins.cli.operations import Terminal
from notewright_plugins.cli.output import harmless
from notewright_plugins.packs.tasks.settings import USUAL_SYMBOLS

_LISTS = {
    "parentGoals": "Goals one period up",
    "goals": "Goals",
    "overdue": "Overdue",
    "scheduled": "Scheduled",
    "done": "Also done",
    "openTasks": "Other open tasks",
}


def _overview(result: Any) -> str:
    data = result.data
    days = data["start"] if data["start"] == data["end"] else f"{data['start']} to {data['end']}"
    lines = [
        click.style(data["period"], bold=True) + f" ({days})" * (days != data["period"]),
        f"Plan: {harmless(data.get('plan', 'none yet'))}",
        f"Load: {data['load']['open']} open, {data['load']['done']} done",
    ]
    for key, title in _LISTS.items():
        if data.get(key):
            lines += ("", click.style(title, bold=True), *map(_task, data[key]))
        if more := data.get("omitted", {}).get(key):
            lines.append(f"  and {more} more")
    for key in ("projects", "areas", "plans"):
        if data.get(key):
            lines += ("", click.style(key.capitalize(), bold=True), *_notes(data[key], "  "))
    return "\n".join(lines)


def _task(task: Mapping[str, Any]) -> str:
    facts = [
        *(task[key] for key in ("size", "priority", "scheduled") if key in task),
        *([f"due {task['due']}"] if "due" in task else []),
        *([task["recurrence"]] if "recurrence" in task else []),
        *(key for key in ("slipped", "blocked") if task.get(key)),
    ]
    box = task.get("status", USUAL_SYMBOLS[task["state"]])
    words = f"  [{box}] {task['text']}" + f" ({', '.join(facts)})" * bool(facts)
    return f"{harmless(words)}  {click.style(harmless('{note}:{line}'.format_map(task)), dim=True)}"


def _notes(notes: list[Mapping[str, Any]], indent: str) -> Iterator[str]:
    for note in notes:
        facts = [
            *([note["status"]] if "status" in note else []),
            *([f"by {note['deadline']}"] if "deadline" in note else []),
            *([f"{note['open']} open"] if "open" in note else []),
        ]
        name = note.get("name") or note["period"]
        yield harmless(indent + name + f" ({', '.join(facts)})" * bool(facts))
        yield from _notes(note.get("workstreams", []), indent + "  ")


def _edits(result: Any) -> str:
    """A preview's diff says it all; after an execute, the lines as they now stand."""
    if not result.executed:
        return ""
    lines = [f"{change.action} {change.path}" for change in result.changes]
    lines += (f"  {e['note']}:{e['line']}  {e['after'].strip()}" for e in result.data["edits"])
    return harmless("\n".join(lines)) or "nothing to change"


class OverviewTerminal(Terminal):
    def render(self, result: Result) -> str:
        return _overview(result)


class EditsTerminal(Terminal):
    def render(self, result: Result) -> str:
        return _edits(result)
