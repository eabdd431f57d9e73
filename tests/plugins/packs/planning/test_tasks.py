import pytest

from notewright import ConflictError, NotFoundError, ValidationError
from notewright_packs.planning import add_tasks, edit_note, set_frontmatter, update_task

HOME = "2.Areas/Home.md"


def fields(error):
    return [fault.field for fault in error.details]


@pytest.mark.parametrize(
    ("before", "place", "after"),
    [
        ("", {}, "- [ ] new\n"),
        ("\ufeff- [ ] a\r\n- [ ] b", {}, "\ufeff- [ ] a\r\n- [ ] b\r\n- [ ] new\r\n"),
        (
            "## T\n- [ ] a\n\n### Sub\n- [ ] b\n",
            {"heading": "t"},
            "## T\n- [ ] a\n- [ ] new\n\n### Sub\n- [ ] b\n",
        ),
        ("- [ ] a\n## T", {"heading": "T"}, "- [ ] a\n## T\n- [ ] new\n"),
        (
            "## T:\n1. [ ] a\n\n[^1]: b\n\n%% kanban:settings\n{}\n%%",
            {"heading": "T"},
            "## T:\n1. [ ] a\n2. [ ] new\n\n[^1]: b\n\n%% kanban:settings\n{}\n%%",
        ),
        (
            "* [ ] a\n\n***\n\n## Archive\n\n- [x] b\n",
            {},
            "* [ ] a\n* [ ] new\n\n***\n\n## Archive\n\n- [x] b\n",
        ),
        ("x\n", {"heading": "T", "level": 3}, "x\n\n### T\n- [ ] new\n"),
        (
            "## A\n### B\n- [ ] a\n## C\n- [ ] c\n",
            {"heading": "A#T"},
            "## A\n### B\n- [ ] a\n\n### T\n- [ ] new\n## C\n- [ ] c\n",
        ),
    ],
)
def test_a_task_goes_to_the_end_of_its_place(planner, before, place, after):
    planner.given(before)
    planner.do("add_tasks", note="Home", tasks=[{"text": "new"}], **place)
    assert planner.text() == after


@pytest.mark.parametrize(
    ("before", "added"),
    [
        ("- [ ] top\n@- [ ] b\n", "\t- [ ] new\n"),
        ("- [ ] top\n  more\n  - one\n    - deep\n@\ntext\n", "  - [ ] new\n"),
        ("> [!todo]\n> - [ ] top\n@> - [ ] b\n", ">     - [ ] new\n"),
        ("100. [ ] top\n@", "     - [ ] new\n"),
        ("- [ ] top\n  ```\n  - [ ] code\n  ```\n@- [ ] b\n", "\t- [ ] new\n"),
        ("- [ ] top\n@%% kanban:settings\n{}\n%%", "\t- [ ] new\n"),
        ("- [ ] top\r\n@", "\t- [ ] new\r\n"),
        ("x\r\n\r\n- [ ] top@", "\r\n\t- [ ] new\r\n"),
    ],
)
def test_a_subtask_goes_after_all_that_its_parent_holds(planner, before, added):
    planner.given(before.replace("@", ""))
    planner.do("add_tasks", note="Home", parent={"task": "top"}, tasks=[{"text": "new"}])
    assert planner.text() == before.replace("@", added)
    tasks = {task["text"]: task for task in planner.overview(scope="all").data["openTasks"]}
    assert tasks["new"]["parentLine"] == tasks["top"]["line"]


def test_signifiers_follow_the_links_so_that_the_plugin_reads_them(planner):
    planner.given("", "People/Ada.md")
    task = {"text": "Call", "priority": "high", "links": ["ada", "[[Home#Yard|the yard]]"]}
    task |= {"recurrence": "every day", "id": "x1", "size": "s", "start": "2031-01-09"}
    planner.do("add_tasks", note="Home", tasks=[task])
    assert planner.text() == (
        "- [ ] Call [[Ada]] [[Home#Yard|the yard]] #S 🆔 x1 ⏫ 🔁 every day 🛫 2031-01-09\n"
    )


