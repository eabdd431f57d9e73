"""Checking a plan, and then letting features bring other notes up to date with it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from notewright._rules.check import Checker
from notewright._storage.plan import Change, Plan
from notewright.plugin import SurfaceChange, WriteCall


def check_and_keep_up(call: WriteCall, plan: Plan, rules: Checker) -> None:
    """Features follow the gates, so that a list never repeats what a gate took out of a note."""
    changes = plan.changes()
    rules.check(changes)
    with_features = [
        each for each in _surface_changes(call, plan, rules, changes) if each.surface.features
    ]
    if not with_features:
        return
    checked = set(plan.changes())
    for change in with_features:
        for name, options in change.surface.features.items():
            call.plugins.feature(name, change.governor.pack, options).keep_up(call, change, options)
    rules.check([change for change in plan.changes() if change not in checked], is_upkeep=True)


def _surface_changes(
    call: WriteCall, plan: Plan, rules: Checker, changes: Sequence[Change]
) -> Iterator[SurfaceChange]:
    yield from rules.taken_away(changes)
    for path, surface in plan.written.items():
        note = plan.note(path) if surface.features else None
        if note is not None:
            yield SurfaceChange(call.governor, surface, plan.before.note(path), note)
