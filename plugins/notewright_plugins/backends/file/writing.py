"""Creating, replacing and removing a file beside programs that do not take our lock.

A file is never overwritten or deleted in one step. It is compared while it is held, put aside,
and compared again. If a save has reached it meanwhile, it goes back.
"""

from __future__ import annotations

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from notewright.plugin import sync_file, sync_folder
from notewright_plugins.backends.file.aside import Aside, digest, short_name
from notewright_plugins.backends.file.disk import Disk, Hold, InUse
from notewright_plugins.backends.file.reading import Reader, patiently

_STAGED_PREFIX, _STAGED_SUFFIX = ".notewright-", ".tmp"


class Changed(Exception):
    """The file does not hold what was expected, and is as the other program left it."""


class Displaced(Exception):
    """Two versions met. One is at the path, and the other beside it under `name`."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.name = name


class Writer:
    """Takes native paths. Besides `OSError` it raises `Changed` and `Displaced`."""

    def __init__(self, disk: Disk, reader: Reader) -> None:
        self._disk, self._reader = disk, reader

    def create(self, path: str, data: bytes) -> None:
        """Write a new file, or raise `FileExistsError`."""
        with self._staged(path, data, replaces=False) as staged:
            patiently(lambda: self._disk.publish(staged, path))
        sync_folder(os.path.dirname(path))

    def replace(self, path: str, data: bytes, expected: bytes) -> None:
        """Put `data` in the place of `expected`."""
        with self._staged(path, data, replaces=True) as staged:
            patiently(lambda: self._take_away(path, expected, staged, data))

    def remove(self, path: str, expected: bytes) -> None:
        """Delete a file that holds `expected`."""
        patiently(lambda: self._take_away(path, expected, None, None))
        sync_folder(os.path.dirname(path))

    def sweep(self, folder: str, names: list[str]) -> None:
        """Clear up, among the `names` in `folder`, what a write that was cut short has left."""
        for name in names:
            aside = Aside.named(name)
            if aside:
                notes = [each for each in names if short_name(each) == aside.note]
                self._settle(aside, os.path.join(folder, notes[0] if notes else aside.note))
            elif name.startswith(_STAGED_PREFIX) and name.endswith(_STAGED_SUFFIX):
                self._discard(os.path.join(folder, name))

    @contextmanager
    def _staged(self, path: str, data: bytes, *, replaces: bool) -> Iterator[str]:
        """A durable file beside `path` that holds `data`, for the block to rename."""
        staged = _beside(path, f"{_STAGED_PREFIX}{os.urandom(6).hex()}{_STAGED_SUFFIX}")
        flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
        try:
            # Private until it has the mode of the file that it replaces.
            with open(os.open(staged, flags, 0o600 if replaces else 0o666), "wb", 0) as file:
                remaining = memoryview(data)
                while remaining:
                    remaining = remaining[os.write(file.fileno(), remaining) :]
                if replaces:
                    self._disk.copy_attributes(path, staged)
                sync_file(file.fileno())
                self._reader.know_as_own(os.fstat(file.fileno()))
            yield staged
        except BaseException:
            with suppress(OSError):
                self._discard(staged)
            raise

    def _take_away(
        self, path: str, expected: bytes, staged: str | None, data: bytes | None
    ) -> None:
        """One attempt to put `staged`, or nothing, in the place of `expected`."""
        aside = Aside(short_name(os.path.basename(path)), digest(expected), digest(data))
        waiting = _beside(path, aside.name)
        with self._reader.at_rest(path, to_rename=True) as (hold, found):
            if found != expected:
                raise Changed
            with self._settling_on_error(aside, path):
                if staged:
                    self._disk.displace(path, staged, waiting)
                else:
                    self._disk.rename(path, waiting)
            if self._is_untouched(hold, waiting, expected):
                # A program that found the old file just before it left gets this long to open it.
                sync_folder(os.path.dirname(path))
            if not self._is_untouched(hold, waiting, expected):
                self._put_back(aside, path, data)
                raise Changed
        self._discard(waiting)

    def _is_untouched(self, hold: Hold, waiting: str, expected: bytes) -> bool:
        return self._reader.read_at_once(waiting) == expected and not hold.is_broken()

    def _put_back(self, theirs: Aside, path: str, data: bytes | None) -> None:
        """Give the other program's file its name again. It may still be writing to it."""
        if data is None:
            self._raise_if_kept(theirs, path)
            return
        ours = replace(theirs, id=os.urandom(4).hex())
        with self._settling_on_error(theirs, path), self._settling_on_error(ours, path):
            self._disk.displace(path, _beside(path, theirs.name), _beside(path, ours.name))
        # Our file stood there for a moment, in which a further save may have reached it.
        self._raise_if_kept(ours, path)

    @contextmanager
    def _settling_on_error(self, aside: Aside, path: str) -> Iterator[None]:
        try:
            yield
        except OSError:
            if os.path.lexists(_beside(path, aside.name)):
                self._raise_if_kept(aside, path)
            raise

    def _raise_if_kept(self, aside: Aside, path: str) -> None:
        if self._settle(aside, path):
            raise Displaced(aside.name_as_copy)

    def _settle(self, aside: Aside, path: str) -> bool:
        """Delete a file that waits, put it back, or keep it as a copy. True for the last."""
        waiting = _beside(path, aside.name)
        held = self._digest_at_rest(waiting)
        is_ours = held == aside.new
        was_replaced = held == aside.old and self._digest_at_rest(path) == aside.new
        if is_ours or was_replaced:
            self._discard(waiting)
            return False
        try:
            patiently(lambda: self._disk.rename_to_new(waiting, path))
        except FileExistsError:
            patiently(lambda: self._disk.rename_to_new(waiting, _beside(path, aside.name_as_copy)))
            return True
        return False

    def _digest_at_rest(self, path: str) -> str | None:
        """None for a file that is missing, too large, or open for writing."""
        try:
            with self._disk.hold(path):
                return digest(self._reader.read_at_once(path))
        except (InUse, FileNotFoundError):
            return None
        except OSError as error:
            if error.errno == errno.EFBIG:
                return None
            raise

    def _discard(self, path: str) -> None:
        # A scanner that will not let go costs a hidden file, which is no reason to fail a write.
        with suppress(InUse, FileNotFoundError):
            patiently(lambda: self._disk.unlink(path))


def _beside(path: str, name: str) -> str:
    return os.path.join(os.path.dirname(path), name)
