"""Tasks, goals and plans."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TypeVar

from notewright.plugin import Handler, Presenter, WriteCall, hookimpl
from notewright_plugins.packs.planning import notes, overview, plans, tasks

_Input = TypeVar("_Input")


def _editing(handler: Callable[[WriteCall, _Input], object]) -> Handler:
    """For a write that changes notes which a person may be editing."""

    def run(call: WriteCall, given: _Input) -> object:
        if call.executes_unpinned:
            message = "executed without versions: edits made since a preview were not looked for"
            call.warn("unpinned", message)
        return handler(call, given)

    return Handler.writing(run)


@hookimpl
def notewright_operations() -> Mapping[str, Handler]:
    """The handlers that the planning spec names."""
    return {
        "planning.overview": Handler.reading(overview.overview),
        "planning.capture": Handler.writing(notes.capture),
        "planning.file_note": Handler.writing(notes.file_note),
        "planning.plan_period": _editing(plans.plan_period),
        "planning.plan_days": _editing(plans.plan_days),
        "planning.add_tasks": _editing(tasks.add_tasks),
        "planning.update_task": _editing(tasks.update_task),
        "planning.create_workstream": _editing(notes.create_workstream),
        "planning.set_frontmatter": _editing(notes.set_frontmatter),
        "planning.edit_note": _editing(notes.edit_note),
    }


@hookimpl
def notewright_presenters() -> Mapping[str, Presenter]:
    """How their results read in a terminal."""
    # It needs the whole command line, which a call from Python or MCP does not.
    from notewright_plugins.packs.planning import terminal

    return {
        "planning.overview_terminal": terminal.OverviewTerminal(),
        "planning.edits_terminal": terminal.EditsTerminal(),
    }
