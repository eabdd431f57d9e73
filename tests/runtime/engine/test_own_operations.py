"""A project's own handler: all that follows from its spec, and how `call.vault` joins its plan."""

import asyncio
import json
import os
import shutil
import subprocess
import sys
from datetime import date, timedelta
from importlib import import_module

import pytest
from mcp import Client, StdioServerParameters

from notewright import NotewrightError, Vault
from own_project import RULES, set_act
from support import NOTEWRIGHT, snapshot, text_of, write_files

KICKOFF = {"title": "Kickoff", "attendees": ["Ada", "Bo"]}
LOG_KICKOFF = ("crm", "log-meeting", "--title", "Kickoff", "--attendees", "Ada")
WRITTEN = ["meetings/Kickoff.md", "people/Ada.md", "people/Bo.md"]
SECRET = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


def run(operation, given=None, **controls):
    return Vault.open().run("crm", operation, given, **controls)


def refusal(operation, given=None, **controls):
    with pytest.raises(NotewrightError) as raised:
        run(operation, given, **controls)
    return raised.value


def paths(result):
    return [change.path for change in result.changes]


def test_its_writes_are_one_transaction_that_undo_takes_back(crm, root):
    before = snapshot(root)

    result = run("log_meeting", KICKOFF)

    assert (result.data, paths(result)) == ({"meeting": WRITTEN[0]}, WRITTEN)
    assert f"last_contact: {date.today()}\n" in text_of(root / "people/Bo.md")
    assert [entry["id"] for entry in Vault.open().history().data["entries"]] == [result.id]
    Vault.open().undo(result.id)
    assert snapshot(root) == before


def test_a_preview_writes_nothing_and_its_token_pins_every_note(crm, root):
    before = snapshot(root)
    preview = run("log_meeting", KICKOFF, execute=False)
    assert (paths(preview), snapshot(root)) == (WRITTEN, before)

    write_files(root, {"people/Bo.md": "typed meanwhile\n"})
    assert refusal("log_meeting", KICKOFF, token=preview.token).code == "conflict"

    (root / "people/Bo.md").unlink()
    assert run("log_meeting", KICKOFF, token=preview.token).executed


def test_it_can_be_preview_first(crm, root):
    set_act(crm, 'write_person(call.vault, name="Ada", execute=True)')

    preview = run("careful")

    assert not (root / "people").exists()
    assert run("careful", execute=True, token=preview.token).executed


def test_the_typed_helper_finds_its_project_from_any_folder(crm, root, monkeypatch):
    monkeypatch.chdir(root)
    monkeypatch.syspath_prepend(crm / "generated")

    result = import_module("own_packs.crm").log_meeting(Vault.open(root), **KICKOFF)

    assert paths(result) == WRITTEN


def test_it_is_a_command_and_in_the_skill(crm, cli):
    assert "created people/Ada.md" in cli(*LOG_KICKOFF).out
    assert "### log_meeting" in text_of(crm / "generated/own_packs/crm/SKILL.md")


NOISY = """
print("chatter")
write_person(call.vault, name="Ada")
"""


def test_what_it_prints_stays_out_of_the_json(crm, cli):
    set_act(crm, NOISY)

    done = cli("crm", "act", "--json")

    assert (done.json["path"], done.err) == ("people/Ada.md", "chatter\n")


@pytest.mark.parametrize("command", ["crm look", "lint", "batch --input steps.json", "generate"])
def test_so_does_what_a_module_prints_on_import(crm, cli, root, command):
    step = {"pack": "crm", "operation": "write_deal", "input": {"title": "Tea"}}
    write_files(crm, {"rules.py": RULES + "print('chatter')\n", "steps.json": json.dumps([step])})
    write_files(root, {"deals/Tea.md": "---\ntitle: Tea\n---\n"})

    done = cli(*command.split(), "--json")

    assert (done.json["ok"], done.err) == (True, "chatter\n")


def test_it_is_an_mcp_tool(crm):
    server = StdioServerParameters(
        command=NOTEWRIGHT[0], args=[*NOTEWRIGHT[1:], "serve"], env=dict(os.environ), cwd=crm
    )

    async def scenario():
        async with Client(server) as client:
            return await client.call_tool("crm_log_meeting", KICKOFF)

    assert asyncio.run(scenario()).structured_content["data"] == {"meeting": WRITTEN[0]}


