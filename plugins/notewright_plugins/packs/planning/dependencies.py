"""Task ids and blockers, checked against the whole vault once a call's lines are in the plan."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from notewright.errors import suggestion
from notewright.plugin import ReadCall
from notewright_plugins.packs.planning.refusals import Refusals
from notewright_plugins.packs.planning.vault_tasks import Row, vault_tasks
from notewright_plugins.tasks.fields import FIELDS
from notewright_plugins.tasks.line import TaskLine
from notewright_plugins.tasks.settings import TaskSettings

if TYPE_CHECKING:
    from notewright_plugins.packs.planning.inputs import Changes

_STEPS_SHOWN = 12


@dataclass(frozen=True)
class _Change:
    """What one input did to a task's id and blockers."""

    field: str
    old_id: str | None
    id: str | None
    new_blockers: Sequence[str]


class _Graph:
    """By id: where the tasks that have it are, where open ones wait for it, and its blockers."""

    def __init__(self, rows_by_path: Mapping[str, Sequence[Row]]) -> None:
        self.holders: dict[str, list[str]] = defaultdict(list)
        self.waiting: dict[str, list[str]] = defaultdict(list)
        self.blockers: dict[str, list[str]] = defaultdict(list)
        for path, rows in rows_by_path.items():
            for row in rows:
                self._add(path, row)

    def _add(self, path: str, row: Row) -> None:
        place = f"{path}:{row.number}"
        if row.id:
            self.holders[row.id].append(place)
            self.blockers[row.id] += row.depends_on
        if row.state == "open":
            for blocker in row.depends_on:
                self.waiting[blocker].append(place)


class Dependencies:
    """Gathers what a call does to ids and blockers, to `check` it all at once."""

    def __init__(self, call: ReadCall, settings: TaskSettings, refusals: Refusals) -> None:
        self._call, self._settings, self._refusals = call, settings, refusals
        self._changes: list[_Change] = []

    def values(self, line: TaskLine, given: Changes, field: str) -> dict[str, str | None]:
        """The fields to set on `line`. What they mean for other tasks waits for `check`."""
        values: dict[str, str | None] = {}
        blockers = self._ids(given.get("blockedBy") or (), f"{field}.blockedBy")
        if "blockedBy" in given:
            values["depends_on"] = ",".join(blockers) or None
        if "id" in given:
            ids = self._ids([given["id"] or ""], f"{field}.id")
            values["id"] = ids[0] if ids else None
        if values:
            old = line.values.get("id")
            new_blockers = [each for each in blockers if each not in line.depends_on]
            self._changes.append(_Change(field, old, values.get("id", old), new_blockers))
        return values

    def check(self) -> None:
        """Refuse a repeated id, an unknown blocker or a cycle. Warn of a lost id that blocked."""
        if not self._changes:
            return
        graph = _Graph(vault_tasks(self._call, self._settings).rows)
        for change in self._changes:
            self._check_change(change, graph)

    def _check_change(self, change: _Change, graph: _Graph) -> None:
        refuse = self._refusals.add
        field, old, own = change.field, change.old_id, change.id
        if own and own != old and len(graph.holders.get(own, ())) > 1:
            refuse("id", f"{field}.id", f"{own} would be the id of {', '.join(graph.holders[own])}")
        for blocker in change.new_blockers:
            if blocker not in graph.holders:
                message = f"no task has the id {blocker}{suggestion(blocker, graph.holders)}"
                refuse("blocker", f"{field}.blockedBy", message)
        if own and (own != old or change.new_blockers):
            cycle = _cycle(own, graph.blockers)
            if len(cycle) > _STEPS_SHOWN:
                cycle = [*cycle[:_STEPS_SHOWN], "..."]
            if cycle:
                refuse("cycle", f"{field}.blockedBy", f"makes a cycle: {' -> '.join(cycle)}")
        if old and old not in graph.holders and old in graph.waiting:
            message = f"the id {old} is gone, and no longer blocks {', '.join(graph.waiting[old])}"
            self._call.warn("dead_dependency", message)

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
