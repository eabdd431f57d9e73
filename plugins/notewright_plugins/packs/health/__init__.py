"""The audit of a vault's health."""

from __future__ import annotations

from collections.abc import Mapping

from notewright.plugin import Handler, Presenter, hookimpl
from notewright_plugins.packs.health.operation import audit


@hookimpl
def notewright_operations() -> Mapping[str, Handler]:
    return {"health.audit": Handler.writing(audit)}


@hookimpl
def notewright_presenters() -> Mapping[str, Presenter]:
    from notewright_plugins.packs.health import terminal  # it loads the whole command line

    return {"health.terminal": terminal.AuditTerminal()}
