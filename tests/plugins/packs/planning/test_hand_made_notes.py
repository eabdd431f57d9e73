"""Notes as people write them, which the pack's own writing never looks like."""

import pytest

from notewright_packs.planning import add_tasks, file_note, update_task

WEEK = "Plans/Weekly/2031-W02.md"


@pytest.mark.parametrize(
    ("before", "place", "added"),
    [
        ("\ufeff9. [ ] a\r\n", {}, "10. [ ] x\r\n11. [ ] y\r\n"),
        ("## T\n1) [ ] a\n\t- note\n", {"heading": "T"}, "2) [ ] x\n3) [ ] y\n"),
        ("* [ ] a", {}, "\n* [ ] x\n* [ ] y\n"),
        ("1. [ ] a\n## T\n", {"heading": "T"}, "- [ ] x\n- [ ] y\n"),
        ("1. [ ] a\n\nProse\n", {}, "\n- [ ] x\n- [ ] y\n"),
        ("> 1. [ ] a\n", {}, "\n- [ ] x\n- [ ] y\n"),
        ("+ [ ] a\n", {"parent": {"line": 1}}, "\t+ [ ] x\n\t+ [ ] y\n"),
        ("> - [ ] a\n>   1. b\n", {"parent": {"line": 1}}, ">   2. [ ] x\n>   3. [ ] y\n"),
    ],
)
def test_new_tasks_carry_on_the_list(planner, before, place, added):
    planner.given(before)
    planner.do("add_tasks", note="Home", tasks=[{"text": "x"}, {"text": "y"}], **place)
    assert planner.text() == before + added


@pytest.mark.parametrize(
    "tail",
    ["[a b](A%20B.md)", "![[p.png]] <!-- id: 1 -->", "%%a b%% #tag", "[who:: a b] (at:: home)"],
)
def test_rewording_keeps_what_follows_the_words(planner, tail):
    planner.given(f"- [ ] old words {tail} 📅 2031-01-09\n")
    (task,) = planner.overview().data["scheduled"]
    planner.update("old", text=task["text"])
    planner.update("old", text="new")
    assert planner.text() == f"- [ ] new {tail} 📅 2031-01-09\n"


def test_a_link_to_the_web_is_part_of_the_words(planner):
    planner.given("- [ ] Read [this](https://example.org/a) 📅 2031-01-09\n")
    assert planner.overview().data["scheduled"][0]["text"] == "Read [this](https://example.org/a)"


def test_markdown_links_name_owners_and_parents(planner):
    goal = "## Goals\n- [ ] g [Home](../../2.Areas/Home.md) ↑ {} ^g\n"
    planner.given("## Goals\n- [ ] m ^m\n- [ ] n ^n\n", "Plans/Monthly/2031-01.md")
    planner.given(goal.format("[January](2031-01.md#^m)"), WEEK)
    (seen,) = planner.overview(area="Home").data["goals"]
    assert (seen["text"], seen["parent"]) == ("g", "2031-01.md#^m")
    for parent in (seen["parent"], "n"):
        planner.do("update_task", updates=[{"note": WEEK, "line": 2, "set": {"parent": parent}}])
    planner.do("add_tasks", note=WEEK, tasks=[{"text": "Sweep [Home](Home.md)"}])
    expected = goal.format("[[2031-01#^n]]") + "- [ ] Sweep [Home](Home.md)\n"
    assert planner.text(WEEK) == expected


def test_a_goal_without_an_id_can_be_given_one(planner):
    planner.given("## Goals\n- [ ] Run ⏫\n- [ ] Swim ^swim\n", "Plans/Yearly/2031.md")

    def naming(task, block_id):
        return [{"note": "2031", "task": task, "set": {"blockId": block_id}}]

    assert "already" in planner.refused("update_task", updates=naming("run", "Swim")).message
    assert "links" in planner.refused("update_task", updates=naming("swim", "other")).message
    planner.do("update_task", updates=naming("run", "run"))
    planner.do("plan_period", period="2031-Q1", goals=[{"text": "Jog", "parent": "run"}])
    assert "- [ ] Run ⏫ ^run\n" in planner.text("Plans/Yearly/2031.md")


def test_the_global_filter_is_written_once_and_explained(planner):
    planner.settings(globalFilter="#task")
    planner.given("- [ ] #task old\n- [ ] milk\n")
    planner.update("old", text="#task new")
    assert planner.text() == "- [ ] #task new\n- [ ] milk\n"
    updates = [{"note": "Home", "task": "milk", "set": {"state": "done"}}]
    assert "#task" in planner.refused("update_task", updates=updates).hint


@pytest.mark.parametrize(
    ("task_format", "field"), [("emoji", "🔁 every day"), ("dataview", "[due:: 2031-01-09]")]
)
def test_a_change_to_a_task_with_a_hidden_field_warns(planner, task_format, field):
    planner.settings(taskFormat=task_format)
    planner.given(f"- [ ] water {field} [[Home]]\n- [ ] say ❌ to it\n")
    assert field in planner.update("water", state="done").warnings[0]
    assert not planner.update("say", state="cancelled").warnings


def test_a_copied_checkbox_is_refused(planner):
    error = planner.refused("add_tasks", note="Home", tasks=[{"text": "- [ ] Sweep"}])
    assert "checkbox" in error.message


def test_an_empty_checkbox_is_not_listed(planner):
    planner.given("## Goals\n- [ ] \n", WEEK)
    assert planner.overview().data["goals"] == []


def test_lines_follow_a_note_that_the_transaction_moves(planner, vault):
    planner.given("## A\n## B\n- [ ] one\n- [ ] two\n", "0.Inbox/Jobs.md")

    def run(**controls):
        with vault.transaction(**controls) as batch:
            add_tasks(batch, note="Jobs", heading="A", tasks=[{"text": "new"}])
            file_note(batch, path="Jobs", to="2.Areas")
            update_task(batch, updates=[{"note": "Jobs", "line": 4, "set": {"size": "L"}}])
        return batch.result

    run(execute=True, versions=run().versions)
    assert planner.text("2.Areas/Jobs.md") == "## A\n- [ ] new\n## B\n- [ ] one\n- [ ] two #L\n"


def test_a_day_that_yaml_leaves_empty_gets_its_plan(planner):
    result = planner.do("plan_days", days={"2031-01-10": {}, "2031-01-11": None})
    assert [day["date"] for day in result.data["days"]] == ["2031-01-10", "2031-01-11"]


def test_any_note_among_the_plans_can_be_edited(planner):
    planner.do("edit_note", note="Plans/About.md", heading="Why", content="To finish.")
    assert planner.text("Plans/About.md") == "## Why\nTo finish.\n"


def test_a_captured_title_may_end_as_a_file_name(planner):
    assert planner.do("capture", title="Idea.md").path == "0.Inbox/Idea.md"
