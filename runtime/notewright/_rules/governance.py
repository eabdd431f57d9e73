"""Which packs' rules hold for a path. Rules belong to paths, so no operation gets round them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from notewright._storage.view import StoredView, View
from notewright.errors import Fault
from notewright.markdown._names import fold
from notewright.model import Vocabularies
from notewright.model._globs import matches_any
from notewright.model._path_templates import match_path
from notewright.model._stored import fits_match, surface_faults
from notewright.model._vault_paths import folders_of, is_hidden, is_note, join

if TYPE_CHECKING:
    from notewright._engine.call import Call
    from notewright.markdown._note import Note
    from notewright.markdown._resolver import Resolver
    from notewright.model._catalog import Pack, Surface

#: The one gate that also holds for notes elsewhere, which link to the paths that name it.
BOUNDARY_GATE = "link_boundary"
_NEVER_GRANTED = ("**/.obsidian", "**/.git", "**/.notewright")
_SEARCHED: WeakKeyDictionary[StoredView, dict[frozenset[str], bool]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Governor:
    """A pack, and the folder where its paths start."""

    pack: Pack
    base: str
    #: Gives the pack's own path for a real one, where symbolic links may lie between the two.
    spell: Callable[[str], str] | None = None

    def relative(self, path: str) -> str:
        """The pack's own path for one of the vault's."""
        return self.spell(path) if self.spell else path.removeprefix(f"{self.base}/")

    def faults(self, view: View, surface: Surface, note: Note) -> list[Fault]:
        """How `note` breaks the schema of one of the pack's surfaces, and its vocabularies."""
        return surface_faults(surface, self.relative(note.path), note, self.vocabularies(view))

    def vocabularies(self, view: View) -> Vocabularies:
        """The pack's vocabularies, as the notes of `view` list them."""
        return Vocabularies(self.pack, lambda path: view.note(view.locate(join(self.base, path))))


