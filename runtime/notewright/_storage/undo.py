"""Planning recorded changes: the reverse of a write, or a write that has waited."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Protocol

from notewright._storage.lineage import Lineage
from notewright._storage.plan import Change, Plan
from notewright._storage.store import Store
from notewright.errors import ConflictError, Fault, NotFoundError, ProtectedError
from notewright.model import safe_parts
from notewright.plugin import ReadCall, describe_drift

_WhyNot = Callable[[str], str | None]
#: What recorded changes start from, at each of their paths; None where there is nothing.
_State = Mapping[str, bytes | None]


class Merging(Protocol):
    """How an undo keeps later edits. It may have `restate` too: see `Host.undo_merging`."""

    def merge(self, path: str, before: bytes, after: bytes, now: bytes) -> bytes:
        """A note that has changed since a write, without that write. Raises `conflict`."""

    def examine(self, outcome: ReadCall) -> None:
        """Look at the vault as the undo would leave it, to warn of something there."""


def plan_undo(
    store: Store,
    plan: Plan,
    entry_ids: Sequence[str],
    why_not_writable: _WhyNot,
    merging: Merging | None,
) -> dict[str, bytes]:
    """Lay the reverse of writes, newest first, into `plan`.

    Gives, for each note that was merged, its bytes before those writes.
    """
    lineage = Lineage(store.journal.outlines()) if merging else None
    unmerged: dict[str, bytes] = {}
    for entry_id in entry_ids:
        unmerged |= _plan_one(store, plan, entry_id, why_not_writable, merging, lineage)
    return unmerged


def _plan_one(
    store: Store,
    plan: Plan,
    entry_id: str,
    why_not_writable: _WhyNot,
    merging: Merging | None,
    lineage: Lineage | None,
) -> dict[str, bytes]:
    record = store.journal.find(entry_id)
    if record is None or not record.changes:
        hint = "`notewright history` lists those kept."
        raise NotFoundError(f"the history has no write {entry_id!r}", hint=hint)
    written = _restated(plan, record.changes, merging)
    changes = [_as_if_latest(plan, change, merging) for change in written]
    reverse = [change.reversed() for change in reversed(changes)]
    if drifted := drift(plan, reverse, "since that write"):
        if undo := store.journal.undone_by(entry_id):
            raise ConflictError(f"{entry_id} has been undone already, by {undo}")
        advice = "" if merging else ", or keep them with merge (--merge)"
        hint = f"Nothing was changed. Undo the later writes first{advice}."
        raise ConflictError.of(drifted, hint=hint)
    if lineage:
        # The write's own paths, since an overflow note may be younger than the write.
        left = [change.path for change in record.changes if change.after is not None]
        lineage.require_same_notes(plan, entry_id, left)
        lineage.take_back(entry_id)
    plan_recorded(plan, reverse, why_not_writable)
    merged = [old for old, new in zip(written, changes, strict=True) if new is not old]
    return {each.source or each.path: each.before for each in merged if each.before is not None}


def drift(plan: Plan, changes: Sequence[Change], since: str) -> list[Fault]:
    """Where the notes are no longer what `changes` start from."""
    drifted = []
    for path, data in _start_of(changes).items():
        now = plan.read(path)
        if now != data or (data is not None and _leads_to(plan, path) != path):
            drifted.append(Fault("changed", f"{describe_drift(data, now)} {since}", path=path))
    return drifted


def plan_recorded(plan: Plan, changes: Sequence[Change], why_not_writable: _WhyNot) -> None:
    """Lay `changes`, which have no `drift`, into `plan`."""
    start = _start_of(changes)
    for path in start:
        reason = None if path.startswith(".trash/") else why_not_writable(path)
        if reason:
            raise ProtectedError.one("protected", f"cannot be changed: {reason}", path=path)
        # Its name or folder may have come back since in another spelling, or as a link.
        found = _leads_to(plan, path)
        if found not in start:
            raise ConflictError.one("changed", f"now leads to {found}", path=path)
    plan.apply_all(changes)


def _start_of(changes: Sequence[Change]) -> _State:
    start: dict[str, bytes | None] = {}
    for change in reversed(changes):
        start |= change.old_state
    return start


def _restated(plan: Plan, changes: Sequence[Change], merging: Merging | None) -> Sequence[Change]:
    restate = getattr(merging, "restate", None)
    if restate is None or any(change.source for change in changes):
        return changes
    restated = restate(plan, {change.path: (change.before, change.after) for change in changes})
    others = [change for change in changes if change.path not in restated]
    return others + [Change(path, *versions) for path, versions in restated.items()]


def _as_if_latest(plan: Plan, change: Change, merging: Merging | None) -> Change:
    """`change` as it would be had it come after the later edits of its note."""
    now = plan.read(change.path)
    if not merging or change.before is None or change.after is None or now is None:
        return change
    if now == change.after:
        return change
    merged = merging.merge(change.path, change.before, change.after, now)
    return replace(change, before=merged, after=now)


def _leads_to(plan: Plan, path: str) -> str:
    """A name that no caller could give, such as `Q: why.md`, can only stand for itself."""
    is_spellable = False
    with suppress(ProtectedError):
        is_spellable = "/".join(safe_parts(path)) == path
    return plan.locate(path, hidden=True) if is_spellable else path
