"""Own code is held to its spec when it is called, whatever `generate` could see of it."""

import pytest

from own_project import RULES, set_act, start_with
from support import snapshot, write_files


@pytest.fixture
def refused(cli, root):
    """Runs a command that must be `config` and write nothing, and gives the message."""

    def run(*words):
        before = snapshot(root)
        error = cli("crm", *words, "--json").json["error"]
        assert (error["code"], snapshot(root)) == ("config", before)
        return error["message"]

    return run


@pytest.mark.parametrize(
    "statement",
    [
        "write_person(call.vault, name='Ada')",
        "call.vault.run('notes', 'trash_note', {'note': 'a'}, execute=False)",
        "call.plan.put_bytes('a.md', b'a')",
        "call.notes.put_bytes('a.md', b'a')",
    ],
)
def test_a_reading_handler_cannot_plan_a_write(crm, refused, statement):
    set_act(crm, statement)

    assert "writes: false" in refused("look")


@pytest.mark.parametrize("data", ["{'count': 'two'}", "[1]", "{'count': object()}", "'text'"])
def test_data_must_fit_the_output(crm, refused, data):
    set_act(crm, f"return {data}")

    assert "not the spec's output" in refused("look")


def test_data_that_does_not_fit_stops_the_writes(crm, refused):
    handler = "def log_meeting(call, given):\n    call.plan.put_bytes('a.md', b'a')\n"
    write_files(crm, {"crm.py": handler})

    assert "meeting" in refused("log-meeting", "--title", "a", "--attendees", "Ada")


def test_dates_in_the_data_become_text(crm, cli):
    set_act(crm, "return {'day': call.now.date().replace(2031, 1, 9)}")

    assert cli("crm", "act", "--json").json["data"] == {"day": "2031-01-09"}


BROKEN_MODULES = {
    "act = 7": "no function",
    "class act: pass": "no function",
    "def acts(call, given): pass": "did you mean",
    "def act(): pass": "TypeError",
    "async def act(call, given): pass": "async",
    "def act(:": "SyntaxError",
    "import absent_library": "absent_library",
    "raise SystemExit(3)": "SystemExit",
}


@pytest.mark.parametrize("source", BROKEN_MODULES)
def test_a_handler_that_broke_after_generating_is_named(crm, refused, source):
    write_files(crm, {"crm.py": source})

    assert BROKEN_MODULES[source] in refused("act")


def test_a_gate_of_the_wrong_kind_lets_nothing_pass(crm, refused):
    write_files(crm, {"rules.py": RULES + "Bans = Longest\n"})

    assert "no Gate" in refused("write-deal", "--title", "a")


def test_options_that_generate_could_not_check_are_checked(crm, refused):
    write_files(crm, {"rules.py": RULES.replace('"minimum": 1', '"minimum": 31')})

    assert "rules:ReviewAfter" in refused("write-deal", "--title", "a")


@pytest.mark.parametrize(
    ("method", "command"),
    [
        ("merge", "write-deal"),
        ("prepare", "write-deal"),
        ("owner", "write-lead"),
    ],
)
def test_a_crash_in_any_own_code_names_its_line(crm, root, refused, method, command):
    write_files(root, {"deals/Tea.md": "---\ntitle: Tea\n---\n"})
    start_with(crm, method, "1 / 0")

    message = refused(command, "--title", "Tea")

    assert "rules.py:" in message
    assert "ZeroDivisionError" in message


def test_a_gate_that_crashes_lets_nothing_pass(crm, refused):
    start_with(crm, "check", "1 / 0")

    assert "rules:Bans" in refused("write-deal", "--title", "Tea")


def test_a_presenter_that_crashes_does_not_hide_the_result(crm, cli):
    set_act(crm, "return {'count': 2}")
    start_with(crm, "render", "1 / 0")

    done = cli("crm", "look")

    assert (done.status, done.out) == (0, "count: 2\n")
    assert "ZeroDivisionError" in done.err
