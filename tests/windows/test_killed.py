"""A writer that Windows ends without warning. The other crash tests need fork."""

import random
import subprocess
import sys
import time

import pytest

from notewright import Vault
from support import snapshot, text_of, write_files

pytestmark = pytest.mark.windows

NAMES = ["a.md", "b/b.md", "c.md"]
FILLER = "text\n" * 4000
WRITER = """
import itertools, sys
from notewright import Vault
from notewright_plugins.backends.file import FileBackend

root, first_round, stop_after, *names = sys.argv[1:]
write, written = FileBackend.write, itertools.count(1)

def write_and_tell(*arguments):
    write(*arguments)
    count = next(written)
    if count >= int(stop_after):
        print(flush=True)
    if count == int(stop_after):
        sys.stdin.read()

FileBackend.write = write_and_tell
vault = Vault.open(root)
for number in itertools.count(int(first_round)):
    with vault.transaction(execute=True):
        for name in names:
            vault.run("notes", "set_frontmatter", {"note": name, "set": {"round": number}})
"""


@pytest.fixture(autouse=True)
def _notes(root):
    write_files(root, dict.fromkeys(NAMES, f"---\nround: 0\n---\n{FILLER}"))


def kill_a_writer(root, *, first_round=1, stop_after=0, seconds_later=0):
    """Kills it, lock in hand, where it has stopped after that many notes, or as it writes on."""
    command = [sys.executable, "-c", WRITER, root, str(first_round), str(stop_after), *NAMES]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        try:
            assert writer.stdout.readline()
            time.sleep(seconds_later)
        finally:
            writer.kill()
            writer.wait()


def recover(root):
    """Any call recovers, a read too."""
    vault = Vault.open(root)
    warnings = vault.run("research", "list_fact").warnings
    vault._engine.close()
    return warnings


@pytest.mark.parametrize(("written", "outcome"), [(1, "rolled back"), (3, "finished")])
def test_a_transaction_that_was_cut_short_is_settled(root, written, outcome):
    kill_a_writer(root, stop_after=written)
    assert outcome in recover(root)[0]
    expected = f"---\nround: {1 if outcome == 'finished' else 0}\n---\n{FILLER}"
    assert {text_of(root / name) for name in NAMES} == {expected}


def test_recovery_keeps_an_edit_of_a_note_not_yet_written(root):
    old = snapshot(root)
    kill_a_writer(root, stop_after=1)
    write_files(root, {"c.md": "mine\n"})
    assert "c.md" in recover(root)[1]
    assert snapshot(root) == old | {"c.md": b"mine\n"}


def test_killed_at_random_moments(root):
    moments = random.Random(7)
    for attempt in range(1, 7):
        kill_a_writer(root, first_round=attempt * 1000, seconds_later=moments.uniform(0, 0.1))
        recover(root)
        files = snapshot(root)
        assert files.keys() == {".obsidian", "b", *NAMES}
        assert len({files[name] for name in NAMES}) == 1
        assert text_of(root / "a.md").endswith(f"---\n{FILLER}")
