"""Who wrote what, and taking it back among other people's writes."""

import re
from datetime import date, datetime, timedelta
from itertools import count

import pytest

from notewright.host import Host, Settings
from notewright_plugins.server.toolbox import Toolbox
from support import snapshot, text_of, write_files


def topic(by, caller, title):
    return by(caller, "brain", "write_topic", title=title, summary=f"About {title}.", body="- x")


def test_the_history_is_filtered_by_caller_note_and_time(by, append, run):
    first = append("scout", "- a")
    other = by("human", "research", "write_insight", title="Other")
    moved = by("scout", "notes", "move_note", note="Tea", to="Cha")
    today = date.today()

    def ids(*words):
        return [entry["id"] for entry in run("history", *words)["data"]["entries"]]

    assert ids("--by", "Scout") == [moved, first]
    assert ids("--by", "human", "--limit", "1") == [other]
    for spelling in ("tea", "lists/Tea.md", "[[Tea]]", "lists/"):
        assert ids("--note", spelling) == [moved, first]
    assert ids("--note", "ea") == []
    for since in ("2h", "10 minutes ago", "Yesterday", today - timedelta(1), "2020-01-01T10:00Z"):
        assert len(ids("--since", since, "--until", today + timedelta(1))) == 3
    assert ids("--since", today + timedelta(2)) == ids("--until", "3d") == []
    assert len(ids("--until", "today")) == len(ids("--since", "0001-01-01T00:00+05:00")) == 3
    assert run("undo", "--by", "", "--since", "1h")["error"]["code"] == "validation"
    assert (
        run("history", "--since", "03/04/2031")["error"]["details"][0]["code"] == "ambiguous_date"
    )


def test_an_entry_shows_its_caller_and_diff(append, cli, run, root):
    written = append("scout", "- a")
    append("human", "- b")

    shown = cli("history", written, "--vault", root).out
    assert "notes edit_note  by scout" in shown
    assert "+- a" in shown
    assert "- b" not in shown
    assert "+- b" in cli("history", "--diff", "--vault", root).out
    assert run("history", "0123456789")["error"]["code"] == "not_found"
    (entry,) = Toolbox(Settings.load(root)).call("history", {"id": written})["data"]["entries"]
    assert (entry["caller"], "+- a" in entry["changes"][0]["diff"]) == ("scout", True)


def test_a_shared_index_does_not_block_a_merging_undo(by, run, root):
    by("human", "brain", "bootstrap")
    first = topic(by, "scout", "Oolong")
    topic(by, "human", "Matcha")
    (index,) = root.glob("brain/*-brain.md")
    before = snapshot(root)

    assert "--merge" in run("undo", first)["error"]["hint"]
    preview = run("undo", first, "--merge")
    assert (preview["executed"], snapshot(root)) == (False, before)
    undo = run("undo", first, "--merge", "--execute", "--token", preview["token"])

    assert "oolong" not in "".join(snapshot(root)).lower() + text_of(index).lower()
    assert "About Matcha." in text_of(index)
    assert "undone already" in run("undo", first, "--merge", "--execute")["error"]["message"]
    assert run("undo", undo["id"])["executed"]
    assert snapshot(root) == before


def test_a_run_of_sessions_is_taken_back_past_later_keywords(by, run, root):
    def session(caller, title, *topics):
        given = {"title": title, "summary": "So.", "body": f"- [ ] Do {title}", "topics": topics}
        by(caller, "brain", "write_session", date="2031-01-09", **given)

    by("human", "brain", "bootstrap")
    session("human", "A", "cache", "queue")
    session("scout", "B", "cache", "queue", "auth")
    session("human", "C", "cache")
    session("scout", "D", "auth")
    undo = run("undo", "--by", "scout", "--since", "1h", "--execute")

    (index,) = root.glob("brain/*-brain.md")
    assert text_of(index).replace("2031-01-09-", "").partition("## Keywords\n")[2] == (
        "- cache: [[c]]\n- queue: [[a]]\n\n## Pending\n- Do C: [[c]]\n- Do A: [[a]]\n"
    )
    sessions = "brain/sessions/2031-01-09"
    assert undo["warnings"] == [f"links to {sessions}-b.md will break in: {sessions}-c.md"]


