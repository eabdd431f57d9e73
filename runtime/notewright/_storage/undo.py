"""Planning the reverse of a recorded transaction."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from notewright.errors import ConflictError, Fault, NotFoundError, ProtectedError
from notewright.plugin import describe_drift

if TYPE_CHECKING:
    from notewright._storage.journal import Record
    from notewright._storage.plan import Plan
    from notewright._storage.store import Store


def plan_undo(
    store: Store, plan: Plan, entry_id: str, why_not_writable: Callable[[str], str | None]
) -> Record:
    record = store.journal.find(entry_id)
    if record is None or not record.changes:
        raise NotFoundError(
            f"the history has no write {entry_id!r}", hint="`notewright history` lists those kept."
        )
    left = {path: data for change in record.changes for path, data in change.new_state.items()}
    drifted = [
        Fault("changed", f"{describe_drift(data, plan.read(path))} since that write", path=path)
        for path, data in left.items()
        if plan.read(path) != data or (data is not None and plan.locate(path, hidden=True) != path)
    ]
    if drifted and (undo := store.journal.undone_by(entry_id)):
        raise ConflictError(f"{entry_id} has been undone already, by {undo}")
    if drifted:
        raise ConflictError.of(drifted, hint="Nothing was changed. Undo the later writes first.")
    for path in left:
        if not path.startswith(".trash/") and (reason := why_not_writable(path)):
            raise ProtectedError.one("protected", f"cannot be changed: {reason}", path=path)
        # Its name or folder may have come back since in another spelling, or as a link.
        if left[path] is None and (found := plan.locate(path, hidden=True)) not in left:
            raise ConflictError.one("changed", f"now leads to {found}", path=path)
    for change in reversed(record.changes):
        plan.apply(change.reversed())
    return record
