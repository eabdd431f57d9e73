"""The operation `audit`: its findings, and the dated note that keeps them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from notewright.plugin import WriteCall
from notewright_plugins.indexes.graph import load_graph
from notewright_plugins.packs.health.checks import Audit
from notewright_plugins.packs.health.history import AUDIT_PREFIX, since_last
from notewright_plugins.packs.health.report import audit_note

if TYPE_CHECKING:
    from notewright_packs.health import AuditInput, AuditOutput


def audit(call: WriteCall, given: AuditInput) -> AuditOutput:
    """Run the checks, compare with the last audit, and plan a note of the findings."""
    graph = load_graph(call)
    data = Audit(call, given, graph).findings()
    data["previous"] = since_last(call, graph.files, data)
    name = f"{AUDIT_PREFIX}{call.now.date().isoformat()}.md"
    call.subject = call.notes.free_path(call.locate(name), "_v{n}")
    call.plan.put(audit_note(call, call.subject, given, data))
    return data
