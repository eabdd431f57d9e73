"""The tools `batch`, `history` and `undo`, which reach the served packs and no others."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from notewright.errors import ConfigError, ProtectedError
from notewright.host import Host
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


def batch_tool(host: Host, served: Mapping[str, Pack]) -> Tool:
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
        return host.batch(operations, **vars(controls)).to_json()

    description = (
        "Several writes as one: all or none. operation is a tool's name less its pack. "
        "On any write: execute false previews; token pins that preview; versions "
        "{path: hash} refuses if a note changed; request_id makes a retry safe."
    )
    return _write_tool("batch", description, schema, call)


def history_tool(host: Host, served: Mapping[str, Pack]) -> Tool:
    properties: dict[str, Any] = {"limit": {**COUNT, "default": PAGE}}
    if len(served) > 1 and any(pack.locate for pack in served.values()):
        about = "Whose vault, where they differ."
        properties["pack"] = {**_TEXT, "enum": list(served), "description": about}
    schema = closed_object(properties)

    def call(arguments: Arguments) -> dict[str, Any]:
        given = checked(schema, arguments)
        packs = [given["pack"]] if "pack" in given else list(served)
        return host.history(given.get("limit", PAGE), packs=packs).to_json()

    entries = {"type": "object", "properties": {"entries": {"type": "array"}}}
    output = result_schema(entries, writes=False)
    return Tool("history", "The latest writes, newest first.", schema, output, call)


def undo_tool(host: Host, served: Mapping[str, Pack], *, only_served: bool) -> Tool:
    schema = closed_object({"id": _TEXT, **CONTROLS}, "id")

    def call(arguments: Arguments) -> dict[str, Any]:
        given, controls = split_controls(arguments)
        entry_id = checked(schema, given)["id"]
        if only_served:
            _require_served(host, served, entry_id)
        return host.undo(entry_id, packs=list(served), **vars(controls)).to_json()

    description = "Restore the bytes from before the write with this id, unless changed since."
    return _write_tool("undo", description, schema, call)


def _write_tool(name: str, description: str, schema: dict[str, Any], call: Any) -> Tool:
    output = result_schema({"type": "object"}, writes=True)
    return Tool(
        name, description, schema, output, call, writes=True, destructive=True, idempotent=False
    )


def _require_served(host: Host, served: Mapping[str, Pack], entry_id: str) -> None:
    finders = [[name] for name, pack in served.items() if pack.locate]
    entries: dict[str, Arguments] = {}
    for packs in (list(served), *finders):
        with suppress(ConfigError):  # that pack finds no vault
            entries |= {each["id"]: each for each in host.history(0, packs=packs).data["entries"]}
    entry = entries.get(entry_id)
    while entry and entry["undoes"] in entries:
        entry = entries[entry["undoes"]]
    if entry and any(label.split()[0] not in served for label in entry["operation"].split(", ")):
        raise ProtectedError(
            f"the write {entry_id} was made by {entry['operation']}, which is not served here",
            hint=f"A person can run `notewright undo {entry_id}`.",
        )
