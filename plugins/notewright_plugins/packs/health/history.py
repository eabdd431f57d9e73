"""Earlier audit notes, and what has changed since the last."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import Any

from notewright.errors import LimitError, UnreadableError
from notewright.plugin import ReadCall

AUDIT_PREFIX = "_vault_audit_"
#: Each count's property in an audit note, and what people call it.
METRICS = {
    "total_notes": "Notes",
    "orphans": "Orphans",
    "broken_links": "Broken links",
    "broken_anchors": "Broken anchors",
    "stubs": "Stubs",
    "stale": "Stale notes",
    "singleton_tags": "Singleton tags",
    "unreadable": "Unreadable",
}
_NAME = re.compile(rf"(?:^|/){AUDIT_PREFIX}(\d{{4}}-\d\d-\d\d)(?:_v(\d{{1,9}}))?\.md$")


def is_audit_note(path: str) -> bool:
    return AUDIT_PREFIX in path and _NAME.search(path) is not None


def counts_of(data: Mapping[str, Any]) -> dict[str, int]:
    """The metrics of the checks that ran."""
    lists = {**data, "singleton_tags": data.get("tags", {}).get("singletons")}
    found = {name: lists[name] for name in METRICS if lists.get(name) is not None}
    return {name: each if isinstance(each, int) else each["count"] for name, each in found.items()}


def since_last(
    call: ReadCall, files: Iterable[str], data: Mapping[str, Any]
) -> dict[str, Any] | None:
    """The latest audit of the same folder, wherever its note has been filed, and each change."""
    dated = [
        (found[1], int(found[2] or 1), path)
        for path in files
        if AUDIT_PREFIX in path and (found := _NAME.search(path))
    ]
    for day, _, path in sorted(dated, reverse=True):
        try:
            note = call.notes.note(path, download=False)
        except (UnreadableError, LimitError):
            continue
        earlier = note.properties_or_empty if note else {}
        if day <= call.now.date().isoformat() and earlier.get("folder", "") == call.base:
            counts = counts_of(data)
            known = [name for name in counts if type(earlier.get(name)) is int]
            return {"path": path, "changes": {n: counts[n] - earlier[n] for n in known}}
    return None