def test_what_it_prints_stays_out_of_the_mcp_stream(crm, monkeypatch):
    set_act(crm, NOISY)
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    client = {"name": "test", "version": "1"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "crm_act", "arguments": {}}},
    ]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)

    with subprocess.Popen([*NOTEWRIGHT, "serve"], text=True, **pipes) as server:
        for message in messages:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
        answers = [json.loads(server.stdout.readline()) for _ in range(2)]
        rest, log = server.communicate()

    assert answers[1]["result"]["structuredContent"]["path"] == "people/Ada.md"
    assert (rest, "chatter" in log) == ("", True)


def test_reads_see_what_it_has_planned(crm, root):
    body = """
    write_person(call.vault, name="Ada")
    call.plan.put(Note.from_bytes("people/Bo.md", b"---\\nname: Bo\\n---\\n"))
    return {
        "read": read_person(call.vault, name="Ada").data.name,
        "listed": [person.name for person in list_person(call.vault).data],
        "run": call.vault.run("notes", "read_note", {"note": "Bo"}).data["path"],
        "notes": call.notes.walk("people"),
        "stored": call.notes.stored.walk(),
    }
    """
    set_act(crm, body)

    assert run("act").data == {
        "read": "Ada",
        "listed": ["Ada", "Bo"],
        "run": "people/Bo.md",
        "notes": ["people/Ada.md", "people/Bo.md"],
        "stored": [],
    }


def test_another_packs_preview_first_operation_joins_the_plan(crm, root):
    body = """
    write_person(call.vault, name="Ada")
    call.vault.run("notes", "set_frontmatter", {"note": "Ada", "set": {"vip": True}})
    call.vault.run("notes", "move_note", {"note": "Ada", "to": "Ada.md"})
    """
    set_act(crm, body)

    assert paths(run("act")) == ["Ada.md"]
    assert text_of(root / "Ada.md") == "---\nname: Ada\nvip: true\n---\n"


FAILURES = {
    "raise KeyError('oops')": "config",
    "raise ValidationError('why')": "validation",
    "raise SystemExit(3)": "config",
    "write_person(call.vault, name='Bo', last_contact='soon')": "validation",
    f"write_meeting(call.vault, title='a', body='{SECRET}')": "gate",
    "write_person(call.vault, name='Bo', body='<script>alert(1)</script>')": "gate",
    f"call.plan.put(Note.from_bytes('meetings/a.md', b'---\\ntitle: a\\n---\\n{SECRET}'))": "gate",
    "call.plan.put_bytes('Archive/a.md', b'a')": "protected",
    "write_person(call.vault, name='Bo', request_id='a')": "validation",
    "call.vault.batch([])": "config",
    "call.vault.transaction().__enter__()": "config",
    "call.vault.undo('0123456789')": "config",
    "call.vault.run('crm', 'act')": "config",
}


@pytest.mark.parametrize("statement", FAILURES)
def test_a_failure_after_a_write_writes_nothing(crm, root, statement):
    set_act(crm, f"write_person(call.vault, name='Ada')\n{statement}")
    before = snapshot(root)

    error = refusal("act")

    assert (error.code, snapshot(root)) == (FAILURES[statement], before)
    assert SECRET not in json.dumps(error.to_json())


def test_a_crash_names_the_handlers_line(crm):
    set_act(crm, "return {}['missing']")
    line = len(text_of(crm / "crm.py").splitlines())

    assert f"crm.py:{line}: KeyError: 'missing'" in refusal("act").message


def test_a_caught_refusal_leaves_no_trace(crm):
    body = """
    write_person(call.vault, name="Cy")
    try:
        call.vault.run("crm", "log_meeting", {"title": "a", "attendees": ["Ada", " "]})
    except NotewrightError as error:
        write_person(call.vault, name="Di")
        return {"caught": error.code, "seen": call.notes.walk("meetings")}
    """
    set_act(crm, body)

    result = run("act")

    assert result.data == {"caught": "validation", "seen": []}
    assert (paths(result), result.warnings) == (["people/Cy.md", "people/Di.md"], ())


def test_a_direct_change_that_is_refused_fails_the_call_though_a_helper_is_tried(crm, root):
    body = """
    call.plan.put_bytes("Fine.md", b"a")
    call.plan.put_bytes("Archive/a.md", b"a")
    try:
        write_person(call.vault, name="Ada")
    except NotewrightError:
        pass
    """
    set_act(crm, body)

    assert refusal("act").code == "protected"