class Governance:
    """Answers are kept, so ask about a path once the plan holds its markers."""

    def __init__(self, call: Call) -> None:
        self._call = call
        self._symlinks = call.plan.stored.symlinks
        self._by_folder: dict[str, list[tuple[Pack, str]]] = {}
        self._governors: dict[str, list[Governor]] = {}
        self._by_path: dict[str, list[tuple[Governor, Surface]]] = {}
        self._markers: dict[tuple[int, str, str], list[str] | None] = {}

    @cached_property
    def planned_resolver(self) -> Resolver:
        """Of the planned files alone."""
        from notewright.markdown._resolver import Resolver

        return Resolver(self._call.plan.planned())

    @cached_property
    def may_have_boundaries(self) -> bool:
        """False if no folder can be closed to links, which costs less than resolving a link."""
        call, names = self._call, set()
        for pack in (call.pack, *call.site.packs.governing):
            if any(use.name == BOUNDARY_GATE for rule in pack.rules for use in rule.gates):
                name = fold(pack.marker[0]).partition("/")[0] if pack.marker else "*"
                if "*" in name or pack is call.pack:
                    return True
                names.add(name)
        planned = {name for path in call.plan.planned() for name in fold(path).split("/")}
        return bool(names & planned) or _has_any(call.plan.stored, frozenset(names))

    def governors(self, path: str) -> list[Governor]:
        """The called pack, projects' packs with no marker, and each pack marked above `path`.

        A pack comes once for each way in which symbolic links let it spell the path.
        """
        if path not in self._governors:
            self._governors[path] = self._find_governors(path)
        return self._governors[path]

    def _find_governors(self, path: str) -> list[Governor]:
        call, homes = self._call, self._homes(path)
        call.spellings.explore([(call.pack, call.base), *homes], path)
        found = {}
        for pack, base in homes:
            governor = Governor(pack, base)
            found[pack.fingerprint, base, governor.relative(path)] = governor
        for spelling in self._symlinks.spellings_of(path):
            for pack, folder in self._homes(spelling):
                base, relative = self._symlinks.real(folder), spelling.removeprefix(f"{folder}/")
                spell = partial(self._own_path, pack, base, {path: relative})
                found.setdefault((pack.fingerprint, base, relative), Governor(pack, base, spell))
        self._symlinks.record(call.site.state_folder)
        return list(found.values())

    def _own_path(self, pack: Pack, base: str, settled: dict[str, str], path: str) -> str:
        return settled.get(path) or self._call.spellings.own_path(pack, base, path)

    def _homes(self, spelling: str) -> list[tuple[Pack, str]]:
        """Each pack that governs this spelling of a path, and its base in that spelling."""
        parent = spelling.rpartition("/")[0]
        if parent not in self._by_folder:
            self._by_folder[parent] = list(self._find_homes(spelling))
        return self._by_folder[parent]

    def _find_homes(self, spelling: str) -> Iterator[tuple[Pack, str]]:
        call = self._call
        bases = {folder: self._symlinks.real(folder) for folder in folders_of(spelling)}
        yield from ((call.pack, folder) for folder, base in bases.items() if base == call.base)
        for pack in call.site.packs.governing:
            is_called = pack.fingerprint == call.pack.fingerprint
            for folder, base in bases.items():
                if is_called and base == call.base:
                    continue
                if self._is_base(pack, base, spelling.removeprefix(f"{folder}/")):
                    yield pack, folder

    def _is_base(self, pack: Pack, base: str, relative: str) -> bool:
        if not pack.marker:
            return not base
        if not self._may_be_marked(pack, base):
            return False
        return self._marker_files(pack, base, relative) is not None

    def surfaces(self, note: Note) -> list[tuple[Governor, Surface]]:
        """The surfaces that claim `note`. It may fit several."""
        return [each for each in self.surfaces_at(note.path) if fits_match(each[1], note)]

    def surfaces_at(self, path: str) -> list[tuple[Governor, Surface]]:
        """The surfaces whose paths fit, whatever the note there holds."""
        if path not in self._by_path:
            self._by_path[path] = self._find_surfaces(path)
        return self._by_path[path]

    def _find_surfaces(self, path: str) -> list[tuple[Governor, Surface]]:
        if not is_note(path) or is_hidden(path) or self._call.plan.stored.is_template(path):
            return []
        found: dict[tuple[int, str, str], tuple[Governor, Surface]] = {}
        for governor in self.governors(path):
            for surface in governor.pack.surfaces.values():
                if match_path(surface, governor.relative(path)) is not None:
                    key = (governor.pack.fingerprint, governor.base, surface.name)
                    found.setdefault(key, (governor, surface))
        return list(found.values())

    def why_protected(self, path: str) -> str | None:
        """Why this call may not change `path`, if it may not."""
        call = self._call
        if is_hidden(path) and (matches_any(path, _NEVER_GRANTED) or not self._is_granted(path)):
            return "hidden files and folders hold no notes"
        if path.startswith(".trash/"):
            return None  # what goes there is checked where it came from
        if reason := call.site.restrictions.why_not_writable(path):
            return reason
        for governor in self.governors(path):
            pack = governor.pack
            is_protected = matches_any(governor.relative(path), pack.protected)
            if is_protected and not self._is_granted_under(governor, path):
                return f"the {pack.name} pack protects it"
            if pack.protected_by:
                ask = call.context.plugins.find("handlers", pack.protected_by)
                if reason := ask(call, governor, path):
                    return str(reason)
        return None

    def _is_granted(self, path: str) -> bool:
        # The trash is at the root, wherever the pack's paths start.
        if path.startswith("."):
            return matches_any(path, self._call.operation.grants)
        return any(self._is_granted_under(governor, path) for governor in self.governors(path))

    def _is_granted_under(self, governor: Governor, path: str) -> bool:
        """A grant holds only from the base of the call that has it."""
        call = self._call
        is_at_home = governor.base == call.base
        return is_at_home and matches_any(governor.relative(path), call.operation.grants)

    def marked_by(self, path: str) -> Pack | None:
        """The pack for which `path` is the marker, if any."""
        for governor in self.governors(path):
            files = self._marker_files(governor.pack, governor.base, governor.relative(path))
            if files and path in files:
                return governor.pack
        return None

    @cached_property
    def _marked_by_the_plan(self) -> set[str]:
        """The packs for which the plan adds something with the name of a marker."""
        call, added = self._call, self._call.plan.added_names()
        return {
            pack.name
            for pack in (call.pack, *call.site.packs.governing)
            for marker in pack.marker
            if any(matches_any(name, marker.strip("/").split("/")[-1:]) for name in added)
        }

    def _may_be_marked(self, pack: Pack, base: str) -> bool:
        """A quick no for nearly every folder: the marker's first name is not there."""
        first = pack.marker[0].partition("/")[0] if pack.marker else ""
        if "*" in first or pack.name in self._marked_by_the_plan:
            return True
        return bool(self._call.plan.below.entries_named(base, first))

    def _marker_files(self, pack: Pack, base: str, relative: str) -> list[str] | None:
        """The files that mark `base` for `pack`, before or after the plan; None if unmarked."""
        if not pack.marker:
            return None
        child, is_folder, _ = relative.partition("/")
        key = (pack.fingerprint, base, child if is_folder and "*/" in "".join(pack.marker) else "")
        if key not in self._markers:
            plan = self._call.plan
            found = _marking(plan.below, pack, base, key[2])
            if found is None and pack.name in self._marked_by_the_plan:
                found = _marking(plan, pack, base, key[2])
            if found is not None and pack.marker_check:
                confirm = self._call.context.plugins.find("handlers", pack.marker_check)
                found = found if confirm(self._call, base, found) else None
            self._markers[key] = found
        return self._markers[key]


def _has_any(view: StoredView, names: frozenset[str]) -> bool:
    """Whether any folder holds something of one of these names. A transaction asks many times."""
    known = _SEARCHED.setdefault(view, {})
    waiting = [] if names in known or not names else [""]
    while waiting and not known.get(names):
        folder = waiting.pop()
        held = view.backend.entries_by_name(folder)
        known[names] = any(name in held for name in names)
        waiting += (
            join(folder, name)
            for entries in held.values()
            for name, kind in entries
            if kind == "folder" and name[0] != "."
        )
    return known.get(names, False)


def _marking(view: View, pack: Pack, base: str, child: str) -> list[str] | None:
    files: list[str] = []
    for marker in pack.marker:
        # A leading `*/` is the changed path's own folder, which spares listing its siblings.
        if marker.startswith("*/") and not child:
            return None
        names = marker.strip("/").split("/")
        folder = base
        if names[0] == "*":
            folder, names = view.stored.symlinks.real(join(base, child)), names[1:]
        found = list(_matching(view, folder, names, marker.endswith("/")))
        if not found:
            return None
        files += found
    return files


def _matching(view: View, folder: str, names: list[str], wants_folder: bool) -> Iterator[str]:
    name, *rest = names
    if "*" in name:
        entries = [e for e in view.list_folder(folder) if matches_any(fold(e.name), [name])]
    else:
        entries = list(view.entries_named(folder, name))
    for entry in entries:
        path, is_folder = join(folder, entry.name), entry.kind == "folder"
        target = view.stored.symlinks.target_of(path) if entry.kind == "link" else None
        if target is not None:
            path, is_folder = target, not target or view.kind_of(target) == "folder"
        if rest and is_folder:
            yield from _matching(view, path, rest, wants_folder)
        elif not rest and is_folder == wants_folder:
            yield path
