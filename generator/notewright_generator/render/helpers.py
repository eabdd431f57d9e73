"""The typed helpers: each builds a call and hands it to `Vault.run`."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from notewright.model import CATALOG_FILE, Operation
from notewright_generator.render.annotations import Annotations, DictType, Form, member
from notewright_generator.render.text import INDENT, NOTICE, Source, bracketed, docstring, literal
from notewright_generator.spec.naming import class_name
from notewright_generator.spec.packs import PackSpec

_CONTROLS = {
    "execute": "bool | None",
    "versions": "Mapping[str, str | None] | None",
    "token": "str | None",
    "request_id": "str | None",
}
_IMPORTS: tuple[Mapping[str, tuple[str, ...]], ...] = (
    {
        "collections.abc": ("Mapping", "Sequence"),
        "pathlib": ("Path",),
        "typing": ("Any", "Literal", "NotRequired", "TypedDict"),
    },
    {"notewright": ("RawNote", "ReadResult", "Vault", "WriteResult", "load_pack")},
)
_STRINGS = re.compile(r'"""(?:\\.|.)*?"""|"(?:\\.|[^"\\])*"', re.DOTALL)


def render_package(pack: PackSpec) -> str:
    exported = {
        "._helpers": [
            *_definitions(pack)[0],
            *(each.name for each in pack.public_operations),
        ],
        "._models": [class_name(surface.name) for surface in pack.surfaces],
    }
    imports = "\n".join(import_line(module, names) for module, names in exported.items() if names)
    everything = literal(sorted(name for names in exported.values() for name in names), 0, 10)
    about = docstring(pack.settings["description"])
    return f"# {NOTICE}\n{about}\n\n{imports}\n\n__all__: list[str] = {everything}\n"


def render_helpers(pack: PackSpec) -> str:
    types, functions = _definitions(pack)
    loading = f"_PACK = load_pack(Path(__file__).with_name({literal(CATALOG_FILE)}))"
    body = "\n\n\n".join([loading, *types.values(), *functions])
    source = _STRINGS.sub("", body)
    used = set(re.findall(r"\w+", source))
    groups = [*_IMPORTS, {"._models": tuple(class_name(surface.name) for surface in pack.surfaces)}]
    blocks = [
        [
            import_line(module, [n for n in names if n in used])
            for module, names in group.items()
            if used & {*names}
        ]
        for group in groups
    ]
    if "datetime." in source:
        blocks[0].insert(0, "import datetime")
    imports = "\n\n".join("\n".join(block) for block in blocks if block)
    return f"# {NOTICE}\n\n{imports}\n\n{body}\n"


def import_line(module: str, names: list[str]) -> str:
    line = f"from {module} import {', '.join(sorted(names))}"
    return (
        line
        if len(line) <= 100
        else f"from {module} import " + bracketed("(", sorted(names), ")", 0, 100)
    )


def _definitions(pack: PackSpec) -> tuple[dict[str, str], list[str]]:
    """The source of each type by its name, and of each helper."""
    annotations = Annotations({class_name(surface.name) for surface in pack.surfaces})
    data: dict[str, str] = {}
    functions = [_helper(operation, annotations, data) for operation in pack.public_operations]
    # After the helpers, so that these names give way to those that follow from a spec's own words.
    handled = [operation for operation in pack.public_operations if operation.handler]
    inputs = [annotations.claim(class_name(each.name, "input")) for each in handled]
    outputs = {annotations.claim(class_name(name, "output")): data[name] for name in data}
    for operation, name in zip(handled, inputs, strict=True):
        annotations.dicts.append(DictType(name, _given(operation, annotations)))
    types = {each.name: _typed_dict(each) for each in annotations.dicts}
    types |= {name: f"{name} = {annotation}" for name, annotation in outputs.items()}
    return types, functions


def _given(operation: Operation, annotations: Annotations) -> dict[str, str]:
    members = {}
    for name, schema in operation.input["properties"].items():
        annotation = annotations.of(schema, class_name(operation.name, name), Form.GIVEN)
        is_present = name in operation.input.get("required", ()) or "default" in schema
        members[name] = member(annotation, is_present=is_present)
    return members


def _typed_dict(made: DictType) -> str:
    if made.can_be_a_class:
        lines = "".join(f"\n{INDENT}{key}: {value}" for key, value in made.members.items())
        return f"class {made.name}(TypedDict):{lines}"
    if not made.members:
        return f"class {made.name}(TypedDict):\n{INDENT}pass"
    spelled = literal({key: Source(value) for key, value in made.members.items()}, 1)
    call = bracketed("TypedDict(", [literal(made.name), spelled], ")", 0, len(made.name) + 3)
    return f"{made.name} = {call}"


def _helper(operation: Operation, annotations: Annotations, data: dict[str, str]) -> str:
    declared, required = operation.input["properties"], operation.input.get("required", ())
    names = sorted(declared, key=lambda name: name not in required)
    parameters = [
        f"{name}: {annotations.of(declared[name], class_name(operation.name, name), Form.ARGUMENT)}"
        + ("" if name in required else " | None = None")
        for name in names
    ]
    returns, model = _result(operation, annotations, data)
    if operation.writes:
        parameters += (f"{name}: {annotation} = None" for name, annotation in _CONTROLS.items())
    keywords = [f"{name}={name}" for name in _CONTROLS] if operation.writes else [f"model={model}"]
    signature = bracketed(
        f"def {operation.name}(",
        ["vault: Vault", *["*"] * bool(parameters), *parameters],
        f") -> {returns}:",
    )
    about = {name: text for name in names if (text := describe_input(declared[name]))}
    summary = operation.description + " It only previews unless `execute` is true." * (
        operation.preview_first is True
    )
    arguments = [
        "_PACK",
        literal(operation.name),
        literal({name: Source(name) for name in names}, 2),
        *keywords,
    ]
    call = bracketed("return vault.run(", arguments, ")", 1)
    return f"{signature}\n{docstring(summary, about, 1)}\n{INDENT}{call}"


def _result(
    operation: Operation, annotations: Annotations, data: dict[str, str]
) -> tuple[str, str | None]:
    """The helper's return type, and the model that its notes are read as."""
    if operation.kind in ("read", "list"):
        model = class_name(operation.surface or "")
        note = f"{model} | RawNote"
        return f"ReadResult[{note if operation.kind == 'read' else f'list[{note}]'}]", model
    result = "WriteResult" if operation.writes else "ReadResult"
    if operation.output is None:
        return result, None
    returned = annotations.of(operation.output, class_name(operation.name, "data"), Form.DATA)
    if operation.handler:
        data[operation.name] = returned
    return f"{result}[{returned}]", None


def describe_input(schema: Mapping[str, Any]) -> str:
    default = f"Default: {literal(schema['default'])}." if "default" in schema else ""
    return f"{schema.get('description', '')} {default}".strip()