def test_an_inner_preview_is_not_written(crm):
    set_act(crm, "return {'would': write_person(call.vault, name='Ada', execute=False).path}")

    result = run("act")

    assert (result.data, paths(result)) == ({"would": "people/Ada.md"}, [])


def test_its_vault_ends_with_the_call(crm):
    set_act(crm, "act.kept = call.vault")
    run("act")

    with pytest.raises(NotewrightError, match="has ended"):
        sys.modules["crm"].act.kept.run("crm", "write_person", {"name": "Ada"})


def test_a_batch_around_it_is_all_or_nothing(crm, root):
    step = {"pack": "crm", "operation": "log_meeting", "input": KICKOFF}

    with pytest.raises(NotewrightError) as raised:
        Vault.open().batch([step, step])

    assert (raised.value.code, (root / "people").exists()) == ("collision", False)
    assert paths(Vault.open().batch([step])) == WRITTEN


def test_it_sees_and_joins_a_transaction_around_it(crm, root):
    set_act(crm, "write_meeting(call.vault, title=read_person(call.vault, name='Ada').data.name)")

    with Vault.open().transaction() as transaction:
        transaction.run("crm", "write_person", {"name": "Ada"})
        transaction.run("crm", "act")
        assert not (root / "meetings").exists()

    assert sorted(paths(transaction.result)) == ["meetings/Ada.md", "people/Ada.md"]


def test_a_retry_has_the_first_answer_with_its_warning_codes(crm):
    set_act(crm, "write_meeting(call.vault, title='a')\ncall.warn('late', 'it ran over')")

    first, again = run("act", request_id="one"), run("act", request_id="one")

    assert again.to_json() == first.to_json()
    assert (again.warnings, again.to_json()["warning_codes"]) == (("it ran over",), ["late"])


def test_an_inner_warning_reaches_the_caller(crm):
    set_act(crm, "for text in 'ab':\n    write_person(call.vault, name='Ada', body=text)")

    assert [warning.code for warning in run("act").warnings] == ["body_unused"]


def test_two_projects_can_have_the_same_module_and_pack(crm, cli, root, tmp_path):
    other = shutil.copytree(crm, tmp_path / "other")
    person = other / "spec/crm/person.yaml"
    person.write_text(text_of(person).replace("people/", "staff/"))
    assert cli("generate", "--project", other).status == 0
    assert cli("trust", "--project", other).status == 0
    set_act(crm, "call.subject = write_person(call.vault, name='Ada').path")
    set_act(other, "write_person(call.vault, name='Bo')")

    written = [Vault.open(project=each).run("crm", "act").path for each in (crm, other, crm)]

    assert written == ["people/Ada.md", "staff/Bo.md", "people/Ada.md"]


def test_it_gets_the_options_that_its_spec_gives(crm, cli):
    set_act(crm, "return dict(call.options)")
    spec = crm / "spec/crm/act.yaml"
    spec.write_text(text_of(spec).replace("crm:act", '{"crm:act": {room: blue}}'))
    assert cli("generate").status == 0

    assert run("act").data == {"room": "blue"}


def test_a_module_may_have_the_name_of_a_standard_one(crm, cli):
    write_files(crm, {"calendar.py": "def act(call, given):\n    return {'mine': True}\n"})
    spec = crm / "spec/crm/act.yaml"
    spec.write_text(text_of(spec).replace("crm:act", "calendar:act"))
    assert cli("generate").status == 0

    assert run("act").data == {"mine": True}
    assert hasattr(import_module("calendar"), "isleap")


def test_own_gates_merge_rules_features_lookups_and_presenters_work(crm, cli, root):
    set_act(crm, "return {'count': 2}")
    run("write_deal", {"title": "Tea", "summary": "the longer one"})
    run("write_deal", {"title": "Tea", "summary": "short"})

    review = date.today() + timedelta(30)
    assert f"summary: the longer one\nreview: {review}\n" in text_of(root / "deals/Tea.md")
    assert refusal("write_deal", {"title": "TODO"}).code == "gate"
    edit = cli("notes", "set-frontmatter", "--note", "Tea", "--set", "a=TODO", "--json")
    assert edit.json["error"]["code"] == "gate"
    assert run("write_lead", {"title": "Tea"}).path == "leads/ada/Tea.md"
    assert cli("crm", "look").out == "2 in all\n"
