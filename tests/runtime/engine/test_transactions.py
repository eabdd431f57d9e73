"""Previews, pins, transactions, retries, history and undo."""

import datetime
import json
import os
import stat
import subprocess

import pytest

from notewright import CollisionError, ConflictError, ValidationError, Vault
from notewright_packs import notes, research
from support import snapshot, text_of, write_files

DECISION = {"title": "Go", "status": "accepted", "decided_on": "2031-01-09"}


@pytest.fixture
def note(root):
    write_files(root, {"a.md": "one\n"})
    return root / "a.md"


def append(vault, content="two", **controls):
    return notes.edit_note(vault, note="a.md", content=content, **controls)


@pytest.mark.git
def test_a_preview_touches_nothing_and_its_diff_applies(vault, root, note, tmp_path):
    write_files(root, {"a.md": "".join(f"line {n}\n" for n in range(20)) + "end"})
    edits = [{"old": "line 2\n", "new": ""}, {"old": "end", "new": "fin"}]
    preview = notes.edit_note(vault, note="a", edits=edits)
    assert (preview.executed, preview.id, preview.action) == (False, None, "updated")
    assert sorted(os.listdir(root)) == [".obsidian", "a.md"]

    write_files(tmp_path / "copy", {"a.md": note.read_bytes()})
    subprocess.run(
        ["git", "apply"], input=preview.changes[0].diff.encode(), cwd=tmp_path / "copy", check=True
    )
    done = notes.edit_note(
        vault, note="a", edits=edits, execute=True, versions=preview.versions, token=preview.token
    )
    assert note.read_bytes() == (tmp_path / "copy/a.md").read_bytes()
    assert (
        done.versions
        == {"a.md": notes.read_note(vault, note="a").data["version"]}
        != preview.versions
    )


@pytest.mark.parametrize("pin", ["versions", "token"])
def test_an_edit_after_the_preview_is_a_conflict(vault, note, pin):
    preview = append(vault)
    note.write_bytes(b"mine\n")
    with pytest.raises(ConflictError):
        append(vault, execute=True, **{pin: getattr(preview, pin)})
    assert text_of(note) == "mine\n"


def test_a_note_that_vanished_appeared_or_was_not_listed(vault, root, note):
    edit, creation = append(vault), research.write_decision(vault, **DECISION, execute=False)
    with pytest.raises(ConflictError, match="not in versions"):
        append(vault, execute=True, versions={})
    note.unlink()
    write_files(root, {creation.path: ""})
    with pytest.raises(ConflictError, match="vanished"):
        append(vault, execute=True, versions=edit.versions)
    with pytest.raises(ConflictError, match="appeared"):
        research.write_decision(vault, **DECISION, versions=creation.versions)


def test_a_token_pins_the_input_and_the_clock(vault):
    vault._engine.clock = lambda: datetime.datetime(2031, 1, 9, 23, 59, 59)
    preview = research.stage_to_inbox(vault, agent_id="a", payload="x", execute=False)
    vault._engine.clock = lambda: datetime.datetime(2031, 1, 10, 0, 0, 1)
    with pytest.raises(ConflictError):
        research.stage_to_inbox(vault, agent_id="a", payload="y", token=preview.token)
    done = research.stage_to_inbox(vault, agent_id="a", payload="x", token=preview.token)
    assert (done.path, done.changes[0].diff) == (preview.path, preview.changes[0].diff)


def test_a_setting_makes_the_token_mandatory(root, note, machine_config):
    machine_config("require_token = true")
    vault = Vault.open(root)
    with pytest.raises(ValidationError, match="token"):
        append(vault, execute=True)
    assert append(vault, execute=True, token=append(vault).token).executed
    assert research.write_decision(vault, **DECISION).executed


@pytest.mark.parametrize(
    "controls", [{"execute": "yes"}, {"versions": ["a"]}, {"token": "x"}, {"request_id": ""}]
)
def test_bad_controls(vault, note, controls):
    with pytest.raises(ValidationError):
        append(vault, **controls)


def test_operations_build_on_each_other(vault, root):
    with vault.transaction() as transaction:
        research.init(transaction, tags="vendor")
        path = research.write_decision(vault, **DECISION, tags="vendor").path
        notes.edit_note(vault, note=path, content="Why.", execute=True)
        assert research.read_decision(vault, path=path).data.body == "Why.\n"
        assert snapshot(root) == {".obsidian": None}
    assert transaction.result.executed
    assert [change.action for change in transaction.result.changes] == ["created"] * 3
    assert text_of(root / path).endswith("---\nWhy.\n")


def test_an_error_in_the_block_writes_nothing(vault, root):
    def twice():
        with vault.transaction():
            research.write_decision(vault, **DECISION)
            research.write_decision(vault, **DECISION)

    with pytest.raises(CollisionError):
        twice()
    assert snapshot(root) == {".obsidian": None}
    assert research.write_decision(vault, **DECISION).executed


def test_a_refusal_that_is_caught_leaves_the_rest(vault, root):
    with vault.transaction() as transaction:
        research.write_decision(vault, **DECISION)
        with pytest.raises(CollisionError):
            research.write_decision(vault, **DECISION)
        with pytest.raises(ConflictError, match="already has a transaction"):
            research.write_decision(Vault.open(root), **DECISION)
    assert len(transaction.result.changes) == 1


