"""The symbolic links that a call has met, and the other spellings that they give a path."""

from __future__ import annotations

import json
import os
import posixpath
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from notewright._backend import Backend
from notewright._errors import NotewrightError

_RECORD = "symlinks.json"
# Links may form a ring, and then a path has no end of spellings.
_MOST_LINKS_IN_A_SPELLING = 3


class Symlinks:
    """A file cannot tell which links lead to it, so each link is noted when it is followed."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._targets: dict[str, str] = {}
        self._links_to: dict[str, list[str]] = {}
        #: The target that each link had in an earlier call; None until the record is read.
        self._recorded: dict[str, str] | None = None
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
        if self._recorded is None:
            self._recorded = _read_record(state_folder / _RECORD)
            for link, target in self._recorded.items():
                self._unconfirmed.setdefault(target, []).append(link)

    def record(self, state_folder: Path) -> None:
        """Keep the links to folders for later calls, which may be given only the real path."""
        if not self._has_news:
            return
        self._has_news = False
        self.recall(state_folder)
        links = dict(self._recorded or {})
        for link, target in self._targets.items():
            if target != link and os.path.isdir(self._backend.root / target):
                links[link] = target
            else:
                links.pop(link, None)
        if links != self._recorded:
            self._recorded = links
            _write_record(state_folder / _RECORD, links)

    def _through_one_link(self, path: str) -> Iterator[str]:
        names = path.split("/")
        for depth in range(len(names) + 1):
            target = "/".join(names[:depth])
            for link in self._unconfirmed.pop(target, ()):
                self.target_of(link)
            for link in self._links_to.get(target, ()):
                yield "/".join([link, *names[depth:]])


def _read_record(path: Path) -> dict[str, str]:
    """A damaged record counts as empty: it fills again as links are met."""
    try:
        links = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    if not isinstance(links, dict):
        return {}
    return {link: target for link, target in links.items() if isinstance(target, str)}


def _write_record(path: Path, links: dict[str, str]) -> None:
    temporary = path.with_suffix(f".{os.urandom(4).hex()}.tmp")
    with suppress(OSError):  # a preview and lint work without a state folder
        for folder in reversed(path.parents[:3]):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        temporary.write_text(json.dumps(links), encoding="ascii")
        os.replace(temporary, path)
