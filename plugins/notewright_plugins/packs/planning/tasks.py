"""`add_tasks` and `update_task`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from notewright.plugin import WriteCall
from notewright_plugins.packs.planning.description import describe
from notewright_plugins.packs.planning.editor import Editor
from notewright_plugins.packs.planning.sheet import Sheet
from notewright_plugins.tasks.line import TaskLine

if TYPE_CHECKING:
    from notewright_packs.planning import (
        AddTasksInput,
        AddTasksOutput,
        UpdateTaskInput,
        UpdateTaskOutput,
    )


def add_tasks(call: WriteCall, given: AddTasksInput) -> AddTasksOutput:
    """Add tasks at the end of a note, under a heading, or under another task."""
    editor = Editor(call)
    sheet = editor.sheet(given["note"])
    heading = given.get("heading", "").strip()
    address = given.get("parent")
    if heading and address is not None:
        editor.refusals.add("either", "parent", "give a heading or a parent, not both")
    lines = []
    for index, task in enumerate(given["tasks"]):
        lines.append(editor.new_line(sheet, task, f"tasks[{index}]"))
        if address is None and _is_ownerless_in_plan(editor, sheet, lines[-1]):
            editor.refusals.add(
                "owner",
                f"tasks[{index}].links",
                "a task in a plan needs a link to its project, workstream or area",
                "Add it to its owner's note, or give it to plan_period as ad_hoc.",
            )
    with editor.refusals.of("heading" if address is None else "parent"):
        if address is None:
            sheet.add(lines, heading, given.get("level", 0))
        else:
            sheet.add_under(editor.find(sheet, address, "parent"), lines)
    call.subject = sheet.path
    return {"edits": editor.finish()}


def update_task(call: WriteCall, given: UpdateTaskInput) -> UpdateTaskOutput:
    """Change tasks, in any number of notes. One fault refuses them all."""
    editor = Editor(call)
    for index, update in enumerate(given["updates"]):
        field = f"updates[{index}]"
        with editor.refusals.of(field):
            sheet = editor.sheet(update["note"])
            call.subject = call.subject or sheet.path
            reopens = update["set"].get("state") == "open"
            closed = update.get("include_closed", given.get("include_closed", reopens))
            entry = editor.find(sheet, update, field, closed=closed)
            editor.change(sheet, entry, update["set"], f"{field}.set")
    return {"edits": editor.finish()}


def _is_ownerless_in_plan(editor: Editor, sheet: Sheet, line: TaskLine) -> bool:
    layout, notes = editor.layout, editor.call.notes
    if layout.period_of(sheet.path) is None:
        return False
    paths = (notes.resolve(target, sheet.path) for target in describe(line, "").links)
    return not any(path and layout.owner_at(path) for path in paths)
