"""The vault as a folder on this machine."""

from __future__ import annotations

import os
import re
import stat
import sys
import time
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from notewright import _limits
from notewright._commit.flag import sync_folder
from notewright._errors import (
    BackendError,
    ConflictError,
    Fault,
    LimitError,
    NotewrightError,
    ProtectedError,
    UnreadableError,
    gather,
)
from notewright._text.names import fold
from notewright.plugin import Backend, Entry, Stat, hookimpl

_TEMPORARY = ".notewright-"
_BINARY = getattr(os, "O_BINARY", 0)
# Links are followed before a path gets here, and a named pipe must not hang a read.
_READING = os.O_RDONLY | _BINARY | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)
_NAMES_ARE_UTF8 = sys.getfilesystemencoding() == "utf-8"
# Short names, trailing dots and streams would reach a file under a name that no rule knows.
_WINDOWS_ALIAS = re.compile(r"~\d|[. ](?:/|$)|:")
_LARGE_FOLDER = 64
_LISTING_SECONDS = 5.0
_NAMES_A_SECOND = 1000  # so that listing again never costs more than a small share of the time


@dataclass
class _Listing:
    """A large folder's names, trusted while its times stay the same, and never for long."""

    times: tuple[int, int] | None
    expires: float
    names: dict[str, Sequence[Entry]]


