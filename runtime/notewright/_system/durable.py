"""Getting bytes and names onto the drive, and keeping state files private."""

from __future__ import annotations

import errno
import os
import sys
from contextlib import suppress
from pathlib import Path


def sync_file(descriptor: int) -> None:
    """Make what was written to an open file outlast a power cut."""
    if sys.platform == "darwin":
        import fcntl

        # There, fsync stops at the drive's own cache. Network disks refuse the full flush.
        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def sync_folder(folder: str) -> None:
    """Make a rename or a new name durable. Windows cannot open a folder, and has no need."""
    if sys.platform == "win32":
        return
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        sync_file(descriptor)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # some file systems cannot
            raise
    finally:
        os.close(descriptor)


def private_file(path: Path) -> None:
    """Make sure that a state file exists, readable by its user alone: it holds notes' text."""
    # Never open one that exists: closing any descriptor of a file drops SQLite's locks on it.
    if os.path.exists(path):
        return
    for folder in reversed(path.parents[:3]):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with suppress(FileExistsError):
        os.close(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600))
