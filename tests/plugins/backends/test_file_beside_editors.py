"""Other programs do not take our lock. Whatever they save, and whenever, none of it is lost."""

import os
import shutil
import signal
import subprocess
import sys
import threading
import time

import pytest

from editing import write_beside_an_editor
from notewright import ConflictError, UnreadableError, Vault
from notewright_packs import notes
from notewright_plugins.backends import file
from notewright_plugins.backends.file import FileBackend, reading
from notewright_plugins.backends.file.disk import Disk
from support import snapshot, text_of, write_files

linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's leases")
knows_of_writers = pytest.mark.skipif(sys.platform == "darwin", reason="macOS cannot tell")


@pytest.fixture
def note(root):
    write_files(root, {"a.md": "one\n"})
    return root / "a.md"


@pytest.fixture(params=["this system", pytest.param("any disk", marks=pytest.mark.posix)])
def disk(request, monkeypatch):
    """The system's own calls, then only those that every POSIX disk has."""
    if request.param == "any disk":
        monkeypatch.setattr(file, "SystemDisk", Disk)
    return file.SystemDisk


def append(root, **controls):
    return notes.edit_note(Vault.open(root), note="a.md", content="ours", execute=True, **controls)


def once(monkeypatch, owner, name, *, before=None, after=None):
    """Run something around the next call of a method."""
    method = getattr(owner, name)

    def wrapper(*arguments):
        monkeypatch.setattr(owner, name, method)
        if before:
            before()
        method(*arguments)
        if after:
            after()

    monkeypatch.setattr(owner, name, wrapper)


def save_by_rename(note, text):
    draft = note.with_name("draft")
    draft.write_bytes(text)
    if sys.platform == "win32":
        pytest.skip("Windows lets no program rename over a note that we hold")
    draft.rename(note)


def slow_save(note, first, rest):
    """Open the note as an editor does, and finish in a moment."""
    editor = note.open("wb", buffering=0)
    editor.write(first)

    def finish():
        time.sleep(0.3)
        with editor:
            editor.write(rest)

    thread = threading.Thread(target=finish)
    thread.start()
    return thread


def test_a_note_that_an_editor_has_just_emptied_is_waited_for(root, note, disk, cli):
    saving = slow_save(note, b"", b"theirs\n")
    done = append(root)
    saving.join()
    assert text_of(note) == "theirs\n\nours\n"
    assert cli("undo", done.id, "--vault", root).status == 0
    assert text_of(note) == "theirs\n"


@knows_of_writers
def test_a_read_does_not_give_half_a_save(root, note):
    saving = slow_save(note, b"the first half, ", b"and the second\n")
    assert FileBackend(root, {}).read(["a.md"]) == {"a.md": b"the first half, and the second\n"}
    saving.join()


@knows_of_writers
def test_a_note_that_stays_open_for_writing_is_not_replaced(root, note, monkeypatch):
    monkeypatch.setattr(reading, "PATIENCE_SECONDS", 0.1)
    with note.open("ab", buffering=0) as log:
        with pytest.raises(ConflictError, match="another program has it open"):
            append(root)
        log.truncate(0)
        with pytest.raises(UnreadableError, match="another program has it open"):
            notes.read_note(Vault.open(root), note="a.md")
        log.write(b"later\n")
    assert snapshot(root) == {".obsidian": None, "a.md": b"later\n"}


def test_a_write_that_met_a_save_plans_again(root, note, disk, monkeypatch, cli):
    once(monkeypatch, disk, "copy_attributes", before=lambda: note.write_bytes(b"theirs\n"))
    done = append(root)
    assert text_of(note) == "theirs\n\nours\n"
    assert "theirs" in done.changes[0].diff
    assert len(cli("history", "--vault", root, "--json").json["data"]["entries"]) == 1


@pytest.mark.parametrize("pin", ["versions", "token"])
def test_a_pinned_write_does_not_plan_again(root, note, disk, monkeypatch, pin):
    preview = notes.edit_note(Vault.open(root), note="a.md", content="ours")
    once(monkeypatch, disk, "copy_attributes", before=lambda: note.write_bytes(b"theirs\n"))
    with pytest.raises(ConflictError, match="changed by another program"):
        append(root, **{pin: getattr(preview, pin)})
    assert snapshot(root) == {".obsidian": None, "a.md": b"theirs\n"}


def test_a_save_after_the_comparison_is_put_back(root, note, disk, monkeypatch):
    once(monkeypatch, disk, "displace", before=lambda: save_by_rename(note, b"theirs\n"))
    append(root)
    assert snapshot(root) == {".obsidian": None, "a.md": b"theirs\n\nours\n"}


def test_a_save_after_the_comparison_is_not_removed(root, note, disk, monkeypatch):
    once(monkeypatch, disk, "rename", before=lambda: save_by_rename(note, b"theirs\n"))
    with pytest.raises(ConflictError):
        FileBackend(root, {}).remove("a.md", b"one\n")
    assert snapshot(root) == {".obsidian": None, "a.md": b"theirs\n"}


def test_saves_on_both_sides_of_the_swap_are_both_kept(root, note, disk, monkeypatch):
    once(
        monkeypatch,
        disk,
        "displace",
        before=lambda: save_by_rename(note, b"first\n"),
        after=lambda: note.write_bytes(b"second\n"),
    )
    with pytest.raises(ConflictError, match="conflict") as refusal:
        append(root)
    (copy,) = root.glob("a (conflict *).md")
    assert copy.name in refusal.value.message
    assert snapshot(root) == {".obsidian": None, "a.md": b"first\n", copy.name: b"second\n"}


def test_a_note_that_appears_is_not_overwritten(root, disk, monkeypatch):
    once(monkeypatch, disk, "publish", before=lambda: write_files(root, {"a.md": "theirs"}))
    with pytest.raises(ConflictError, match="appeared"):
        FileBackend(root, {}).write("a.md", b"ours", None)
    assert snapshot(root) == {".obsidian": None, "a.md": b"theirs"}


@linux
def test_an_editor_that_opens_the_note_while_we_hold_it(root, note, monkeypatch):
    """It waits in `open`, on the file that we are about to put aside."""
    editors, signals = [], []

    def start_saving():
        script = "exec 3>a.md; sleep 0.2; echo theirs >&3"
        editors.append(subprocess.Popen(["sh", "-c", script], cwd=root))
        while "BREAKING" not in lease_on(note):
            time.sleep(0.005)

    once(monkeypatch, file.SystemDisk, "displace", before=start_saving)
    watched = (signal.SIGIO, signal.SIGURG)
    earlier = [signal.signal(each, lambda number, _: signals.append(number)) for each in watched]
    try:
        append(root)
    finally:
        list(map(signal.signal, watched, earlier))
    assert editors[0].wait() == 0
    assert snapshot(root) == {".obsidian": None, "a.md": b"theirs\n\nours\n"}
    assert signals == []


def lease_on(path):
    with open("/proc/locks") as locks:
        (line, *_) = (line for line in locks if f":{os.stat(path).st_ino} " in line)
    return line


@linux
@pytest.mark.skipif(not (shutil.which("node") or os.environ.get("CI")), reason="needs Node")
def test_beside_a_real_editor(root):
    counts = write_beside_an_editor(root, saves=300)
    assert counts["lost"] == 0
    assert counts["landed"] > 10
