"""Which writes need a person's yes, and how one waits for it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from notewright import _limits
from notewright._engine import replies
from notewright._engine.call import Performed
from notewright._engine.second_look import SecondLook, broken_rule
from notewright._engine.site import Site
from notewright._storage.commit import Overtaken, commit
from notewright._storage.journal import Record
from notewright._storage.plan import Plan
from notewright._storage.undo import drift, plan_recorded
from notewright.errors import (
    BackendError,
    ConfigError,
    ConflictError,
    LimitError,
    NotFoundError,
    suggestion,
)
from notewright.model import Json, JsonObject, Pack
from notewright.results import Notice, WriteResult

_WAITING = "waiting"
_ANEW = "Nothing was changed. The write must be made anew."


def is_needed(site: Site, writes: Sequence[Performed], *, is_undo: bool) -> bool:
    """An undo always does: it can delete a note, or bring back what a person took out."""
    settings = site.restrictions.approval
    if not settings or is_undo:
        return bool(settings)
    listed = [entry for each in settings if isinstance(each, list) for entry in each]
    _require_known(listed, site, [write.pack for write in writes])
    chosen = {_plain(entry) for entry in listed}
    for pack, operation, is_preview_first in writes:
        for name in _names_of(pack, operation):
            if chosen & {_plain(name), _plain(f"{pack.name}.{name}")}:
                return True
        if is_preview_first and (True in settings or _plain(pack.name) in chosen):
            return True
    return False


def hold(
    site: Site, record: Record, preview: WriteResult[Json], look: SecondLook
) -> WriteResult[Json]:
    """Put a planned write into the queue, and give the result that says so."""
    excused = sorted({broken_rule(fault) for fault in look.objections(record.changes)})
    record = replace(record, reply={**(record.reply or {}), "excused": excused})
    entry_id = _waiting_twin(site, record) or record.id
    message = (
        f"nothing was written yet: the write {entry_id} waits for a person, who can approve it "
        f'at a terminal with: notewright review --vault "{site.root}"'
    )
    warnings = (*preview.warnings, Notice(_WAITING, message))
    result = replace(preview, waiting=entry_id, warnings=warnings)
    if entry_id == record.id:
        clears = [change.clears for change in record.changes]  # which a journal does not keep
        reply = {**(record.reply or {}), **replies.kept(result), "clears": clears}
        site.queue.begin(replace(record, reply=reply), done=True)
    return result


def release(site: Site, plan: Plan, entry_id: str, look: SecondLook) -> WriteResult[Json]:
    """Commit the very bytes that were held. Nothing is planned anew, so nothing can differ."""
    record = waiting(site, entry_id)
    if drifted := drift(plan, record.changes, "since this write was planned"):
        raise ConflictError.of(drifted, hint=_ANEW)
    plan_recorded(plan, record.changes, site.why_not_writable)
    reply: dict[str, Any] = dict(record.reply or {})
    excused = set(reply.pop("excused", ()))
    objections = look.objections(record.changes)
    if new := [fault for fault in objections if broken_rule(fault) not in excused]:
        raise ConflictError.of(new, hint=f"This was not so when the write was planned. {_ANEW}")
    cleared = zip(record.changes, reply.pop("clears"), strict=True)
    changes = [replace(change, clears=folder) for change, folder in cleared]
    held = replies.result_in(reply)
    warnings = tuple(each for each in held.warnings if each.code != _WAITING)
    result = replies.executed(replace(held, warnings=warnings), plan, entry_id)
    for_retries = {**reply, **replies.kept(result)} if record.request_id else None
    try:
        late = commit(site, replace(record, changes=changes, reply=for_retries))
    except Overtaken as overtaken:
        raise overtaken.conflict from None
    _drop_made(site, entry_id)
    return replace(result, warnings=(*warnings, *(Notice("journal", text) for text in late)))


def queued(site: Site) -> list[JsonObject]:
    """The writes that wait, newest first."""
    entries = site.queue.history(0)
    return [entry for entry in entries if not _drop_if_made(site, str(entry["id"]))]


def waiting(site: Site, entry_id: str) -> Record:
    """The write that waits under this id. Raises `not_found`."""
    record = site.queue.find(entry_id)
    if record is None or _drop_if_made(site, entry_id):
        hint = "It may have been approved or rejected already: see the history."
        raise NotFoundError(f"no write {entry_id!r} is waiting", hint=hint)
    return record


def _drop_if_made(site: Site, entry_id: str) -> bool:
    """An approval that was cut short after its commit leaves the write in the queue."""
    if site.journal.find(entry_id) is None:
        return False
    _drop_made(site, entry_id)
    return True


def _drop_made(site: Site, entry_id: str) -> None:
    with suppress(BackendError):  # the notes are written, so the next look at the queue tries again
        site.queue.drop(entry_id)


def _waiting_twin(site: Site, record: Record) -> str | None:
    """The id of a waiting write that is this very one, so that nobody is asked twice."""
    entries = queued(site)
    actions = [{"path": change.path, "action": change.action} for change in record.changes]
    for entry in entries:
        if entry["changes"] == actions:
            other = site.queue.find(str(entry["id"]))
            if other and _essence(other) == _essence(record):
                return other.id
    if len(entries) >= _limits.WAITING_WRITES:
        message = f"{len(entries):,} writes wait for approval already"
        raise LimitError(message, hint="A person must run `notewright review`.")
    return None


def _essence(record: Record) -> tuple[object, ...]:
    changes = [(change.old_state, change.new_state) for change in record.changes]
    excused = (record.reply or {}).get("excused")
    return record.caller, record.label, record.request_id, changes, excused


def _names_of(pack: Pack, name: str) -> list[str]:
    """To list a surface's write is to list its update, which could else make the same change."""
    operation = pack.all_operations.get(name)
    if operation and operation.kind == "update":
        return [name, f"write_{operation.surface}"]
    return [name]


def _plain(name: str) -> str:
    """One spelling for `notes.edit_note`, its command `notes edit-note`, and its tool."""
    return re.sub(r"[-. ]+", "_", name.strip().lower())


def _require_known(listed: Sequence[str], site: Site, called: Sequence[Pack]) -> None:
    """A slip in the list must not leave writes unasked."""
    known = {*site.packs, *(pack.name for pack in called)}
    if not {*listed} <= known:  # only then are the catalogs read
        known.update(_operation_names([*called, *site.packs.values()]))
    plain = {_plain(name) for name in known}
    for entry in listed:
        if _plain(entry) not in plain:
            close = suggestion(entry, known)
            raise ConfigError(
                f"the setting approval lists {entry!r}, which is no pack or write here{close}",
                hint="Mend it. List a project's pack in its own settings, or bind that project.",
            )


def _operation_names(packs: Sequence[Pack]) -> Iterator[str]:
    for pack in packs:
        for name, operation in pack.all_operations.items():
            if operation.writes:
                yield from (name, f"{pack.name}.{name}")
