"""The one resolver: which file a link leads to, in Obsidian's order."""

from __future__ import annotations

import posixpath
import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence

from notewright.markdown._names import fold, link_key

_PUNCTUATION = re.compile(r"""[!"#$%&()*+,.:;<=>?@^`{|}~/\[\]\\]""")


class Resolver:
    """Thousands of files may share one name, so no answer is found by going through them all."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._by_name: dict[str, list[tuple[str, str]]] = {}
        for path in paths:
            folded = link_key(path)
            self._by_name.setdefault(folded.rpartition("/")[2], []).append((folded, path))
        self._from_anywhere: dict[str, str | None] = {}
        self._backwards: dict[str, list[tuple[str, str]]] = {}
        self._endings: dict[str, list[tuple[str, str]]] = {}
        self._nearest: dict[tuple[str, str], list[str]] = {}

    def resolve(self, target: str, source: str) -> str | None:
        """The file that a link to `target` in the note `source` opens."""
        if target in self._from_anywhere:
            return self._from_anywhere[target]
        if not target:
            return source
        wanted, named = self._named(link_key(target))
        if not named or (len(named) == 1 and ("/" not in wanted or wanted == named[0][0])):
            only = self._from_anywhere[target] = named[0][1] if named else None
            return only
        best = self._best(wanted, source)
        if "\xa0" in target:  # a path, as in a canvas, tells two files apart that a link cannot
            best = sorted(best, key=lambda path: fold(target) not in fold(f"/{path}"))
        return best[0] if best else None

    def is_tied(self, target: str, source: str) -> bool:
        """Whether two files rank alike, so that Obsidian may open either."""
        if not target or target in self._from_anywhere:
            return False
        return len(self._best(self._named(link_key(target))[0], source)) > 1

    def candidates(self, target: str, source: str) -> list[str]:
        """The files that `target` could mean, the one that Obsidian opens first."""
        first = self.resolve(target, source)
        if first is None or not target:
            return [first] if first else []
        folder = link_key(source.rpartition("/")[0])
        wanted = _from_root(self._named(link_key(target))[0], folder)
        others = sorted(
            (folded != wanted.removeprefix("/"), not folded.startswith(folder), len(path), path)
            for folded, path in self._ending_with(wanted.removeprefix("/"))
            if path != first and (wanted[0] != "/" or folded == wanted[1:])
        )
        return [first, *(ranked[-1] for ranked in others)]

    def shortest_target(self, path: str) -> str:
        """What a wikilink must say to reach `path` from anywhere."""
        name = path.rpartition("/")[2]
        alone = all(other == path for _, other in self._by_name.get(link_key(name), ()))
        target = name if alone else path
        # As map.png.md is by map.png.
        is_shadowed = "." in name[:-3] and link_key(name[:-3]) in self._by_name
        return target if is_shadowed else target.removesuffix(".md")

    def _named(self, wanted: str) -> tuple[str, list[tuple[str, str]]]:
        name = wanted.rpartition("/")[2]
        if "." in name and name in self._by_name:
            return wanted, self._by_name[name]
        return wanted + ".md", self._by_name.get(name + ".md", [])

    def _best(self, wanted: str, source: str) -> list[str]:
        """The files of the highest rank."""
        folder = link_key(source.rpartition("/")[0])
        wanted = _from_root(wanted, folder)
        whole = wanted.removeprefix("/")
        ending = self._ending_with(whole)
        exact = ending[bisect_left(ending, (whole,)) : bisect_left(ending, (whole + "\0",))]
        if exact or whole != wanted:
            return [path for _, path in exact]
        return self._shortest(wanted, folder) or self._shortest(wanted, "")

    def _shortest(self, wanted: str, folder: str) -> list[str]:
        if (wanted, folder) not in self._nearest:
            paths = [path for _, path in _starting_with(self._ending_with(wanted), folder)]
            least = min(map(len, paths), default=0)
            self._nearest[wanted, folder] = sorted(path for path in paths if len(path) == least)
        return self._nearest[wanted, folder]

    def _ending_with(self, wanted: str) -> list[tuple[str, str]]:
        """Obsidian compares plain strings here, with no regard for folder boundaries."""
        if wanted not in self._endings:
            name = wanted.rpartition("/")[2]
            if name not in self._backwards:
                named = self._by_name.get(name, ())
                self._backwards[name] = sorted((folded[::-1], path) for folded, path in named)
            found = _starting_with(self._backwards[name], wanted[::-1])
            self._endings[wanted] = sorted((backwards[::-1], path) for backwards, path in found)
        return self._endings[wanted]


def heading_key(text: str) -> str:
    """What a heading and a link to it must share: all but case, spacing and most punctuation."""
    return " ".join(_PUNCTUATION.sub(" ", fold(text)).split())


def _from_root(wanted: str, folder: str) -> str:
    """A relative target as a path. Climbing stops at the root."""
    if wanted.startswith(("./", "../")):
        return posixpath.normpath(posixpath.join("/", folder, wanted))[1:]
    return wanted


def _starting_with(rows: Sequence[tuple[str, str]], start: str) -> Sequence[tuple[str, str]]:
    return rows[bisect_left(rows, (start,)) : bisect_left(rows, (start + "\U0010ffff",))]
