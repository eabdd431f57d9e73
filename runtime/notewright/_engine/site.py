"""One vault's root, and everything that hangs on it."""

from __future__ import annotations

import hashlib
import os
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from notewright._engine.packs import Packs
from notewright._engine.settings import Restrictions, Settings, vault_root
from notewright._storage.flag import Flag
from notewright.errors import BackendError, NotewrightError
from notewright.plugin._backend import Backend

if TYPE_CHECKING:
    from notewright._storage.journal import Journal
    from notewright.plugin._registry import Plugins


_JOURNAL = "journal.sqlite"


class Site:
    """`root` is spelled as on the disk; `typed` is the caller's name for it or a folder in it."""

    def __init__(self, root: Path, settings: Settings, plugins: Plugins, typed: Path) -> None:
        self.root, self._settings = root, settings
        self._typed_root = vault_root(typed.resolve())
        self.flag = Flag(root)
        self.projects = [*filter(None, [settings.project]), *settings.bound_projects(root)]
        self.packs = Packs(settings, self.projects)
        self.restrictions = Restrictions([*settings.files, *(p.file for p in self.projects)])
        name = settings.backend.value
        make_backend = plugins.find("backends", name)
        try:
            self.backend: Backend = make_backend(root, settings.backend_options(name))
        except NotewrightError:
            raise
        except Exception as error:
            raise BackendError(f"the backend {name} did not start: {error!r}") from error

    @cached_property
    def state_folder(self) -> Path:
        """Outside the vault: its journal, and caches that can be deleted."""
        vaults = self._settings.state_folder / "vaults"
        key = _folder_key(self.root)
        # Release 0.1.0 made the key from the name as typed. Such a journal stays where it is, as
        # a flag may name it, and a link leads the vault's other spellings to it.
        link = vaults / f"{key}.link"
        typed_key = _folder_key(self._typed_root)
        if typed_key != key and os.path.exists(vaults / typed_key / _JOURNAL):
            if not os.path.exists(vaults / key / _JOURNAL):
                with suppress(OSError):
                    link.symlink_to(typed_key)
            return vaults / typed_key
        if os.path.islink(link):
            return vaults / os.readlink(link)
        return vaults / key

    @cached_property
    def journal(self) -> Journal:
        from notewright._storage.journal import Journal

        retention = self._settings.machine.values.get("history")
        return Journal(self.state_folder / _JOURNAL, retention)

    def has_unfinished_write(self) -> bool:
        # SQLite removes its log at a clean exit, so most reads never open the journal.
        is_open = os.path.exists(f"{self.state_folder / _JOURNAL}-wal")
        return self.flag.is_raised() or (is_open and self.journal.unfinished() is not None)

    def close(self) -> None:
        if "journal" in vars(self):
            self.journal.close()
        self.backend.close()


def _folder_key(root: Path) -> str:
    """Never changes: every vault's history is stored under it."""
    return hashlib.sha256(os.fsencode(os.path.normcase(root))).hexdigest()[:16]
