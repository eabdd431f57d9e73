"""The check that every plan passes: protected paths, immutability, schemas and gates."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from notewright._engine.staleness import warn_of_stale_packs
from notewright._rules.gates import Guard, exemption_hint, run_gates
from notewright._rules.governance import BOUNDARY_GATE
from notewright._storage.view import View
from notewright.errors import (
    Fault,
    GateError,
    ProtectedError,
    UnreadableError,
    ValidationError,
)
from notewright.markdown._names import name_fault
from notewright.markdown._note import Note
from notewright.model._globs import matches_any
from notewright.model._stored import with_computed
from notewright.model._vault_paths import folders_of, is_hidden, is_note

if TYPE_CHECKING:
    from notewright._engine.call import Call
    from notewright._rules.governance import Governor
    from notewright._storage.plan import Change
    from notewright.model._catalog import Surface, Use


def check_plan(call: Call) -> None:
    """Raises with all the faults of the plan. A gate's rewrites are laid into it."""
    warn_of_stale_packs(call)
    changes = call.plan.changes()
    vars(call).pop("governance", None)  # the plan may have added a marker since a handler asked
    _check(call, changes)
    # Lists follow the gates, so that an entry never repeats what a gate took out of its note.
    gone = list(_gone_from_lists(call, changes))
    if gone or any(surface.listed_in for surface in call.written.values()):
        checked = set(call.plan.changes())
        call.context.plugins.find("handlers", "upkeep.lists")(call, gone)
        _check(call, [each for each in call.plan.changes() if each not in checked], is_upkeep=True)


def _gone_from_lists(
    call: Call, changes: Sequence[Change]
) -> Iterator[tuple[Governor, Surface, Note]]:
    for change in changes:
        is_gone = change.after is None or (change.source and is_hidden(change.path))
        if is_gone and (old := _readable(call.plan.below, change.source or change.path)):
            yield from ((g, s, old) for g, s in call.governance.surfaces(old) if s.listed_in)


def _check(call: Call, changes: Sequence[Change], *, is_upkeep: bool = False) -> None:
    if faults := [fault for change in changes for fault in _protection_faults(call, change)]:
        raise ProtectedError.of(faults)
    invalid: list[Fault] = []
    refused: list[Fault] = []
    for change in changes:
        invalid += _name_faults(call, change)
        note = _readable(call.plan, change.path)
        if note is None:
            _refuse_unchecked_arrival(call, change)
            continue
        old = _readable(call.plan.below, change.source or change.path)
        checked, refusals = run_gates(call, note, _guards(call, change, note, old))
        if checked is not note:
            if surface := call.written.get(note.path):
                checked = with_computed(
                    surface, call.relative(note.path), checked, call.template_values
                )
            call.plan.put(checked, change.cause)
        for fault in refusals:
            if is_upkeep and fault.code.startswith("budget."):  # a full list never blocks a note
                call.warn(f"{fault} [{fault.code}]")
            else:
                refused.append(fault)
        if change.cause != "relink" or change.source:
            invalid += _new_schema_faults(call, checked, old)
    if refused:
        raise GateError.of(refused + invalid, hint=exemption_hint(call, refused))
    if invalid:
        raise ValidationError.of(invalid)


def gates_for(call: Call, note: Note) -> list[tuple[Governor, Use]]:
    """The gates that the packs governing `note` name for it."""
    claimed = call.governance.surfaces(note)
    named = [(governor, use) for governor, surface in claimed for use in surface.gates]
    return [*named, *_path_gates(call, note.path)]


def _path_gates(call: Call, path: str) -> Iterator[tuple[Governor, Use]]:
    for governor in [] if is_hidden(path) else call.governance.governors(path):
        for rule in governor.pack.rules:
            if matches_any(governor.relative(path), rule.paths):
                yield from ((governor, use) for use in rule.gates)


def _readable(view: View, path: str) -> Note | None:
    with suppress(UnreadableError):  # only a move can bring such a file into a plan
        return view.note(path) if is_note(path) else None
    return None


def _refuse_unchecked_arrival(call: Call, change: Change) -> None:
    """A note that cannot be read may move only where no rule holds that is new to it."""
    if not (change.source and is_note(change.path)):
        return
    if _rules_at(call, change.path) <= _rules_at(call, change.source):
        return
    try:
        Note.from_bytes(change.source, change.after or b"")
    except UnreadableError as error:
        hint = f"It cannot be checked against the rules of {change.path}. Save it as UTF-8 first."
        raise UnreadableError.of(error.details, hint=hint) from None


def _rules_at(call: Call, path: str) -> set[tuple[str, str, str]]:
    """The surfaces and gates that may hold for a note at `path`, each with its pack's base."""
    rules = {_gate_key(governor.base, use) for governor, use in _path_gates(call, path)}
    for governor, surface in call.governance.surfaces_at(path):
        rules.add((governor.base, governor.pack.name, surface.name))
    return rules


