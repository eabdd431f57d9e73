"""Results made from a plan, and replayed from the journal for a retried `request_id`."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from notewright._storage.plan import Change
from notewright.model._tidy import plain_json
from notewright.results import NoteChange, WriteResult


def note_changes(changes: Sequence[Change], mask: Callable[[str], str]) -> tuple[NoteChange, ...]:
    return tuple(NoteChange(c.path, c.action, c.source, partial(_diff, c, mask)) for c in changes)


def _diff(change: Change, mask: Callable[[str], str]) -> str:
    from notewright.markdown._diff import unified_diff

    old_path = None if change.before is None else change.source or change.path
    new_path = None if change.after is None else change.path
    return unified_diff(old_path, new_path, change.before or b"", change.after or b"", mask)


def fingerprint(*call: Any, given: Any) -> str:
    """A hash of a call, so that the journal never holds its input."""
    values = plain_json(given or {}, [])
    if isinstance(values, dict):
        values = {name: value for name, value in values.items() if value is not None}
    return hashlib.sha256(json.dumps([call, values], sort_keys=True).encode()).hexdigest()[:32]


def replayed(stored: Mapping[str, Any]) -> WriteResult[Any]:
    changes = tuple(
        NoteChange(each["path"], each["action"], each.get("source"), each["diff"].__str__)
        for each in stored["changes"]
    )
    values: dict[str, Any] = {"token": None, **stored, "changes": changes}
    values["warnings"] = tuple(stored["warnings"])
    return WriteResult(**values)
