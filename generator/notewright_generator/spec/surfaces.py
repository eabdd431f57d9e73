"""Checking a surface's meaning, and resolving it to its catalog entry and three operations."""

from __future__ import annotations

from dataclasses import replace

from notewright.markdown import name_fault
from notewright.model import (
    Body,
    Field,
    Operation,
    Slot,
    Surface,
    closed_object,
    parse_template,
    path_fields,
    slots_of,
    types_of,
)
from notewright_generator.spec.features import Features
from notewright_generator.spec.fields import checked_value, declare, resolve_fields
from notewright_generator.spec.inherit import Flat
from notewright_generator.spec.load import At
from notewright_generator.spec.naming import RESERVED_FIELDS, argument_name
from notewright_generator.spec.path_dates import check_dates_read_back, name_fault_of
from notewright_generator.spec.scope import Scope, check_inside_vault

ON_SECOND_WRITE = {
    "append": "the text is appended to an existing note",
    "error": "an existing note is a collision",
    "merge": "an existing note is merged",
    "replace": "an existing note's body is replaced",
    "skip": "an existing note is left alone",
    "suffix": "if the name is taken it gains a number",
}
_EDITS = {
    "type": "array",
    "description": "For the mode patch: each old text must occur once in the body.",
    "minItems": 1,
    "items": {
        "type": "object",
        "properties": {"old": {"type": "string", "minLength": 1}, "new": {"type": "string"}},
        "required": ["old", "new"],
        "additionalProperties": False,
    },
}
_PAGING = {
    "limit": {"type": "integer", "minimum": 0, "description": "The most notes to return."},
    "offset": {"type": "integer", "minimum": 0, "description": "How many to pass over first."},
}


def resolve_surface(flat: Flat, scope: Scope) -> tuple[Surface, list[Operation]]:
    name = flat["surface"].value or "unnamed"
    for key, advice in (
        ("path", "such as notes/{title}.md"),
        ("idempotency", ", ".join(ON_SECOND_WRITE)),
    ):
        if key not in flat.values:
            flat["surface"].fault(f"{name} has no {key} (add one: {advice})")
    declare(scope, flat.fields, RESERVED_FIELDS | ({"mode"} if flat["modes"].value else set()))
    paths = [_path(at, scope) for at in flat["path"]]
    in_every_path = (
        set.intersection(*({s.name for s in slots_of(p)} for p in paths)) if paths else set()
    )
    # A path's computed field may be missing from older notes, which are none the worse for it.
    computed = {scope.names[key] for key, each in flat.fields.items() if each.has("computed")}
    required = {scope.field(at, "required") or "" for at in flat.lists["required"]}
    required |= in_every_path - computed
    match = {key: at.value for key, at in flat.maps["match"].items()}
    fields = [_matched(field, flat) for field in resolve_fields(scope, flat.fields, required)]
    for at, path in zip(flat["path"], paths, strict=True):
        check_dates_read_back(at, path, fields)
    in_paths = {slot.name for path in paths for slot in slots_of(path)}
    read_back = [field for field in fields if field.stored or field.name in in_paths]
    features = Features(flat, scope, _path)
    surface = Surface(
        name=name,
        description=" ".join(
            (flat["description"].value or f"A {name.replace('_', ' ')} note.").split()
        ),
        paths=paths,
        fields=fields,
        schema={
            "type": "object",
            "properties": {field.name: field.schema for field in read_back},
            "required": [field.name for field in read_back if field.required],
        },
        idempotency=flat["idempotency"].value or "error",
        suffix=flat["suffix"].value or "-{n}",
        match=match,
        body=_body(flat, scope, features),
        gates=scope.gates(flat.lists["gates"]),
        immutable=bool(flat["immutable"].value),
        guidance=[at.value for at in flat.lists["guidance"]],
    )
    surface = replace(surface, features=features.options(surface))
    _check_consistency(flat, surface, in_paths)
    write = _write(flat, scope, surface, features.supplied_fields(surface))
    return surface, [write, _read(surface), _list(surface)]


def _path(at: At, scope: Scope) -> str:
    check_inside_vault(at, "path")
    template = scope.template(at, "path")
    if not template:
        return template
    if not template.endswith(".md"):
        at.fault(f"path must end in .md (did you mean {at.value}.md?)")
    parts = parse_template(template)
    outline = "".join(part if isinstance(part, str) else "x" for part in parts)
    for name in outline.split("/") if "\\" not in outline and outline[1:2] != ":" else ():
        if name.strip(".") and (problem := name_fault(name)):
            at.fault(f"path is not legal everywhere: {problem}")
    for slot in (part for part in parts if isinstance(part, Slot)):
        if not slot.members and {"array", "object"} & {*types_of(scope.schemas.get(slot.name))}:
            at.fault(
                f"path uses {{{slot.name}}}, which is a list or a map (use a single value)",
                needle=f"{{{slot.name}",
            )
        if slot.layout.strip("0") and (problem := name_fault_of(slot)):
            at.fault(f'the format "{slot.layout}" {problem}', needle=slot.layout)
    return template