def test_lines_follow_the_settings_of_the_plugin(planner):
    planner.settings(
        globalFilter="#task",
        taskFormat="dataview",
        setCreatedDate=True,
        setDoneDate=False,
        statusSettings={"customStatuses": [{"symbol": "c", "type": "CANCELLED"}]},
    )
    planner.given("- [ ] a plain checkbox\n")
    planner.do("add_tasks", note="Home", tasks=[{"text": "a", "priority": "low"}, {"text": "b"}])
    planner.update("#task a", state="done", text="z")
    planner.update("b", state="cancelled")
    assert planner.text() == (
        "- [ ] a plain checkbox\n"
        "- [x] #task z  [priority:: low]  [created:: 2031-01-09]\n"
        "- [c] #task b  [created:: 2031-01-09]  [cancelled:: 2031-01-09]\n"
    )


def test_one_refusal_lists_every_fault(planner):
    planner.given("- [ ] old 🆔 used\n", "4.Archive/Old.md")
    tasks = [
        {"text": "a 📅 2031-01-01"},
        {"text": "a\n- [ ] b"},
        {"text": "a [due:: 2031-01-01]"},
        {"text": "a ^block"},
        {"text": "a %% b"},
        {"text": " "},
        {"text": "a", "recurrence": "every other day"},
        {"text": "a", "id": "no spaces"},
        {"text": "a", "links": ["Nowhere"]},
        {"text": "a", "id": "used"},
        {"text": "a", "blockedBy": ["usde"]},
    ]
    error = planner.refused("add_tasks", note="Home", tasks=tasks)
    assert error.code == "validation"
    assert [field.partition(".")[0] for field in fields(error)] == [
        f"tasks[{index}]" for index in range(len(tasks))
    ]
    assert "4.Archive/Old.md:1" in error.details[-2].message
    assert "did you mean used?" in error.details[-1].message


def test_an_impossible_date_is_refused(planner):
    error = planner.refused("add_tasks", note="Home", tasks=[{"text": "a", "due": "2031-02-30"}])
    assert fields(error) == ["tasks[0].due"]


def test_a_blocker_may_come_later_in_the_call_but_not_close_a_cycle(planner):
    tasks = [{"text": "one", "id": "a", "blockedBy": "b"}, {"text": "two", "id": "b"}]
    planner.do("add_tasks", note="Home", tasks=tasks)
    planner.given("- [ ] three 🆔 c ⛔ a\n", "Other.md")
    update = {"note": "Home", "blockId": "b", "set": {"blockedBy": ["c"]}}
    assert "b -> c -> a -> b" in planner.refused("update_task", updates=[update]).message
    own = {"text": "x", "id": "x", "blockedBy": ["x"]}
    assert "x -> x" in planner.refused("add_tasks", note="Home", tasks=[own]).message
    assert "no longer blocks 2.Areas/Home.md:1" in planner.update("two", id=None).warnings[0]


@pytest.mark.parametrize("path", ["4.Archive/P/P.md", "Coach/Packet.md", "Plans/Templates/X.md"])
def test_no_task_is_added_where_it_would_be_in_no_plan(planner, path):
    planner.given("", path)
    assert planner.refused("add_tasks", note=path, tasks=[{"text": "a"}]).code == "protected"


def test_a_task_is_not_added_into_an_open_code_block(planner):
    planner.given("```\ncode\n")
    assert planner.refused("add_tasks", note="Home", tasks=[{"text": "a"}]).code == "unreadable"


def test_a_task_in_a_plan_needs_an_owner(planner):
    planner.do("plan_period", period="2031-W02")
    place = {"note": "2031-W02", "heading": "Ad-hoc"}
    assert fields(planner.refused("add_tasks", tasks=[{"text": "a"}], **place)) == [
        "tasks[0].links"
    ]
    assert planner.do("add_tasks", tasks=[{"text": "a", "links": "Home"}], **place).executed


@pytest.mark.parametrize("text", ["<% tp.file.title %>", "key ghp_" + "aB3dE5gH7" * 4])
def test_the_gates_see_a_task(planner, text):
    assert planner.refused("add_tasks", note="Home", tasks=[{"text": text}]).code == "gate"


