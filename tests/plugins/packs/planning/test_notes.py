import pytest

SHED = "1.Projects/Shed/Shed.md"


@pytest.fixture
def shed(planner):
    planner.do("create_project", name="Shed")
    return planner


@pytest.mark.parametrize(("first", "second"), [(False, True), (True, False), (True, True)])
def test_a_workstream_is_listed_and_its_name_is_taken_in_either_form(shed, first, second):
    result = shed.do("create_workstream", project="Shed", name="Roof", folder=first)
    assert result.path == f"1.Projects/Shed/Workstreams/{'Roof/' * first}Roof.md"
    assert shed.text(result.path) == "---\nstatus: todo\n---\n# Roof\n"
    assert shed.text(SHED).endswith("## Workstreams\n- [[Roof]]\n")
    error = shed.refused("create_workstream", project="Shed", name="ROOF", folder=second)
    assert error.code == "collision"


@pytest.mark.parametrize(
    ("given", "field"),
    [({"name": "a/b"}, "name"), ({"project": "Barn"}, "project"), ({"area": "Sea"}, "area")],
)
def test_a_bad_workstream_is_refused(shed, given, field):
    error = shed.refused("create_workstream", **{"project": "Shed", "name": "Roof", **given})
    assert error.details[0].field == field


def test_a_finished_project_takes_no_workstream(shed):
    shed.do("set_frontmatter", note="Shed", set={"status": "done"})
    assert "is done" in shed.refused("create_workstream", project="Shed", name="Roof").message


def test_two_workstreams_of_one_name_are_told_apart(shed):
    shed.do("create_project", name="Barn")
    for project in ("Shed", "Barn"):
        shed.do("create_workstream", project=project, name="Roof")
    error = shed.refused("plan_period", period="2031", goals=[{"text": "a", "link": "Roof"}])
    assert (error.code, len(error.details)) == ("ambiguous", 2)
    result = shed.do("plan_period", period="2031", goals=[{"text": "a", "link": "Barn/Roof"}])
    assert "a [[1.Projects/Barn/Workstreams/Roof]] ^a" in result.data["content"]


def test_an_area_in_a_folder_gets_no_twin(planner):
    planner.given("", "2.Areas/Body/Body.md")
    assert planner.refused("create_area", name="body").code == "collision"


@pytest.mark.parametrize("updates", [{"deadline": "soon"}, {"status": "x"}, {"coach_id": "a"}])
def test_set_frontmatter_checks_its_properties(shed, updates):
    assert shed.refused("set_frontmatter", note="Shed", set=updates).code == "validation"


def test_a_note_beside_a_project_is_no_project(shed):
    shed.given("", "1.Projects/Shed/Sketch.md")
    assert shed.do("set_frontmatter", note="Sketch", set={"status": "rough"}).action == "updated"


@pytest.mark.parametrize(
    ("title", "name"), [("a/b: c?", "a-b- c-"), ("../../x", "-..-x"), ("天気\n予報", "天気 予報")]
)
def test_capture_keeps_the_body_as_given(planner, title, name):
    body = "---\r\na: 1\r\n---\r\n- [x] Water 🔁 every day"
    assert planner.do("capture", title=title, body=body).path == f"0.Inbox/{name}.md"
    assert planner.text(f"0.Inbox/{name}.md") == body


def test_a_filed_note_keeps_its_links(planner):
    planner.given("[home](../2.Areas/Home.md)\n- [ ] [[List]] 🔁 every day\n", "0.Inbox/List.md")
    planner.given("[[0.Inbox/List]]\n")
    result = planner.do("file_note", path="0.Inbox/List.md", to="3.Resources/House/Jobs.md")
    assert planner.text(result.path) == (
        "[home](../../2.Areas/Home.md)\n- [ ] [[Jobs]] 🔁 every day\n"
    )
    assert planner.text() == "[[3.Resources/House/Jobs]]\n"


@pytest.mark.parametrize(
    ("to", "code"),
    [
        ("2.Areas/home.md", "collision"),
        ("Elsewhere", "validation"),
        ("", "validation"),
        ("../x", "protected"),
        ("3.Resources/0.Raw", "protected"),
    ],
)
def test_file_note_refuses(planner, to, code):
    planner.given("x\n", "0.Inbox/List.md")
    assert planner.refused("file_note", path="List", to=to).code == code


def test_edit_note_leaves_task_lines_to_update_task(planner):
    planner.given("## Jobs\nIntro\n\n- [ ] Sweep\n")
    tick = planner.refused("edit_note", note="Home", edits=[{"old": "[ ]", "new": "[x]"}])
    assert (tick.code, tick.details[0].line) == ("gate", 4)
    wipe = planner.refused("edit_note", note="Home", heading="Jobs", content="x", mode="replace")
    assert "update_task" in wipe.hint
    planner.do("edit_note", note="Home", edits=[{"old": "Intro", "new": "Start"}])
    assert planner.text() == "## Jobs\nStart\n\n- [ ] Sweep\n"


@pytest.mark.parametrize("path", ["Diary.md", "3.Resources/0.Raw/Scan.md"])
def test_edit_note_stays_in_the_planned_folders(planner, path):
    planner.given("", path)
    assert planner.refused("edit_note", note=path, content="x").code == "protected"
