import json

import pytest

from notewright import NotFoundError


def texts(tasks):
    return [task["text"] for task in tasks]


def test_each_task_is_in_the_list_that_its_dates_say(planner):
    planner.given(
        "- [ ] sunday ⏳ 2031-01-12\n"
        "- [x] ticked #L ⏳ 2031-01-06 ✅ 2031-01-06\n"
        "- [ ] due soon ⏳ 2031-01-20 📅 2031-01-10\n"
        "- [ ] late ⏳ 2031-01-05\n"
        "- [ ] past due 📅 2030-01-01\n"
        "- [-] dropped ⏳ 2031-01-05\n"
        "- [x] unplanned ✅ 2031-01-07\n"
        "- [ ] later ⏳ 2031-01-13\n"
        "- [ ] undated\n"
        "- [ ] impossible ⏳ 2030-02-30\n"
    )
    for path in ("4.Archive/a.md", "Plans/Templates/Daily.md", ".trash/a.md"):
        planner.given("- [ ] hidden ⏳ 2031-01-07\n", path)
    result = planner.overview()
    seen = result.data
    assert texts(seen["scheduled"]) == ["ticked", "sunday", "due soon"]
    assert texts(seen["overdue"]) == ["past due", "late"]
    assert texts(seen["done"]) == ["unplanned"]
    assert seen["load"] == {"open": 2, "done": 8}
    assert result.warnings == ("2.Areas/Home.md:10 has a date that is not in the calendar",)
    assert not seen.keys() & {"openTasks", "projects", "areas", "plans"}
    everything = planner.overview(scope="all").data
    assert set(texts(everything["openTasks"])) == {"later", "undated", "impossible"}


def test_a_task_is_reported_with_all_that_its_line_says(planner):
    planner.given(
        "- [/] Mow [[Lawn|it]] #yard #M 🆔 a ⛔ b 🔽 🔁 every week ⏳ 2031-01-09 📅 2031-01-11 ^m\n"
    )
    assert planner.overview().data["scheduled"] == [
        {
            "note": "2.Areas/Home.md",
            "line": 1,
            "text": "Mow",
            "state": "open",
            "status": "/",
            "owner": {"area": "Home"},
            "links": ["Lawn"],
            "tags": ["yard"],
            "size": "M",
            "priority": "low",
            "scheduled": "2031-01-09",
            "due": "2031-01-11",
            "recurrence": "every week",
            "id": "a",
            "blockedBy": ["b"],
            "blockId": "m",
        }
    ]


@pytest.fixture
def owned(planner):
    for path, text in {
        "1.Projects/Shed/Shed.md": "---\nstatus: active\n---\n- [ ] project\n",
        "1.Projects/Shed/Sketch.md": "- [ ] beside\n",
        "1.Projects/Shed/Workstreams/Roof.md": '---\narea: "[[Home]]"\n---\n- [ ] stream\n',
        "2.Areas/Body/Body.md": "",
        "2.Areas/Body/Runs/May.md": "- [ ] deep\n",
        "Plans/Daily/2031-01-09.md": "- [ ] linked [[Roof]]\n\t- [ ] child\n- [ ] loose\n",
    }.items():
        planner.given(text, path)
    return planner


@pytest.mark.parametrize(
    ("wanted", "expected"),
    [
        ({"project": "shed"}, {"project", "beside", "stream", "linked", "child"}),
        ({"area": "[[Home]]"}, {"stream", "linked", "child"}),
        ({"area": "Body"}, {"deep"}),
    ],
)
def test_a_task_belongs_to_its_folder_or_else_to_its_link(owned, wanted, expected):
    assert set(texts(owned.overview(scope="all", **wanted).data["openTasks"])) == expected


def test_the_full_overview_has_projects_with_their_workstreams(owned):
    seen = owned.overview(scope="all").data
    (shed,) = seen["projects"]
    assert (shed["name"], shed["status"], shed["open"]) == ("Shed", "active", 5)
    assert [(each["name"], each["open"]) for each in shed["workstreams"]] == [("Roof", 3)]
    assert [(each["name"], each["open"]) for each in seen["areas"]] == [("Body", 1), ("Home", 3)]
    with pytest.raises(NotFoundError, match="did you mean Shed"):
        owned.overview(project="Shedd")


def test_a_period_stays_small_however_much_there_is(planner):
    planner.given(
        "- [ ] ancient ⏳ 2029-01-01\n" * 150
        + "- [ ] recent ⏳ 2031-01-05\n"
        + "- [x] ticked ⏳ 2031-01-06\n" * 150
        + "- [ ] to do ⏳ 2031-01-12\n"
        + "- [x] extra ✅ 2031-01-07\n" * 150
        + "- [ ] misdated ⏳ 2031-02-30\n" * 150
    )
    cut = planner.overview()
    assert len(json.dumps([cut.data, cut.warnings])) < 12_000
    assert cut.data["omitted"] == {"scheduled": 111, "overdue": 136, "done": 145}
    assert texts(cut.data["overdue"])[-1] == "recent"
    assert texts(cut.data["scheduled"])[-1] == "to do"
    assert cut.data["load"] == {"open": 1, "done": 150}
    assert any("15 of 151" in warning for warning in cut.warnings)
    assert len(planner.overview(scope="all").data["overdue"]) == 100
    assert "omitted" not in planner.overview(limit=0).data


def test_a_repeat_overview_follows_edits_and_settings(planner):
    planner.given("- [ ] one ⏳ 2031-01-09\n")
    assert texts(planner.overview().data["scheduled"]) == ["one"]
    planner.given("- [ ] two ⏳ 2031-01-09\n")
    planner.given("- [ ] named\n", "Log/20310110.md")
    assert texts(planner.overview().data["scheduled"]) == ["two"]
    planner.settings(useFilenameAsScheduledDate=True, filenameAsDateFolders=["Log"])
    assert texts(planner.overview().data["scheduled"]) == ["two", "named"]


def test_the_versions_of_an_overview_pin_its_lines(planner, vault):
    planner.given("- [ ] a ⏳ 2031-01-09\n")
    versions = planner.overview().data["versions"]
    given = {"updates": [{"note": "Home", "line": 1, "set": {"scheduled": None}}]}
    vault.run("planning", "update_task", given, execute=True, versions=versions)
    assert planner.text() == "- [ ] a\n"


def test_a_note_that_cannot_be_read_is_named(planner):
    planner.given("- [ ] café\n".encode("latin-1"))
    assert "2.Areas/Home.md" in planner.overview().warnings[0]
