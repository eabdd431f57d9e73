"""Planning the reverse of a recorded transaction."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress

from notewright._storage.journal import Record
from notewright._storage.plan import Plan
from notewright._storage.store import Store
from notewright.errors import ConflictError, Fault, NotFoundError, ProtectedError
from notewright.model import safe_parts
from notewright.plugin import describe_drift

#: What a write left at each of its paths; None where it left nothing.
_State = Mapping[str, bytes | None]


def plan_undo(
    store: Store, plan: Plan, entry_id: str, why_not_writable: Callable[[str], str | None]
) -> Record:
    """Lay the reverse of a write into `plan`, and return that write's record."""
    record = store.journal.find(entry_id)
    if record is None or not record.changes:
        hint = "`notewright history` lists those kept."
        raise NotFoundError(f"the history has no write {entry_id!r}", hint=hint)
    left: dict[str, bytes | None] = {}
    for change in record.changes:
        left |= change.new_state
    _require_as_left(store, plan, entry_id, left)
    for path in left:
        reason = None if path.startswith(".trash/") else why_not_writable(path)
        if reason:
            raise ProtectedError.one("protected", f"cannot be changed: {reason}", path=path)
        # Its name or folder may have come back since in another spelling, or as a link.
        found = _leads_to(plan, path)
        if found not in left:
            raise ConflictError.one("changed", f"now leads to {found}", path=path)
    for change in reversed(record.changes):
        plan.apply(change.reversed())
    return record


def _require_as_left(store: Store, plan: Plan, entry_id: str, left: _State) -> None:
    drifted = []
    for path, data in left.items():
        now = plan.read(path)
        if now != data or (data is not None and _leads_to(plan, path) != path):
            drifted.append(
                Fault("changed", f"{describe_drift(data, now)} since that write", path=path)
            )
    if not drifted:
        return
    undo = store.journal.undone_by(entry_id)
    if undo:
        raise ConflictError(f"{entry_id} has been undone already, by {undo}")
    raise ConflictError.of(drifted, hint="Nothing was changed. Undo the later writes first.")


def _leads_to(plan: Plan, path: str) -> str:
    """A name that no caller could give, such as `Q: why.md`, can only stand for itself."""
    is_spellable = False
    with suppress(ProtectedError):
        is_spellable = "/".join(safe_parts(path)) == path
    return plan.locate(path, hidden=True) if is_spellable else path
