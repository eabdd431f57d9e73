"""Read-only views of a vault, and the checks that keep a path inside it."""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from notewright._storage.cloud import has_stub, not_downloaded
from notewright._storage.symlinks import Symlinks
from notewright.errors import (
    AmbiguousError,
    Fault,
    NotewrightError,
    ProtectedError,
    UnreadableError,
)
from notewright.markdown._names import fold
from notewright.markdown._note import Note
from notewright.model._vault_paths import is_hidden, join, safe_parts
from notewright.plugin._backend import Backend, Entry

if TYPE_CHECKING:
    from notewright.markdown._resolver import Resolver

_BATCH = 256


class View(ABC):
    """Methods take a path as `locate` spells it."""

    stored: StoredView

    def __init__(self) -> None:
        self._notes: dict[str, tuple[bytes, Note]] = {}

    @abstractmethod
    def read(self, path: str) -> bytes | None: ...

    @abstractmethod
    def list_folder(self, folder: str) -> Sequence[Entry]: ...

    @abstractmethod
    def entries_named(self, folder: str, name: str) -> Sequence[Entry]:
        """The entries whose name is `name` but for case and Unicode form."""

    @abstractmethod
    def planned(self) -> Mapping[str, bytes | None]:
        """Where this view differs from the stored vault; None is a removed file."""

    def note(self, path: str) -> Note | None:
        data = self.read(path)
        if data is None:
            return None
        known = self._notes.get(path)
        if known is None or known[0] is not data:
            known = self._notes[path] = (data, Note.from_bytes(path, data))
        return known[1]

    def locate(self, path: str, *, hidden: bool = False) -> str:
        """`path` as the vault spells it, so that another case or Unicode form makes no twin."""
        located = ""
        for name in safe_parts(path):
            if name.startswith(".") and not hidden:
                located = join(located, name)
                break
            entry = self._pick(located, name)
            located = join(located, entry.name if entry else name)
            if entry and entry.kind == "link":
                located = self.stored.symlinks.follow(located)
        if is_hidden(located) and not hidden:
            raise ProtectedError.one("hidden", "hidden files and folders hold no notes", path=path)
        return located

    def kind_of(self, path: str) -> str | None:
        """`file`, `folder` or `link`, or None if there is nothing at `path`."""
        folder, _, name = path.rpartition("/")
        return next((e.kind for e in self.entries_named(folder, name) if e.name == name), None)

    def walk(self, folder: str = "") -> list[str]:
        """Every file that Obsidian sees under `folder`, sorted. Symbolic links are passed over."""
        files, waiting = [], [folder]
        while waiting:
            current = waiting.pop()
            prefix = f"{current}/" if current else ""
            for name, kind in self.list_folder(current):
                if name[0] != ".":
                    if kind == "file":
                        files.append(prefix + name)
                    elif kind == "folder":
                        waiting.append(prefix + name)
        return sorted(files)

    def read_many(self, paths: Sequence[str]) -> Iterator[tuple[str, bytes | NotewrightError]]:
        """In batches, keeping and downloading nothing. Files that are gone are left out."""
        planned, backend = self.planned(), self.stored.backend
        for start in range(0, len(paths), _BATCH):
            batch = paths[start : start + _BATCH]
            stored = [path for path in batch if path not in planned]
            in_cloud = set(backend.undownloaded(stored))
            found = backend.read([path for path in stored if path not in in_cloud])
            for path in batch:
                data = planned[path] if path in planned else found.get(path)
                if data is not None:
                    yield path, data
                elif path in in_cloud or has_stub(self, path):
                    yield path, not_downloaded(path)

    @cached_property
    def resolver(self) -> Resolver:
        from notewright.markdown._resolver import Resolver

        return Resolver(self.walk())

    def resolve(self, target: str, source: str) -> str | None:
        return self.resolver.resolve(target, source)

    def _pick(self, folder: str, name: str) -> Entry | None:
        entries = self.entries_named(folder, name)
        exact = [entry for entry in entries if entry.name == name] or entries
        if len(exact) > 1:
            faults = [
                Fault("twin", "differs only in spelling", path=join(folder, e.name)) for e in exact
            ]
            raise AmbiguousError.of(faults, hint="Give the name exactly as it is stored.")
        return exact[0] if exact else None


class StoredView(View):
    """What the backend holds, read at most once in a call."""

    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self.stored, self.backend = self, backend
        self.symlinks = Symlinks(backend)
        self._files: dict[str, bytes | None] = {}
        self._names: dict[str, Mapping[str, Sequence[Entry]]] = {}
        self._settings: dict[str, dict[str, Any]] = {}

    def read(self, path: str) -> bytes | None:
        if path not in self._files:
            self._files[path] = self._fetch(path)
        return self._files[path]

    def list_folder(self, folder: str) -> Sequence[Entry]:
        return self.backend.list_folder(folder)

    def entries_named(self, folder: str, name: str) -> Sequence[Entry]:
        return self.names_in(folder).get(fold(name), ())

    def names_in(self, folder: str) -> Mapping[str, Sequence[Entry]]:
        """What `folder` holds, by folded name."""
        if folder not in self._names:
            self._names[folder] = self.backend.entries_by_name(folder)
        return self._names[folder]

    def planned(self) -> Mapping[str, bytes | None]:
        return {}

    def app_settings(self, name: str) -> dict[str, Any]:
        """One of Obsidian's own files, such as `app.json`. A bad one counts as empty."""
        if name not in self._settings:
            try:
                # Not through the backend: most cannot reach hidden folders.
                with open(f"{self.backend.root}/.obsidian/{name}", "rb") as file:
                    found = json.loads(file.read())
            except (OSError, ValueError, RecursionError):
                found = {}
            self._settings[name] = found if isinstance(found, dict) else {}
        return self._settings[name]

    def property_type(self, key: str) -> str | None:
        """The vault-wide type of a property, such as `date` or `multitext`."""
        types = self.app_settings("types.json").get("types")
        return types.get(key) if isinstance(types, dict) else None

    @cached_property
    def template_folders(self) -> list[str]:
        folders = (
            self.app_settings("templates.json").get("folder"),
            self.app_settings("plugins/templater-obsidian/data.json").get("templates_folder"),
        )
        return [fold(f.strip("/ ")) + "/" for f in folders if isinstance(f, str) and f.strip("/ ")]

    def is_template(self, path: str) -> bool:
        return fold(path).startswith(tuple(self.template_folders))

    def _fetch(self, path: str) -> bytes | None:
        folder, _, name = path.rpartition("/")
        entries = self.entries_named(folder, name)
        if entries and all(entry.name != name for entry in entries):
            return None  # a disk that ignores case would answer with the other spelling's bytes
        data = self.backend.read([path])[path]
        if isinstance(data, NotewrightError):
            raise data
        if data is None and self.entries_named(folder, f".{name}.icloud"):
            raise UnreadableError.one(
                "placeholder",
                "is in iCloud and has not been downloaded",
                path=path,
                hint="Open it once on this device, then try again.",
            )
        return data
