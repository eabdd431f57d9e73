import json
from datetime import date

import pytest

from notewright import ConflictError, Vault
from notewright_packs import planning
from support import REPOSITORY, snapshot, text_of, write_files


def approved(helper, vault, **given):
    return helper(vault, **given, execute=True, versions=helper(vault, **given).versions)


def texts(tasks):
    return [task["text"] for task in tasks]


def test_a_year_is_planned_down_to_its_days_and_reviewed(planner, vault):
    approved(planning.init, vault)
    approved(planning.create_project, vault, name="Shed", deadline=date(2031, 6, 1))
    roof = approved(
        planning.create_workstream, vault, project="Shed", name="Roof", area="Home"
    ).path
    steps = [
        {"text": "Buy felt", "id": "felt", "size": "S"},
        {"text": "Lay felt", "blockedBy": ["felt"], "size": "L"},
        {"text": "Paint", "size": "M"},
    ]
    approved(planning.add_tasks, vault, note="Roof", heading="Tasks", tasks=steps)

    parent = {}
    for period in ("2031", "2031-Q1", "2031-01", "2031-W02"):
        goal = {"text": f"Roof in {period}", "link": "Roof", **parent}
        result = approved(planning.plan_period, vault, period=period, goals=[goal])
        assert (result.data["creates"], result.warnings) == (True, ())
        assert result.data["content"] == planner.text(result.path)
        parent = {"parent": result.data["goalIds"][0]}
    week = result.path
    assert "[[Roof]] ↑ [[2031-01#^roof-in-2031-01]] ^roof-in-2031-w02\n" in planner.text(week)

    days = {f"2031-01-{day:02}": {} for day in range(6, 11)}
    days["2031-01-06"] = {"schedule": [{"note": "Roof", "blockId": "felt"}]}
    days["2031-01-07"] = {"schedule": [{"note": "Roof", "task": "lay"}]}
    days["2031-01-10"] = {"ad_hoc": [{"text": "Call Ada", "link": "Home"}]}
    preview = planning.plan_days(vault, days=days)
    planner.given(planner.text(roof) + "\nA person wrote this.\n", roof)
    edited = snapshot(planner.root)
    with pytest.raises(ConflictError, match="Roof"):
        planning.plan_days(vault, days=days, execute=True, versions=preview.versions)
    assert snapshot(planner.root) == edited
    assert len(approved(planning.plan_days, vault, days=days).changes) == 6

    seen = planning.planning_overview(vault, period="2031-W02", scope="period").data
    assert texts(seen["scheduled"]) == ["Buy felt", "Lay felt", "Call Ada"]
    lay = seen["scheduled"][1]
    assert (lay["blocked"], lay["slipped"], seen["load"]) == (True, True, {"open": 10, "done": 0})
    assert lay["owner"] == {"project": "Shed", "workstream": "Roof", "area": "Home"}
    assert texts(seen["goals"] + seen["parentGoals"]) == ["Roof in 2031-W02", "Roof in 2031-01"]

    updates = [
        {"note": roof, "line": lay["line"], "set": {"scheduled": date(2031, 1, 14)}},
        {"note": roof, "blockId": "felt", "set": {"state": "done"}},
    ]
    approved(planning.update_task, vault, updates=updates)
    approved(planning.edit_note, vault, note=week, heading="Review", content="Rain on Tuesday.")
    assert planner.text(roof).endswith(
        "- [x] Buy felt #S 🆔 felt ⏳ 2031-01-06 ✅ 2031-01-09\n"
        "- [ ] Lay felt #L ⛔ felt ⏳ 2031-01-14\n"
        "- [ ] Paint #M\n\nA person wrote this.\n"
    )
    assert planner.text(week).endswith("## Review\nRain on Tuesday.\n")
    following = planning.planning_overview(vault, period="next week", scope="period").data
    assert (texts(following["overdue"]), texts(following["scheduled"])) == (
        ["Call Ada"],
        ["Lay felt"],
    )
    assert "blocked" not in following["scheduled"][0]


