"""The flag in the vault that says a transaction of several steps is unfinished.

Journals are private to their users, so this is how every other writer learns of a crash.
It holds paths and hashes, never a note's text.
"""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from notewright._system.durable import sync_file, sync_folder
from notewright._system.lock import OWN_FOLDER, own_folder
from notewright.markdown._note import version_of

if TYPE_CHECKING:
    from notewright._storage.journal import Record


@dataclass(frozen=True)
class Unfinished:
    id: str
    journal: str
    old: Mapping[str, str | None]
    new: Mapping[str, str | None]
    atomic: bool = True  # false if the writer's backend can leave half of a note

    @classmethod
    def of(cls, record: Record, journal: Path, atomic: bool) -> Unfinished:
        """The flag for a record of `journal`."""
        old, new = {}, {}
        for change in record.changes:
            old.update({path: version_of(data) for path, data in change.old_state.items()})
            new.update({path: version_of(data) for path, data in change.new_state.items()})
        return cls(record.id, str(journal), old, new, atomic)


class Flag:
    def __init__(self, root: Path) -> None:
        self._root = root
        self.path = os.path.join(root, OWN_FOLDER, "unfinished")

    def is_raised(self) -> bool:
        return os.access(self.path, os.F_OK)

    def read(self) -> Unfinished | None:
        """None for a flag that is damaged, or was cut short before any note was touched."""
        try:
            with open(self.path, "rb") as file:
                return Unfinished(**json.loads(file.read()))
        except (FileNotFoundError, ValueError, TypeError):
            return None

    def hoist(self, unfinished: Unfinished) -> None:
        try:
            file = open(self.path, "xb")  # noqa: SIM115 - closed below
        except FileNotFoundError:
            own_folder(self._root)
            file = open(self.path, "xb")  # noqa: SIM115 - closed below
        with file:
            file.write(json.dumps(vars(unfinished)).encode())
            file.flush()
            sync_file(file.fileno())
        sync_folder(os.path.dirname(self.path))

    def lower(self) -> None:
        with suppress(FileNotFoundError):
            os.unlink(self.path)