def _gate_key(base: str, use: Use) -> tuple[str, str, str]:
    return base, use.name, json.dumps(use.options, sort_keys=True) if use.options else ""


def _protection_faults(call: Call, change: Change) -> Iterator[Fault]:
    for path in change.old_state:
        if reason := call.governance.why_protected(path):
            yield Fault("protected", f"cannot be changed: {reason}", path=path)
    vacated = change.source or (change.path if change.after is None else None)
    if vacated and (pack := call.governance.marked_by(vacated)):
        message = f"marks where the {pack.name} pack's rules hold, and cannot be taken away"
        yield Fault("marker", message, path=vacated)
    old = _readable(call.plan.below, change.source or change.path)
    if old and (vacated or change.cause == "edit"):
        for _, surface in call.governance.surfaces(old):
            if surface.immutable:
                message = f"a {surface.name} note cannot be changed once it is written"
                yield Fault("immutable", message, path=old.path)


def _name_faults(call: Call, change: Change) -> Iterator[Fault]:
    if change.old_state[change.path] is None and not is_hidden(change.path):
        for path in (*folders_of(change.path)[1:], change.path):
            problem = name_fault(path.rpartition("/")[2])
            if problem and call.plan.below.kind_of(path) is None:
                yield Fault("name", problem, path=path)


def _guards(call: Call, change: Change, note: Note, old: Note | None) -> list[Guard]:
    held = gates_for(call, old) if old else []
    before = {_gate_key(governor.base, use): (governor.base, use) for governor, use in held}
    # An edit that drops `match` stays under the old surface's gates; a move leaves them behind.
    guards = (
        {} if change.source else {k: Guard(use, base, old) for k, (base, use) in before.items()}
    )
    for governor, use in gates_for(call, note):
        known = _gate_key(governor.base, use) in before or not change.source
        guards[_gate_key(governor.base, use)] = Guard(use, governor.base, old if known else None)
    for governor, use in _gates_of_targets(call, change, note, old):
        guards.setdefault(_gate_key(governor.base, use), Guard(use, governor.base, old))
    named = {guard.use.name for guard in guards.values()}
    own = [Guard(use, call.base, old) for use in call.operation.gates if use.name not in named]
    return [
        guard
        for guard in (*guards.values(), *own)
        if change.cause != "relink"
        or guard.baseline is None
        or call.context.plugins.gate(guard.use.name).guards_links
    ]


def _gates_of_targets(
    call: Call, change: Change, note: Note, old: Note | None
) -> Iterator[tuple[Governor, Use]]:
    """The boundaries of what a note newly links to, or has left: no marker need lie above it."""
    if is_hidden(note.path):
        return
    paths = {change.source} if change.source else set()
    added = _targets(note)
    if added and old and not change.source:
        added -= _targets(old)
    yield from _boundaries(call, note, added, paths)


def boundaries_linked_by(call: Call, note: Note) -> Iterator[tuple[Governor, Use]]:
    """The boundaries of all that a stored note links to."""
    return _boundaries(call, note, _targets(note), set())


def _boundaries(
    call: Call, note: Note, targets: set[str], paths: set[str]
) -> Iterator[tuple[Governor, Use]]:
    if targets and call.governance.may_have_boundaries:  # only then is the vault listed
        # The stored vault's resolver serves a whole transaction; the gate settles which is meant.
        resolvers = call.plan.stored.resolver, call.governance.planned_resolver
        paths |= {p for each in resolvers for t in targets for p in each.candidates(t, note.path)}
    for path in sorted(paths):
        for governor, use in _path_gates(call, path):
            if use.name == BOUNDARY_GATE:
                yield governor, use


def _targets(note: Note) -> set[str]:
    if not any(mark in note.text for mark in ("[[", "](", "]:")):
        return set()
    return {link.target for link in (*note.markdown.links, *note.markdown.definitions)} - {""}


def _new_schema_faults(call: Call, note: Note, old: Note | None) -> Iterator[Fault]:
    claimed_before = call.governance.surfaces(old) if old else []
    claimed = call.governance.surfaces(note)
    for governor, surface in claimed:
        faults = governor.faults(call.plan, surface, note)
        if faults and old and any(each is surface for _, each in claimed_before):
            old_governor = next(each for each, known in claimed_before if known is surface)
            had = {_gist(f) for f in old_governor.faults(call.plan, surface, old)}
            faults = [fault for fault in faults if _gist(fault) not in had]
        if len(claimed) > 1 and surface is not call.written.get(note.path):
            faults = [replace(f, message=f"as a {surface.name} note: {f.message}") for f in faults]
        yield from faults


def _gist(fault: Fault) -> tuple[str, str]:
    """A fault without its place in a list, which an insertion above it shifts."""
    return fault.code, fault.message.replace(
        fault.field or "", (fault.field or "").partition("[")[0], 1
    )
