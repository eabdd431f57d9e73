"""The audit of a vault's health."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from notewright._engine.call import Call
from notewright._storage.addresses import free_path
from notewright.plugin import hookimpl
from notewright_plugins.indexes.graph import load_graph
from notewright_plugins.packs.health.checks import Audit
from notewright_plugins.packs.health.history import AUDIT_PREFIX, since_last
from notewright_plugins.packs.health.report import audit_note
from notewright_plugins.packs.health.terminal import AuditTerminal


def audit(call: Call) -> dict[str, Any]:
    graph = load_graph(call)
    data = Audit(call, graph).findings()
    data = {"mode": _mode(call), **data, "previous": since_last(call, graph.files, data)}
    name = f"{AUDIT_PREFIX}{call.context.now.date().isoformat()}.md"
    call.subject = free_path(call, call.locate(name), "_v{n}")
    call.plan.put(audit_note(call, call.subject, data))
    return data


def _mode(call: Call) -> str:
    backend = call.site.backend
    name = getattr(backend, "chosen", call.context.settings.backend.value)
    reason = getattr(backend, "fallback_reason", None)
    return f"{name} (auto fell back: {reason})" if reason else str(name)


@hookimpl
def notewright_handlers() -> Mapping[str, Any]:
    return {"health.audit": audit, "health.terminal": AuditTerminal()}
