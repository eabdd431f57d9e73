"""The symbolic links that a call has met, and the other spellings that they give a path."""

from __future__ import annotations

import json
import os
import posixpath
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from notewright.errors import NotewrightError
from notewright.plugin._backend import Backend

_RECORD = "symlinks.json"
# Links may form a ring, and then a path has no end of spellings.
_MOST_LINKS_IN_A_SPELLING = 3
# On the coarsest disks, a second change this soon after another leaves a folder's time the same.
_CLOCK_TICK_NS = 2_000_000_000


@dataclass
class _Record:
    """What earlier calls found out. It only spares work or adds rules, so it can be lost."""

    #: The target that each link had.
    links: dict[str, str] = field(default_factory=dict)
    #: Large folders whose links are all in `links`, each with its time of change back then.
    searched: dict[str, int] = field(default_factory=dict)


class Symlinks:
    """A file cannot tell which links lead to it, so each link is noted when it is followed."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._targets: dict[str, str] = {}
        self._links_to: dict[str, list[str]] = {}
        self._recorded = _Record()
        self._searched: dict[str, int] = {}
        self._began = time.time_ns()
        self._has_recalled = False
        self._unconfirmed: dict[str, list[str]] = {}
        self._has_news = False

    def follow(self, link: str) -> str:
        """Where `link` leads. Raises `protected` if that is not in the vault."""
        if link not in self._targets:
            target = self._targets[link] = self._backend.follow(link)
            if target != link:
                self._links_to.setdefault(target, []).append(link)
            self._has_news = True
        return self._targets[link]

    def target_of(self, link: str) -> str | None:
        """Where `link` leads, or None if that is not in the vault."""
        with suppress(NotewrightError):
            return self.follow(link)
        return None

    def real(self, spelling: str) -> str:
        """The path that one of `spellings_of`, or a folder of one, stands for."""
        path = ""
        for name in spelling.split("/"):
            path = posixpath.join(path, name)
            path = self._targets.get(path, path)
        return path

    def spellings_of(self, path: str) -> list[str]:
        """The other paths that lead to the real `path` through the links known so far."""
        if not (self._links_to or self._unconfirmed):
            return []
        found: list[str] = []
        latest = [path]
        for _ in range(_MOST_LINKS_IN_A_SPELLING):
            longer = {other for each in latest for other in self._through_one_link(each)}
            latest = sorted(longer.difference(found))
            found += latest
        return found

    def recall(self, state_folder: Path) -> None:
        """Take in the links that earlier calls met. Each is checked before it counts."""
        if not self._has_recalled:
            self._has_recalled = True
            self._recorded = _read_record(state_folder / _RECORD)
            for link, target in self._recorded.links.items():
                self._unconfirmed.setdefault(target, []).append(link)

    def knows_links_in(self, folder: str) -> bool:
        """Whether an earlier call followed every link in `folder`, and it has not changed since."""
        searched = self._recorded.searched.get(folder)
        return searched is not None and searched == self._changed_at(folder)

    def note_searched(self, folder: str) -> None:
        """Every link in `folder` has been followed, so later calls need not list it."""
        changed_at = self._changed_at(folder)
        if changed_at is not None and changed_at < self._began - _CLOCK_TICK_NS:
            self._searched[folder] = changed_at
            self._has_news = True

    def record(self, state_folder: Path) -> None:
        """Keep the links to folders for later calls, which may be given only the real path."""
        if not self._has_news:
            return
        self._has_news = False
        self.recall(state_folder)
        record = _Record(dict(self._recorded.links), self._recorded.searched | self._searched)
        for link, target in self._targets.items():
            if target == link or os.path.isfile(self._backend.root / target):
                record.links.pop(link, None)
            else:
                record.links[link] = target
        if record != self._recorded:
            self._recorded = record
            _write_record(state_folder / _RECORD, record)

    def _changed_at(self, folder: str) -> int | None:
        with suppress(OSError, ValueError):
            return os.stat(self._backend.root / folder).st_mtime_ns
        return None

    def _through_one_link(self, path: str) -> Iterator[str]:
        names = path.split("/")
        for depth in range(len(names) + 1):
            target = "/".join(names[:depth])
            for link in self._unconfirmed.pop(target, ()):
                self.target_of(link)
            for link in self._links_to.get(target, ()):
                yield "/".join([link, *names[depth:]])


def _read_record(path: Path) -> _Record:
    """A damaged record counts as empty: it fills again as links are met."""
    try:
        stored = json.loads(path.read_bytes())
        links = {link: str(target) for link, target in stored["links"].items()}
        return _Record(links, dict(stored["searched"]))
    except (OSError, ValueError, TypeError, KeyError, AttributeError):
        return _Record()


def _write_record(path: Path, record: _Record) -> None:
    temporary = path.with_suffix(f".{os.urandom(4).hex()}.tmp")
    with suppress(OSError):  # a preview and lint work without a state folder
        for folder in reversed(path.parents[:3]):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        temporary.write_text(json.dumps(asdict(record)), encoding="ascii")
        os.replace(temporary, path)
