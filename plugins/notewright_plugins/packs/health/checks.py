"""What an audit finds."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from notewright.markdown import fold, heading_key
from notewright.model import is_note, matches_any
from notewright.plugin import ReadCall
from notewright_plugins.indexes.cached import cached_json
from notewright_plugins.indexes.graph import Graph, Source, read_leniently
from notewright_plugins.indexes.listing import excluded_by_app
from notewright_plugins.packs.health.history import is_audit_note
from notewright_plugins.packs.health.suggestions import Suggester
from notewright_plugins.packs.health.tags import tag_report
from notewright_plugins.packs.health.templates import templates_among

Item = TypeVar("Item")

_DAY = 86_400


class _Place(NamedTuple):
    """A link, as its number among those of the file `source`."""

    source: str
    number: int


class Audit:
    """Links from the whole vault count, but only the files in scope are reported on."""

    def __init__(self, call: ReadCall, graph: Graph) -> None:
        self._call, self._graph, self._arguments = call, graph, call.given
        self._is_excluded = excluded_by_app(call.notes)
        self._templates = templates_among(call, graph.files)
        self._sources = {p: each for p, each in graph.sources.items() if self._in_scope(p)}
        self._notes = {p: each for p, each in self._sources.items() if is_note(p)}

    def findings(self) -> dict[str, Any]:
        checks: dict[str, Callable[[], Any]] = {
            "orphans": self._orphans,
            "broken_links": self._broken_links,
            "broken_anchors": self._broken_anchors,
            "stubs": self._stubs,
            "stale": self._stale,
            "tags": lambda: tag_report(self._notes, self._arguments["limit"] or None),
        }
        chosen = set(self._arguments.get("checks") or checks)
        if "stale" in chosen and "stat" not in self._call.place.capabilities:
            chosen.remove("stale")
            self._call.warn(
                "no_times", "stale notes were not looked for: this backend gives no times"
            )
        faults = [fault for fault in self._graph.faults if self._in_scope(fault.path or "")]
        unread = {f.path for f in faults if f.code != "link" and is_note(f.path or "")}
        if not self._notes:
            self._call.warn(
                "no_notes", "there are no notes to audit; check the vault's path and `exclude`"
            )
        return {
            "total_notes": len(self._notes.keys() | unread),
            **{name: check() for name, check in checks.items() if name in chosen},
            "unreadable": self._listed(
                faults, lambda f: {"path": f.path, "reason": f.message, "line": f.line}
            ),
        }

    def _in_scope(self, path: str) -> bool:
        call, excluded = self._call, self._arguments.get("exclude")
        return not (
            (call.base and not path.startswith(f"{call.base}/"))
            or is_audit_note(path)
            or self._is_excluded(path)
            or path in self._templates
            or (excluded and matches_any(call.relative(path), excluded))
        )

    def _listed(self, found: Sequence[Item], shown: Callable[[Item], Any]) -> dict[str, Any]:
        items = [shown(each) for each in found[: self._arguments["limit"] or None]]
        return {"count": len(found), "items": items}

    @cached_property
    def _resolved(self) -> dict[str, list[str | None]]:
        resolve = self._graph.resolver.resolve
        return {
            path: [resolve(target, path) for target in source.targets]
            for path, source in self._graph.sources.items()
            if not is_audit_note(path)
        }

    @cached_property
    def _suggester(self) -> Suggester:
        return Suggester(self._graph)

    def _orphans(self) -> dict[str, Any]:
        linked = {to for path, found in self._resolved.items() for to in found if to != path}
        return self._listed([path for path in self._notes if path not in linked], str)

    def _broken_links(self) -> dict[str, Any]:
        broken = [
            _Place(path, number)
            for path in self._sources
            if None in self._resolved[path]
            for number, found in enumerate(self._resolved[path])
            if found is None
        ]
        # Those in properties come last: people often leave one there on purpose.
        broken.sort(key=lambda place: place.number < self._sources[place.source].in_properties)

        def shown(place: _Place) -> dict[str, Any]:
            item = self._link(place)
            return item | {"suggestion": self._suggester.for_target(item["target"])}

        return self._listed(broken, shown)

    def _broken_anchors(self) -> dict[str, Any]:
        anchored = [
            (_Place(path, number), to, part)
            for path, source in self._sources.items()
            for number, part in source.parts
            if (to := self._resolved[path][number]) and is_note(to)
        ]
        targets = sorted({to for _, to, _ in anchored})
        known = cached_json(self._call, "anchors", "1", _anchors, targets).answer if targets else {}
        broken = [
            (place, part)
            for place, to, part in anchored
            if to in known and not _has_anchor(known[to], part)
        ]
        return self._listed(broken, lambda found: self._link(found[0]) | {"anchor": found[1]})

    def _link(self, place: _Place) -> dict[str, Any]:
        source = self._sources[place.source]
        return {
            "source": place.source,
            "target": source.targets[place.number].removeprefix("/" * (not is_note(place.source))),
            "line": source.lines[place.number],
            "in_property": place.number < source.in_properties,
        }

    def _without_links(self) -> Iterator[tuple[str, Source]]:
        for path, note in self._notes.items():
            if note.words is not None and not (note.fault and note.fault[0] == "encoding"):
                yield path, note

    def _stubs(self) -> dict[str, Any]:
        counts = sorted((note.words or 0, path) for path, note in self._without_links())
        stubs = [each for each in counts if each[0] < self._arguments["stub_words"]]
        return self._listed(stubs, lambda stub: {"path": stub[1], "word_count": stub[0]})

    def _stale(self) -> dict[str, Any]:
        now, stats = self._call.now.timestamp(), self._graph.stats
        ages = [
            (now - stat.modified_ns / 1e9, path)
            for path, _ in self._without_links()
            if (stat := stats.get(path))
        ]
        # By whole days, so that the order does not hang on a backend's precision.
        stale = sorted(
            (-int(age // _DAY), path)
            for age, path in ages
            if age > self._arguments["stale_days"] * _DAY
        )
        return self._listed(stale, lambda old: {"path": old[1], "days_since_modified": -old[0]})


def _anchors(path: str, data: bytes) -> Any:
    """The place and level of each heading, by its key; and the block ids, each with its `^`."""
    note, _ = read_leniently(path, data)
    anchors: dict[str, list[tuple[int, int]]] = {f"^{name}": [] for name in note.markdown.blocks}
    for place, heading in enumerate(note.markdown.headings):
        anchors.setdefault(heading_key(heading.text), []).append((place, heading.level))
    return anchors


def _has_anchor(anchors: dict[str, list[tuple[int, int]]], part: str) -> bool:
    """Each further `#name` must be a later and deeper heading."""
    names = [name.strip() for name in part.split("#") if name.strip()]
    if len(names) == 1 and names[0].startswith(("^", "[^")):
        return names[0][0] == "[" or fold(names[0]) in anchors  # footnotes are not checked
    place, level = -1, 0
    for name in names:
        found = (each for each in anchors.get(heading_key(name), ()) if each[0] > place)
        place, level = next((each for each in found if each[1] > level), (-1, 0))
        if place < 0:
            return False
    return True
