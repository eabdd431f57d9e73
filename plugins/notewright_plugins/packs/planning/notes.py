"""Whole notes of a planned vault: making, filing and editing them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace

from notewright.errors import Fault, GateError, ProtectedError
from notewright.markdown import ILLEGAL_IN_NAME, Note, set_properties
from notewright.model import Json, is_note, join, property_fields, render_path, safe_parts
from notewright.plugin import WriteCall
from notewright_plugins.packs import notes as any_note
from notewright_plugins.packs.notes import frontmatter
from notewright_plugins.packs.planning.layout import Layout, Owner
from notewright_plugins.packs.planning.periods import KINDS
from notewright_plugins.packs.planning.refusals import Refusals, invalid
from notewright_plugins.packs.tasks.scan import tasks_in
from notewright_plugins.packs.tasks.settings import TaskSettings


def set_frontmatter(call: WriteCall, given: Mapping[str, Json]) -> None:
    refusals = Refusals()
    for key in call.options.get("reserved", ()):
        if key in given["set"]:
            refusals.add("reserved", f"set.{key}", "another tool keeps this property")
    refusals.raise_any()
    frontmatter.set_frontmatter(call, given)


def create_workstream(call: WriteCall, given: Mapping[str, Json]) -> None:
    fields, layout, refusals = dict(given), Layout(call), Refusals()
    has_folder = fields.pop("folder", False)
    with refusals.of("project"):
        project = layout.find_owner(fields["project"], ["project"], "project")
        fields["project"] = project.name
        _require_active(call, project)
    if area := fields.pop("area", "").strip():
        with refusals.of("area"):
            path = layout.find_owner(area, ["area"], "area").path
            fields["area"] = call.notes.resolver.shortest_target(path)
    refusals.raise_any()
    surface = call.pack.surfaces["workstream"]
    path = call.subject = call.vault.run(call.pack, "write_workstream", fields).path
    # The last of the surface's paths is the one with a folder of its own.
    in_folder = call.locate(render_path(replace(surface, paths=surface.paths[-1:]), fields))
    if has_folder and in_folder != path:
        call.plan.move(path, in_folder)
        call.subject = in_folder


def _require_active(call: WriteCall, project: Owner) -> None:
    note = call.notes.find_note(project.path)
    if property_fields(call.pack.surfaces["project"], note).get("status") == "done":
        hint = "Set its status first, if it is to go on."
        raise invalid("inactive", "project", f"{project.name} is done", hint)


def capture(call: WriteCall, given: Mapping[str, Json]) -> None:
    words = " ".join(given["title"].split()).removesuffix(".md")
    title = ILLEGAL_IN_NAME.sub("-", words).lstrip(". ")
    path = call.subject = call.vault.run(call.pack, "write_inbox", {"title": title or "-"}).path
    made, body = call.notes.find_note(path), given.get("body", "")
    # The text may bring frontmatter of its own, which any that the spec adds must join.
    note = Note(path, made.body + body)
    if made.properties:
        note = set_properties(note, made.properties)
    call.plan.put(note, surface=call.pack.surfaces["inbox"])


def file_note(call: WriteCall, given: Mapping[str, Json]) -> None:
    from notewright_plugins.packs.relinking.moves import move_notes

    layout, source = Layout(call), call.notes.find(given["path"])
    to = call.relative("/".join(safe_parts(given["to"].strip())))
    target = call.locate(to if is_note(to) else join(to, source.rpartition("/")[2]))
    if not layout.is_under(target, layout.filing_folders):
        raise invalid("folder", "to", f"must be under {', '.join(layout.filing_folders)}")
    call.subject = target
    move_notes(call, {source: target})


def edit_note(call: WriteCall, given: Mapping[str, Json]) -> None:
    layout, before = Layout(call), call.notes.find_note(given["note"])
    plans = (folder.partition("/")[0] for folder in layout.folders(KINDS))
    folders = [*layout.folders(["inbox"]), *layout.filing_folders, *dict.fromkeys(plans)]
    if not layout.is_under(before.path, folders):
        raise ProtectedError.one(
            "unplanned",
            f"is not under {', '.join(folders)}",
            path=before.path,
            hint="The notes pack edits other notes.",
        )
    any_note.edit_note(call, given)
    if faults := list(_altered_tasks(call, before, call.notes.find_note(before.path))):
        hint = "Change tasks with update_task. A repeating task is ticked in Obsidian."
        raise GateError.of(faults, hint=hint)


def _altered_tasks(call: WriteCall, before: Note, after: Note) -> Iterator[Fault]:
    settings = TaskSettings.of(call.notes)
    kept = Counter(task.line.text for task in tasks_in(after, settings))
    for task in tasks_in(before, settings):
        kept[task.line.text] -= 1
        if kept[task.line.text] < 0:
            code = "repeating_tasks.changed" if "recurrence" in task.line.values else "task_line"
            message = f"this edit would change or remove the task {task.line.description!r}"
            yield Fault(code, message, path=before.path, line=task.number)
