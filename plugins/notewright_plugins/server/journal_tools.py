"""The tools `batch`, `history` and `undo`, which reach the served packs and no others."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from notewright._engine.engine import Engine
from notewright.errors import ProtectedError
from notewright.model import Pack, closed_object
from notewright_plugins.server.schemas import result_schema
from notewright_plugins.server.tools import (
    CONTROLS,
    COUNT,
    PAGE,
    Arguments,
    Tool,
    checked,
    split_controls,
    under_own_names,
)

_TEXT = {"type": "string"}


def batch_tool(engine: Engine, served: Mapping[str, Pack]) -> Tool:
    step = closed_object(
        {"pack": {**_TEXT, "enum": list(served)}, "operation": _TEXT, "input": {"type": "object"}},
        "pack",
        "operation",
    )
    steps = {"type": "array", "items": step, "minItems": 1}
    schema = closed_object({"operations": steps, **CONTROLS}, "operations")

    def call(arguments: Arguments) -> dict[str, Any]:
        given, controls = split_controls(arguments)
        operations = checked(schema, given)["operations"]
        for each in operations:
            operation = served[each["pack"]].operation(each["operation"])
            each["input"] = under_own_names(operation, each.get("input", {}))
        return engine.batch(operations, controls).to_json()

    description = (
        "Several writes as one: all or none. operation is a tool's name less its pack. "
        "On any write: execute false previews; token pins that preview; versions "
        "{path: hash} refuses if a note changed; request_id makes a retry safe."
    )
    return _write_tool("batch", description, schema, call)


def history_tool(engine: Engine, served: Mapping[str, Pack]) -> Tool:
    properties: dict[str, Any] = {"limit": {**COUNT, "default": PAGE}}
    if len(served) > 1 and any(pack.locate for pack in served.values()):
        about = "Whose vault, where they differ."
        properties["pack"] = {**_TEXT, "enum": list(served), "description": about}
    schema = closed_object(properties)

    def call(arguments: Arguments) -> dict[str, Any]:
        given = checked(schema, arguments)
        pack = served[given["pack"]] if "pack" in given else engine.homes([*served.values()])[0]
        return engine.history(given.get("limit", PAGE), pack).to_json()

    entries = {"type": "object", "properties": {"entries": {"type": "array"}}}
    output = result_schema(entries, writes=False)
    return Tool("history", "The latest writes, newest first.", schema, output, call)


def undo_tool(engine: Engine, served: Mapping[str, Pack], *, only_served: bool) -> Tool:
    schema = closed_object({"id": _TEXT, **CONTROLS}, "id")

    def call(arguments: Arguments) -> dict[str, Any]:
        given, controls = split_controls(arguments)
        entry_id = checked(schema, given)["id"]
        home = engine.home_of(entry_id, [*served.values()])
        if only_served:
            _require_served(engine, served, home, entry_id)
        return engine.undo(entry_id, controls, home).to_json()

    description = "Restore the bytes from before the write with this id, unless changed since."
    return _write_tool("undo", description, schema, call)


def _write_tool(name: str, description: str, schema: dict[str, Any], call: Any) -> Tool:
    output = result_schema({"type": "object"}, writes=True)
    return Tool(
        name, description, schema, output, call, writes=True, destructive=True, idempotent=False
    )


def _require_served(
    engine: Engine, served: Mapping[str, Pack], home: Pack | None, entry_id: str
) -> None:
    journal = engine.place(home)[0].journal
    record = journal.find(entry_id)
    while record and record.undoes and (undone := journal.find(record.undoes)):
        record = undone
    if record and any(label.split()[0] not in served for label in record.label.split(", ")):
        raise ProtectedError(
            f"the write {entry_id} was made by {record.label}, which is not served here",
            hint=f"A person can run `notewright undo {entry_id}`.",
        )
