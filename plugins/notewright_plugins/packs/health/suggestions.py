"""What a broken link may have meant."""

from __future__ import annotations

import re
from bisect import bisect_left
from difflib import get_close_matches
from functools import cached_property

from notewright.markdown import fold
from notewright.model import name_of
from notewright_plugins.indexes.graph import Graph
from notewright_plugins.packs.health.history import is_audit_note

_NEIGHBOURS = 4
_LONGEST_NAME = 255
_NUMBER = re.compile(r"\d+")


class Suggester:
    """Finds the file for a target that leads nowhere. Of several, the vault's first is taken."""

    def __init__(self, graph: Graph) -> None:
        self._resolver = graph.resolver
        self._aliases: dict[str, str] = {}
        for path, source in graph.sources.items():
            for alias in source.aliases:
                self._aliases.setdefault(fold(alias), path)
        self._paths: dict[str, str] = {}
        for path in graph.files:
            if not is_audit_note(path):
                self._paths.setdefault(_key(path), path)

    def for_target(self, target: str) -> str | None:
        """A wikilink to the note with that alias, that name in another folder, or a near name."""
        name = target.removesuffix(".md")
        path = self._aliases.get(fold(name))
        if path:
            return f"[[{self._resolver.shortest_target(path)}|{name}]]"
        key = _key(target)[:_LONGEST_NAME]
        path = self._paths.get(key) or self._paths.get(self._nearest(key))
        return f"[[{self._resolver.shortest_target(path)}]]" if path else None

    @cached_property
    def _names(self) -> list[str]:
        return sorted(self._paths)

    @cached_property
    def _names_backwards(self) -> list[str]:
        return sorted(name[::-1] for name in self._paths)

    def _nearest(self, key: str) -> str:
        """A slip leaves a name's start or its end, so only its neighbours in order are compared."""
        near = set(_neighbours(self._names, key))
        near.update(name[::-1] for name in _neighbours(self._names_backwards, key[::-1]))
        # Another day's note, or another chapter, is no slip of the hand.
        numbers = _NUMBER.findall(key)
        alike = sorted(name for name in near if _NUMBER.findall(name) == numbers)
        closest = get_close_matches(key, alike, n=1, cutoff=0.8)
        return closest[0] if closest else ""


def _neighbours(names: list[str], name: str) -> list[str]:
    place = bisect_left(names, name)
    return names[max(0, place - _NEIGHBOURS) : place + _NEIGHBOURS]


def _key(path: str) -> str:
    name = fold(name_of(path)).removesuffix(".md")
    return name.replace("-", " ").replace("_", " ")
