"""Faults, crashes and crowds: a transaction is all old or all new, and no update is lost."""

import builtins
import datetime
import errno
import itertools
import os
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from notewright import ConflictError, NotewrightError, Vault
from notewright._storage.journal import Journal, Record
from notewright_plugins.backends import file
from notewright_plugins.backends.file.disk import Disk
from support import snapshot, text_of, write_files

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
OLD = {"a.md": "a\n", "b.md": "b\n"}
SYSTEM_CALLS = (
    "open",
    "write",
    "fsync",
    "replace",
    "rename",
    "link",
    "unlink",
    "mkdir",
    "chmod",
    "read",
    "scandir",
)


def three_notes(root, before_commit=lambda: None):
    """An update, a creation in new folders, and a move with a rewrite."""
    vault = Vault.open(root)
    vault._engine.clock = lambda: datetime.datetime(2031, 1, 9)
    with vault.transaction(execute=True):
        vault.run("notes", "edit_note", {"note": "a.md", "content": "more"})
        vault.run(
            "research",
            "write_event",
            {"title": "E", "event_date": "2031-01-09", "event_type": "other"},
        )
        vault.run("notes", "edit_note", {"note": "b.md", "content": "more"})
        vault.run("notes", "trash_note", {"note": "b.md"})
        before_commit()
    vault._engine.close()


def in_child(action):
    """Run `action` in a forked process, and return that process's id."""
    if not hasattr(os, "fork"):
        pytest.skip("needs fork; tests/windows/test_killed.py has the crashes for Windows")
    child = os.fork()
    if child == 0:
        status = 99
        try:
            status = action() or 0
        finally:
            os._exit(status)
    return child


def status_of(child):
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def watch_commit(root, step):
    """Run the transaction, calling `step` before every file or journal operation of its commit."""
    armed = []

    def watched(call, is_journal=False):
        def wrapper(*arguments, **named):
            if armed:
                step(call.__name__, is_journal)
            return call(*arguments, **named)

        return wrapper

    class Connection(sqlite3.Connection):
        execute = watched(sqlite3.Connection.execute, True)
        executemany = watched(sqlite3.Connection.executemany, True)

    connect = sqlite3.connect
    sqlite3.connect = lambda *arguments, **named: connect(*arguments, **named, factory=Connection)
    for name in SYSTEM_CALLS:
        setattr(os, name, watched(getattr(os, name)))
    for name in ("exchange", "rename_exclusively"):
        setattr(file.SystemDisk, name, watched(getattr(file.SystemDisk, name)))
    builtins.open = watched(builtins.open)
    three_notes(root, lambda: armed.append(True))


def reset(root):
    shutil.rmtree(root)
    (root / ".obsidian").mkdir(parents=True)
    write_files(root, OLD)
    return snapshot(root)


def use(root):
    """Any call recovers, a read too."""
    vault = Vault.open(root)
    warnings = vault.run("research", "list_fact").warnings
    vault._engine.close()
    return warnings


@pytest.mark.parametrize(
    "disk",
    [file.SystemDisk, pytest.param(Disk, marks=[pytest.mark.posix, pytest.mark.slow])],
    ids=["this system", "any disk"],
)
@pytest.mark.parametrize("fault", ["error", "full disk", "death"])
def test_a_fault_at_every_step(root, fault, disk, monkeypatch):
    monkeypatch.setattr(file, "SystemDisk", disk)
    old = reset(root)
    three_notes(root)
    new, outcomes = snapshot(root), set()

    def fail_at(number):
        counter, hit = itertools.count(), []

        def step(name, is_journal):
            if is_due := next(counter) == number:
                hit.append(name)
            if is_due and fault == "death":
                os.kill(os.getpid(), signal.SIGKILL)
            # A full disk stays full, so the rollback's own writes fail too.
            stays_full = fault == "full disk" and hit and (is_journal or name in ("write", "mkdir"))
            if is_due or stays_full:
                code = errno.EIO if fault == "error" else errno.ENOSPC
                raise (
                    sqlite3.OperationalError("disk I/O error")
                    if is_journal
                    else OSError(code, os.strerror(code))
                )

        try:
            watch_commit(root, step)
        except NotewrightError:
            return 1
        return 0 if hit else 2

    for number in itertools.count():
        reset(root)
        status = status_of(in_child(lambda number=number: fail_at(number)))
        assert status != 99, f"step {number} gave a traceback, not a structured error"
        if status == 1 and fault == "error":
            assert snapshot(root) == old, f"step {number}"
        use(root)
        assert snapshot(root) in ([new] if status in (0, 2) else [old, new]), f"step {number}"
        outcomes.add(snapshot(root) == new)
        if status == 2:
            break
    assert number > 50
    assert outcomes == {True, False}


