"""The files that mark a folder as the base of a pack."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from notewright._storage.plan import Plan
from notewright._storage.view import View
from notewright.markdown import fold
from notewright.model import Pack, join_path, matches_any, name_of
from notewright.plugin import ReadCall


class Markers:
    """A marker counts if it is there before the plan or after it. Answers are kept."""

    def __init__(self, call: ReadCall, plan: Plan) -> None:
        self._call, self._plan = call, plan
        self._files: dict[tuple[int, str, str], list[str] | None] = {}
        self._is_planned: dict[int, bool] = {}

    def is_base(self, pack: Pack, base: str, relative: str) -> bool:
        """Whether the paths of `pack` start at `base`, for the path `relative` below it."""
        if not pack.marker:
            return not base
        return self._may_be_marked(pack, base) and self.files(pack, base, relative) is not None

    def files(self, pack: Pack, base: str, relative: str) -> list[str] | None:
        """The files that mark `base` for `pack`; None if it is unmarked."""
        if not pack.marker:
            return None
        child, is_folder, _ = relative.partition("/")
        if not (is_folder and "*/" in "".join(pack.marker)):
            child = ""
        key = (pack.fingerprint, base, child)
        if key not in self._files:
            self._files[key] = self._find(pack, base, child)
        return self._files[key]

    def _find(self, pack: Pack, base: str, child: str) -> list[str] | None:
        found = _marking(self._plan.before, pack, base, child)
        if found is None and self._may_be_planned(pack):
            found = _marking(self._plan, pack, base, child)
        if found is None or not pack.marker_check:
            return found
        confirm = self._call.plugins.marker_check(pack.marker_check, pack)
        return found if confirm(self._call, base, found) else None

    def _may_be_marked(self, pack: Pack, base: str) -> bool:
        """A quick no for nearly every folder: the marker's first name is not there."""
        first = pack.marker[0].partition("/")[0]
        if "*" in first or self._may_be_planned(pack):
            return True
        return bool(self._plan.before.entries_named(base, first))

    def _may_be_planned(self, pack: Pack) -> bool:
        """Whether the plan adds something with the name of one of the pack's markers."""
        if pack.fingerprint not in self._is_planned:
            names = [name_of(marker.strip("/")) for marker in pack.marker]
            found = any(matches_any(added, names) for added in self._added_names)
            self._is_planned[pack.fingerprint] = found
        return self._is_planned[pack.fingerprint]

    @cached_property
    def _added_names(self) -> set[str]:
        return self._plan.added_names()


def _marking(view: View, pack: Pack, base: str, child: str) -> list[str] | None:
    files: list[str] = []
    for marker in pack.marker:
        # A leading `*/` is the changed path's own folder, which spares listing its siblings.
        if marker.startswith("*/") and not child:
            return None
        names = marker.strip("/").split("/")
        folder = base
        if names[0] == "*":
            folder, names = view.stored.symlinks.real(join_path(base, child)), names[1:]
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
        path, is_folder = join_path(folder, entry.name), entry.kind == "folder"
        target = view.stored.symlinks.target_of(path) if entry.kind == "link" else None
        if target is not None:
            path, is_folder = target, not target or view.kind_of(target) == "folder"
        if rest and is_folder:
            yield from _matching(view, path, rest, wants_folder)
        elif not rest and is_folder == wants_folder:
            yield path
