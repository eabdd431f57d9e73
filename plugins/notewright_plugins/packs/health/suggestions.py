"""What a broken link may have meant."""

from __future__ import annotations

import re
from bisect import bisect_left
from difflib import get_close_matches
from functools import cached_property

from notewright.markdown import fold
from notewright_plugins.indexes.graph import Graph
from notewright_plugins.packs.health.history import is_audit_note

_NEIGHBOURS = 4
_LONGEST_NAME = 255
_SEPARATORS = str.maketrans("-_", "  ")


class Suggester:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._aliases = {
            fold(alias): path
            for path, source in reversed(list(graph.sources.items()))
            for alias in source.aliases
        }
        self._paths = {_key(path): path for path in graph.files[::-1] if not is_audit_note(path)}

    def for_target(self, target: str) -> str | None:
        """A wikilink to the note with that alias, that name in another folder, or a near name."""
        shortest, name = self._graph.resolver.shortest_target, target.removesuffix(".md")
        if path := self._aliases.get(fold(name)):
            return f"[[{shortest(path)}|{name}]]"
        key = _key(target)[:_LONGEST_NAME]
        path = self._paths.get(key) or self._paths.get(self._nearest(key))
        return f"[[{shortest(path)}]]" if path else None

    @cached_property
    def _sorted_names(self) -> tuple[list[str], list[str]]:
        return sorted(self._paths), sorted(key[::-1] for key in self._paths)

    def _nearest(self, key: str) -> str:
        """A slip leaves a name's start or its end, so only its neighbours in order are compared."""
        near: list[str] = []
        for names, step in zip(self._sorted_names, (1, -1), strict=True):
            place = bisect_left(names, key[::step])
            near += (n[::step] for n in names[max(0, place - _NEIGHBOURS) : place + _NEIGHBOURS])
        # Another day's note, or another chapter, is no slip of the hand.
        alike = {name for name in near if re.findall(r"\d+", name) == re.findall(r"\d+", key)}
        return next(iter(get_close_matches(key, sorted(alike), 1, 0.8)), "")


def _key(path: str) -> str:
    name = fold(path[path.rfind("/") + 1 :]).removesuffix(".md")
    return name.translate(_SEPARATORS) if "-" in name or "_" in name else name