@pytest.mark.parametrize(
    ("period", "path", "start", "end"),
    [
        ("2026-W53", "Weekly/2026-W53", "2026-12-28", "2027-01-03"),
        ("2031-w1", "Weekly/2031-W01", "2030-12-30", "2031-01-05"),
        ("2032-02", "Monthly/2032-02", "2032-02-01", "2032-02-29"),
        ("2031 Q4", "Quarterly/2031-Q4", "2031-10-01", "2031-12-31"),
        ("last year", "Yearly/2030", "2030-01-01", "2030-12-31"),
        ("tomorrow", "Daily/2031-01-10", "2031-01-10", "2031-01-10"),
    ],
)
def test_a_period_runs_from_its_first_day_to_its_last(planner, period, path, start, end):
    tasks = [{"text": "first"}, {"text": "last", "date": end}]
    result = planner.do("plan_period", period=period, ad_hoc=tasks)
    assert [change.path for change in result.changes] == [f"Plans/{path}.md"]
    assert result.data["content"].startswith(f"# {path.partition('/')[2]}\n")
    seen = planner.overview(period, scope="all").data
    assert [task["scheduled"] for task in seen["scheduled"]] == [start, end]
    assert (seen["start"], seen["end"], seen["plan"]) == (start, end, result.path)
    assert [plan["period"] for plan in seen["plans"]] == [seen["period"]]


@pytest.mark.parametrize(
    "period",
    ["2031-W53", "2031-Q5", "2031-Q0", "2031-13", "2031-02-30", "9999", "0000", "soon", ""],
)
def test_a_period_that_does_not_exist_is_refused(planner, period):
    assert planner.refused("plan_period", period=period).details[0].field == "period"


def test_a_week_in_two_years_takes_a_parent_from_either_month(planner):
    for month in ("2030-12", "2031-01"):
        planner.do("plan_period", period=month, goals=[{"text": "Rest"}, {"text": f"Only {month}"}])
    parents = ("rest", "only-2030-12", "[[2030-12#^rest]]")
    goals = [{"text": f"Goal {n}", "parent": parent} for n, parent in enumerate(parents)]
    planner.do("plan_period", period="2031-W01", goals=goals)
    seen = planner.overview("2031-W01").data
    assert [goal["parent"] for goal in seen["goals"]] == [
        "2031-01#^rest",
        "2030-12#^only-2030-12",
        "2030-12#^rest",
    ]
    assert len(seen["parentGoals"]) == 4


def test_a_parent_is_exactly_one_level_up(planner):
    planner.do("plan_period", period="2031", goals=[{"text": "Rest"}])
    goals = [{"text": "Sleep", "parent": "rest"}]
    assert (
        "2031-Q1 has no goal"
        in planner.refused("plan_period", period="2031-01", goals=goals).message
    )
    orphan = planner.do("plan_period", period="2031-Q1", goals=[{"text": "Sleep"}])
    assert "no parent in 2031" in orphan.warnings[0]
    update = {"note": "2031-Q1", "blockId": "^sleep", "set": {"parent": "rest"}}
    planner.do("update_task", updates=[update])
    assert "- [ ] Sleep ↑ [[2031#^rest]] ^sleep\n" in planner.text(orphan.path)


def test_goal_ids_are_short_ascii_and_distinct(planner):
    planner.given("A paragraph. ^Cafe\n", "Plans/Yearly/2031.md")
    goals = [{"text": text} for text in ("Café", "天気", "Погода", "word " * 9, "word " * 10)]
    result = planner.do("plan_period", period="2031", goals=goals)
    assert result.data["goalIds"] == [
        "cafe-2",
        "goal",
        "goal-2",
        "word-word-word-word-word",
        "word-word-word-word-wo-2",
    ]
    assert result.data["creates"] is False


def test_plan_period_lists_all_its_faults(planner):
    planner.given("", "Ada.md")
    error = planner.refused(
        "plan_period",
        period="2031-01-09",
        goals=[{"text": "a"}],
        ad_hoc=[{"text": "b", "link": "Ada", "date": "2031-01-10"}],
        schedule=[{"note": "Home", "task": "c"}],
    )
    assert {fault.field for fault in error.details} == {
        "goals",
        "ad_hoc[0].link",
        "ad_hoc[0].date",
        "schedule[0].task",
    }


def test_days_are_planned_in_order_and_undone_as_one(planner, cli):
    before = snapshot(planner.root)
    days = {
        "2031-01-11": {"ad_hoc": [{"text": "b", "blockedBy": ["a"]}]},
        date(2031, 1, 10): {"ad_hoc": [{"text": "a", "id": "a"}]},
    }
    result = planner.do("plan_days", days=days)
    assert [day["date"] for day in result.data["days"]] == ["2031-01-10", "2031-01-11"]
    assert cli("undo", result.id, "--vault", planner.root).status == 0
    assert snapshot(planner.root) == before


