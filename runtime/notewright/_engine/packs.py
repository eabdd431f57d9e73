"""The packs in force: installed ones, and those of the projects in the settings."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path

from notewright._engine.settings import Project, Settings
from notewright.errors import ConfigError, NotFoundError, suggestion
from notewright.model._catalog import CATALOG_FILE, Pack
from notewright.plugin._installed import entry_points, is_later_pack, require_one_offer, targets_of


class _NoSuchPack(NotFoundError, KeyError):
    """A `KeyError` too, as a mapping promises."""


class Packs(Mapping[str, Pack]):
    """Catalogs are read as data: no pack's code is imported."""

    def __init__(self, settings: Settings, projects: Sequence[Project]) -> None:
        self._settings = settings
        self._installed: dict[str, list[Path]] = {}
        for name in entry_points("packs"):
            for catalog in filter(None, map(_catalog_in, targets_of("packs", name))):
                self._installed.setdefault(name, []).append(catalog)
        self._loaded: dict[str, Pack] = {}
        self._own: dict[str, list[Path]] = {}
        for project in projects:
            for catalog in sorted((project.output / project.package).glob(f"*/{CATALOG_FILE}")):
                self._own.setdefault(catalog.parent.name, []).append(catalog)

    def __iter__(self) -> Iterator[str]:
        return iter(sorted({*self._installed, *self._own}))

    def __len__(self) -> int:
        return len({*self._installed, *self._own})

    def __contains__(self, name: object) -> bool:
        return name in self._installed or name in self._own

    def __getitem__(self, name: str) -> Pack:
        if name not in self._loaded:
            if name not in self:
                raise _NoSuchPack(
                    f"there is no pack {name!r}{suggestion(name, self)}",
                    hint="A project's packs are found after `notewright generate`, from its "
                    "folder or with --project.",
                )
            if not self.is_own(name):
                require_one_offer("packs", name)
            first, *rivals = self._candidates(name)
            if any(rival.fingerprint != first.fingerprint for rival in rivals):
                raise ConfigError(
                    f"{self._own[name][0].parent} has the name of another pack",
                    hint="Rename it. To replace an installed pack, put "
                    f'replace_packs = ["{name}"] in {self._settings.machine.path}.',
                )
            self._loaded[name] = first
        return self._loaded[name]

    def is_own(self, name: str) -> bool:
        """Whether `name` is a project's pack and not merely a copy of an installed one."""
        if name not in self._own:
            return False
        return name not in self._installed or name in self._replaced or is_later_pack(name)

    @cached_property
    def built_in_folder(self) -> Path | None:
        """Where notewright's own packs are: beside the one that every vault has."""
        catalogs = self._installed.get("notes")
        return catalogs[0].resolve().parent.parent if catalogs else None

    @cached_property
    def governing(self) -> list[Pack]:
        """Packs whose rules can hold for a path that another pack's operation changes."""
        return [
            pack
            for name in self
            for pack in self._candidates(name)
            if pack.marker or self.is_own(name)
        ]

    @property
    def _replaced(self) -> Sequence[str]:
        names: Sequence[str] = self._settings.machine.values.get("replace_packs", ())
        return names

    def _candidates(self, name: str) -> Iterator[Pack]:
        if name in self._installed and not self.is_own(name):
            yield from map(Pack.load, self._installed[name])
        yield from map(Pack.load, self._own.get(name, ()))


def _catalog_in(package: str) -> Path | None:
    try:
        spec = find_spec(package)
    except (ImportError, ValueError):  # half uninstalled: it must not stop the other packs
        return None
    folders = spec.submodule_search_locations if spec and spec.origin else None
    return Path(folders[0], CATALOG_FILE) if folders else None
