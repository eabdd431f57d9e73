"""A pack's tools: one for each write and handler operation, one to read and one to list."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from notewright.errors import Fault, ProtectedError, ValidationError
from notewright.host import Controls, Host
from notewright.model import Operation, Pack, Schema, closed_object, schema_faults, tidy
from notewright.results import Result
from notewright_plugins.server.bounds import items_that_fit
from notewright_plugins.server.schemas import compact, portable_names, result_schema

Arguments = dict[str, Any]
CONTROLS = {
    "execute": {"type": "boolean"},
    "token": {"type": "string"},
    "versions": {"type": "object"},
    "request_id": {"type": "string"},
}
TEXT_FROM = "text_from"
PAGE = 20
COUNT = {"type": "integer", "minimum": 0}
_ONLY_ADDS = ("append", "error", "skip", "suffix")
_REPEATABLE = ("error", "merge", "replace", "skip")


@dataclass(frozen=True)
class Tool:
    """`call` returns the object that `--json` prints. `pages` is whether it takes `text_from`."""

    name: str
    description: str
    input: Schema
    output: Schema
    call: Callable[[Arguments], dict[str, Any]]
    writes: bool = False
    destructive: bool = False
    idempotent: bool = True
    pages: bool = False


def checked(schema: Schema, arguments: Arguments) -> Arguments:
    """The arguments of a tool that is no single operation, tidied as an operation's are."""
    faults: list[Fault] = []
    tidied: Arguments = tidy(arguments, schema, faults)
    if faults := faults + schema_faults(schema, tidied):
        raise ValidationError.of(faults)
    return tidied


def split_controls(arguments: Arguments) -> tuple[Arguments, Controls]:
    given = {name: value for name, value in arguments.items() if name not in CONTROLS}
    return given, Controls(**{name: arguments.get(name) for name in CONTROLS})


def under_own_names(operation: Operation, given: Mapping[str, Any]) -> Arguments:
    """Undoes `portable_names`. An argument under both of its names stays, and is refused."""
    if all(name in operation.input["properties"] for name in given):
        return dict(given)
    names = portable_names(operation.input["properties"])
    own = {alias: name for alias, name in names.items() if name not in given}
    return {own.get(name, name): value for name, value in given.items()}


def read_only_error(reason: str) -> ProtectedError:
    return ProtectedError(f"nothing can be written: {reason}", hint="Tell the user.")


def pack_tools(host: Host, pack: Pack) -> Iterator[Tool]:
    for operation in pack.operations.values():
        if operation.kind in ("write", "handler"):
            yield (_writing if operation.writes else _reading)(host, pack, operation)
    if pack.surfaces:
        yield _read_surface(host, pack)
        yield _list_surface(host, pack)


def preview_tools(host: Host, pack: Pack, reason: str) -> Iterator[Tool]:
    """Where nothing can be written: the writes that also report something, as previews."""
    for operation in pack.operations.values():
        if operation.kind == "handler" and operation.writes and operation.output:
            yield _previewing(host, pack, operation, reason)


def _input(operation: Operation, added: Mapping[str, Any]) -> dict[str, Any]:
    declared = compact(operation.input)
    names = portable_names(declared["properties"])
    properties = {alias: declared["properties"][name] for alias, name in names.items()}
    for alias, name in names.items():
        if alias != name:
            about = f"{name}. {properties[alias].get('description', '')}"
            properties[alias]["description"] = about.strip()
    required = [alias for alias, name in names.items() if name in declared.get("required", ())]
    return closed_object({**properties, **added}, *required)


def _reading(host: Host, pack: Pack, operation: Operation) -> Tool:
    pages = TEXT_FROM not in operation.input["properties"]
    return Tool(
        f"{pack.name}_{operation.name}",
        operation.description,
        _input(operation, {TEXT_FROM: COUNT} if pages else {}),
        result_schema(operation.output, writes=False),
        lambda given: host.run(pack, operation.name, under_own_names(operation, given)).to_json(),
        pages=pages,
    )


