"""status, init, recall and forget. `persist` is a surface's write, and needs no code here."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import Any

from notewright.errors import (
    AmbiguousError,
    ConfigError,
    Fault,
    NotewrightError,
    ValidationError,
)
from notewright.markdown import Note, fold, slug
from notewright.model import Json, is_note
from notewright.plugin import ReadCall, WriteCall
from notewright_plugins.features import entries
from notewright_plugins.packs.general import seed_notes
from notewright_plugins.packs.memory.manifest import Manifest
from notewright_plugins.packs.memory.place import INDEX, NotConfigured, project_of, repository
from notewright_plugins.packs.memory.staleness import Repository
from notewright_plugins.surfaces.kin import link_to, stem

_NOTICE = "These are leads, not facts: verify each against the repository before relying on it."


def _category_of(call: ReadCall, path: str) -> str | None:
    fields = {field.name: field for field in call.pack.surfaces["memory"].fields}
    names = fold(call.relative(path)).split("/")
    is_below_base = not call.base or path.startswith(f"{call.base}/")
    is_memory = is_below_base and is_note(path) and len(names) > 2
    return names[1] if is_memory and names[1] in fields["category"].schema["enum"] else None


def status(call: ReadCall, given: Mapping[str, Json]) -> dict[str, Any]:
    if error := call.no_vault:
        if not isinstance(error, NotConfigured):
            call.warn(error.code, error.message)
        return {"configured": False, "reason": error.message}
    project = project_of(call)
    categories = (_category_of(call, path) for path in call.notes.walk(call.locate(project)))
    found = {
        "configured": True,
        "root": str(call.place.root / call.base),
        "project": project,
        "initialized": call.notes.read(call.locate(f"{project}/{INDEX}")) is not None,
        "notes": dict(Counter(filter(None, categories))),
    }
    try:
        if manifest := Manifest.of(repository()):
            manifest.owns(INDEX)
            found["manifest"] = str(manifest.path)
    except ConfigError as error:
        call.warn("protected", f"nothing can be written: {error.message}")
    return found


def init(call: WriteCall, given: Mapping[str, Json]) -> dict[str, Any]:
    project = project_of(call)
    call.subject = index = call.locate(f"{project}/{INDEX}")
    if call.notes.read(index) is not None:
        call.warn("exists", f"{index} exists and was left alone")
    seed_notes(call, given, project=project)
    root = call.notes.note(call.locate(INDEX))
    if root and all(call.notes.resolve(k.target, root.path) != index for k in root.markdown.links):
        line = f"- {link_to(call.notes, index, project, whole=True)}"
        call.plan.put(entries.with_line(root, [call.options["heading"]], line, first=False))
    return {}


def recall(call: ReadCall, given: Mapping[str, Json]) -> dict[str, Any]:
    project = project_of(call)
    folder = call.locate(project)
    index = call.notes.note(call.locate(f"{project}/{INDEX}"))
    if index is None:
        call.warn(
            "no_memory",
            f"there is no memory of {project} to recall; ask the user whether to run init",
        )
    sources = Repository(repository())
    leads = []
    for note in _best_notes(call, folder) if index or given.get("widen") else ():
        lead: dict[str, Any] = {
            "path": note.path,
            "project": call.relative(note.path).partition("/")[0],
            "body": note.body,
        }
        if note.path.startswith(f"{folder}/"):  # another project's paths are in another repository
            lead["missing_paths"] = sources.missing_paths(note)
        leads.append(lead)
    return {
        "notice": _NOTICE,
        "project": project,
        **({"index": index.body} if index else {}),
        "notes": leads,
    }


def _best_notes(call: ReadCall, folder: str) -> list[Note]:
    from notewright_plugins.indexes import search

    def is_lead(path: str) -> bool:
        project, _, rest = call.relative(path).partition("/")
        is_project = bool(rest) and call.notes.kind_of(call.locate(f"{project}/{INDEX}")) == "file"
        return is_project and fold(rest) != INDEX

    query, most = call.given["query"], call.options["most"]
    scope = call.base if call.given.get("widen") else folder
    notes: list[Note] = []
    for limit in (most * 4, 0):  # all the hits only if the best few are not enough
        hits = search(call, query, folder=scope, limit=limit, any_word=True)
        paths = [hit.path for hit in hits if is_lead(hit.path)]
        if len(paths) >= most or len(hits) < limit:
            break
    for path in paths[:most]:
        try:
            notes += filter(None, [call.notes.note(path)])
        except NotewrightError as error:
            call.warn(error.code, error.message)
    return notes


def forget(call: WriteCall, given: Mapping[str, Json]) -> None:
    from notewright_plugins.indexes import linking_notes

    path = _named_note(call)
    project = call.relative(path).partition("/")[0]
    others = [source for source in linking_notes(call, path) if source != path]
    index = call.notes.note(call.locate(f"{project}/{INDEX}"))
    # The pack's own entry goes with the note. Here goes a person's that is nothing but the link.
    for item in reversed(list(entries.items(index))) if index else ():
        is_bare = item.text[2:].strip() == item.link_source
        if index and is_bare and call.notes.resolve(item.link.target, index.path) == path:
            index = entries.without(index, item)
            call.plan.put(index)
    if others := [source for source in others if not index or source != index.path]:
        call.warn("dead_link", f"links to {path} will break in: {', '.join(others[:10])}")
    call.subject = call.notes.free_path(f".trash/{path.rpartition('/')[2]}", " {n}", hidden=True)
    call.plan.move(path, call.subject)


def _named_note(call: WriteCall) -> str:
    """By title or by path within the project; else as `notes` would find it."""
    address, folder = call.given["note"], call.locate(project_of(call))
    name = (
        address.strip().removeprefix("[[").removesuffix("]]").partition("|")[0].removesuffix(".md")
    )
    own = [path for path in call.notes.walk(folder) if _category_of(call, path)]
    found = [path for path in own if fold(f"/{path}").endswith(fold(f"/{name}.md"))] or [
        path for path in own if slug(stem(path)) == slug(name)
    ]
    if len(found) > 1:
        faults = [Fault("candidate", "has this name", "note", path) for path in found]
        raise AmbiguousError.of(faults, hint="Give the path.")
    path = found[0] if found else call.notes.find(address)
    if _category_of(call, path) is None:
        raise ValidationError.one(
            "not_memory", "is not in a project's category folder", field="note", path=path
        )
    if not found and "/" not in address:
        raise ValidationError.one(
            "other_project",
            "belongs to another project",
            field="note",
            path=path,
            hint="To forget it, give its path.",
        )
    return path
