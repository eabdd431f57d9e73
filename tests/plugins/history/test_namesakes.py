"""A merging undo edits the note that was written, and never another that has its name."""

import random
from contextlib import closing, suppress

import pytest

from notewright import ConflictError, NotewrightError
from notewright.host import Controls, Host, Settings
from notewright_plugins.history.undoing import KeepingLaterEdits, run_of
from support import snapshot, text_of, write_files

MONDAY = "---\nstate: open\n---\nMonday\n"
TUESDAY = {"properties": {"state": "done"}, "body": "Tuesday"}


@pytest.mark.parametrize(
    ("operation", "given"), [("move_note", {"to": "Old.md"}), ("trash_note", {})]
)
def test_a_merge_leaves_another_note_that_has_taken_the_name(by, run, root, operation, given):
    write_files(root, {"Today.md": MONDAY})
    written = by("scout", "notes", "set_frontmatter", note="Today", set={"state": "done"})
    by("human", "notes", operation, note="Today", **given)
    write_files(root, {"Today.md": "---\nstate: done\n---\nTuesday\n"})
    before = snapshot(root)

    undo = run("undo", written, "--merge", "--execute")
    assert snapshot(root) == before
    assert "has been moved to" in undo["error"]["message"]


@pytest.mark.parametrize("is_trashed", [True, False])
@pytest.mark.parametrize("is_moved_in", [True, False])
def test_a_merge_leaves_the_successor_of_a_deleted_note(by, run, root, is_trashed, is_moved_in):
    write_files(root, {"Today.md": MONDAY})
    written = by("scout", "notes", "set_frontmatter", note="Today", set={"state": "done"})
    if is_trashed:
        by("human", "notes", "trash_note", note="Today")
    (root / (".trash/Today.md" if is_trashed else "Today.md")).unlink()
    name = "Draft.md" if is_moved_in else "Today.md"
    by("human", "notes", "create_note", note=name, **TUESDAY)
    if is_moved_in:
        by("human", "notes", "move_note", note=name, to="Today.md")
    before = snapshot(root)

    undo = run("undo", written, "--merge", "--execute")
    assert snapshot(root) == before
    assert "replaced by another note" in undo["error"]["message"]


@pytest.mark.parametrize("by_hand", [True, False])
def test_a_note_is_merged_once_it_has_its_name_again(by, append, run, root, by_hand):
    written = append("scout", "- a")
    append("human", "- b")
    moved = by("human", "notes", "move_note", note="Tea", to="Cha")
    created = by("human", "notes", "create_note", note="lists/Tea.md")
    if by_hand:
        (root / "lists/Tea.md").unlink()
    else:
        run("undo", created)
    run("undo", moved)

    assert run("undo", written, "--merge", "--execute")["executed"]
    assert text_of(root / "lists/Tea.md").split() == ["#", "Tea", "-", "b"]


@pytest.mark.parametrize("way_back", ["undo", "move", "by hand", "in the run"])
def test_a_note_that_has_moved_back_is_merged(by, append, run, root, way_back):
    append("scout", "- a")
    append("human", "- b")
    mover = "scout" if way_back == "in the run" else "human"
    moved = by(mover, "notes", "move_note", note="Tea", to="Cha")
    if way_back == "undo":
        run("undo", moved)
    elif way_back == "move":
        by("human", "notes", "move_note", note="Cha", to="Tea")
    elif way_back == "by hand":
        (root / "lists/Cha.md").rename(root / "lists/Tea.md")

    assert run("undo", "--by", "scout", "--since", "1h", "--execute")["executed"]
    assert text_of(root / "lists/Tea.md").split() == ["#", "Tea", "-", "b"]


def test_a_run_leaves_a_namesake_that_has_the_very_same_bytes(by, run, root):
    by("scout", "notes", "create_note", note="Today.md", body="## Tasks")
    by("human", "notes", "move_note", note="Today", to="Old.md")
    by("human", "notes", "create_note", note="Today.md", body="## Tasks")
    before = snapshot(root)

    undo = run("undo", "--by", "scout", "--since", "1h", "--execute")
    assert snapshot(root) == before
    assert "has been moved to Old.md" in undo["error"]["message"]


def test_a_namesake_that_an_undo_has_brought_back_is_still_another_note(by, run, root):
    write_files(root, {"Today.md": MONDAY})
    written = by("scout", "notes", "set_frontmatter", note="Today", set={"state": "done"})
    (root / "Today.md").unlink()
    created = by("human", "notes", "create_note", note="Today.md", **TUESDAY)
    assert run("undo", run("undo", created)["id"])["executed"]
    before = snapshot(root)

    undo = run("undo", written, "--merge", "--execute")
    assert snapshot(root) == before
    assert "replaced by another note" in undo["error"]["message"]


