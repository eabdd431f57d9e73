import json

import pytest

from notewright.markdown import Note
from notewright_plugins.tasks.scan import tasks_in
from notewright_plugins.tasks.settings import TaskSettings


def found(text, **saved):
    tasks = tasks_in(Note("a.md", text), TaskSettings.from_json(saved))
    return [(task.number, task.line.description, task.state, task.parent) for task in tasks]


def test_the_tasks_are_those_that_obsidian_recorded(reference):
    count = 0
    for file in (reference / "obsidian-tasks/cached-metadata").glob("*.json"):
        recording = json.loads(file.read_text("utf-8"))
        expected = {
            (item["position"]["start"]["line"] + 1, item["task"])
            for item in recording["cachedMetadata"].get("listItems", ())
            if "task" in item
        }
        tasks = tasks_in(Note("a.md", recording["fileContents"]), TaskSettings())
        assert {(task.number, task.line.symbol) for task in tasks} == expected, file.name
        count += len(tasks)
    assert count > 100


def test_tasks_are_found_in_callouts_and_numbered_lists_and_not_in_code():
    text = (
        "\ufeff---\nlist:\n- [ ] property\n---\n"
        "1. [x] one\n   - [-] two\n\n"
        "> [!todo]\n> - [ ] three\n\n"
        "```\n- [ ] fenced\n```\n\n"
        "    - [ ] indented\n\n"
        "%%\n- [ ] comment\n%%\n\n<!--\n- [ ] html\n-->\n"
    )
    expected = [(5, "one", "done", None), (6, "two", "cancelled", 5), (9, "three", "open", None)]
    assert found(text) == found(text.replace("\n", "\r\n")) == expected


def test_the_global_filter_is_a_substring_with_case():
    text = "- [ ] #task a\n- [ ] b\n- [ ] #Task c\n- [ ] d #tasks\n"
    assert [number for number, *_ in found(text, globalFilter="#task")] == [1, 4]


def test_custom_statuses_give_the_state_and_an_unknown_one_is_open():
    custom = [{"symbol": "d", "type": "DONE"}, {"symbol": "i", "type": "NON_TASK"}]
    tasks = found("- [d] a\n- [i] b\n- [X] c\n- [-] d\n", statusSettings={"customStatuses": custom})
    assert [state for _, _, state, _ in tasks] == ["done", "non_task", "open", "open"]


def test_the_default_statuses_are_the_recorded_ones(reference):
    saved = json.loads(next(reference.rglob("StatusSettings*.json")).read_text("utf-8"))
    assert TaskSettings.from_json({"statusSettings": saved}) == TaskSettings()


@pytest.mark.parametrize("junk", [None, 3, "x", [1], {"coreStatuses": 1}])
def test_damaged_settings_count_as_the_defaults(junk):
    saved = dict.fromkeys(("statusSettings", "taskFormat", "filenameAsDateFolders"), junk)
    assert TaskSettings.from_json(saved) == TaskSettings()