@pytest.mark.parametrize(
    ("before", "changes", "after"),
    [
        ("[ ] a  ⏫ ^b", {"state": "done"}, "[x] a  ⏫ ✅ 2031-01-09 ^b"),
        ("[x] a ✅ 2031-01-01", {"state": "cancelled"}, "[-] a ❌ 2031-01-09"),
        ("[x] a ✅ 2031-01-01", {"state": "done"}, "[x] a ✅ 2031-01-01"),
        ("[-] a ❌ 2031-01-01 #t", {"state": "open"}, "[ ] a #t"),
        ("[/] a", {"state": "open"}, "[/] a"),
        ("[ ] a", {"status": "/"}, "[/] a"),
        ("[ ] a [[L]] #M #t 🔼 ^b", {"text": "x y"}, "[ ] x y [[L]] #M #t 🔼 ^b"),
        ("[ ] Call [[A B]]", {"text": "Ask [[A B]] first"}, "[ ] Ask [[A B]] first"),
        ("[ ] a #M b", {"text": "x"}, "[ ] x #M"),
        ("[ ] a #M", {"text": "x #L"}, "[ ] x #L"),
        ("[ ] ⏫", {"text": "x"}, "[ ] x ⏫"),
        ("[ ] a #Mine ⏫", {"size": "L"}, "[ ] a #Mine #L ⏫"),
        ("[ ] a ⏫ #S", {"size": "L"}, "[ ] a ⏫ #L"),
        ("[ ] a #S ↑ [[P#^g]] ^b", {"size": None, "parent": None}, "[ ] a ^b"),
        ("[ ] a ↑ [[P#^g]]", {"size": "S"}, "[ ] a #S ↑ [[P#^g]]"),
        ("[ ] a ⛔ gone 📅 2031-01-01", {"blockedBy": [], "due": None}, "[ ] a"),
        ("[ ] a 🔁 every day 🆔 x1", {"recurrence": "every week"}, "[ ] a 🔁 every week 🆔 x1"),
        ("[ ] a 🔁 every day", {"recurrence": None, "state": "done"}, "[x] a ✅ 2031-01-09"),
    ],
)
def test_an_update_leaves_the_rest_alone(planner, before, changes, after):
    note = "\ufeff---\r\nbroken: [\r\n---\r\n> 1. {}  \r\nend"
    planner.given(note.format(before))
    planner.do("update_task", updates=[{"note": "Home", "line": 4, "set": changes}])
    assert planner.text() == note.format(after)


def test_an_ambiguous_address_lists_the_candidates(planner):
    planner.given("- [ ] Call Ada\n- [x] Call Cy\n- [ ] call Bo\n")
    update = {"note": "Home", "task": "CALL", "set": {"size": "S"}}
    error = planner.refused("update_task", updates=[update])
    assert error.code == "ambiguous"
    assert [(f.line, f.message) for f in error.details] == [
        (1, "- [ ] Call Ada"),
        (3, "- [ ] call Bo"),
    ]


@pytest.mark.parametrize(
    ("address", "code"),
    [
        ({}, "validation"),
        ({"task": "a", "blockId": "a"}, "validation"),
        ({"task": " "}, "validation"),
        ({"task": "zebra"}, "not_found"),
        ({"blockId": "zebra"}, "not_found"),
        ({"blockId": "^"}, "not_found"),
    ],
)
def test_a_bad_address_refuses_the_whole_call(planner, address, code):
    planner.given("- [ ] a\n")
    updates = [{"note": "Home", "set": {"size": "S"}, **each} for each in ({"task": "a"}, address)]
    assert planner.refused("update_task", updates=updates).code == code


def test_a_ticked_task_is_reached_by_text_with_include_closed(planner):
    planner.given("- [x] Sweep\n")
    update = {"note": "Home", "task": "sweep", "set": {"size": "S"}}
    assert "include_closed" in planner.refused("update_task", updates=[update]).hint
    planner.do("update_task", updates=[{**update, "include_closed": True}])
    assert planner.text() == "- [x] Sweep #S\n"


