"""The operations on a brain's index: detect, bootstrap, load and set_critical_facts."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from notewright.errors import ConfigError
from notewright.markdown import Note, next_line, set_properties
from notewright.model import join_path
from notewright.plugin import ReadCall, WriteCall
from notewright_plugins.features.lists import make_room
from notewright_plugins.gates.budget import estimate_tokens, titled_callout
from notewright_plugins.packs.brain import place
from notewright_plugins.packs.brain.detection import NoVaultNamed, named_folder
from notewright_plugins.packs.general import seed_notes
from notewright_plugins.sections import own_text, section_edits

if TYPE_CHECKING:
    from notewright_packs.brain import (
        BootstrapInput,
        DetectInput,
        DetectOutput,
        LoadInput,
        LoadOutput,
        SetCriticalFactsInput,
    )

_HOLDS_PROJECTS = re.compile(r"[\d. _-]*(?:projects|projetos|proyectos)", re.IGNORECASE)


def _reason_for(call: ReadCall, no_vault: ConfigError) -> str:
    """Why there is no vault. Unless the project simply names none, that is a warning too."""
    if not isinstance(no_vault, NoVaultNamed):
        call.warn(no_vault.code, no_vault.message)
    return no_vault.message


def detect(call: ReadCall, given: DetectInput) -> DetectOutput:
    """Where the project's brain is or would be, and what named that place."""
    if call.no_vault:
        return {"found": False, "reason": _reason_for(call, call.no_vault)}
    source = call.place.chosen_by
    if source is None:
        instructions = named_folder()[0].path
        source = str(instructions)
        if instructions.name == "CLAUDE.md" and instructions.with_name("AGENTS.md").is_file():
            call.warn(
                "instructions", f"{instructions} was read, and the AGENTS.md beside it was not"
            )
    path = place.index_path(call, call.base)
    reason = place.why_protected(call, call.governor, path)
    if reason:
        call.warn("protected", f"no brain can be written here: {reason}")
    exists = call.notes.read(path) is not None
    is_ambiguous = not exists and _warn_of_vault_root(call)
    return {
        "found": True,
        "source": source,
        "folder": str(call.place.root / call.base),
        "slug": place.slug_at(call, call.base),
        "index": str(call.place.root / path),
        "exists": exists,
        "read_only": reason is not None,
        "ambiguous": is_ambiguous,
    }


def _warn_of_vault_root(call: ReadCall) -> bool:
    """Whether the folder holds a folder of projects, and so was warned of."""
    for name, kind in call.notes.list_folder(call.base):
        if kind == "folder" and _HOLDS_PROJECTS.fullmatch(name):
            folder = call.place.root / call.base
            call.warn(
                "whole_vault", f"{folder} looks like a whole vault: is a folder in {name}/ meant?"
            )
            return True
    return False


def bootstrap(call: WriteCall, given: BootstrapInput) -> None:
    """Make the index and the brain's folders, unless there is an index."""
    path = place.index_path(call, call.base)
    call.subject = path
    if call.notes.read(path) is not None:
        call.warn("exists", f"{path} exists and was left alone")
        return
    _warn_of_vault_root(call)
    seed_notes(call, given, slug=place.slug_at(call, call.base))
    if "hidden" in call.place.capabilities:  # a plan holds files, and git keeps only those
        for name in call.options["folders"]:
            folder = call.locate(join_path(place.FOLDER, name))
            if call.notes.kind_of(folder) is None:
                call.plan.put_bytes(join_path(folder, ".gitkeep"), b"")


def load(call: ReadCall, given: LoadInput) -> LoadOutput:
    """The index's text, for the start of a session. Having no brain is no error."""
    if call.no_vault:
        return {"found": False, "reason": _reason_for(call, call.no_vault)}
    index = place.existing_index(call)
    if index is None:
        return {"found": False, "reason": f"{call.place.root / call.base} has no brain yet"}
    tokens = estimate_tokens(index.text)
    budget = call.options["budget"]
    if tokens > budget:
        call.warn("budget", f"{index.path} has about {tokens} tokens, over its budget of {budget}")
    return {"found": True, "path": index.path, "text": index.text, "tokens": tokens}


def set_critical_facts(call: WriteCall, given: SetCriticalFactsInput) -> None:
    """Replace the lines of the index's callout, or add that callout below the title."""
    index = place.required_index(call)
    changed = _with_facts(index, call.options["callout"], given["facts"])
    call.subject = index.path
    if changed.text != index.text:
        call.plan.put(stamped(call, changed))
        make_room(call, index.path)


def _with_facts(index: Note, title: str, facts: list[str]) -> Note:
    lines = ""
    for fact in facts:
        line = " ".join(fact.split()).removeprefix("- ")
        if line:
            lines += f"> - {line}{index.newline}"
    span = titled_callout(index, title)
    if span and own_text.whole_body(index).shows(span[0]):
        start, end = next_line(index.text, span[0]), span[1]
    else:
        start = end = _below_title(index)
        lines = section_edits.as_lines(f"\n> [!summary] {title}\n{lines}\n", index.newline)
    head = index.text[index.body_start : start]
    if head and not head.endswith("\n"):
        head += index.newline
    return index.with_body(head + lines + index.text[end:])


def _below_title(index: Note) -> int:
    first = next(iter(index.markdown.headings), None)
    if first and first.level == 1 and own_text.whole_body(index).shows(first.start):
        return own_text.below_heading(index, first.end)
    return index.body_start


def stamped(call: WriteCall, note: Note) -> Note:
    """With today as its `updated`, if it has that property."""
    if "updated" not in note.properties_or_empty:
        return note
    return set_properties(note, {"updated": call.template_values["today"]}, ["updated"])