class FileBackend(Backend):
    capabilities = frozenset({"atomic", "conditional", "exact", "hidden", "move", "remove", "stat"})

    def __init__(self, root: Path, options: Mapping[str, Any]) -> None:
        super().__init__(root, options)
        self._prefix = os.path.join(root, "")
        self._listings: dict[str, _Listing] = {}

    def list_folder(self, folder: str) -> Sequence[Entry]:
        try:
            with os.scandir(self._full(folder)) as found:
                return [
                    Entry(
                        each.name if _NAMES_ARE_UTF8 else _from_disk(each.name),
                        "link" if _is_link(each) else "folder" if each.is_dir() else "file",
                    )
                    for each in found
                ]
        except (FileNotFoundError, NotADirectoryError):
            return []
        except OSError as error:
            raise _unreadable(folder or ".", error.strerror) from error

    def entries_by_name(self, folder: str) -> Mapping[str, Sequence[Entry]]:
        known, times = self._listings.get(folder), self._times(folder)
        if known and known.times == times and time.monotonic() < known.expires:
            return known.names
        names = dict(super().entries_by_name(folder)) if times else {}
        self._listings.pop(folder, None)
        if len(names) >= _LARGE_FOLDER:
            seconds = max(_LISTING_SECONDS, len(names) / _NAMES_A_SECOND)
            self._listings[folder] = _Listing(times, time.monotonic() + seconds, names)
        return names

    def read(self, paths: Sequence[str]) -> Mapping[str, bytes | NotewrightError | None]:
        return {path: self._read(path) for path in paths}

    def stat(self, paths: Sequence[str]) -> Mapping[str, Stat | None]:
        found: dict[str, Stat | None] = dict.fromkeys(paths)
        for path in paths:
            try:
                status = os.stat(self._full(path))
            except OSError:
                continue
            found[path] = Stat(status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        return found

    def undownloaded(self, paths: Sequence[str]) -> Collection[str]:
        if sys.platform == "linux":
            return ()
        found = []
        for path in paths:
            with suppress(OSError):
                status = os.lstat(self._full(path))
                is_dataless = getattr(status, "st_flags", 0) & 0x40000000
                if is_dataless or getattr(status, "st_file_attributes", 0) & 0x441000:
                    found.append(path)
        return found

    def follow(self, path: str) -> str:
        real = Path(os.path.realpath(self._full(path)))
        if not real.is_relative_to(self.root) or real.is_symlink():  # still a link: a loop
            fault = Fault(
                "outside", "is a symbolic link that leads to nothing in the vault", path=path
            )
            raise gather(ProtectedError, [fault])
        return _from_disk("/".join(real.relative_to(self.root).parts))

    def write(self, path: str, data: bytes, expected: bytes | None) -> None:
        full = self._full(path)
        temporary = os.path.join(os.path.dirname(full), f"{_TEMPORARY}{os.urandom(6).hex()}.tmp")
        if expected is not None and os.path.exists(full) and not os.access(full, os.W_OK):
            raise gather(ProtectedError, [Fault("read_only", "is a read-only file", path=path)])
        with self._changing(path, exists_after=True):
            try:
                _write_durably(temporary, data, like=None if expected is None else full)
                if expected is None:
                    self._create(temporary, path)
                else:
                    self._require(path, expected)  # last of all, to leave the shortest window
                    _replace(temporary, full)
            except BaseException:
                with suppress(OSError):
                    os.unlink(temporary)
                raise

    def move(self, source: str, target: str) -> None:
        old, new = self._full(source), self._full(target)
        if not os.path.lexists(old):
            raise _conflict(source, "has vanished")
        # Where the disk ignores case, a new spelling names the file itself.
        if os.path.lexists(new) and not (
            fold(source) == fold(target) and os.path.samefile(old, new)
        ):
            raise _conflict(target, "has appeared")
        with self._changing(target, exists_after=True), self._changing(source, exists_after=False):
            os.rename(old, new)

    def remove(self, path: str, expected: bytes) -> None:
        self._require(path, expected)
        with self._changing(path, exists_after=False):
            os.unlink(self._full(path))

    def mode_of(self, path: str) -> int | None:
        with suppress(OSError):
            return stat.S_IMODE(os.stat(self._full(path)).st_mode)
        return None

    def set_mode(self, path: str, mode: int) -> None:
        with suppress(OSError):
            os.chmod(self._full(path), mode)

    def remove_empty_folder(self, folder: str) -> None:
        self._listings.clear()
        with suppress(OSError):
            os.rmdir(self._full(folder))

    def sweep(self, folders: Iterable[str]) -> None:
        self._listings.clear()
        for folder in folders:
            for name, _ in self.list_folder(folder):
                if name.startswith(_TEMPORARY) and name.endswith(".tmp"):
                    with suppress(FileNotFoundError):
                        os.unlink(os.path.join(self._full(folder), name))

    def _full(self, path: str) -> str:
        if sys.platform == "win32" and _WINDOWS_ALIAS.search(path):
            plain = self._prefix + path.replace("/", os.sep)
            if ":" in path or fold(os.path.realpath(plain)) != fold(plain):
                raise gather(ProtectedError, [Fault("alias", "is another file's alias", path=path)])
        # Names on disk are UTF-8 in any locale, as Obsidian's are.
        return self._prefix + (
            path if _NAMES_ARE_UTF8 else os.fsdecode(path.encode(errors="surrogateescape"))
        )

    def _times(self, folder: str) -> tuple[int, int] | None:
        try:
            status = os.stat(self._full(folder))
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise _unreadable(folder, error.strerror) from error
        return status.st_mtime_ns, status.st_ctime_ns

    def _read(self, path: str) -> bytes | NotewrightError | None:
        try:
            descriptor = os.open(self._full(path), _READING)
            try:
                status = os.fstat(descriptor)
                if not stat.S_ISREG(status.st_mode):
                    return _unreadable(path, "it is not a regular file")
                if status.st_size > _limits.NOTE_BYTES:
                    return LimitError(f"{path} is over {_limits.NOTE_BYTES // 2**20} MiB")
                data = os.read(descriptor, status.st_size + 1)
                while len(data) != status.st_size and (more := os.read(descriptor, 2**20)):
                    data += more
                return data
            finally:
                os.close(descriptor)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            return _unreadable(path, error.strerror)

    def _require(self, path: str, expected: bytes) -> None:
        found = self._read(path)
        if isinstance(found, NotewrightError):
            raise found
        if found != expected:
            raise _conflict(
                path, "has vanished" if found is None else "was changed by another program"
            )

    def _create(self, temporary: str, path: str) -> None:
        """Unlike a rename, a link fails if something has appeared at `path`."""
        full = self._full(path)
        try:
            os.link(temporary, full)
        except OSError:  # it exists, or this file system has no hard links
            if os.path.lexists(full):
                raise _conflict(path, "has appeared") from None
            os.rename(temporary, full)
        else:
            os.unlink(temporary)

    @contextmanager
    def _changing(self, path: str, *, exists_after: bool) -> Iterator[None]:
        """Make the folder, then sync it, and keep its listing in step."""
        folder, _, name = path.rpartition("/")
        try:
            if exists_after:
                self._make_folder(folder)
            with self._keeping_listing(folder, Entry(name, "file"), exists_after):
                yield
            sync_folder(self._full(folder))
        except OSError as error:
            raise BackendError(f"cannot write {path}: {error.strerror or error}") from error

    def _make_folder(self, folder: str) -> None:
        if folder and not os.path.isdir(self._full(folder)):
            parent, _, name = folder.rpartition("/")
            self._make_folder(parent)
            with (
                self._keeping_listing(parent, Entry(name, "folder"), True),
                suppress(FileExistsError),
            ):
                os.mkdir(self._full(folder))
            sync_folder(self._full(parent))

    @contextmanager
    def _keeping_listing(self, folder: str, entry: Entry, exists_after: bool) -> Iterator[None]:
        listing = self._listings.pop(folder, None)
        is_fresh = listing is not None and listing.times == self._times(folder)
        yield
        if listing and is_fresh:
            others = [each for each in listing.names.get(fold(entry.name), ()) if each != entry]
            listing.names[fold(entry.name)] = others + [entry] * exists_after
            listing.times = self._times(folder)
            self._listings[folder] = listing


if sys.platform == "win32":

    def _is_link(entry: os.DirEntry[str]) -> bool:
        """A junction leads elsewhere too. OneDrive's reparse points do not."""
        tag = entry.stat(follow_symlinks=False).st_reparse_tag
        return tag in (stat.IO_REPARSE_TAG_SYMLINK, stat.IO_REPARSE_TAG_MOUNT_POINT)

else:
    _is_link = os.DirEntry.is_symlink


def _write_durably(path: str, data: bytes, like: str | None) -> None:
    # Private until it has the mode of the file that it replaces.
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | _BINARY
    descriptor = os.open(path, flags, 0o600 if like else 0o666)
    try:
        remaining = memoryview(data)
        while remaining:
            remaining = remaining[os.write(descriptor, remaining) :]
        if like:
            with suppress(FileNotFoundError):
                _copy_attributes(like, path)
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _copy_attributes(source: str, target: str) -> None:
    old, new = os.stat(source), os.stat(target)
    if sys.platform != "win32" and (old.st_uid, old.st_gid) != (new.st_uid, new.st_gid):
        for owner in (-1, old.st_uid):  # anyone may set a group of theirs; only root an owner
            with suppress(PermissionError):
                os.chown(target, owner, old.st_gid)
    if sys.platform == "linux":
        with suppress(OSError):
            for name in os.listxattr(source):
                os.setxattr(target, name, os.getxattr(source, name))
    with suppress(PermissionError):  # FAT and some network disks have no modes
        os.chmod(target, stat.S_IMODE(old.st_mode))


def _replace(source: str, target: str) -> None:
    # Windows refuses while a virus scanner or a sync client has the file open for a moment.
    for pause in (0.01, 0.05, 0.2) if sys.platform == "win32" else ():
        with suppress(PermissionError):
            return os.replace(source, target)
        time.sleep(pause)
    return os.replace(source, target)


def _from_disk(name: str) -> str:
    return os.fsencode(name).decode(errors="surrogateescape")


def _unreadable(path: str, reason: str | None) -> NotewrightError:
    return gather(UnreadableError, [Fault("read", f"cannot be read: {reason}", path=path)])


def _conflict(path: str, what: str) -> NotewrightError:
    return gather(
        ConflictError, [Fault("changed", what, path=path)], "Nothing was changed. Try again."
    )


@hookimpl
def notewright_backends() -> Mapping[str, type[Backend]]:
    return {"file": FileBackend}