def test_a_line_copied_from_the_note_is_an_address(planner):
    planner.given("- [ ] a 📅 2031-01-01\n- [ ] a 📅 2031-01-02\n")
    planner.update("- [ ] a 📅 2031-01-02", size="S")
    assert planner.text() == "- [ ] a 📅 2031-01-01\n- [ ] a #S 📅 2031-01-02\n"


def test_a_repeated_heading_is_refused(planner):
    planner.given("## Mon\n### Tasks\n## Tue\n### Tasks\n")
    error = planner.refused("add_tasks", note="Home", heading="Tasks", tasks=[{"text": "a"}])
    assert (error.code, [fault.line for fault in error.details]) == ("ambiguous", [2, 4])


def test_overview_address_and_edits_count_the_same_lines(planner):
    planner.given("---\na: 1\n---\n\n- [ ] a ⏳ 2031-01-09\n")
    (task,) = planner.overview().data["scheduled"]
    update = {"note": task["note"], "line": task["line"], "set": {"size": "S"}}
    (edit,) = planner.do("update_task", updates=[update]).data["edits"]
    assert task["line"] == edit["line"] == 5
    assert planner.text().split("\n")[4] == edit["after"] == "- [ ] a #S ⏳ 2031-01-09"


def test_a_line_is_executed_only_with_versions(planner, vault):
    planner.given("- [ ] a\n")
    updates = [{"note": "Home", "line": 1, "set": {"state": "done"}}]
    preview = update_task(vault, updates=updates)
    assert preview.warnings == ()
    with pytest.raises(ValidationError, match="needs the versions"):
        update_task(vault, updates=updates, execute=True)
    planner.given("- [ ] inserted\n- [ ] a\n")
    with pytest.raises(ConflictError):
        update_task(vault, updates=updates, execute=True, versions=preview.versions)
    assert planner.text() == "- [ ] inserted\n- [ ] a\n"


def test_other_writes_warn_without_versions(planner, vault):
    result = add_tasks(vault, note="Home", tasks=[{"text": "a"}], execute=True)
    assert "without versions" in result.warnings[0]


def test_lines_in_a_transaction_are_those_of_the_preview(planner, vault):
    planner.given("## A\n- [ ] same\n## B\n- [ ] same\n- [ ] same\n")

    def run(**controls):
        with vault.transaction(**controls) as batch:
            set_frontmatter(batch, note="Home", set={"status": "busy"})
            add_tasks(batch, note="Home", heading="A", tasks=[{"text": "same"}])
            update_task(batch, updates=[{"note": "Home", "line": 4, "set": {"text": "fourth"}}])
            edit_note(batch, note="Home", edits=[{"old": "## A", "new": "Intro\n\n## A"}])
            add_tasks(batch, note="Home", parent={"line": 4}, tasks=[{"text": "child"}])
            update_task(batch, updates=[{"note": "Home", "line": 5, "set": {"size": "L"}}])
        return batch.result

    run(execute=True, versions=run().versions)
    assert planner.text() == (
        "---\nstatus: busy\n---\nIntro\n\n## A\n- [ ] same\n- [ ] same\n"
        "## B\n- [ ] fourth\n\t- [ ] child\n- [ ] same #L\n"
    )


def test_a_line_that_another_edit_reworded_is_not_guessed(planner, vault):
    planner.given("- [ ] a\n- [ ] b\n")
    with vault.transaction(execute=False) as batch:
        edits = [{"old": "- [ ] a", "new": "- [ ] c\n- [ ] d"}]
        batch.run("notes", "edit_note", {"note": HOME, "edits": edits}, execute=True)
        with pytest.raises(NotFoundError):
            update_task(batch, updates=[{"note": "Home", "line": 1, "set": {"size": "S"}}])
        moved = update_task(batch, updates=[{"note": "Home", "line": 2, "set": {"size": "S"}}])
    assert moved.data["edits"][0]["after"] == "- [ ] b #S"
