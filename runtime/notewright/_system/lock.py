"""The vault's write lock, shared by threads, processes and users. A dead process drops it."""

from __future__ import annotations

import errno
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from notewright import _limits
from notewright.errors import BackendError, ConflictError

OWN_FOLDER = ".notewright"
_BUSY = (errno.EAGAIN, errno.EACCES, errno.EDEADLK)

if sys.platform == "win32":
    import msvcrt

    def _try_lock(descriptor: int) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)

    def _unlock(descriptor: int) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_UNLCK, 1)

else:
    import fcntl

    def _try_lock(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)

    def _unlock(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_UN)


def own_folder(root: Path) -> Path:
    """`.notewright/`, open to whoever can write to the vault."""
    folder = root / OWN_FOLDER
    with suppress(FileExistsError):
        folder.mkdir()
        with suppress(OSError):
            folder.chmod(root.stat().st_mode & 0o7777)
    return folder


@contextmanager
def vault_lock(root: Path) -> Iterator[None]:
    try:
        descriptor = _acquire(root)
    except OSError as error:
        raise BackendError(f"cannot lock {root}: {error.strerror}") from error
    holder = os.getpid()
    try:
        yield
    finally:
        try:
            # A forked child shares the lock: closing would not free it, and the child must not.
            if os.getpid() == holder:
                _unlock(descriptor)
        finally:
            os.close(descriptor)


def held_too_long(root: Path) -> ConflictError:
    """The error of a writer that has given up waiting."""
    return ConflictError(f"another writer has held {root} for {_limits.LOCK_SECONDS:.0f} seconds")


def _acquire(root: Path) -> int:
    # Locking the folder itself leaves no trace. Windows and NFS can lock only a writable file.
    if sys.platform != "win32":
        with suppress(OSError):
            return _wait_for(os.open(root, os.O_RDONLY), root)
    return _wait_for(os.open(own_folder(root) / "lock", os.O_RDWR | os.O_CREAT, 0o666), root)


def _wait_for(descriptor: int, root: Path) -> int:
    deadline, pause = time.monotonic() + _limits.LOCK_SECONDS, 0.0005
    try:
        while time.monotonic() < deadline:
            try:
                _try_lock(descriptor)
                return descriptor
            except OSError as error:
                if error.errno not in _BUSY:
                    raise
            time.sleep(pause)
            pause = min(pause * 2, 0.01)
        raise held_too_long(root)
    except BaseException:
        os.close(descriptor)
        raise
