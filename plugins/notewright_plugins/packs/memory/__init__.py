"""The `memory` pack's handlers: what its specs cannot declare."""

from __future__ import annotations

from collections.abc import Mapping

from notewright.plugin import Handler, Lookup, MarkerCheck, Protection, VaultFinder, hookimpl
from notewright_plugins.packs.memory import manifest, operations, place


@hookimpl
def notewright_operations() -> Mapping[str, Handler]:
    return {
        "memory.status": Handler.reading(operations.status),
        "memory.init": Handler.writing(operations.init),
        "memory.recall": Handler.reading(operations.recall),
        "memory.forget": Handler.writing(operations.forget),
    }


@hookimpl
def notewright_vault_finders() -> Mapping[str, VaultFinder]:
    return {"memory.locate": place.configured_root}


@hookimpl
def notewright_marker_checks() -> Mapping[str, MarkerCheck]:
    return {"memory.is_project": place.is_memory_project}


@hookimpl
def notewright_protections() -> Mapping[str, Protection]:
    return {"memory.why_protected": manifest.why_protected}


@hookimpl
def notewright_lookups() -> Mapping[str, Lookup]:
    return {"memory.project": place.look_up_project}
