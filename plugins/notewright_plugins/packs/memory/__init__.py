"""The `memory` pack's handlers: what its specs cannot declare."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from notewright.plugin import hookimpl
from notewright_plugins.packs.memory import manifest, operations, place


@hookimpl
def notewright_handlers() -> Mapping[str, Any]:
    return {
        "memory.locate": place.configured_root,
        "memory.is_project": place.is_memory_project,
        "memory.project": place.project_of,
        "memory.why_protected": manifest.why_protected,
        "memory.status": operations.status,
        "memory.init": operations.init,
        "memory.recall": operations.recall,
        "memory.forget": operations.forget,
    }