def test_a_preview_first_operation_makes_the_transaction_a_preview(vault, note):
    def both(**controls):
        with vault.transaction(**controls) as transaction:
            append(vault, "two")
            append(vault, "three")
        return transaction.result

    preview = both()
    assert (preview.executed, text_of(note)) == (False, "one\n")
    assert both(execute=True, token=preview.token, versions=preview.versions).executed
    assert text_of(note) == "one\n\ntwo\n\nthree\n"


def test_a_retry_returns_the_first_result(vault, root, note):
    first = append(vault, execute=True, request_id="r", versions=append(vault).versions)
    again = append(Vault.open(root), execute=True, request_id="r", versions={"a.md": "stale"})
    assert again.to_json() == first.to_json()
    assert text_of(note) == "one\n\ntwo\n"
    with pytest.raises(ConflictError, match="other input"):
        append(vault, "three", execute=True, request_id="r")


def test_a_transaction_can_be_retried(vault, root):
    def run(*titles):
        with vault.transaction(request_id="r") as transaction:
            paths = [
                research.write_decision(vault, **{**DECISION, "title": t}).path for t in titles
            ]
        return paths, transaction.result.to_json()

    assert run("a", "b") == run("a", "b")
    for titles in (["a"], ["a", "c"], ["a", "b", "c"]):
        with pytest.raises(ConflictError):
            run(*titles)
    assert len(os.listdir(root / "decisions")) == 2


def test_batch_is_all_or_nothing(cli, root, note, tmp_path):
    decide = {"pack": "research", "operation": "write-decision", "input": DECISION}
    edit = {"pack": "notes", "operation": "edit_note", "input": {"note": "a", "content": "two"}}

    def batch(steps, *flags):
        write_files(tmp_path, {"batch.json": json.dumps(steps)})
        return cli(
            "batch", "--input", tmp_path / "batch.json", "--vault", root, "--json", *flags
        ).json

    before = snapshot(root)
    assert batch([edit, decide, decide], "--execute")["error"]["code"] == "collision"
    faults = batch([{**decide, "input": {"title": "A"}}, edit, {**edit, "input": {}}])["error"][
        "details"
    ]
    assert [fault["field"] for fault in faults] == [
        "operations[0].status",
        "operations[0].decided_on",
        "operations[2].note",
    ]
    assert batch([{"pack": "notes"}, 3])["error"]["code"] == "validation"
    preview = batch([edit, decide])
    assert (preview["executed"], snapshot(root)) == (False, before)
    done = batch({"operations": [edit, decide]}, "--execute", "--token", preview["token"])
    assert [step["action"] for step in done["data"]["results"]] == ["updated", "created"]


def test_undo_restores_every_byte(vault, cli, root, note):
    note.chmod(0o640)
    mode = note.stat().st_mode
    before = snapshot(root)
    with vault.transaction(execute=True) as transaction:
        research.init(vault)
        research.write_decision(vault, **DECISION)
        append(vault)
        notes.trash_note(vault, note="a")
    after = snapshot(root)

    undone = cli("undo", transaction.result.id, "--vault", root, "--json").json
    assert snapshot(root) == before
    assert note.stat().st_mode == mode
    newest, oldest = cli("history", "--vault", root, "--json").json["data"]["entries"]
    assert (newest["undoes"], oldest["undone_by"]) == (oldest["id"], undone["id"])
    assert {"path": ".trash/a.md", "action": "moved"} in oldest["changes"]
    assert "undone already" in cli("undo", oldest["id"], "--vault", root).err
    assert cli("undo", undone["id"], "--vault", root).status == 0
    assert snapshot(root) == after


@pytest.mark.posix
def test_undoing_a_removal_restores_the_mode(vault, cli, root):
    item = research.stage_to_inbox(vault, agent_id="a", payload="Private.").path
    (root / item).chmod(0o600)
    promoted = research.promote(vault, note=item, surface="insight")
    assert cli("undo", promoted.id, "--vault", root).status == 0
    assert stat.S_IMODE((root / item).stat().st_mode) == 0o600


def test_undo_never_overwrites_a_later_edit(vault, cli, root, note):
    done = append(vault, execute=True)
    note.write_bytes(b"mine\n")
    assert cli("undo", done.id, "--vault", root, "--json").json["error"]["code"] == "conflict"
    assert cli("undo", "nope", "--vault", root, "--json").json["error"]["code"] == "not_found"
    assert cli("undo", "--vault", root).status == 2
    assert text_of(note) == "mine\n"


@pytest.mark.posix
def test_state_is_private_and_outside_the_vault(vault, root, note, tmp_path):
    append(vault, execute=True)
    assert snapshot(root).keys() == {".obsidian", "a.md"}
    state = [tmp_path / "state", *(tmp_path / "state").rglob("*")]
    assert len(state) > 3
    assert not [path for path in state if path.stat().st_mode & 0o077]


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o755])
@pytest.mark.posix
def test_file_modes_survive(vault, note, mode):
    note.chmod(mode)
    append(vault, execute=True)
    assert stat.S_IMODE(note.stat().st_mode) == mode