def _matched(field: Field, flat: Flat) -> Field:
    """A field that `match` fixes needs no input."""
    at = flat.maps["match"].get(field.key)
    if at is None or not field.stored:
        return field
    if types_of(field.schema) == ["array"]:
        return replace(field, always=[*at.listed(), *field.always])
    return replace(field, default=checked_value(at, field.schema, field.key))


def _body(flat: Flat, scope: Scope, features: Features) -> Body:
    settings = flat.maps["body"]
    extra = ["body", "previous", *features.template_names]
    texts = {
        key: scope.template(settings[key], f"the body's {key}", extra)
        for key in ("template", "entry", "heading", "start_from")
        if key in settings
    }
    if "start_from" in settings:
        check_inside_vault(settings["start_from"], "start_from", hidden=True)
    argument = settings["argument"].value if "argument" in settings else "body"
    if argument != "body" and (argument in scope.schemas or argument_name(argument) != argument):
        settings["argument"].fault(
            f"{argument} is already a field or a reserved name (choose another)"
        )
    if "entry" in texts and not any(slot.name == "body" for slot in slots_of(texts["entry"])):
        texts["entry"] = (
            texts["entry"].rstrip("\n") + "\n{body}"
        )  # the caller's text is never dropped
    return Body(argument, **texts)


def _check_consistency(flat: Flat, surface: Surface, in_paths: set[str]) -> None:
    modes = flat["modes"].listed()
    if surface.immutable and (modes or surface.idempotency in ("append", "merge", "replace")):
        flat["immutable"].fault(
            "an immutable note cannot be rewritten (use idempotency: error, skip or suffix)"
        )
    for at in flat["preview_first"] if isinstance(flat["preview_first"].value, list) else ():
        if at.value not in modes:
            at.fault(f"{at.value} is not one of this surface's modes (add it to `modes`)")
    for declared, field in zip(flat.fields.values(), surface.fields, strict=True):
        if field.sequence and field.name not in in_paths:
            declared["sequence"].fault(
                f"a sequence is counted from paths (put {{{field.name}:0000}} in the path)",
                on_key=True,
            )
        if field.stamp == "updated" and field.name in in_paths:
            declared["stamp"].fault("a path cannot use a date that changes (use stamp: created)")
    for at in flat.lists["grants"]:
        check_inside_vault(at, "grants", hidden=True)


def is_required_input(field: Field) -> bool:
    has_value = field.default is not None or field.default_from or field.always
    return field.required and field.is_argument and not has_value


def _write(flat: Flat, scope: Scope, surface: Surface, supplied: set[str]) -> Operation:
    body = {key: at.value for key, at in flat.maps["body"].items()}
    inputs = {field.name: field.schema for field in surface.fields if field.is_argument}
    inputs[surface.body.argument] = {
        "type": "string",
        "description": body.get("description", "The note's text, in Markdown."),
    }
    required = [
        field.name
        for field in surface.fields
        if is_required_input(field) and field.name not in supplied
    ]
    for at in flat.lists["required_input"]:
        if (name := scope.field(at, "required_input")) and name not in inputs:
            at.fault(f"{name} is not an input of the write")
        elif name and name not in required:
            required.append(name)
    if body.get("required"):
        required.append(surface.body.argument)
    if modes := flat["modes"].listed():
        inputs["mode"] = {
            "type": "string",
            "enum": modes,
            "description": "What to do if the note exists.",
        }
    if "patch" in modes:
        inputs["edits"] = _EDITS
        required = [name for name in required if name != surface.body.argument]
    named, what = flat["write"].value, surface.description
    what += "." * (what[-1:] not in ".!?")
    second_write = ON_SECOND_WRITE[surface.idempotency]
    second_write += ", unless mode says otherwise" * bool(modes)
    path = "".join(
        part if isinstance(part, str) else f"{{{part.name}}}"
        for part in parse_template(next(iter(surface.paths), ""))
    )
    return Operation(
        name=named if isinstance(named, str) else f"write_{surface.name}",
        kind="write",
        description=f"{what} Writes `{path}`; {second_write}.",
        input=closed_object(inputs, *required),
        writes=True,
        surface=surface.name,
        preview_first=flat["preview_first"].value or False,
        grants=[at.value for at in flat.lists["grants"]],
        internal=named is False,
        terminal=scope.plugin_name(flat["terminal"], "presenter"),
    )


def _read(surface: Surface) -> Operation:
    inputs = {
        field.name: {key: value for key, value in field.schema.items() if key != "default"}
        for field in path_fields(surface)
    }
    inputs["path"] = {"type": "string", "description": "The note's path, instead of the fields."}
    by = f"{', '.join(list(inputs)[:-1])}, or by " * (len(inputs) > 1)
    description = f"Read one {surface.name.replace('_', ' ')} note by {by}its path."
    return Operation(
        f"read_{surface.name}", "read", description, closed_object(inputs), surface=surface.name
    )


def _list(surface: Surface) -> Operation:
    description = f"List the {surface.name.replace('_', ' ')} notes, in order of path."
    return Operation(
        f"list_{surface.name}", "list", description, closed_object(_PAGING), surface=surface.name
    )