@pytest.mark.parametrize("scouted", [[0], [5], [10], [11], [1, 9, 10, 12, 15]])
def test_sessions_are_taken_back_from_an_index_that_has_overflowed(by, run, root, scouted):
    by("human", "brain", "bootstrap")
    for number in range(16):
        caller = "scout" if number in scouted else "human"
        given = {"title": f"S{number}", "summary": "So.", "body": "- Done", "topics": ["cache"]}
        by(caller, "brain", "write_session", date=f"2031-01-{number + 1:02}", **given)
    assert run("undo", "--by", "scout", "--since", "1h", "--execute")["executed"]

    (index,) = root.glob("brain/*-brain.md")
    lists = text_of(index) + text_of(root / "brain/lists/earlier-sessions.md")
    listed = sorted(map(int, re.findall(r"-s(\d+)\]\]: So", lists)))
    assert listed == [number for number in range(16) if number not in scouted]


def test_an_index_that_was_written_on_several_days_is_merged(root, run):
    days = (datetime(2031, 1, day) for day in count(1))
    host = Host(Settings.load(root), clock=lambda: next(days))
    host.run("memory", "init", {"project": "atlas"})
    memory = {"project": "atlas", "category": "decisions", "why": "It recurs.", "body": "So."}
    first = host.run("memory", "persist", {**memory, "title": "Use SQLite"})
    host.run("memory", "persist", {**memory, "title": "Never ship on Friday"})

    assert run("undo", first.id, "--merge", "--execute")["executed"]
    index = text_of(root / "atlas/index.md")
    assert ("SQLite" in index, "Friday" in index) == (False, True)


def test_a_note_that_was_created_and_then_edited_is_never_deleted(by, run, root):
    made = by("scout", "research", "write_insight", title="Tea")
    by("human", "notes", "edit_note", note="tea", content="Mine.")
    before = snapshot(root)
    assert run("undo", made, "--merge", "--execute")["error"]["code"] == "conflict"
    assert snapshot(root) == before


def test_a_run_is_taken_back_as_one_and_other_writes_stay(by, append, run, root):
    earlier = snapshot(root)
    append("scout", "- a")
    by("scout", "research", "write_insight", title="In a new folder")
    append("human", "- mine")
    regretted = append("scout", "- b")
    Host(Settings.load(root), caller="scout").undo(regretted)
    append("scout", "- c")
    by("scout", "notes", "move_note", note="Tea", to="Cha")
    before = snapshot(root)
    words = ("undo", "--by", "scout", "--since", "1h")

    assert (run(*words)["executed"], snapshot(root)) == (False, before)
    undo = run(*words, "--execute")

    assert len(undo["data"]["writes"]) == 4
    assert snapshot(root).keys() == earlier.keys()
    assert text_of(root / "lists/Tea.md").split() == ["#", "Tea", "-", "mine"]
    entries = {each["id"]: each for each in run("history")["data"]["entries"]}
    assert {entries[each]["undone_by"] for each in undo["data"]["writes"]} == {undo["id"]}
    assert run(*words, "--execute")["error"]["code"] == "not_found"
    only_notes = Toolbox(Settings.load(root), ["notes"])
    assert only_notes.call("undo", {"id": undo["id"]})["error"]["code"] == "protected"
    assert run("undo", undo["id"])["executed"]
    assert snapshot(root) == before


def test_a_run_that_overlaps_a_later_edit_is_left_whole(by, append, run, root):
    append("scout", "- a")
    write_files(root, {"lists/Tea.md": text_of(root / "lists/Tea.md").replace("- a", "- A!")})
    by("scout", "research", "write_insight", title="Other")
    before = snapshot(root)
    assert run("undo", "--by", "scout", "--since", "1h", "--execute")["error"]["code"] == "conflict"
    assert snapshot(root) == before


def test_a_run_needs_a_known_caller_and_a_time(append, run):
    written = append("scout", "- a")
    assert "did you mean scout" in run("undo", "--by", "scuot", "--since", "1h")["error"]["message"]
    for words in (
        ["--by", "scout"],
        ["--since", "1h"],
        [written, "--by", "scout", "--since", "1h"],
    ):
        assert run("undo", *words)["error"]["details"][0]["code"] == "usage"
