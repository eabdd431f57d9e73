"""The paths that a repository's manifest owns: its next sync would overwrite them."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from notewright.errors import ConfigError
from notewright.markdown import fold
from notewright.model import Json, folder_of, matches_any, name_of
from notewright.plugin import Governor, ReadCall
from notewright_plugins.packs.memory.place import MANIFEST, read_json_object, repository

_Item = TypeVar("_Item")

_ROOT = "brain/"  # stands for the brainRoot
_KEEPS_ONLY_ITS_NAME = "docs/reference-configs/"


def why_protected(call: ReadCall, governor: Governor, path: str) -> str | None:
    """Why `path` may not be changed, if this repository's manifest owns it."""
    manifest = Manifest.of(repository())
    if manifest and manifest.owns(governor.relative(path)):
        return f"{manifest.path} owns it, and the next sync would overwrite it"
    return None


@dataclass(frozen=True)
class Manifest:
    """`default_brain_path` owns nothing: it covers the whole project."""

    repository: Path
    values: Mapping[str, Json]

    @classmethod
    def of(cls, repository: Path) -> Manifest | None:
        """The repository's manifest, or None if it has none."""
        values = read_json_object(repository / MANIFEST)
        return None if values is None else cls(repository, values)

    @property
    def path(self) -> Path:
        """Where its file is."""
        return self.repository / MANIFEST

    def owns(self, path: str) -> bool:
        """`path` starts at the brainRoot. The whole manifest is checked, whatever the answer."""
        owned = list(self._entry_paths())
        for group in self._listed(self.values, "groups", dict):
            owned += self._group_paths(group, folder_of(path))
        return matches_any(path, owned)

    def _entry_paths(self) -> Iterator[str]:
        for entry in self._listed(self.values, "entries", dict):
            sync = entry.get("sync") or {}
            if not isinstance(sync, dict):
                raise self._fault("an entry's sync must be an object")
            for declared in (sync.get("brain_path"), entry.get("brain_path")):
                if declared is not None:
                    yield self._below_root(declared)

    def _group_paths(self, group: Mapping[str, Json], wanted_folder: str) -> Iterator[str]:
        project = self.values.get("project") or self.repository.name
        subfolder = group.get("brain_subdir") or group.get("scope") or group.get("id")
        if not (isinstance(project, str) and isinstance(subfolder, str)):
            raise self._fault("a group needs a project, and a brain_subdir, a scope or an id")
        folder = self._below_root(f"{_ROOT}{project}/{subfolder}")
        sources = self._listed(group, "source_paths", str)
        globs = self._listed(group, "source_glob", str)
        excluded = self._listed(self.values, "exclusions", str)
        if fold(folder) != fold(wanted_folder):
            return  # which spares a search of the repository
        matched = []
        for glob in globs:
            matched += [path for path in self._matching(glob) if not matches_any(path, excluded)]
        for source in (*sources, *matched):
            yield f"{folder}/{_target_name(source)}.md"

    def _matching(self, glob: str) -> list[str]:
        pattern = f"{glob}/*" if glob.endswith("**") else glob
        try:
            if ".." in glob.split("/"):
                raise ValueError("it leaves the repository")
            found = self.repository.glob(pattern)
            return [path.relative_to(self.repository).as_posix() for path in found]
        except (ValueError, NotImplementedError) as error:
            raise self._fault(f"the source_glob {glob!r} cannot be used: {error}") from None

    def _below_root(self, declared: object) -> str:
        path = posixpath.normpath(declared.replace("\\", "/")) if isinstance(declared, str) else ""
        if not path.startswith(_ROOT) or "\n" in path:
            raise self._fault(f"the brain_path {declared!r} is not a path under {_ROOT}")
        return path.removeprefix(_ROOT)

    def _listed(self, holder: Mapping[str, Json], key: str, kind: type[_Item]) -> list[_Item]:
        items = holder.get(key)
        if items is None:
            return []
        if isinstance(items, str):
            items = [items]
        if not isinstance(items, list) or not all(isinstance(item, kind) for item in items):
            raise self._fault(f"{key} must be a list of {'texts' if kind is str else 'objects'}")
        return items

    def _fault(self, problem: str) -> ConfigError:
        hint = "Nothing was written: until that file is mended, what it owns is unknown."
        return ConfigError(f"{self.path}: {problem}", hint=hint)


def _target_name(source: str) -> str:
    name = source.removeprefix("./").removesuffix(".md")
    if name.startswith(_KEEPS_ONLY_ITS_NAME):
        name = name_of(name)
    return re.sub(r"[^A-Za-z0-9._-]+", "-", name)
