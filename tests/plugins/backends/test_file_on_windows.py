"""What Windows does otherwise: files that cannot be renamed while open, names, paths and times."""

import os
import subprocess
import sys
import threading
import time
from contextlib import suppress

import pytest

from notewright import ConflictError, NotFoundError, ValidationError, Vault
from notewright_packs import notes
from notewright_plugins.backends import file
from notewright_plugins.backends.file import FileBackend, reading
from support import IS_WINE, snapshot, text_of, write_files

# Holds the note open, and saves it after a pause that falls among our attempts to replace it.
HOLDER = """
import sys, time
for line in sys.stdin:
    mode, pause, text = line.split()
    with open(sys.argv[1], mode) as held:
        print("holding", flush=True)
        time.sleep(float(pause))
        with open(sys.argv[1], "wb") as saved:
            saved.write(text.encode() + b"\\n")
    print("saved", flush=True)
"""


def scan(path, seconds=0.1):
    """Hold a file open for a moment, as a virus scanner does."""
    held = open(path, "rb")  # noqa: SIM115 - the timer closes it
    threading.Timer(seconds, held.close).start()


@pytest.mark.windows
@pytest.mark.parametrize("is_pinned", [False, True])
def test_no_held_save_is_lost(vault, root, is_pinned):
    note = root / "A.md"
    note.write_bytes(b"first\n")
    words = [sys.executable, "-c", HOLDER, note]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as other:
        for number in range(20):
            preview = notes.edit_note(vault, note="A.md", content="ours")
            print(("rb", "r+b")[number % 2], 0.05 + number / 100, f"save{number}", file=other.stdin)
            other.stdin.flush()
            assert other.stdout.readline() == "holding\n"
            if is_pinned:
                with pytest.raises(ConflictError):
                    notes.edit_note(
                        vault, note="A.md", content="ours", execute=True, token=preview.token
                    )
            else:
                notes.edit_note(vault, note="A.md", content="ours", execute=True)
            assert other.stdout.readline() == "saved\n"
            assert text_of(note) == (f"save{number}\n" if is_pinned else f"save{number}\n\nours\n")
    assert snapshot(root).keys() == {".obsidian", "A.md"}


@pytest.mark.windows
@pytest.mark.parametrize(
    ("operation", "given", "left"),
    [
        ("edit_note", {"content": "two"}, {"a.md": b"one\n\ntwo\n"}),
        ("move_note", {"to": "b.md"}, {"b.md": b"one\n"}),
        ("trash_note", {}, {".trash": None, ".trash/a.md": b"one\n"}),
    ],
)
def test_a_scanner_on_the_note_is_waited_out(vault, root, operation, given, left):
    write_files(root, {"a.md": "one\n"})
    scan(root / "a.md", seconds=0.5)
    assert vault.run("notes", operation, {"note": "a.md", **given}, execute=True).executed
    assert snapshot(root) == {".obsidian": None, **left}


@pytest.mark.windows
@pytest.mark.parametrize(("old", "step"), [(None, "publish"), (b"old", "displace")])
def test_a_scanner_on_our_temporary_file_is_waited_out(root, monkeypatch, old, step):
    write_files(root, {"a.md": old} if old else {})
    rename = getattr(file.SystemDisk, step)

    def scanned_first(*arguments):
        monkeypatch.setattr(file.SystemDisk, step, rename)
        scan(*root.glob(".notewright-*.tmp"))
        rename(*arguments)

    monkeypatch.setattr(file.SystemDisk, step, scanned_first)
    FileBackend(root, {}).write("a.md", b"new", old)
    assert snapshot(root) == {".obsidian": None, "a.md": b"new"}


@pytest.mark.windows
def test_a_program_that_never_lets_go_is_named_as_the_cause(vault, root, monkeypatch):
    monkeypatch.setattr(reading, "PATIENCE_SECONDS", 0.1)
    write_files(root, {"a.md": "one\n"})
    with (root / "a.md").open("rb"), pytest.raises(ConflictError, match="program has it open"):
        notes.trash_note(vault, note="a.md", execute=True)
    assert snapshot(root) == {".obsidian": None, "a.md": b"one\n"}


@pytest.mark.parametrize("name", ["Why?", "Acme: office", "a*b/c", "a.md:stream", "con", "nul.md"])
def test_a_name_that_windows_cannot_have_is_just_not_there(vault, root, name):
    write_files(root, {"a.md": "one\n"})
    with pytest.raises(NotFoundError):
        notes.read_note(vault, note=name)


@pytest.mark.parametrize("name", ["con", "nul.md", "aux/b.md", "Why?", "Acme: office", "dot./b.md"])
def test_no_note_gets_a_name_that_windows_cannot_have(vault, root, name):
    write_files(root, {"a.md": "one\n"})
    with pytest.raises(ValidationError) as refusal:
        notes.move_note(vault, note="a.md", to=name, execute=True)
    assert refusal.value.details[0].code == "name"
    assert snapshot(root) == {".obsidian": None, "a.md": b"one\n"}


def test_a_path_of_over_260_characters(root):
    folder = "/".join(["a folder with a long name"] * 12)
    backend, vault = FileBackend(root, {}), Vault.open(root)
    backend.write(f"{folder}/Deep.md", b"one\n", None)
    try:
        notes.edit_note(vault, note="Deep", content="two", execute=True)
        notes.move_note(vault, note="Deep", to=f"{folder}/Deeper.md", execute=True)
        assert notes.search(vault, query="two").data["hits"][0]["path"] == f"{folder}/Deeper.md"
        assert notes.read_note(vault, note="Deeper").data["body"] == "one\n\ntwo\n"
    finally:
        with suppress(ConflictError):  # or Windows' own tools cannot clear the folder
            backend.remove(f"{folder}/Deeper.md", b"one\n\ntwo\n")


def test_an_edit_that_keeps_size_and_time_is_seen(vault, root):
    note, long_ago = root / "a.md", (10**9, 10**9)
    for word in ("apple", "mango"):
        note.write_text(word)
        os.utime(note, long_ago)
        time.sleep(0.15)  # a note that has only just changed is read again in any case
        assert len(notes.search(vault, query=word).data["hits"]) == 1


@pytest.mark.skipif(sys.platform == "linux", reason="Linux lets no program set a creation time")
def test_a_rewritten_note_keeps_its_creation_time(vault, root):
    if IS_WINE:
        pytest.skip("Wine keeps no creation times")

    def created():
        status = os.stat(root / "a.md")
        return getattr(status, "st_birthtime", status.st_ctime)

    write_files(root, {"a.md": "one\n"})
    before = created()
    time.sleep(0.05)
    notes.edit_note(vault, note="a.md", content="two", execute=True)
    assert created() == pytest.approx(before, abs=0.001)
