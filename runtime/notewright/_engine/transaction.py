"""The way of every call: lock, plan, check, then preview or commit."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from notewright._engine import approval, replies
from notewright._engine.call import Call, Context, Performed, Request
from notewright._engine.handlers import blaming_own_code
from notewright._engine.second_look import SecondLook
from notewright._engine.site import Site
from notewright._rules.surface_rules import Doubt, require_settled
from notewright._storage import pins
from notewright._storage.commit import Overtaken, commit
from notewright._storage.journal import Record
from notewright._storage.pins import Controls
from notewright._storage.plan import Change, Plan
from notewright._storage.recovery import recover
from notewright._storage.turn import Turn
from notewright._storage.undo import Merging, plan_undo
from notewright._storage.view import StoredView
from notewright.errors import (
    ConfigError,
    ConflictError,
    NotewrightError,
    ProtectedError,
    ValidationError,
)
from notewright.model import Json, folders_of
from notewright.results import Notice, ReadResult, Result, WriteResult

_PLANNING_AGAIN_SECONDS = 10.0
_NOT_EXECUTED = Notice(
    "preview_first", "nothing was written: an operation is preview-first, and execute was not given"
)


@dataclass
class _Attempt:
    """All that planning again starts anew."""

    retry: replies.Retry | None
    plan: Plan | None = None
    steps: list[WriteResult[Json]] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    has_preview_first: bool = False
    lacks_execute: bool = False
    performed: list[Performed] = field(default_factory=list)
    undoes: list[str] = field(default_factory=list)


class Transaction:
    """Operations planned each on top of the last, then previewed or committed as one."""

    def __init__(self, context: Context, controls: Controls) -> None:
        self.turn = Turn()
        self.is_preview = controls.execute is False
        self._context, self._controls = context, controls
        self._site: Site | None = None
        self._recovery_warnings: list[Notice] = []
        self._is_pinned = pins.is_pinned(controls)
        self._attempt = self._new_attempt()

    def join(self, site: Site) -> Plan:
        """Begin on `site`: take its lock unless this is a preview, and settle any crash."""
        attempt, controls = self._attempt, self._controls
        if attempt.plan is not None:
            if site is not self._site:
                raise ConfigError(f"a transaction cannot reach a second vault, {site.root}")
            return attempt.plan
        may_write = not site.restrictions.why_read_only()
        executes = may_write and not self.is_preview
        if executes or (may_write and site.has_unfinished_write()):
            self.turn.take(site.backend)
            self._recovery_warnings += [Notice("recovered", text) for text in recover(site)]
            if not executes:
                self.turn.release()
        earlier = None
        if executes and attempt.retry and controls.request_id:
            earlier = site.journal.reply_to(controls.request_id)
            earlier = attempt.retry.earlier = earlier or site.queue.reply_to(controls.request_id)
        stored = StoredView(site.backend)
        if controls.versions is not None and earlier is None:
            pins.require_versions(stored, controls.versions)
        self._site, attempt.plan = site, Plan(stored)
        return attempt.plan

    def call(self, request: Request) -> Call:
        """A call that sees the plan so far."""
        return Call(self._context, request, self.join)

    @contextmanager
    def running_plugins(self, given: object = None) -> Iterator[None]:
        """A crash of own code becomes `config`, and no error shows a secret of `given`."""
        try:
            with blaming_own_code(self._context.plugins):
                yield
        except NotewrightError as error:
            self._context.plugins.mask_error(error, given)
            raise

    def run(self, request: Request) -> Result:
        """Plan one operation, or read. The request's controls are those of this step alone."""
        with self.running_plugins(request.given):
            call = self.call(request)
            if request.operation.writes:
                return self._write(call, request)
            result = call.read()
            warnings = replies.masked(self._recovery_warnings, self._context.plugins)
            return ReadResult(result.data, warnings + result.warnings)

    def undo(self, site: Site, entry_ids: Sequence[str], merging: Merging | None) -> None:
        """Plan the reverse of transactions. No gate or schema holds for bytes that it restores."""
        plan, attempt = self.join(site), self._attempt
        if self._replayed(["undo"], " ".join(entry_ids)) is not None:
            return
        unmerged = plan_undo(site, plan, entry_ids, site.why_not_writable, merging)
        attempt.labels += [f"undo {entry_id}" for entry_id in entry_ids]
        attempt.undoes += entry_ids
        changes, warnings = plan.changes(), []
        if merging:
            attempt.has_preview_first = True
            look = SecondLook(self._context, site, plan.stored)
            with self.running_plugins():
                look.require_sound_merge(changes, unmerged)
                outcome = look.at(changes)
                merging.examine(outcome)
            warnings = outcome.warnings
        attempt.steps.append(self._preview(changes, None, warnings, {"undoes": entry_ids[0]}))

    def approve(self, site: Site, entry_id: str) -> WriteResult[Json]:
        """Commit a write that waits, in place of `finish`."""
        _require_writable(site)
        plan = self.join(site)
        look = SecondLook(self._context, site, plan.stored)
        with self.running_plugins():
            result = approval.release(site, plan, entry_id, look)
        return _with_warnings(result, self._recovery_warnings)

    def finish(
        self, *, single: bool, plan_again: Callable[[Transaction], object]
    ) -> WriteResult[Json]:
        """Commit, or describe what would be committed. A `single` operation lends its own data.

        `plan_again` repeats the operations, if the notes change before they are written.
        """
        if self.turn.was_given_up:
            self._start_over(plan_again)
        deadline = time.monotonic() + _PLANNING_AGAIN_SECONDS
        while True:
            try:
                return self._earlier_result() or self._conclude(single)
            except Overtaken as overtaken:
                if self._is_pinned or time.monotonic() > deadline:
                    raise overtaken.conflict from None
            self._start_over(plan_again)

    def _new_attempt(self) -> _Attempt:
        request_id = self._controls.request_id
        return _Attempt(replies.Retry(request_id) if request_id else None)

    def _start_over(self, plan_again: Callable[[Transaction], object]) -> None:
        self._attempt = self._new_attempt()
        if self._site is not None:
            self.join(self._site)
        plan_again(self)

    def _write(self, call: Call, request: Request) -> WriteResult[Json]:
        own, attempt = request.controls, self._attempt
        label = f"{request.pack.name} {request.operation.name}"
        joins = own.execute is not False
        earlier = self._replayed([label, call.base], request.given) if joins else None
        if earlier:
            return earlier
        self._is_pinned |= pins.is_pinned(own)
        is_asked = own.execute if self._controls.execute is None else self._controls.execute
        is_pinned = pins.is_pinned(own) or pins.is_pinned(self._controls)
        call.executes_unpinned = joins and bool(is_asked) and not is_pinned
        step, changes = call.write()
        if joins:
            self.join(call.site).apply_all(changes)
            attempt.has_preview_first |= call.holds_preview_first
            if call.is_preview_first:
                attempt.lacks_execute |= not own.execute
            attempt.performed += call.performed
            attempt.labels.append(label)
            attempt.steps.append(step)
            attempt.doubts += call.doubts
        else:
            require_settled(call.doubts, call.notes)
        return step

    def _replayed(self, call: Sequence[str], given: object) -> WriteResult[Json] | None:
        attempt = self._attempt
        earlier = attempt.retry.step(len(attempt.steps), call, given) if attempt.retry else None
        if earlier:
            attempt.steps.append(earlier)
        return earlier

    def _earlier_result(self) -> WriteResult[Json] | None:
        earlier = self._attempt.retry.result() if self._attempt.retry else None
        if earlier and earlier.id and self._site and self._site.journal.undone_by(earlier.id):
            message = f"this is the first result of {earlier.id}, which has been undone since"
            return _with_warnings(earlier, [Notice("undone", message)])
        return earlier

    def _conclude(self, single: bool) -> WriteResult[Json]:
        attempt, controls = self._attempt, self._controls
        if attempt.plan:
            with self.running_plugins():
                require_settled(attempt.doubts, attempt.plan)
        changes = attempt.plan.changes() if attempt.plan else []
        result = self._summary(changes, single)
        if self.is_preview or (attempt.lacks_execute and not controls.execute):
            result = replace(result, token=pins.token_for(self._context.now, changes))
            return result if self.is_preview else _with_warnings(result, [_NOT_EXECUTED])
        if self._site is None or attempt.plan is None or not attempt.steps:
            return replace(result, executed=True)
        self._require_allowed(self._site, attempt.plan, changes)
        return self._commit(self._site, attempt.plan, changes, result)

    def _summary(self, changes: Sequence[Change], single: bool) -> WriteResult[Json]:
        steps = self._attempt.steps
        warnings = list(self._recovery_warnings)
        results = []
        for step in steps:
            warnings += step.warnings
            results.append({"path": step.path, "action": step.action, "data": step.data})
        data = steps[0].data if single and steps else {"results": results}
        return self._preview(changes, steps[0].path if steps else None, warnings, data)

    def _preview(
        self, changes: Sequence[Change], subject: str | None, warnings: list[Notice], data: Json
    ) -> WriteResult[Json]:
        stored = self._attempt.plan.stored if self._attempt.plan else None
        return replies.preview(self._context.plugins, stored, changes, subject, warnings, data)

    def _require_allowed(self, site: Site, plan: Plan, changes: Sequence[Change]) -> None:
        controls = self._controls
        _require_writable(site)
        if controls.versions is not None:
            pins.require_listed(plan.stored, controls.versions, changes)
        if controls.token and controls.token != pins.token_for(self._context.now, changes):
            message = "the plan is not the one that was previewed"
            raise ConflictError(message, hint=pins.PREVIEW_AGAIN)
        needs_token = self._attempt.has_preview_first and site.restrictions.require_token
        if needs_token and not controls.token:
            message = "the settings require the token of a preview"
            hint = "Preview the call, then pass its token."
            raise ValidationError.one("required", message, field="token", hint=hint)

    def _commit(
        self, site: Site, plan: Plan, changes: Sequence[Change], preview: WriteResult[Json]
    ) -> WriteResult[Json]:
        attempt, entry_id = self._attempt, os.urandom(5).hex()
        result = replies.executed(preview, plan, entry_id if changes else None)
        if not changes and attempt.retry is None:
            return result
        record = Record(
            id=entry_id,
            label=", ".join(dict.fromkeys(attempt.labels)),
            changes=changes,
            folders=_new_folders(plan, changes),
            undoes=attempt.undoes,
            request_id=self._controls.request_id,
            reply=attempt.retry.reply(attempt.steps, result) if attempt.retry else None,
            caller=self._context.caller,
        )
        if changes and approval.is_needed(site, attempt.performed, is_undo=bool(attempt.undoes)):
            look = SecondLook(self._context, site, plan.stored)
            with self.running_plugins():
                return approval.hold(site, record, preview, look)
        late = commit(site, record, self._context.progress)
        return _with_warnings(result, [Notice("journal", text) for text in late])


def _require_writable(site: Site) -> None:
    reason = site.restrictions.why_read_only()
    if reason:
        raise ProtectedError(f"the vault is read-only: {reason}", hint="Previews still work.")


def _new_folders(plan: Plan, changes: Sequence[Change]) -> list[str]:
    holders: set[str] = set()
    for change in changes:
        if change.after is not None:
            holders.update(folders_of(change.path)[1:])
    return sorted(folder for folder in holders if plan.stored.kind_of(folder) is None)


def _with_warnings(result: WriteResult[Json], warnings: list[Notice]) -> WriteResult[Json]:
    return replace(result, warnings=(*result.warnings, *warnings)) if warnings else result