@pytest.mark.slow
def test_kill_9_at_random_moments(root):
    names, filler = ["a.md", "b/b.md", "c.md"], "text\n" * 4000
    write_files(root, dict.fromkeys(names, f"---\nround: 0\n---\n{filler}"))

    def write_forever(ready, first):
        vault = Vault.open(root)
        for number in itertools.count(first):
            with vault.transaction(execute=True):
                for name in names:
                    vault.run("notes", "set_frontmatter", {"note": name, "set": {"round": number}})
                os.write(ready, b".")

    Vault.open(root).run("notes", "set_frontmatter", {"note": "a.md", "set": {"round": 1}})
    moments, recovered = random.Random(7), 0
    for attempt in range(1, 201):
        listening, ready = os.pipe()
        child = in_child(lambda ready=ready, first=attempt * 1000: write_forever(ready, first))
        os.close(ready)
        assert os.read(listening, 1) == b"."
        time.sleep(moments.uniform(0, 0.03))
        os.kill(child, signal.SIGKILL)
        assert status_of(child) == -signal.SIGKILL
        os.close(listening)
        recovered += bool(use(root))
        files = snapshot(root)
        assert files.keys() == {".obsidian", "b", *names}
        assert len({files[name] for name in names}) == 1
        assert text_of(root / "a.md").endswith(f"---\n{filler}")
    assert recovered > 0


def die_after_the_first_note(root):
    def step(name, _is_journal):
        if name == "rename_exclusively":
            os.kill(os.getpid(), signal.SIGKILL)

    reset(root)
    assert status_of(in_child(lambda: watch_commit(root, step))) == -signal.SIGKILL


def test_a_read_sweeps_up_after_a_single_write(root):
    def crash():
        os.rename = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
        Vault.open(root).run("notes", "edit_note", {"note": "a", "content": "x"}, execute=True)

    old = reset(root)
    assert status_of(in_child(crash)) == -signal.SIGKILL
    assert len(snapshot(root)) == len(old) + 1
    use(root)
    assert snapshot(root) == old


@pytest.mark.parametrize("damage", [b"", b"\xff\x00", b'{"id": "other"}'])
def test_a_damaged_flag_does_not_pass_half_a_transaction(root, damage):
    die_after_the_first_note(root)
    (root / ".notewright/unfinished").write_bytes(damage)
    assert "rolled back" in use(root)[0]
    assert snapshot(root) == {".obsidian": None, "a.md": b"a\n", "b.md": b"b\n"}


def test_recovery_keeps_an_edit_of_a_note_not_yet_written(root):
    die_after_the_first_note(root)
    write_files(root, {"b.md": "b\nmine\n"})
    assert "b.md" in use(root)[1]
    assert snapshot(root) == {".obsidian": None, "a.md": b"a\n", "b.md": b"b\nmine\n"}


def test_recovery_finishes_what_someone_has_built_on(root):
    die_after_the_first_note(root)
    write_files(root, {"a.md": text_of(root / "a.md") + "mine\n"})
    assert "finished" in use(root)[0]
    assert text_of(root / "a.md") == "a\n\nmore\nmine\n"
    assert text_of(root / ".trash/b.md") == "b\n\nmore\n"


