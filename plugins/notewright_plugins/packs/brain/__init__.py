"""The `brain` pack's handlers: what its specs cannot declare."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from notewright.plugin import hookimpl
from notewright_plugins.packs.brain import index, place, report, sessions


@hookimpl
def notewright_handlers() -> Mapping[str, Any]:
    return {
        "brain.locate": place.locate,
        "brain.is_brain": place.is_brain,
        "brain.why_protected": place.why_protected,
        "brain.index_path": place.index_path,
        "brain.detect": index.detect,
        "brain.bootstrap": index.bootstrap,
        "brain.load": index.load,
        "brain.set_critical_facts": index.set_critical_facts,
        "brain.recall": sessions.recall,
        "brain.sync": sessions.sync,
        "brain.index_alone": report.IndexAlone(),
        "brain.report": report.Report(),
    }
