"""Learning from the disk what came of a change that another program was asked to make."""

from __future__ import annotations

import time
from collections.abc import Mapping

from notewright.errors import BackendError, NotewrightError
from notewright.model import folder_of, name_of
from notewright.plugin import Backend

#: What each path holds; None is no file.
Files = Mapping[str, bytes | None]

_WATCH_SECONDS = 1.0
_LOOK_EVERY = 0.02


class Outcomes:
    """A change that got no answer may have been made, may be under way, or may never be."""

    def __init__(self, folder: Backend, seconds: float) -> None:
        self._folder, self._seconds = folder, seconds
        self._awaited: Files = {}
        self._awaited_until = 0.0

    def found(self, files: Files) -> Files:
        """What the paths of `files` hold now."""
        is_move = len(files) > 1
        found: dict[str, bytes | None] = {}
        for path, data in self._folder.read(list(files)).items():
            if isinstance(data, NotewrightError):
                raise data
            # A move may change only the case of a name, on a disk that ignores case.
            found[path] = None if is_move and not is_listed(self._folder, path) else data
        return found

    def lands(self, new: Files) -> bool:
        """Watch the disk for a moment: does it come to hold `new`?"""
        deadline = time.monotonic() + _WATCH_SECONDS
        while self.found(new) != new:
            if time.monotonic() > deadline:
                return False
            time.sleep(_LOOK_EVERY)
        return True

    def leave_open(self, new: Files) -> None:
        """Give a change that could not be called off one more time-out to land.

        Until then its notes cannot be read. So the runtime cannot take it for one that was never
        made, and keeps it in the journal for a later call to finish or roll back.
        """
        self._awaited = new
        self._awaited_until = time.monotonic() + self._seconds

    def in_doubt(self) -> Mapping[str, NotewrightError]:
        """The paths of a change that is still open, each with the error to give for it."""
        awaited = self._awaited
        if time.monotonic() >= self._awaited_until:
            return {}
        if self.found(awaited) == awaited:
            self._awaited_until = 0.0
            return {}
        hint = f"Try again in {self._seconds:g} seconds."
        return {
            path: BackendError(f"a change to {path} got no answer, and may still land", hint=hint)
            for path in awaited
        }


def is_listed(folder: Backend, path: str) -> bool:
    """Whether there is anything of exactly this spelling, even on a disk that ignores case."""
    name = name_of(path)
    return any(entry.name == name for entry in folder.list_folder(folder_of(path)))
