"""`planning_overview`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import date
from functools import cache, cached_property
from typing import Any

from notewright.errors import UnreadableError
from notewright.markdown import Note, fold, wikilink
from notewright.model import Json, property_fields
from notewright.plugin import ReadCall
from notewright_plugins.packs.planning.description import WEIGHTS, describe, size_of
from notewright_plugins.packs.planning.layout import Layout, Owner
from notewright_plugins.packs.planning.periods import KINDS, Period, parse_period
from notewright_plugins.packs.planning.refusals import Refusals
from notewright_plugins.packs.planning.vault_tasks import Row, vault_tasks
from notewright_plugins.packs.tasks.line import TaskLine
from notewright_plugins.packs.tasks.settings import USUAL_SYMBOLS, TaskSettings
from notewright_plugins.sections import own_text as sections
from notewright_plugins.sections.headings import matching, split_level

_Found = tuple[str, Row]
_LIMIT = 100
# With the scope `period`, which an agent reads many times a day.
_SHORT_LIMITS = {"goals": 20, "parentGoals": 20, "scheduled": 40, "overdue": 15, "done": 5}
_PLACES_SHOWN = 5


def overview(call: ReadCall, given: Mapping[str, Json]) -> dict[str, Any]:
    arguments, layout, refusals = given, Layout(call), Refusals()
    wanted = {}
    with refusals.of("period"):
        period = parse_period(arguments["period"], call.now.date(), "period")
    for kind in ("project", "area"):
        if arguments.get(kind, "").strip():
            with refusals.of(kind):
                wanted[kind] = layout.find_owner(arguments[kind], [kind], kind).name
    refusals.raise_any()
    return _Overview(call, layout, period, wanted).data()


class _Overview:
    """`wanted` is the project and the area, if any, that tasks must belong to."""

    def __init__(
        self, call: ReadCall, layout: Layout, period: Period, wanted: Mapping[str, str]
    ) -> None:
        self._call, self._layout, self._period, self._wanted = call, layout, period, wanted
        self._settings = TaskSettings.of(call.notes)
        self._vault = vault_tasks(call, self._settings)
        self._today = call.now.date().isoformat()
        self._is_full = call.given["scope"] == "all"
        self._versions: dict[str, str] = {}
        self._omitted: dict[str, int] = {}
        self._owner_of = cache(layout.owner_of)
        self._owner_at = cache(layout.owner_at)
        self._by_line = cache(lambda path: {row.number: row for row in self._vault.rows[path]})
        self._fields_of = cache(self._read_fields)

    def data(self) -> dict[str, Any]:
        period, plan = self._period, self._layout.plan_path(self._period)
        lists = {
            "goals": self._goals([period]),
            "parentGoals": self._goals(period.parents),
            **self._sorted_out(),
        }
        load: Counter[str] = Counter()
        for _, row in lists["scheduled"]:
            load[row.state] += WEIGHTS[size_of(row.text)]
        others = lists.pop("openTasks")
        if self._is_full:
            lists["openTasks"] = self._without_goals(others)
        return {
            "period": period.name,
            "start": period.start.isoformat(),
            "end": period.end.isoformat(),
            **({"plan": plan} if self._call.notes.kind_of(plan) else {}),
            **{name: self._listed(name, found) for name, found in lists.items()},
            **({"omitted": self._omitted} if self._omitted else {}),
            "load": {"open": load["open"], "done": load["done"]},
            **(self._structure() if self._is_full else {}),
            "versions": self._versions,
        }

    @cached_property
    def _planned(self) -> list[_Found]:
        found = [
            (path, row)
            for path, rows in self._vault.rows.items()
            if self._layout.is_planned(path)
            for row in rows
            if row.state != "non_task"
        ]
        return self._of_wanted(found)

    def _of_wanted(self, found: list[_Found]) -> list[_Found]:
        if not self._wanted:
            return found
        return [each for each in found if self._is_wanted(self._owner_names(*each))]

    def _is_wanted(self, names: Mapping[str, str]) -> bool:
        return all(fold(names.get(kind, "")) == fold(name) for kind, name in self._wanted.items())

    def _goals(self, periods: Iterable[Period]) -> list[_Found]:
        heading = self._layout.options_of("planning.plan_period")["goals"]
        found: list[_Found] = []
        for path in map(self._layout.plan_path, periods):
            rows = [row for row in self._vault.rows.get(path, ()) if row.state != "non_task"]
            note = self._call.notes.note(path) if rows else None
            for lines in _lines_under(note, heading) if note else ():
                found += ((path, row) for row in rows if row.number in lines)
        return self._of_wanted(found)

    def _without_goals(self, found: Sequence[_Found]) -> list[_Found]:
        periods = map(self._layout.period_of, {path for path, _ in found})
        goals = {(path, row.number) for path, row in self._goals(filter(None, periods))}
        return [(path, row) for path, row in found if (path, row.number) not in goals]

    def _sorted_out(self) -> dict[str, list[_Found]]:
        """Each task is in one of these lists at most."""
        start, end = self._period.start.isoformat(), self._period.end.isoformat()
        lists: dict[str, list[_Found]] = {"scheduled": [], "overdue": [], "done": []}
        scheduled, overdue, done = lists.values()
        others: list[_Found] = []
        is_real, misdated = cache(_is_real), []
        for found in self._planned:
            path, row = found
            is_open, day, due = row.state == "open", row.scheduled or row.due, row.due
            if day and not (is_real(day) and is_real(due or day)):
                if is_open:
                    misdated.append(f"{path}:{row.number}")
                day = due = None
            if is_open and day and (day < start or (day > end and due and due < start)):
                overdue.append(found)
            elif day and (start <= day <= end or (due and start <= due <= end)):
                scheduled.append(found)
            elif is_open:
                others.append(found)
            elif row.state == "done" and row.done and start <= row.done <= end:
                done.append(found)
        for place in misdated[:_PLACES_SHOWN]:
            self._call.warn("bad_date", f"{place} has a date that is not in the calendar")
        if misdated[_PLACES_SHOWN:]:
            self._call.warn(
                "bad_date", f"{len(misdated) - _PLACES_SHOWN} more tasks have such a date"
            )
        for each in (scheduled, overdue, others):
            each.sort(key=lambda found: found[1].scheduled or found[1].due or "")
        return {**lists, "openTasks": others}

    def _listed(self, name: str, found: Sequence[_Found]) -> list[dict[str, Any]]:
        usual = _LIMIT if self._is_full else _SHORT_LIMITS[name]
        limit = self._call.given.get("limit", usual) or len(found)
        if len(found) > limit:
            self._omitted[name] = len(found) - limit
            self._call.warn(
                "more", f"{name} shows {limit} of {len(found)}; raise limit, or name a project"
            )
            # What slipped last is likelier to matter than what slipped a year ago.
            places = range(len(found))[:: -1 if name == "overdue" else 1]
            open_first = sorted(places, key=lambda place: found[place][1].state != "open")
            found = [found[place] for place in sorted(open_first[:limit])]
        return [self._task(path, row) for path, row in found]

    def _task(self, path: str, row: Row) -> dict[str, Any]:
        line = self._line(row)
        described, is_open = describe(line, self._settings.global_filter), row.state == "open"
        self._versions[path] = self._vault.versions[path]
        task = {
            "status": None if line.symbol in USUAL_SYMBOLS.values() else line.symbol,
            "owner": self._owner_names(path, row),
            "links": described.links,
            "tags": described.tags,
            "size": described.size,
            "priority": line.values.get("priority"),
            "start": line.values.get("start"),
            "scheduled": row.scheduled,
            "due": row.due,
            "doneOn": row.done,
            "slipped": is_open and any(d and d < self._today for d in (row.scheduled, row.due)),
            "recurrence": line.values.get("recurrence"),
            "id": row.id,
            "blockedBy": row.depends_on,
            "blocked": is_open and any(each in self._open_ids for each in row.depends_on),
            "blockId": line.block_id,
            "parent": described.parent,
            "parentLine": row.parent,
        }
        always = {"note": path, "line": row.number, "text": described.text, "state": row.state}
        return always | {key: value for key, value in task.items() if value}

    def _line(self, row: Row) -> TaskLine:
        return TaskLine.of(row.text, dataview=self._settings.dataview)

    @cached_property
    def _open_ids(self) -> set[str | None]:
        return {row.id for rows in self._vault.rows.values() for row in rows if row.state == "open"}

    def _owner(self, path: str, row: Row) -> Owner | None:
        """The note's owner; else the first that the task, or one that holds it, links to."""
        if owner := self._owner_of(path):
            return owner
        task: Row | None = row
        while task:
            has_links = "]]" in task.text or "](" in task.text
            for target in describe(self._line(task), "").links if has_links else ():
                linked = self._call.notes.resolve(target, path)
                if linked and (owner := self._owner_at(linked)):
                    return owner
            task = self._by_line(path).get(task.parent) if task.parent else None
        return None

    def _owner_names(self, path: str, row: Row) -> dict[str, str]:
        owner = self._owner(path, row)
        return self._names(owner) if owner else {}

    def _names(self, owner: Owner) -> dict[str, str]:
        area = self._fields_of(owner).get("area") if owner.kind == "workstream" else None
        link = wikilink(area)
        area = link.target.rpartition("/")[2].removesuffix(".md") if link else area
        names = {"project": owner.project, "area": area, owner.kind: owner.name}
        return {kind: name for kind, name in names.items() if name and isinstance(name, str)}

    def _read_fields(self, owner: Owner) -> dict[str, Any]:
        with suppress(UnreadableError):
            if note := self._call.notes.note(owner.path, download=False):
                return property_fields(self._call.pack.surfaces[owner.kind], note)
        return {}

    def _structure(self) -> dict[str, Any]:
        layout = self._layout
        owned = Counter(self._owner(*each) for each in self._planned if each[1].state == "open")
        totals: Counter[tuple[str, str]] = Counter()
        for holder, count in owned.items():
            for kind, name in self._names(holder).items() if holder else ():
                totals[kind, fold(name)] += count

        def entry(owner: Owner) -> dict[str, Any]:
            """A project's or an area's open tasks include those of its workstreams."""
            count = owned[owner] if owner.project else totals[owner.kind, fold(owner.name)]
            return {"name": owner.name, "note": owner.path, **self._fields_of(owner), "open": count}

        streams: dict[str, list[dict[str, Any]]] = {}
        for owner in layout.owners("workstream"):
            if self._is_wanted(self._names(owner)):
                streams.setdefault(fold(owner.project or ""), []).append(entry(owner))
        return {
            "projects": [
                {**entry(owner), "workstreams": streams.get(fold(owner.name), [])}
                for owner in layout.owners("project")
                if fold(owner.name) in streams or self._is_wanted(self._names(owner))
            ],
            "areas": [entry(o) for o in layout.owners("area") if self._is_wanted(self._names(o))],
            "plans": self._plans(),
        }

    def _plans(self) -> list[dict[str, str]]:
        """Those that overlap the period or lie ahead; a year of past days would say nothing."""
        found = ((self._layout.period_of(path), path) for path in self._layout.files(KINDS))
        plans = [(each, path) for each, path in found if each and each.end >= self._period.start]
        plans.sort(key=lambda plan: (KINDS.index(plan[0].kind), plan))
        return [{"period": each.name, "kind": each.kind, "note": path} for each, path in plans]


def _lines_under(note: Note, heading: str) -> list[range]:
    """The lines under each heading of this name, those of its subsections included."""
    spans = []
    for each in matching(sections.headings_of(note), split_level(heading)[1]):
        limit = sections.with_subsections(note, each).limit
        spans.append(range(note.line_at(each.start), note.line_at(limit - 1) + 1))
    return spans


def _is_real(day: str) -> bool:
    with suppress(ValueError):
        return bool(date.fromisoformat(day))
    return False