def _writing(host: Host, pack: Pack, operation: Operation) -> Tool:
    def call(arguments: Arguments) -> dict[str, Any]:
        given, controls = split_controls(arguments)
        own = under_own_names(operation, given)
        result: Result = host.run(pack, operation.name, own, **vars(controls))
        return result.to_json()

    policies = ["unknown"]
    if operation.kind == "write" and operation.surface:
        mode = operation.input["properties"].get("mode", {})
        policies = [pack.surfaces[operation.surface].idempotency, *mode.get("enum", ())]
    description, first = operation.description, operation.preview_first
    if first:
        subject = "Previews" if first is True else f"Mode {' or '.join(first)} previews"
        description += f" {subject} until repeated with execute and its token."
    return Tool(
        f"{pack.name}_{operation.name}",
        description,
        _input(operation, CONTROLS),
        result_schema(operation.output, writes=True),
        call,
        writes=True,
        destructive=any(policy not in _ONLY_ADDS for policy in policies),
        idempotent=all(policy in _REPEATABLE for policy in policies),
    )


def _previewing(host: Host, pack: Pack, operation: Operation, reason: str) -> Tool:
    writer = _writing(host, pack, operation)

    def call(arguments: Arguments) -> dict[str, Any]:
        if arguments.get("execute") is True:
            raise read_only_error(reason)
        result = writer.call({**arguments, "execute": False})
        if result["changes"]:
            result["warnings"].append(f"nothing was written: {reason}")
            result.setdefault("warning_codes", []).append("read_only")
        return result

    description = f"{operation.description} Preview only: nothing is written."
    return Tool(writer.name, description, _input(operation, {}), writer.output, call)


def _by_surface(pack: Pack, kind: str) -> dict[str, Operation]:
    return {op.surface: op for op in pack.operations.values() if op.kind == kind and op.surface}


def _free_name(pack: Pack, name: str) -> str:
    """A pack's own operation called `read` or `list` keeps its name."""
    return _free_name(pack, f"{name}_") if name in pack.operations else f"{pack.name}_{name}"


def _read_surface(host: Host, pack: Pack) -> Tool:
    readers = _by_surface(pack, "read")
    keys = "; ".join(
        f"{surface}: {', '.join(name for name in op.input['properties'] if name != 'path') or '-'}"
        for surface, op in readers.items()
    )
    schema = closed_object(
        {
            "surface": {"type": "string", "enum": list(readers)},
            "path": {"type": "string"},
            "fields": {"type": "object", "description": keys},
            TEXT_FROM: COUNT,
        },
        "surface",
    )

    def call(arguments: Arguments) -> dict[str, Any]:
        given = checked(schema, arguments)
        reader = readers[given.pop("surface")]
        fields = under_own_names(reader, given.pop("fields", {}))
        result: Result = host.run(pack, reader.name, fields | given)
        return result.to_json()

    description = "Read one note, by path or by the fields in its path."
    output = result_schema({"type": "object"}, writes=False)
    return Tool(_free_name(pack, "read"), description, schema, output, call, pages=True)


def _list_surface(host: Host, pack: Pack) -> Tool:
    listers = _by_surface(pack, "list")
    surfaces = {"type": "string", "enum": list(listers)}
    paging = {"limit": {**COUNT, "default": PAGE}, "offset": COUNT}
    schema = closed_object({"surface": surfaces, **paging}, "surface")

    def call(arguments: Arguments) -> dict[str, Any]:
        given = {"limit": PAGE} | checked(schema, arguments)
        name = listers[str(given.pop("surface"))].name
        result: dict[str, Any] = host.run(pack, name, given).to_json()
        # Asked again rather than cut, so that the offset in the warning is the next unseen note's.
        if (count := items_that_fit(result["data"])) < len(result["data"]):
            result = host.run(pack, name, given | {"limit": count}).to_json()
        return result

    description = "List a surface's notes, in order of path."
    output = result_schema({"type": "array"}, writes=False)
    return Tool(_free_name(pack, "list"), description, schema, output, call)
