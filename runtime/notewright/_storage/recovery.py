"""After a crash: finish or roll back, and never overwrite what someone wrote in between."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import closing
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from notewright._storage.apply import apply_change, restore_surroundings
from notewright._storage.flag import Unfinished
from notewright._storage.journal import Journal, Record
from notewright._storage.plan import Change
from notewright._storage.view import StoredView
from notewright._system.durable import private_file, sync_file
from notewright.errors import BackendError, ConflictError, Fault
from notewright.markdown._note import version_of
from notewright.model._vault_paths import safe_parts

if TYPE_CHECKING:
    from notewright._storage.store import Store
    from notewright.plugin._backend import Backend

# `partial` is a move whose rewrite has not followed yet, or a write that stopped half way.
# The last two hold someone else's edit.
_State = Literal["old", "new", "partial", "edited old", "edited new"]


def recover(store: Store) -> list[str]:
    """Settle whatever a dead writer left, and say what was done. The caller holds the lock."""
    warnings = []
    try:
        if store.flag.is_raised():
            if unfinished := store.flag.read() or _flag_by_journal(store):
                warnings = _settle_flagged(store, unfinished)
            store.flag.lower()
    except OSError as error:
        raise BackendError(f"cannot clear {store.flag.path}: {error.strerror}") from error
    # With no flag it was one atomic write, never started, or has been settled by someone else:
    # the notes are whole, and only the history is behind.
    if record := store.journal.unfinished():
        if Settlement(store, record, was_atomic=True).states <= {"new", "edited new"}:
            store.journal.finish(durably=True)
        else:
            store.journal.discard()
    return warnings


class Settlement:
    """A transaction that stopped, beside what its notes hold now.

    `was_atomic` is about the backend that it stopped on, which need not be this one.
    Both ways to settle it return what the user should know.
    """

    def __init__(self, store: Store, record: Record, was_atomic: bool) -> None:
        self._backend, self._record, self._was_atomic = store.backend, record, was_atomic
        self._rescued = store.journal.path.with_name("rescued")
        # First of all, because a note may be waiting under a temporary name.
        _sweep(store.backend, (path for change in record.changes for path in change.old_state))
        self._view = StoredView(store.backend)
        self._changes = [(change, self._state(change)) for change in record.changes]
        self.states = {state for _, state in self._changes}

    def finish(self) -> list[str]:
        for change, state in self._changes:
            if state == "old":
                apply_change(self._backend, change)
            elif state == "partial":
                self._restore(change.path, change.after)
        return self._edited_notes()

    def roll_back(self) -> list[str]:
        remarks = []
        for change, state in reversed(self._changes):
            if state not in ("new", "partial"):
                continue
            if change.before is None and "remove" not in self._backend.capabilities:
                remarks.append(self._set_aside(change.path))
                continue
            # The text first: if this is cut short too, the move is still seen to be ours.
            self._restore(change.path, change.before)
            if change.source:
                back = Change(change.source, change.before, change.before, change.path)
                apply_change(self._backend, back)
        remarks += self._edited_notes()
        restore_surroundings(self._backend, self._record)
        return remarks

    def _restore(self, path: str, data: bytes | None) -> None:
        if (found := self._view.read(path)) != data:
            apply_change(self._backend, Change(path, found, data))

    def _set_aside(self, path: str) -> str:
        if not self._backend.capabilities >= {"move", "hidden"}:
            return f"the new {path} is still there, because this backend cannot remove it"
        view, data = StoredView(self._backend), self._view.read(path)
        names = (f"{self._record.id}-{number}{Path(path).suffix}" for number in count(1))
        free = next(name for name in names if not view.entries_named(".trash", name))
        apply_change(self._backend, Change(f".trash/{free}", data, data, path))
        return f"the new {path} is now .trash/{free}, because this backend cannot remove it"

    def _edited_notes(self) -> list[str]:
        # On such a backend the edit may be of a torn note, or be the backend's own damage.
        is_doubtful = not (self._was_atomic and "conditional" in self._backend.capabilities)
        remarks = []
        for number, (change, state) in enumerate(self._changes, 1):
            if state.startswith("edited"):
                remark = f"{change.path} was edited since, and has been left as it is"
                if is_doubtful and change.before:
                    remark += f" (its earlier text is in {self._keep_copy(number, change)})"
                remarks.append(remark)
        return remarks

    def _keep_copy(self, number: int, change: Change) -> Path:
        folder = self._rescued / f"{self._record.id}-{number}"
        copy = folder / Path(change.path).name
        private_file(copy)
        with copy.open("wb") as file:
            file.write(change.before or b"")
            file.flush()
            sync_file(file.fileno())
        return copy

    def _state(self, change: Change) -> _State:
        found = {path: self._view.read(path) for path in change.old_state}
        if found == change.old_state:
            return "old"
        if found == change.new_state:
            return "new"
        now = found[change.path]
        if now is None or (change.source and found[change.source] is not None):
            return "edited old"
        # A write in place empties the note and then fills it, and so does a rollback.
        is_torn = not self._was_atomic and any(
            whole.startswith(now) for whole in (change.before, change.after) if whole
        )
        if is_torn or now == change.before:
            return "partial"
        return "edited new" if change.source or _grew_from_new(change, now) else "edited old"


def _grew_from_new(change: Change, found: bytes) -> bool:
    before, after, now = (
        set((data or b"").splitlines()) for data in (change.before, change.after, found)
    )
    signs_of_new = len((after - before) & now) + len((before - after) - now)
    return change.after is not None and bool(found) and signs_of_new * 2 > len(before ^ after)


def _flag_by_journal(store: Store) -> Unfinished | None:
    """What a flag that cannot be read must have said. It may have been damaged after the crash."""
    record = store.journal.unfinished()
    if record is None:
        return None
    return Unfinished.of(record, store.journal.path, "atomic" in store.backend.capabilities)


def _settle_flagged(store: Store, unfinished: Unfinished) -> list[str]:
    for each in unfinished.old:
        safe_parts(each)
    path = Path(unfinished.journal)
    if path == store.journal.path:
        return _settle(store, store.journal, unfinished)
    if os.access(path, os.R_OK | os.W_OK) and not path.is_relative_to(store.root):
        with closing(Journal(path)) as journal:
            return _settle(store, journal, unfinished)
    _require_whole(store, unfinished)
    return []


def _settle(store: Store, journal: Journal, unfinished: Unfinished) -> list[str]:
    """Another's `journal` is only read: this vault may be a copy of the one that it is about."""
    record = journal.unfinished()
    is_done = record is None or record.id != unfinished.id
    if is_done:
        record = journal.find(unfinished.id)
    if record is None:
        _require_whole(store, unfinished)
        return []
    settlement = Settlement(store, record, unfinished.atomic)
    if is_done and not settlement.states & {"old", "partial"}:
        return []
    is_ours_to_close = journal is store.journal and not is_done
    # Someone who has built on the new text must not have the rest of it taken away.
    if is_done or "edited new" in settlement.states or settlement.states == {"new"}:
        outcome, remarks = "finished", settlement.finish()
        if is_ours_to_close:
            journal.finish(durably=True)
    else:
        outcome, remarks = "rolled back", settlement.roll_back()
        store.flag.lower()  # first, so that no flag is left without its record
        if is_ours_to_close:
            journal.discard()
    return [f"{record.label} ({record.id}) was cut short, and has been {outcome}", *remarks]


def _require_whole(store: Store, unfinished: Unfinished) -> None:
    """With no record to settle by, only the flag's hashes can show that nothing is half done."""
    _sweep(store.backend, unfinished.old)
    view = StoredView(store.backend)
    found = {path: version_of(view.read(path)) for path in unfinished.old}
    is_divisible = len(found) > 1 or not unfinished.atomic
    if not is_divisible or found in (unfinished.old, unfinished.new):
        return
    faults = []
    for path, version in found.items():
        states = {unfinished.old[path]: "is old", unfinished.new.get(path): "is new"}
        faults.append(Fault("unfinished", states.get(version, "is neither old nor new"), path=path))
    raise ConflictError(
        f"a transaction was cut short, and its record cannot be read from {unfinished.journal}",
        hint="Run any notewright command on this vault as the user, and on the machine, that it "
        f"belongs to. To keep the notes as they are, delete {store.flag.path}.",
        details=faults,
    )


def _sweep(backend: Backend, paths: Iterable[str]) -> None:
    backend.sweep({path.rpartition("/")[0] for path in paths})
