import pytest

from notewright import GateError
from support import write_files

HABIT = "- [ ] Water 🔁 every week 📅 2031-01-06\n"


def edit(old, new):
    return {"note": "Home", "edits": [{"old": old, "new": new}]}


@pytest.mark.parametrize("pack", ["notes", "planning"])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("[ ]", "[x]"),
        ("[ ]", "[X]"),
        ("[ ]", "[-]"),
        ("[ ] Water", "[x] Watered"),
        (HABIT, HABIT.replace("-06", "-13") + HABIT.replace("[ ]", "[x]")),
        ("[ ] Water 🔁 every week", "[x] Water"),
        (HABIT, ""),
        ("01-06", "01-06 and more"),
    ],
)
def test_no_edit_ticks_or_ends_a_habit(planner, pack, old, new):
    planner.given(HABIT)
    error = planner.refused("edit_note", pack, **edit(old, new))
    assert error.code == "gate"
    assert error.details[0].code.startswith("repeating_tasks.")


@pytest.mark.parametrize("state", ["done", "cancelled"])
def test_update_task_does_not_close_a_habit(planner, state):
    planner.given(HABIT)
    update = {"note": "Home", "task": "water", "set": {"state": state}}
    assert "Obsidian" in planner.refused("update_task", updates=[update]).hint


def test_in_a_vault_without_plans_a_tick_is_refused_and_a_removal_warns(vault, root):
    write_files(root, {"Home.md": HABIT})
    with pytest.raises(GateError):
        vault.run("notes", "edit_note", edit("[ ]", "[x]"))
    assert "no longer repeat" in vault.run("notes", "edit_note", edit(HABIT, "")).warnings[0]


def test_a_habit_in_the_dataview_format_is_guarded(planner):
    planner.settings(taskFormat="dataview")
    planner.given("- [ ] Water  [repeat:: every week]\n")
    assert planner.refused("edit_note", "notes", **edit("[ ]", "[x]")).code == "gate"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("[ ] Water", "[ ] Water the fern"),
        ("[ ] Water", "[/] Water"),
        (HABIT + "- [x] Water", HABIT.replace("Water", "Mist") + "- [x] Mist"),
        ("[ ] Sweep", "[x] Sweep"),
        ("- [x] Water 🔁 every week ✅ 2030-12-30\n", ""),
    ],
)
def test_other_edits_around_a_habit_pass(planner, old, new):
    text = HABIT + "- [x] Water 🔁 every week ✅ 2030-12-30\n- [ ] Sweep\n"
    planner.given(text)
    planner.do("edit_note", "notes", **edit(old, new))
    assert planner.text() == text.replace(old, new)


def test_a_habit_can_be_reworded_rescheduled_and_ended_on_purpose(planner):
    planner.given(HABIT)
    planner.update("water", text="Mist", recurrence="every day", due="2031-01-10")
    assert planner.text() == "- [ ] Mist 🔁 every day 📅 2031-01-10\n"
    planner.update("mist", recurrence=None)
    assert planner.text() == "- [ ] Mist 📅 2031-01-10\n"
