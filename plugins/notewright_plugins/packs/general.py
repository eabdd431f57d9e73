"""Handlers that any pack can name: seeding notes, and describing the pack."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from notewright.errors import NotewrightError
from notewright.markdown import Note, set_properties
from notewright.model import Json, Surface, render_body, render_first, render_text
from notewright.plugin import Handler, ReadCall, WriteCall, hookimpl


def seed_notes(call: WriteCall, given: Mapping[str, Json], **found: str) -> dict[str, Any]:
    """Write each of `options.notes` that is missing. Nothing is ever overwritten.

    A note with a `vocabulary` lists that vocabulary's own words and the input of the same name,
    as `{words}`, and is left out if another source in the vault already lists them.
    Another handler can pass further values that it has `found` for the templates.
    """
    kept = []
    for wanted in call.options["notes"]:
        values = {**call.template_values, **given, **found}
        path = call.locate(render_text(wanted["path"], values) or "")
        source = path if call.notes.read(path) is not None else None
        if name := wanted.get("vocabulary"):
            vocabulary, added = call.pack.vocabularies[name], given.get(name, [])
            words, source = call.governor.vocabularies(call.notes).words(name)
            if source and (unused := [word for word in added if word not in words]):
                call.warn(
                    "exists",
                    f"{source} exists and was left alone; add by hand: {', '.join(unused)}",
                )
            spelled = wanted.get("word", "{word}")
            listed = dict.fromkeys([*vocabulary.always, *added])
            values["words"] = [render_text(spelled, {"word": word}) for word in listed]
        if source:
            kept.append(source)
            continue
        properties = {k: _filled(v, values) for k, v in wanted.get("properties", {}).items()}
        note = Note(path, "").with_body(render_body(wanted.get("body", ""), values))
        call.plan.put(set_properties(note, properties, dates=properties))
    return {"kept": kept} if kept else {}


def _filled(value: Any, values: Mapping[str, Any]) -> Any:
    if isinstance(value, list):
        return [_filled(item, values) for item in value]
    return render_first([value], values) if isinstance(value, str) else value


def describe_pack(call: ReadCall, given: Mapping[str, Json]) -> dict[str, Any]:
    """The pack's surfaces and the vault's vocabularies.

    `options.schema_files` is where another system keeps its own schemas, to be compared.
    """
    if folder := call.options.get("schema_files"):
        for surface in call.pack.surfaces.values():
            for difference in _differences(call, folder, surface):
                call.warn("schema_differs", difference)
    return {
        "surfaces": {
            surface.name: {
                "description": surface.description,
                "path": surface.paths[0],
                "idempotency": surface.idempotency,
                "schema": surface.schema,
            }
            for surface in call.pack.surfaces.values()
        },
        "vocabularies": {
            name: call.governor.vocabularies(call.notes).words(name)[0]
            for name in call.pack.vocabularies
        },
        "protected": list(call.pack.protected),
    }


def _differences(call: ReadCall, folder: str, surface: Surface) -> Iterator[str]:
    from notewright.markdown import YamlFault, load_yaml

    fields = {field.key: field for field in surface.fields if field.stored}
    name, seen = surface.name, []
    while name and name not in seen:
        seen.append(name)
        path = call.locate(f"{folder}/{name}.yml")
        try:
            file = call.notes.note(path)
            if file is None:
                return
            theirs = load_yaml(file.text)
            declared = {key: dict(each or {}) for key, each in (theirs.get("fields") or {}).items()}
            required, name = list(theirs.get("required") or ()), str(theirs.get("extends") or "")
        except (NotewrightError, YamlFault, AttributeError, TypeError, ValueError) as error:
            yield f"{path} is not a schema that can be read: {error}"
            return
        for key, each in declared.items():
            if key not in fields:
                yield f"{path} has the field {key}, which the spec lacks"
            elif difference := _difference(each, fields[key].schema):
                yield f"{path}: {key} {difference}"
        for key in map(str, required):
            field = fields.get(key)
            if field and not (
                field.required or field.default or field.default_from or field.always or field.stamp
            ):
                yield f"{path} requires {key}, which the spec does not"


def _difference(theirs: Mapping[str, Any], ours: Mapping[str, Any]) -> str | None:
    kind = "date" if ours.get("format") == "date" else ours.get("type")
    # A list also reads a single text, so the two agree.
    if theirs.get("type", kind) != kind and (theirs["type"], kind) != ("string", "array"):
        return f"is {theirs['type']} there, and {kind} in the spec"
    allowed = ours.get("enum")
    if allowed is None and kind == "integer" and {"minimum", "maximum"} <= ours.keys():
        allowed = list(range(ours["minimum"], min(ours["maximum"], ours["minimum"] + 100) + 1))
    listed = theirs.get("enum")
    if isinstance(listed, list) and set(map(str, listed)) != set(map(str, allowed or ())):
        return f"allows {listed} there, and {allowed or 'anything'} in the spec"
    return None


@hookimpl
def notewright_operations() -> Mapping[str, Handler]:
    return {
        "general.seed_notes": Handler.writing(seed_notes),
        "general.describe_pack": Handler.reading(describe_pack),
    }
