"""The way of every call: lock, plan, check, then preview or commit."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from notewright._engine import replies
from notewright._engine.call import Call, Context
from notewright._rules.masking import mask, mask_error
from notewright._storage import pins
from notewright._storage.pins import Controls
from notewright._storage.plan import Change, Plan
from notewright._storage.turn import Turn
from notewright._storage.view import StoredView
from notewright.errors import (
    ConfigError,
    ConflictError,
    NotewrightError,
    ProtectedError,
    ValidationError,
)
from notewright.markdown._note import version_of
from notewright.model._vault_paths import folders_of
from notewright.results import ReadResult, WriteResult

if TYPE_CHECKING:
    from notewright._engine.engine import Engine
    from notewright._engine.site import Site
    from notewright._storage.journal import Record
    from notewright.model._catalog import Operation, Pack

_PLANNING_AGAIN_SECONDS = 10.0


def is_preview_first(operation: Operation, given: Any) -> bool:
    if isinstance(operation.preview_first, bool):
        return operation.preview_first
    mode = given.get("mode") if isinstance(given, Mapping) else None
    return str(mode).strip().lower() in operation.preview_first


class Transaction:
    """Operations planned each on top of the last, then previewed or committed as one."""

    def __init__(self, engine: Engine, controls: Controls) -> None:
        self.turn = Turn()
        self.is_preview = controls.execute is False
        self._engine, self._controls = engine, controls
        self._now = controls.pinned_clock or engine.clock().replace(microsecond=0)
        self._mask = partial(mask, engine.plugins)
        self._site: Site | None = None
        self._warnings: list[str] = []
        self._is_pinned = controls.versions is not None or bool(controls.token)
        self._forget_plan()

    def _forget_plan(self) -> None:
        self._plan: Plan | None = None
        self._labels: list[str] = []
        self._fingerprints: list[str] = []
        self._has_preview_first = self._lacks_approval = False
        self._earlier: Mapping[str, Any] | None = None
        self._undone: Record | None = None
        self.steps: list[WriteResult[Any]] = []

    def join(self, site: Site) -> Plan:
        """Begin on `site`: take its lock unless this is a preview, and settle any crash."""
        if self._plan is not None:
            if site is not self._site:
                raise ConfigError(f"a transaction cannot reach a second vault, {site.root}")
            return self._plan
        controls, read_only = self._controls, site.restrictions.why_read_only()
        executes = controls.execute is not False and not read_only
        if executes or (not read_only and site.has_unfinished_write()):
            from notewright._storage.recovery import recover

            self.turn.take(site.backend)
            self._warnings += recover(site)
            if not executes:
                self.turn.release()
        if executes and controls.request_id:
            self._earlier = site.journal.reply_to(controls.request_id)
        plan = Plan(StoredView(site.backend))
        if controls.versions is not None and self._earlier is None:
            pins.require_versions(plan.stored, controls.versions)
        self._site, self._plan = site, plan
        return plan

    def run(
        self, pack: Pack, operation: Operation, given: Any, own: Controls, model: Any = None
    ) -> Any:
        """Plan one operation, or read. `own` are its controls as one step of several."""
        try:
            call = self._call(pack, operation, own)
            call.model = model
            if operation.writes:
                return self._write(call, given, own)
            data = call.perform(given)
            return ReadResult(
                {} if data is None else data, self._masked(self._warnings + call.warnings)
            )
        except NotewrightError as error:
            mask_error(self._engine.plugins, error, given)
            raise

    def undo(self, site: Site, entry_id: str) -> None:
        """Plan the reverse of a transaction. It restores bytes, so no gate or schema holds."""
        from notewright._storage.undo import plan_undo

        plan = self.join(site)
        if self._replay("undo", given=entry_id) is None:
            self._undone = plan_undo(site, plan, entry_id)
            self._labels.append(f"undo {entry_id}")
            self.steps.append(self._result(plan.changes(), None, [], {"undoes": entry_id}))

    def finish(
        self, *, single: bool, plan_again: Callable[[Transaction], object]
    ) -> WriteResult[Any]:
        """Commit, or describe what would be committed. A `single` operation lends its own data.

        `plan_again` repeats the operations, if the notes change before they are written.
        """
        from notewright._storage.commit import Overtaken

        if self.turn.was_given_up:
            self._start_over(plan_again)
        deadline = time.monotonic() + _PLANNING_AGAIN_SECONDS
        while True:
            try:
                return self._conclude(single)
            except Overtaken as overtaken:
                if self._is_pinned or time.monotonic() > deadline:
                    raise overtaken.conflict from None
            self._start_over(plan_again)

    def _start_over(self, plan_again: Callable[[Transaction], object]) -> None:
        self._forget_plan()
        if self._site is not None:
            self.join(self._site)
        plan_again(self)

    def _conclude(self, single: bool) -> WriteResult[Any]:
        if self._earlier is not None:
            if self._fingerprints != self._earlier["calls"]:
                raise self._reused_id()
            earlier = replies.replayed(self._earlier["result"])
            if self._site and earlier.id and self._site.journal.undone_by(earlier.id):
                warning = f"this is the first result of {earlier.id}, which has been undone since"
                return replace(earlier, warnings=(*earlier.warnings, warning))
            return earlier
        changes = self._plan.changes() if self._plan else []
        first = self.steps[0] if self.steps else None
        summaries = [{"path": s.path, "action": s.action, "data": s.data} for s in self.steps]
        result = self._result(
            changes,
            first.path if first else None,
            [*self._warnings, *(warning for step in self.steps for warning in step.warnings)],
            first.data if single and first else {"results": summaries},
        )
        controls = self._controls
        if controls.execute is False or (self._lacks_approval and not controls.execute):
            notice = (
                "nothing was written: an operation is preview-first, and execute was not given",
            )
            warnings = result.warnings + notice * (controls.execute is None)
            return replace(result, token=pins.token_for(self._now, changes), warnings=warnings)
        if self._site is None or self._plan is None or first is None:
            return replace(result, executed=True)
        self._require_approval(self._site, self._plan, changes)
        return self._commit(self._site, self._plan, changes, result)

    def _call(self, pack: Pack, operation: Operation, own: Controls) -> Call:
        engine, controls = self._engine, self._controls
        asked = own.execute if controls.execute is None else controls.execute
        context = Context(
            engine.settings,
            engine.plugins,
            self._now,
            engine.caller,
            site=None,
            pinned=own.versions is not None
            or controls.versions is not None
            or bool(controls.token),
            progress=engine.progress,
            executes=bool(asked) and own.execute is not False,
        )
        try:
            site, base = engine.place(pack)
        except ConfigError as error:
            if not operation.vault_optional:
                raise
            return Call(replace(context, no_vault=error), pack, operation, None, "")
        return Call(replace(context, site=site), pack, operation, Plan(self.join(site)), base)

    def _write(self, call: Call, given: Any, own: Controls) -> WriteResult[Any]:
        from notewright._rules.check import check_plan

        if own.token or own.request_id:
            message = "give token and request_id to the transaction, not to one of its operations"
            raise ValidationError.one("misplaced", message)
        label = f"{call.pack.name} {call.operation.name}"
        if own.execute is not False and (earlier := self._replay(label, call.base, given=given)):
            return earlier
        if own.versions is not None:
            self._is_pinned = True
            pins.require_versions(call.plan.stored, own.versions)
        data = call.perform(given)
        check_plan(call)
        changes = call.plan.changes()
        if own.versions is not None:
            pins.require_listed(call.plan.stored, own.versions, changes)
        step = self._result(changes, call.subject, call.warnings, {} if data is None else data)
        if own.execute is not False and self._plan is not None:
            for change in changes:
                self._plan.apply(change)
            if is_preview_first(call.operation, given):
                self._has_preview_first = True
                self._lacks_approval |= not own.execute
            self._labels.append(label)
            self.steps.append(step)
        return step

    def _replay(self, *call: str, given: Any) -> WriteResult[Any] | None:
        """Note this call; if its `request_id` has been answered, the answer that it had."""
        if not self._controls.request_id:
            return None
        del self._fingerprints[len(self.steps) :]  # of a call that failed
        self._fingerprints.append(replies.fingerprint(*call, given=given))
        if self._earlier is None:
            return None
        if self._fingerprints != self._earlier["calls"][: len(self._fingerprints)]:
            raise self._reused_id()
        self.steps.append(replies.replayed(self._earlier["steps"][len(self.steps)]))
        return self.steps[-1]

    def _reused_id(self) -> NotewrightError:
        message = f"the request_id {self._controls.request_id!r} was used before, with other input"
        return ConflictError.one("request_id", message, field="request_id", hint="Use a new id.")

    def _masked(self, warnings: Sequence[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(map(self._mask, warnings)))

    def _result(
        self, changes: Sequence[Change], subject: str | None, warnings: Sequence[str], data: Any
    ) -> WriteResult[Any]:
        path = subject or (changes[0].path if changes else None)
        own = next((change for change in changes if path in change.old_state), None)
        touched = [each for change in changes for each in change.old_state]
        stored = self._plan.stored if self._plan else None
        return WriteResult(
            executed=False,
            id=None,
            path=path,
            action=own.action if own else "updated" if changes else "unchanged",
            changes=replies.note_changes(changes, self._mask),
            versions={
                p: version_of(stored.read(p)) for p in touched or filter(None, [path]) if stored
            },
            token=None,
            warnings=self._masked(warnings),
            data=data,
        )

    def _require_approval(self, site: Site, plan: Plan, changes: Sequence[Change]) -> None:
        controls = self._controls
        if reason := site.restrictions.why_read_only():
            raise ProtectedError(f"the vault is read-only: {reason}", hint="Previews still work.")
        if controls.versions is not None:
            pins.require_listed(plan.stored, controls.versions, changes)
        if controls.token and controls.token != pins.token_for(self._now, changes):
            raise ConflictError(
                "the plan is not the one that was previewed", hint=pins.PREVIEW_AGAIN
            )
        if self._has_preview_first and not controls.token and site.restrictions.require_token:
            raise ValidationError.one(
                "required",
                "the settings require the token of a preview",
                field="token",
                hint="Preview the call, then pass its token.",
            )

    def _commit(
        self, site: Site, plan: Plan, changes: Sequence[Change], preview: WriteResult[Any]
    ) -> WriteResult[Any]:
        from notewright._storage.apply import restore_surroundings
        from notewright._storage.commit import commit
        from notewright._storage.journal import Record

        entry_id, request_id = os.urandom(5).hex(), self._controls.request_id
        versions = {path: version_of(plan.read(path)) for path in preview.versions}
        result = replace(
            preview, executed=True, id=entry_id if changes else None, versions=versions
        )
        if not changes and not request_id:
            return result
        reply = None
        if request_id:
            steps = [step.to_json() for step in self.steps]
            reply = {
                "calls": self._fingerprints[: len(steps)],
                "steps": steps,
                "result": result.to_json(),
            }
        holders = {
            folder for c in changes if c.after is not None for folder in folders_of(c.path)[1:]
        }
        folders = sorted(folder for folder in holders if plan.stored.kind_of(folder) is None)
        label = ", ".join(dict.fromkeys(self._labels))
        undoes = self._undone.id if self._undone else None
        late = commit(site, Record(entry_id, label, changes, folders, undoes, request_id, reply))
        if self._undone:
            restore_surroundings(site.backend, self._undone)
        return replace(result, warnings=(*result.warnings, *late)) if late else result
