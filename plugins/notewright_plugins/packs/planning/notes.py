"""Whole notes of a planned vault: making, filing and editing them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from notewright._engine.call import Call
from notewright._storage.addresses import find_note, find_path
from notewright.errors import Fault, GateError, ProtectedError
from notewright.markdown import ILLEGAL_IN_NAME, Note, set_properties
from notewright.model import is_note, join, property_fields, render_path, safe_parts
from notewright_plugins.packs import notes as any_note
from notewright_plugins.packs.notes import frontmatter
from notewright_plugins.packs.planning.layout import Layout, Owner
from notewright_plugins.packs.planning.periods import KINDS
from notewright_plugins.packs.planning.refusals import Refusals, invalid
from notewright_plugins.packs.tasks.scan import tasks_in
from notewright_plugins.packs.tasks.settings import TaskSettings


def set_frontmatter(call: Call) -> None:
    refusals = Refusals()
    for key in call.options.get("reserved", ()):
        if key in call.arguments["set"]:
            refusals.add("reserved", f"set.{key}", "another tool keeps this property")
    refusals.raise_any()
    frontmatter.set_frontmatter(call)


def create_workstream(call: Call) -> None:
    given, layout, refusals = dict(call.arguments), Layout(call), Refusals()
    has_folder = given.pop("folder", False)
    with refusals.of("project"):
        project = layout.find_owner(given["project"], ["project"], "project")
        given["project"] = project.name
        _require_active(call, project)
    if area := given.pop("area", "").strip():
        with refusals.of("area"):
            path = layout.find_owner(area, ["area"], "area").path
            given["area"] = call.plan.resolver.shortest_target(path)
    refusals.raise_any()
    surface = call.pack.surfaces["workstream"]
    path = call.subject = call.delegate("write_workstream", given).subject or ""
    # The last of the surface's paths is the one with a folder of its own.
    in_folder = call.locate(render_path(replace(surface, paths=surface.paths[-1:]), given))
    if has_folder and in_folder != path:
        call.plan.move(path, in_folder)
        call.written[in_folder], call.subject = call.written.pop(path), in_folder


def _require_active(call: Call, project: Owner) -> None:
    note = find_note(call, project.path)
    if property_fields(call.pack.surfaces["project"], note).get("status") == "done":
        hint = "Set its status first, if it is to go on."
        raise invalid("inactive", "project", f"{project.name} is done", hint)


def capture(call: Call) -> None:
    words = " ".join(call.arguments["title"].split()).removesuffix(".md")
    title = ILLEGAL_IN_NAME.sub("-", words).lstrip(". ")
    path = call.subject = call.delegate("write_inbox", {"title": title or "-"}).subject or ""
    made, body = find_note(call, path), call.arguments.get("body", "")
    # The text may bring frontmatter of its own, which any that the spec adds must join.
    note = Note(path, made.body + body)
    call.plan.put(set_properties(note, made.properties) if made.properties else note)


def file_note(call: Call) -> None:
    from notewright_plugins.packs.relinking.moves import move_notes

    layout, source = Layout(call), find_path(call, call.arguments["path"])
    to = call.relative("/".join(safe_parts(call.arguments["to"].strip())))
    target = call.locate(to if is_note(to) else join(to, source.rpartition("/")[2]))
    if not layout.is_under(target, layout.filing_folders):
        raise invalid("folder", "to", f"must be under {', '.join(layout.filing_folders)}")
    call.subject = target
    move_notes(call, {source: target})


def edit_note(call: Call) -> None:
    layout, before = Layout(call), find_note(call, call.arguments["note"])
    plans = (folder.partition("/")[0] for folder in layout.folders(KINDS))
    folders = [*layout.folders(["inbox"]), *layout.filing_folders, *dict.fromkeys(plans)]
    if not layout.is_under(before.path, folders):
        raise ProtectedError.one(
            "unplanned",
            f"is not under {', '.join(folders)}",
            path=before.path,
            hint="The notes pack edits other notes.",
        )
    any_note.edit_note(call)
    if faults := list(_altered_tasks(call, before, find_note(call, before.path))):
        hint = "Change tasks with update_task. A repeating task is ticked in Obsidian."
        raise GateError.of(faults, hint=hint)


def _altered_tasks(call: Call, before: Note, after: Note) -> Iterator[Fault]:
    settings = TaskSettings.of(call.plan)
    kept = Counter(task.line.text for task in tasks_in(after, settings))
    for task in tasks_in(before, settings):
        kept[task.line.text] -= 1
        if kept[task.line.text] < 0:
            code = "repeating_tasks.changed" if "recurrence" in task.line.values else "task_line"
            message = f"this edit would change or remove the task {task.line.description!r}"
            yield Fault(code, message, path=before.path, line=task.number)