def test_a_note_is_merged_once_the_run_that_replaced_it_is_undone(by, append, run, root):
    written = append("human", "- a")
    append("human", "- b")
    by("scout", "notes", "move_note", note="Tea", to="Cha")
    by("scout", "notes", "create_note", note="lists/Tea.md")
    assert run("undo", "--by", "scout", "--since", "1h", "--execute")["executed"]

    assert run("undo", written, "--merge", "--execute")["executed"]
    assert text_of(root / "lists/Tea.md").split() == ["#", "Tea", "-", "b"]


def test_a_note_is_merged_after_an_undone_run_whose_start_is_forgotten(
    by, append, run, machine_config
):
    machine_config("[history]\nkeep = 6\n")
    by("scout", "notes", "create_note", note="First.md")
    written = append("human", "- a")
    by("scout", "notes", "trash_note", note="Tea")
    by("scout", "notes", "create_note", note="lists/Tea.md")
    assert run("undo", "--by", "scout", "--since", "1h", "--execute")["executed"]
    append("human", "- b")
    append("human", "- c")

    assert run("history")["data"]["entries"][-1]["id"] == written
    assert run("undo", written, "--merge", "--execute")["executed"]


def test_an_overflow_note_that_an_undo_kept_is_the_same_after_the_redo(by, run, root):
    def session(caller, title):
        return by(caller, "brain", "write_session", title=title, summary="So.", body="- x")

    by("human", "brain", "bootstrap")
    *_, overflowing, _ = (session("human", f"Day {number}") for number in range(12))
    undo = run("undo", overflowing, "--merge", "--execute")
    assert (root / "brain/lists/earlier-sessions.md").exists()
    session("scout", "Oolong")
    session("scout", "Matcha")
    assert run("undo", undo["id"], "--merge", "--execute")["executed"]

    assert run("undo", "--by", "scout", "--since", "1h", "--execute")["executed"]


def test_a_note_that_was_copied_back_from_the_trash_takes_the_plain_undo(by, append, run, root):
    written = append("scout", "- a")
    by("human", "notes", "trash_note", note="Tea")
    write_files(root, {"lists/Tea.md": text_of(root / ".trash/Tea.md")})

    assert run("undo", written, "--merge")["error"]["hint"].endswith(f"undo {written}")
    assert run("undo", written)["executed"]
    assert text_of(root / "lists/Tea.md") == "# Tea\n"


def shuffle_once(host, chance, step):
    """Move, trash or create a note, or undo one write or the host's whole run."""
    note, other = chance.sample(["Today.md", "Old.md"], 2)
    history = host.history(0).data["entries"]
    match chance.choice(["move", "trash", "create", "create", "undo", "undo the run"]):
        case "move":
            host.run("notes", "move_note", {"note": note, "to": other}, execute=True)
        case "trash":
            host.run("notes", "trash_note", {"note": note}, execute=True)
        case "create":
            given = {**TUESDAY, "note": note, "body": f"Day {step}"}
            host.run("notes", "create_note", given, execute=True)
        case "undo":
            latest = [entry["id"] for entry in history[:2] if entry["caller"] == "scout"]
            host.undo(chance.choice(latest or ["none"]))
        case "undo the run":
            ids = [entry["id"] for entry in run_of(history, "scout", "1h")]
            host.undo_merging(ids, KeepingLaterEdits(), Controls(execute=True))


def can_be_merged(host, written):
    try:
        host.undo_merging([written], KeepingLaterEdits(), Controls())
    except ConflictError:
        return False
    return True


@pytest.mark.parametrize("seed", range(4))
def test_after_any_writes_a_merge_is_offered_just_if_the_note_has_its_name(by, root, seed):
    write_files(root, {"Today.md": MONDAY})
    written = by("human", "notes", "set_frontmatter", note="Today", set={"state": "done"})
    by("human", "notes", "edit_note", note="Today", content="Later")
    chance, today, seen = random.Random(seed), root / "Today.md", set()
    with closing(Host(Settings.load(root), caller="scout")) as host:
        for step in range(60):
            with suppress(NotewrightError):  # such as a move of a note that is not there
                shuffle_once(host, chance, step)
            if not today.exists():
                continue
            is_offered = can_be_merged(host, written)
            assert is_offered == ("Monday" in text_of(today)), f"step {step}"
            seen.add(is_offered)
    assert seen == {True, False}
