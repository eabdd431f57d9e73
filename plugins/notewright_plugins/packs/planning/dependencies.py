"""Task ids and blockers, checked against the whole vault once a call's lines are in the plan."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from notewright.errors import suggestion
from notewright.plugin import ReadCall
from notewright_plugins.packs.planning.refusals import Refusals
from notewright_plugins.packs.planning.vault_tasks import vault_tasks
from notewright_plugins.packs.tasks.fields import FIELDS
from notewright_plugins.packs.tasks.line import TaskLine
from notewright_plugins.packs.tasks.settings import TaskSettings

_STEPS_SHOWN = 12


@dataclass(frozen=True)
class _Change:
    """What one input did to a task's id and blockers."""

    field: str
    old_id: str | None
    id: str | None
    new_blockers: Sequence[str]


class Dependencies:
    def __init__(self, call: ReadCall, settings: TaskSettings, refusals: Refusals) -> None:
        self._call, self._settings, self._refusals = call, settings, refusals
        self._changes: list[_Change] = []

    def values(self, line: TaskLine, given: Mapping[str, Any], field: str) -> dict[str, str | None]:
        """The fields to set on `line`. What they mean for other tasks waits for `check`."""
        values: dict[str, str | None] = {}
        blockers = self._ids(given.get("blockedBy") or (), f"{field}.blockedBy")
        if "blockedBy" in given:
            values["depends_on"] = ",".join(blockers) or None
        if "id" in given:
            values["id"] = next(iter(self._ids([given["id"] or ""], f"{field}.id")), None)
        if values:
            old = line.values.get("id")
            new_blockers = [each for each in blockers if each not in line.depends_on]
            self._changes.append(_Change(field, old, values.get("id", old), new_blockers))
        return values

    def check(self) -> None:
        if not self._changes:
            return
        holders: dict[str, list[str]] = defaultdict(list)
        waiting: dict[str, list[str]] = defaultdict(list)
        blockers: dict[str, list[str]] = defaultdict(list)
        for path, rows in vault_tasks(self._call, self._settings).rows.items():
            for row in rows:
                if row.id:
                    holders[row.id].append(f"{path}:{row.number}")
                    blockers[row.id] += row.depends_on
                for each in row.depends_on if row.state == "open" else ():
                    waiting[each].append(f"{path}:{row.number}")
        refuse = self._refusals.add
        for change in self._changes:
            field, old, own = change.field, change.old_id, change.id
            if own and own != old and len(holders.get(own, ())) > 1:
                refuse("id", f"{field}.id", f"{own} would be the id of {', '.join(holders[own])}")
            for each in change.new_blockers:
                if each not in holders:
                    message = f"no task has the id {each}{suggestion(each, holders)}"
                    refuse("blocker", f"{field}.blockedBy", message)
            if own and (own != old or change.new_blockers) and (cycle := _cycle(own, blockers)):
                steps = cycle if len(cycle) <= _STEPS_SHOWN else [*cycle[:_STEPS_SHOWN], "..."]
                refuse("cycle", f"{field}.blockedBy", f"makes a cycle: {' -> '.join(steps)}")
            if old and old not in holders and old in waiting:
                self._call.warn(
                    "dead_dependency",
                    f"the id {old} is gone, and no longer blocks {', '.join(waiting[old])}",
                )

    def _ids(self, given: Sequence[str], field: str) -> list[str]:
        ids = []
        for each in dict.fromkeys(filter(None, map(str.strip, given))):
            if re.fullmatch(FIELDS["id"].pattern, each):
                ids.append(each)
            else:
                message = f"{each!r} is not an id, which is ASCII letters, digits, - and _"
                self._refusals.add("id", field, message)
        return ids


def _cycle(start: str, blockers: Mapping[str, Sequence[str]]) -> list[str]:
    """The shortest way from `start` through blockers and back to it, if there is one."""
    reached_from: dict[str, str] = {}
    queue = [start]
    for current in queue:
        for blocker in blockers.get(current, ()):
            if blocker == start:
                way = [current]
                while way[-1] != start:
                    way.append(reached_from[way[-1]])
                return [*reversed(way), start]
            if blocker not in reached_from:
                reached_from[blocker] = current
                queue.append(blocker)
    return []
