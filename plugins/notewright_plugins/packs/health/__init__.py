"""The audit of a vault's health."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from notewright.model import Json
from notewright.plugin import (
    Handler,
    Presenter,
    WriteCall,
    hookimpl,
)
from notewright.plugin import Lookup as Lookup
from notewright.plugin import MarkerCheck as MarkerCheck
from notewright.plugin import Protection as Protection
from notewright.plugin import ReadCall as ReadCall
from notewright.plugin import VaultFinder as VaultFinder
from notewright_plugins.indexes.graph import load_graph
from notewright_plugins.packs.health.checks import Audit
from notewright_plugins.packs.health.history import AUDIT_PREFIX, since_last
from notewright_plugins.packs.health.report import audit_note
from notewright_plugins.packs.health.terminal import AuditTerminal


def audit(call: WriteCall, given: Mapping[str, Json]) -> dict[str, Any]:
    graph = load_graph(call)
    data = Audit(call, graph).findings()
    data = {"mode": _mode(call), **data, "previous": since_last(call, graph.files, data)}
    name = f"{AUDIT_PREFIX}{call.now.date().isoformat()}.md"
    call.subject = call.notes.free_path(call.locate(name), "_v{n}")
    call.plan.put(audit_note(call, call.subject, data))
    return data


def _mode(call: WriteCall) -> str:
    backend, reason = call.place.backend, call.place.fallback_reason
    return f"{backend} (auto fell back: {reason})" if reason else backend


@hookimpl
def notewright_operations() -> Mapping[str, Handler]:
    return {"health.audit": Handler.writing(audit)}


@hookimpl
def notewright_presenters() -> Mapping[str, Presenter]:
    return {"health.terminal": AuditTerminal()}
