"""Neither a write that has waited nor a merged undo gets round the rules."""

from types import SimpleNamespace

import pytest

from notewright import ConflictError, ProtectedError, ValidationError
from notewright.host import Controls, Host, Settings
from notewright_plugins.history.undoing import KeepingLaterEdits, undo_merging
from support import snapshot, text_of, write_files

PERSON = """\
surface: person
path: People/{name}.md
fields:
  name: {type: string, stored: false}
  email: {type: string}
  since: {type: integer}
  until: {type: integer}
unique: [email]
idempotency: merge
checks:
  - rule: '!until || since'
    message: needs a start
"""
EXECUTE = Controls(execute=True)


@pytest.fixture
def shelf(root, make_project):
    return Host(Settings.load(root, None, make_project({"person.yaml": PERSON})))


@pytest.fixture
def brain(root):
    host = Host(Settings.load(root))
    host.run("brain", "bootstrap", execute=True)
    return host


def close_folder(tmp_path, folder):
    write_files(tmp_path / "work", {"CLAUDE.md": f"`{folder}/` is read-only"})


def append(host, note, line):
    return host.run("notes", "edit_note", {"note": note, "content": line}, execute=True)


def test_two_waiting_writes_cannot_take_one_key(root, machine_config, make_project):
    machine_config('approval = ["write_person"]')
    host = Host(Settings.load(root, None, make_project({"person.yaml": PERSON})))
    ann, bo = (
        host.run("shelf", "write_person", {"name": name, "email": "a@b.example"}).waiting
        for name in ("Ann", "Bo")
    )
    host.approve(ann)
    with pytest.raises(ConflictError, match="email"):
        host.approve(bo)
    assert not (root / "People/Bo.md").exists()


@pytest.mark.parametrize("meanwhile", ["read-only", "link boundary"])
def test_a_rule_that_has_come_since_holds_at_approval(
    brain, root, tmp_path, machine_config, meanwhile
):
    write_files(root, {"Notes/Tea.md": "# Tea\n"})
    machine_config("approval = true")
    host = Host(Settings.load(root))
    held = append(host, "Tea", "See [[oolong]].").waiting
    if meanwhile == "read-only":
        close_folder(tmp_path, "Notes")
    else:
        host.run("brain", "write_topic", {"title": "Oolong", "summary": "A tea.", "body": "- x"})
    with pytest.raises(ConflictError, match="not so when the write was planned"):
        host.approve(held)
    assert text_of(root / "Notes/Tea.md") == "# Tea\n"


def test_what_a_write_was_granted_holds_at_approval(brain, root, machine_config):
    machine_config('approval = ["brain.write_decision", "notes"]')
    host = Host(Settings.load(root))
    decision = {"title": "Queue", "summary": "So.", "body": "- Why."}
    for more in ({}, {"supersedes": 1}, {"distinct": True}):
        host.approve(host.run("brain", "write_decision", decision | more).waiting)
    assert "superseded" in text_of(root / "brain/decisions/0001-queue.md")


def test_a_merge_never_makes_a_fault_that_neither_version_had(shelf, root):
    def write(**fields):
        return shelf.run("shelf", "write_person", {"name": "Ann", **fields}).id

    write(email="a@b.example")
    started = write(since=2030)
    write(until=2031)
    before = snapshot(root)
    with pytest.raises(ConflictError, match="needs a start"):
        undo_merging(shelf, ["shelf"], started, EXECUTE)
    assert snapshot(root) == before


def test_a_merge_brings_back_a_fault_that_the_write_mended(shelf, root):
    write_files(root, {"People/Ann.md": "---\nsince: long ago\n---\n"})
    mended = shelf.run("shelf", "write_person", {"name": "Ann", "since": 2030}).id
    append(shelf, "Ann", "Mine.")
    undo_merging(shelf, ["shelf"], mended, EXECUTE)
    assert text_of(root / "People/Ann.md").split("\n")[1] == "since: long ago"


def test_a_merge_leaves_a_read_only_folder_alone(brain, root, tmp_path):
    write_files(root, {"Notes/Tea.md": "# Tea\n"})
    first = append(brain, "Tea", "- a").id
    append(brain, "Tea", "- b")
    close_folder(tmp_path, "Notes")
    with pytest.raises(ProtectedError, match="read-only"):
        undo_merging(brain, ["notes"], first, EXECUTE)


def test_a_merging_undo_of_no_writes_is_refused(brain):
    with pytest.raises(ValidationError, match="ids"):
        brain.undo_merging([], KeepingLaterEdits(), EXECUTE)


def test_a_hosts_own_merging_needs_only_merge_and_examine(brain, root):
    write_files(root, {"Tea.md": "# Tea\n"})
    first = append(brain, "Tea", "- a").id
    append(brain, "Tea", "- b")
    merging = SimpleNamespace(merge=lambda *_: b"Merged.\n", examine=lambda _: None)
    brain.undo_merging([first], merging, EXECUTE, ["notes"])
    assert text_of(root / "Tea.md") == "Merged.\n"