@pytest.mark.parametrize("key", ["2031-02-30", "2031-W02", "2031/1/10"])
def test_one_bad_day_refuses_them_all(planner, key):
    error = planner.refused("plan_days", days={"2031-01-10": {}, key: {}})
    assert error.details[0].field == f"days.{key}"


def test_a_plan_that_appears_after_the_preview_is_kept(planner, vault):
    preview = planning.plan_period(vault, period="2031-W02")
    planner.given("mine\n", preview.path)
    with pytest.raises(ConflictError):
        planning.plan_period(vault, period="2031-W02", execute=True, versions=preview.versions)
    assert planner.text(preview.path) == "mine\n"


def test_a_plan_starts_from_the_template_in_the_vault(planner):
    template = "# {{title}}, {{date:dddd}}\r\n\r\n## Ad-hoc\r\n- [ ] Stretch\r\n"
    planner.given(template, "Plans/Templates/Daily.md")
    result = planner.do("plan_period", period="2031-01-10", ad_hoc=[{"text": "a"}])
    assert planner.text(result.path) == (
        "# 2031-01-10, Friday\r\n\r\n## Ad-hoc\r\n- [ ] Stretch\r\n- [ ] a ⏳ 2031-01-10\r\n"
    )


def test_a_copy_of_the_spec_works_with_other_folders_below_the_root(tmp_path, root, cli):
    renamed = {"Plans/": "Journal/", "1.Projects": "Work", "2.Areas": "Life", "0.Inbox": "In"}
    renamed |= {"4.Archive": "Old", "Weekly": "Weeks", "Goals": "Aims", "pack: ": "pack: my"}
    renamed |= {"parentAims": "parentGoals"}
    project = tmp_path / "project"
    write_files(project, {"notewright.toml": 'package = "own_packs"\n'})
    for file in (REPOSITORY / "spec/planning").iterdir():
        text = file.read_text("utf-8")
        for old, new in renamed.items():
            text = text.replace(old, new)
        write_files(project, {f"spec/myplanning/{file.name}": text})
    assert cli("generate", "--project", project).status == 0
    write_files(root, {"Me/Old/Gone.md": "- [ ] gone\n", "Outside.md": "- [ ] outside\n"})
    vault = Vault.open(root / "Me", project=project)
    for operation, given in {
        "init": {},
        "create_area": {"name": "Home"},
        "create_project": {"name": "Shed"},
        "create_workstream": {"project": "Shed", "name": "Roof", "area": "Home", "folder": True},
        "capture": {"title": "List", "body": "- [ ] Felt\n"},
        "file_note": {"path": "List", "to": "Work/Shed/Workstreams/Roof"},
        "plan_period": {
            "period": "2031-W02",
            "goals": [{"text": "Dry", "link": "Shed"}],
            "schedule": [{"note": "List", "task": "felt"}],
        },
        "edit_note": {"note": "2031-W02", "heading": "Review", "content": "Fine."},
    }.items():
        vault.run("myplanning", operation, given, execute=True)
    seen = vault.run("myplanning", "planning_overview", {"period": "2031-W02"}).data
    assert (texts(seen["goals"]), seen["openTasks"]) == (["Dry"], [])
    assert seen["scheduled"][0]["owner"] == {
        "project": "Shed",
        "workstream": "Roof",
        "area": "Home",
    }
    assert "## Aims\n- [ ] Dry" in text_of(root / "Me/Journal/Weeks/2031-W02.md")
    assert {path.name for path in (root / "Me").iterdir()} <= {
        "Journal",
        "Work",
        "Life",
        "In",
        "Old",
    }


def test_a_person_reads_the_overview_and_the_edits_at_the_command_line(planner, cli):
    planner.given("- [ ] Sweep #M ⏳ 2031-01-08\n")
    place = ("--vault", planner.root)
    shown = cli("planning", "planning-overview", "--period", "2031-W03", *place).out
    assert "Overdue\n  [ ] Sweep (M, 2031-01-08" in shown
    assert "Areas\n  Home (1 open)" in shown
    task = json.dumps({"text": "Mop"})
    done = cli("planning", "add-tasks", "--note", "Home", "--tasks", task, "--execute", *place)
    assert done.out == "updated 2.Areas/Home.md\n  2.Areas/Home.md:2  - [ ] Mop\n"
