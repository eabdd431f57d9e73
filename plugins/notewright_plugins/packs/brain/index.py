"""The operations on a brain's index: detect, bootstrap, load and set_critical_facts."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from notewright.errors import ConfigError
from notewright.markdown import Note, next_line, set_properties
from notewright.model import Json, join
from notewright.plugin import Governor, ReadCall, WriteCall
from notewright_plugins.gates.budget import estimate_tokens, titled_callout
from notewright_plugins.packs.brain import place
from notewright_plugins.packs.brain.detection import NoVaultNamed, named_folder
from notewright_plugins.packs.general import seed_notes
from notewright_plugins.sections import own_text as sections
from notewright_plugins.sections import section_edits

_HOLDS_PROJECTS = re.compile(r"[\d. _-]*(?:projects|projetos|proyectos)", re.IGNORECASE)


def _nowhere(call: ReadCall) -> dict[str, Any]:
    error = call.no_vault or ConfigError("no vault is open")
    if not isinstance(error, NoVaultNamed):
        call.warn(error.code, error.message)
    return {"found": False, "reason": error.message}


def detect(call: ReadCall, given: Mapping[str, Json]) -> dict[str, Any]:
    if call.no_vault:
        return _nowhere(call)
    source = call.place.chosen_by
    if source is None:
        instructions = named_folder()[0].path
        source = str(instructions)
        if instructions.name == "CLAUDE.md" and instructions.with_name("AGENTS.md").is_file():
            call.warn(
                "instructions", f"{instructions} was read, and the AGENTS.md beside it was not"
            )
    path = place.index_path(call, call.base)
    if reason := place.why_protected(call, Governor(call.pack, call.base), path):
        call.warn("protected", f"no brain can be written here: {reason}")
    exists = call.notes.read(path) is not None
    return {
        "found": True,
        "source": source,
        "folder": str(call.place.root / call.base),
        "slug": place.slug_at(call, call.base),
        "index": str(call.place.root / path),
        "exists": exists,
        "read_only": reason is not None,
        "ambiguous": not exists and _warn_of_vault_root(call),
    }


def _warn_of_vault_root(call: ReadCall) -> bool:
    for name, kind in call.notes.list_folder(call.base):
        if kind == "folder" and _HOLDS_PROJECTS.fullmatch(name):
            folder = call.place.root / call.base
            call.warn(
                "whole_vault", f"{folder} looks like a whole vault: is a folder in {name}/ meant?"
            )
            return True
    return False


def bootstrap(call: WriteCall, given: Mapping[str, Json]) -> dict[str, Any]:
    call.subject = path = place.index_path(call, call.base)
    if call.notes.read(path) is not None:
        call.warn("exists", f"{path} exists and was left alone")
        return {}
    _warn_of_vault_root(call)
    seed_notes(call, given, slug=place.slug_at(call, call.base))
    if "hidden" in call.place.capabilities:  # a plan holds files, and git keeps only those
        for name in call.options["folders"]:
            if call.notes.kind_of(folder := call.locate(join(place.FOLDER, name))) is None:
                call.plan.put_bytes(join(folder, ".gitkeep"), b"")
    return {}


def load(call: ReadCall, given: Mapping[str, Json]) -> dict[str, Any]:
    if call.no_vault:
        return _nowhere(call)
    index = place.existing_index(call)
    if index is None:
        return {"found": False, "reason": f"{call.place.root / call.base} has no brain yet"}
    tokens, budget = estimate_tokens(index.text), call.options["budget"]
    if tokens > budget:
        call.warn("budget", f"{index.path} has about {tokens} tokens, over its budget of {budget}")
    return {"found": True, "path": index.path, "text": index.text, "tokens": tokens}


def set_critical_facts(call: WriteCall, given: Mapping[str, Json]) -> None:
    from notewright_plugins.features.lists import make_room

    index, title = place.required_index(call), call.options["callout"]
    facts = (" ".join(fact.split()).removeprefix("- ") for fact in given["facts"])
    lines = "".join(f"> - {fact}{index.newline}" for fact in facts if fact)
    span = titled_callout(index, title)
    if span and sections.whole_body(index).shows(span[0]):
        start, end = next_line(index.text, span[0]), span[1]
    else:
        start = end = _below_title(index)
        lines = section_edits.as_lines(f"\n> [!summary] {title}\n{lines}\n", index.newline)
    head = index.text[index.body_start : start]
    line_end = index.newline if head and not head.endswith("\n") else ""
    changed = index.with_body(head + line_end + lines + index.text[end:])
    call.subject = index.path
    if changed.text != index.text:
        call.plan.put(stamped(call, changed))
        make_room(call, index.path)


def _below_title(index: Note) -> int:
    first = next(iter(index.markdown.headings), None)
    if first and first.level == 1 and sections.whole_body(index).shows(first.start):
        return sections.below_heading(index, first.end)
    return index.body_start


def stamped(call: WriteCall, note: Note) -> Note:
    """With today as its `updated`, if it has that property."""
    if "updated" not in note.properties_or_empty:
        return note
    return set_properties(note, {"updated": call.template_values["today"]}, ["updated"])
