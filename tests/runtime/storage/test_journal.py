"""The journal: durable, small, and honest about damage."""

import random
import sqlite3
from collections import Counter
from contextlib import closing

import pytest

from notewright import BackendError, ConfigError, NotewrightError, Vault
from notewright_packs import notes
from notewright_plugins.backends.file import FileBackend
from support import text_of, write_files


def noise(size, seed=1):
    """Lines that do not compress well."""
    chance = random.Random(seed)
    return "".join(f"- {chance.randbytes(19).hex()}\n" for _ in range(size // 41 + 1))


def append(vault, content="- two", **controls):
    return notes.edit_note(vault, note="a.md", content=content, execute=True, **controls)


def history(vault):
    return [entry["id"] for entry in vault.history(0).data["entries"]]


def journal_of(vault):
    return vault._engine.place()[0].journal.path


def test_the_record_is_on_the_drive_before_a_note_is_touched(vault, root, monkeypatch):
    write_files(root, {"a.md": "- one\n"})
    append(vault)
    vault._engine.close()
    events, connect, write = [], sqlite3.connect, FileBackend.write

    class Connection(sqlite3.Connection):
        def __exit__(self, *failure):
            super().__exit__(*failure)
            (level,) = self.execute("PRAGMA synchronous").fetchone()
            (whole_drive,) = self.execute("PRAGMA fullfsync").fetchone()
            (begun,) = self.execute("SELECT count(*) FROM entries WHERE NOT done").fetchone()
            events.append(f"begun: {begun}, synced: {level >= 2 and whole_drive == 1}")

    def note_write(*arguments):
        events.append("note")
        write(*arguments)

    monkeypatch.setattr(sqlite3, "connect", lambda *a, **k: connect(*a, **k, factory=Connection))
    monkeypatch.setattr(FileBackend, "write", note_write)
    append(vault)
    assert events[:2] == ["begun: 1, synced: True", "note"]


def test_versions_of_a_large_note_cost_little_and_all_come_back(vault, root):
    chance, note = random.Random(2), root / "a.md"
    write_files(root, {"a.md": f"---\nround: 0\n---\n{noise(60_000)}"})
    versions = []
    for number in range(1, 61):
        before = note.read_bytes()
        with vault.transaction(execute=True) as transaction:
            notes.set_frontmatter(vault, note="a.md", set={"round": number})
            append(vault, noise(chance.choice([10, 3000]), seed=100 + number))
        versions.append((transaction.result.id, before))
    vault._engine.close()
    assert journal_of(vault).stat().st_size < 2_000_000  # whole copies would be 12 MB

    for entry, before in reversed(versions):
        vault.undo(entry)
        assert note.read_bytes() == before


@pytest.mark.parametrize(
    ("retention", "size", "kept"), [("keep = 3", 9000, 3), ("megabytes = 1", 1_200_000, 1)]
)
def test_retention_is_bounded(root, machine_config, retention, size, kept):
    machine_config(f"[history]\n{retention}")
    write_files(root, {"a.md": ""})
    vault = Vault.open(root)
    ids = [append(vault, noise(size, seed=number)).id for number in range(5)]
    assert history(vault) == ids[::-1][:kept]
    with closing(sqlite3.connect(journal_of(vault))) as database:
        unused = "SELECT 1 FROM bases WHERE id NOT IN (SELECT base FROM deltas)"
        assert database.execute(unused).fetchall() == []
        assert database.execute("SELECT count(DISTINCT seq) FROM deltas").fetchone() == (kept,)
    assert vault.undo(ids[-1]).executed


def test_a_journal_that_has_been_large_shrinks(vault, root):
    write_files(root, {"a.md": "- one\n"})
    append(vault)
    with closing(sqlite3.connect(journal_of(vault))) as database, database:
        database.execute("UPDATE changes SET before = zeroblob(20000000)")
        database.execute("UPDATE entries SET time = 0")
    for _ in range(32):
        append(vault)
    vault._engine.close()
    assert journal_of(vault).stat().st_size < 2**20


def test_a_newer_journal_is_refused(vault, root):
    write_files(root, {"a.md": "- one\n"})
    append(vault)
    with closing(sqlite3.connect(journal_of(vault))) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(ConfigError, match="format 99"):
        append(Vault.open(root))


def test_a_changed_byte_is_never_undone_into_a_note(vault, root):
    write_files(root, {"a.md": "- precious\n"})
    entry, journal = append(vault).id, journal_of(vault)
    vault._engine.close()
    journal.write_bytes(journal.read_bytes().replace(b"precious", b"Precious", 1))
    with pytest.raises(BackendError, match="damaged"):
        vault.undo(entry)
    assert text_of(root / "a.md") == "- precious\n- two\n"


def test_damage_gives_our_own_error(vault, root):
    write_files(root, {"a.md": noise(3000)})
    for number in range(6):
        before = text_of(root / "a.md")
        entry = append(vault, f"- é {number}", request_id=f"r{number}").id
    after, journal = text_of(root / "a.md"), journal_of(vault)
    vault._engine.close()
    whole, outcomes = journal.read_bytes(), Counter()
    in_use = [place for place, byte in enumerate(whole) if byte]
    calls = (
        lambda: history(vault),
        lambda: append(vault, "- é 5", request_id="r5").to_json(),
        lambda: vault.undo(entry),
    )

    for trial in range(150):
        chance, damaged = random.Random(trial), bytearray(whole)
        for place in chance.sample(in_use, chance.choice([1, 4, 30])):
            damaged[place] = chance.randrange(256)
        for each in journal.parent.glob("journal.sqlite*"):
            each.unlink()
        journal.write_bytes(damaged)
        call = calls[trial % len(calls)]
        try:
            call()
            outcomes["worked"] += 1
        except NotewrightError as error:
            outcomes[error.code] += 1
        vault._engine.close()
        assert text_of(root / "a.md") in (before, after, f"{after}- é 5\n"), f"trial {trial}"
        write_files(root, {"a.md": after})
    assert outcomes["backend"] > 20
    assert outcomes["worked"] > 5
