"""The operations on a brain's index: detect, bootstrap, load and set_critical_facts."""

from __future__ import annotations

import re
from typing import Any

from notewright._engine.call import Call
from notewright._engine.settings import GIVEN
from notewright._rules.governance import Governor
from notewright.errors import ConfigError
from notewright.markdown import Note, next_line, set_properties
from notewright.model import join
from notewright_plugins.gates.budget import estimate_tokens, titled_callout
from notewright_plugins.packs.brain import place
from notewright_plugins.packs.brain.detection import NoVaultNamed, named_folder
from notewright_plugins.packs.general import seed_notes
from notewright_plugins.sections import own_text as sections
from notewright_plugins.sections import section_edits

_HOLDS_PROJECTS = re.compile(r"[\d. _-]*(?:projects|projetos|proyectos)", re.IGNORECASE)


def _nowhere(call: Call) -> dict[str, Any]:
    error = call.context.no_vault or ConfigError("no vault is open")
    if not isinstance(error, NoVaultNamed):
        call.warn(error.message)
    return {"found": False, "reason": error.message}


def detect(call: Call) -> dict[str, Any]:
    if call.context.site is None:
        return _nowhere(call)
    chosen, source = call.context.settings.vault, GIVEN
    if not (chosen and chosen.source == GIVEN):
        instructions = named_folder()[0].path
        source = str(instructions)
        if instructions.name == "CLAUDE.md" and instructions.with_name("AGENTS.md").is_file():
            call.warn(f"{instructions} was read, and the AGENTS.md beside it was not")
    path = place.index_path(call, call.base)
    if reason := place.why_protected(call, Governor(call.pack, call.base), path):
        call.warn(f"no brain can be written here: {reason}")
    exists = call.plan.read(path) is not None
    return {
        "found": True,
        "source": source,
        "folder": str(call.site.root / call.base),
        "slug": place.slug_at(call, call.base),
        "index": str(call.site.root / path),
        "exists": exists,
        "read_only": reason is not None,
        "ambiguous": not exists and _warn_of_vault_root(call),
    }


def _warn_of_vault_root(call: Call) -> bool:
    for name, kind in call.plan.list_folder(call.base):
        if kind == "folder" and _HOLDS_PROJECTS.fullmatch(name):
            folder = call.site.root / call.base
            call.warn(f"{folder} looks like a whole vault: is a folder in {name}/ meant?")
            return True
    return False


def bootstrap(call: Call) -> dict[str, Any]:
    call.subject = path = place.index_path(call, call.base)
    if call.plan.read(path) is not None:
        call.warn(f"{path} exists and was left alone")
        return {}
    _warn_of_vault_root(call)
    seed_notes(call, slug=place.slug_at(call, call.base))
    if "hidden" in call.site.backend.capabilities:  # a plan holds files, and git keeps only those
        for name in call.options["folders"]:
            if call.plan.kind_of(folder := call.locate(join(place.FOLDER, name))) is None:
                call.plan.put_bytes(join(folder, ".gitkeep"), b"")
    return {}


def load(call: Call) -> dict[str, Any]:
    if call.context.site is None:
        return _nowhere(call)
    index = place.existing_index(call)
    if index is None:
        return {"found": False, "reason": f"{call.site.root / call.base} has no brain yet"}
    tokens, budget = estimate_tokens(index.text), call.options["budget"]
    if tokens > budget:
        call.warn(f"{index.path} has about {tokens} tokens, over its budget of {budget}")
    return {"found": True, "path": index.path, "text": index.text, "tokens": tokens}


def set_critical_facts(call: Call) -> None:
    from notewright_plugins.features.lists import make_room

    index, title = place.required_index(call), call.options["callout"]
    facts = (" ".join(fact.split()).removeprefix("- ") for fact in call.arguments["facts"])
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


def stamped(call: Call, note: Note) -> Note:
    """With today as its `updated`, if it has that property."""
    if "updated" not in note.properties_or_empty:
        return note
    return set_properties(note, {"updated": call.template_values["today"]}, ["updated"])
