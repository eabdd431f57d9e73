"""Tasks, goals and plans."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from notewright._engine.call import Call
from notewright.plugin import hookimpl
from notewright_plugins.packs.planning import notes, overview, plans, tasks, terminal


def _checked(handler: Callable[[Call], Any]) -> Callable[[Call], Any]:
    """For a write that changes notes which a person may be editing."""

    def run(call: Call) -> Any:
        if call.context.executes and not call.context.pinned:
            call.warn("executed without versions: edits made since a preview were not looked for")
        return handler(call)

    return run


@hookimpl
def notewright_handlers() -> Mapping[str, Any]:
    return {
        "planning.overview": overview.overview,
        "planning.plan_period": _checked(plans.plan_period),
        "planning.plan_days": _checked(plans.plan_days),
        "planning.add_tasks": _checked(tasks.add_tasks),
        "planning.update_task": _checked(tasks.update_task),
        "planning.create_workstream": _checked(notes.create_workstream),
        "planning.set_frontmatter": _checked(notes.set_frontmatter),
        "planning.edit_note": _checked(notes.edit_note),
        "planning.capture": notes.capture,
        "planning.file_note": notes.file_note,
        "planning.overview_terminal": terminal.OverviewTerminal(),
        "planning.edits_terminal": terminal.EditsTerminal(),
    }