def test_another_home_folder_recovers_too(root, tmp_path, monkeypatch):
    die_after_the_first_note(root)
    monkeypatch.setenv("NOTEWRIGHT_STATE_DIR", str(tmp_path / "other"))
    assert "rolled back" in use(root)[0]
    assert snapshot(root) == {".obsidian": None, "a.md": b"a\n", "b.md": b"b\n"}


def test_half_a_transaction_without_its_journal_is_not_built_on(root, tmp_path):
    die_after_the_first_note(root)
    shutil.rmtree(tmp_path / "state")
    with pytest.raises(ConflictError, match="cut short"):
        Vault.open(root).run("notes", "edit_note", {"note": "a", "content": "x"}, execute=True)


def lose_the_log(state):
    (log,) = state.rglob("journal.sqlite-wal")
    log.unlink()


def start_another_journal(state):
    """As on a second machine that has the same paths."""
    (journal,) = state.rglob("journal.sqlite")
    shutil.rmtree(journal.parent)
    with closing(Journal(journal)) as other:
        other.begin(Record("0123456789", "notes edit_note", []))


@pytest.mark.parametrize("mishap", [lose_the_log, start_another_journal])
def test_half_a_transaction_that_the_journal_does_not_know(root, tmp_path, mishap):
    die_after_the_first_note(root)
    mishap(tmp_path / "state")
    for _ in range(2):
        with pytest.raises(ConflictError, match="cut short") as refusal:
            use(root)
    states = {fault.path: fault.message for fault in refusal.value.details}
    assert (states["a.md"], states["b.md"]) == ("is new", "is old")

    write_files(root, OLD)
    assert use(root) == ()
    assert not (root / ".notewright/unfinished").exists()


def test_a_copy_that_is_opened_first_leaves_the_record_to_the_original(root, tmp_path):
    die_after_the_first_note(root)
    first, late = (shutil.copytree(root, tmp_path / name) for name in ("first", "late"))
    for each in (first, root):
        assert "rolled back" in use(each)[0]
        assert snapshot(each) == {".obsidian": None, "a.md": b"a\n", "b.md": b"b\n"}
    with pytest.raises(ConflictError, match="cut short"):
        use(late)


def test_a_copy_taken_in_the_middle_of_a_transaction_is_finished(root, tmp_path):
    copy = tmp_path / "copy"

    def step(name, _is_journal):
        if name == "rename_exclusively" and not copy.exists():
            subprocess.run(["cp", "-R", root, copy], check=True)

    reset(root)
    assert status_of(in_child(lambda: watch_commit(root, step))) == 0
    assert "finished" in use(copy)[0]
    assert snapshot(copy) == snapshot(root)


APPENDER = """
import sys
from notewright import Vault
vault = Vault.open(sys.argv[1])
for n in range(100):
    line = f"- {sys.argv[2]} {n}"
    vault.run("notes", "edit_note", {"note": "log.md", "content": line}, execute=True)
"""
ALL_LINES = sorted(["- first", *(f"- {writer} {n}" for writer in range(4) for n in range(100))])


def test_processes_with_different_homes_lose_no_update(root, tmp_path):
    write_files(root, {"log.md": "- first\n"})
    writers = [
        subprocess.Popen(
            [sys.executable, "-c", APPENDER, root, str(writer)],
            env={
                **os.environ,
                "HOME": f"{tmp_path}/{writer}",
                "NOTEWRIGHT_STATE_DIR": f"{tmp_path}/{writer % 3}/state",
            },
        )
        for writer in range(4)
    ]
    assert [writer.wait() for writer in writers] == [0] * 4
    assert sorted(text_of(root / "log.md").splitlines()) == ALL_LINES


def test_threads_lose_no_update(root):
    write_files(root, {"log.md": "- first\n"})
    vaults = [Vault.open(root), Vault.open(root)]

    def append(writer):
        for n in range(100):
            vaults[writer % 2].run(
                "notes", "edit_note", {"note": "log.md", "content": f"- {writer} {n}"}, execute=True
            )

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(append, range(4)))
    assert sorted(text_of(root / "log.md").splitlines()) == ALL_LINES
