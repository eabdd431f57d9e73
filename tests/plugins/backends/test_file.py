"""The file backend: its contract, its durability, and what a crash may leave aside."""

import os
import stat

import pytest

from notewright.testing import BackendContract
from notewright_plugins.backends import file
from notewright_plugins.backends.file import FileBackend
from notewright_plugins.backends.file.aside import Aside, digest, short_name
from notewright_plugins.backends.file.disk import Disk
from support import snapshot, write_files


class TestFileBackend(BackendContract):
    def make_backend(self, root):
        return FileBackend(root, {})


@pytest.mark.posix
class TestOnADiskWithNoSwap(BackendContract):
    @pytest.fixture(autouse=True)
    def _plain_disk(self, monkeypatch):
        monkeypatch.setattr(file, "SystemDisk", Disk)

    def make_backend(self, root):
        return FileBackend(root, {})


@pytest.mark.posix
@pytest.mark.parametrize("old", [None, b"old"])
def test_bytes_are_synced_before_they_take_the_name_and_the_folder_after(root, monkeypatch, old):
    write_files(root, {"a.md": old} if old else {})
    synced = []

    def record(descriptor, *_command):
        status = os.fstat(descriptor)
        what = "folder" if stat.S_ISDIR(status.st_mode) else f"{status.st_size} bytes"
        synced.append((what, snapshot(root).get("a.md")))

    monkeypatch.setattr("fcntl.fcntl" if os.uname().sysname == "Darwin" else "os.fsync", record)
    FileBackend(root, {}).write("a.md", b"new text", old)
    assert synced == [("8 bytes", old), ("folder", b"new text")]


@pytest.mark.parametrize("name", ["a.md", "é" * 110 + ".md"], ids=["short", "long"])
@pytest.mark.parametrize(
    ("at_path", "waiting", "kept"),
    [
        (b"old", b"new", None),  # before the swap
        (b"new", b"old", None),  # after it
        (b"new", b"theirs", b"theirs"),  # after it, with a save that came between
        (b"made anew", b"old", b"old"),  # between two renames, and the name has been taken since
    ],
)
def test_a_sweep_discards_only_what_the_write_knew(root, name, at_path, waiting, kept):
    aside = Aside(short_name(name), digest(b"old"), digest(b"new"))
    backend = FileBackend(root, {})
    backend.write(name, at_path, None)
    backend.write(aside.name, waiting, None)
    backend.sweep([""])
    names = [entry.name for entry in backend.list_folder("") if entry.kind == "file"]
    copy = {aside.name_as_copy: kept} if kept else {}
    assert backend.read(names) == {name: at_path, **copy}


def test_a_sweep_puts_back_a_note_that_a_crash_left_aside(root):
    write_files(root, {Aside("a.md", digest(b"old"), digest(b"new")).name: b"old"})
    FileBackend(root, {}).sweep([""])
    assert snapshot(root) == {".obsidian": None, "a.md": b"old"}


@pytest.mark.skipif(not hasattr(os, "setxattr"), reason="needs Linux's extended attributes")
def test_extended_attributes_survive(root):
    write_files(root, {"a.md": b"old"})
    os.setxattr(root / "a.md", "user.tags", b"red")
    FileBackend(root, {}).write("a.md", b"new", b"old")
    assert os.getxattr(root / "a.md", "user.tags") == b"red"
