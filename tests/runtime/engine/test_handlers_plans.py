"""What a handler does with `call.plan` and `call.vault` cannot lose a note or get past a rule."""

from contextlib import nullcontext

import pytest

from notewright import NotewrightError, Vault
from notewright.host import Controls, Host, Settings
from notewright.markdown import Note
from own_project import RULES, set_act, start_with
from support import snapshot, text_of, write_files

SPECS = {
    "law.yaml": "surface: law\npath: laws/{title}.md\nidempotency: error\nimmutable: true\n"
    "fields: {title: {type: string}, year: {type: integer}}\nrequired: [year]\n",
    "pack.yaml": "description: Laws.\n",
}
NOTES = {"laws/Old.md": "---\ntitle: Old\nyear: 1\n---\n", "draft.md": "draft\n", "File.md": "f\n"}


@pytest.fixture
def plan(root, make_project):
    """Executes a function of the call as an operation of the pack."""
    write_files(root, NOTES)
    opened = Host(Settings.load(root, project=make_project(SPECS, pack="mine")))

    def execute(function):
        return opened.write("try", [(opened.packs["mine"], function)], Controls(execute=True))

    return execute


def refused(plan, root, function):
    before = snapshot(root)
    with pytest.raises(NotewrightError) as raised:
        plan(function)
    assert snapshot(root) == before
    assert not root.with_name("out.md").exists()
    return raised.value


def test_a_move_that_is_refused_keeps_its_note(plan, root):
    def try_to_move(call):
        with pytest.raises(NotewrightError):
            call.plan.move("draft.md", "File.md/deep/draft.md")

    assert plan(try_to_move).changes == ()
    assert text_of(root / "draft.md") == "draft\n"


def test_a_move_cannot_replace_an_immutable_note(plan, root):
    def replace(call):
        call.plan.remove("laws/Old.md")
        call.plan.move("draft.md", "laws/Old.md")

    assert refused(plan, root, replace).details[0].code == "immutable"


def test_a_move_that_leaves_a_stub_meets_the_schema(plan, root):
    def file_it(call):
        call.plan.move("draft.md", "laws/New.md")
        call.plan.put(Note("draft.md", "moved\n"))

    assert refused(plan, root, file_it).code == "validation"


@pytest.mark.parametrize(
    "path",
    [
        "a/../../out.md",
        "a/../laws/Old.md",
        "laws//X.md",
        "./laws/X.md",
        "laws\\X.md",
        "/x.md",
        "file.md",
        "LAWS/X.md",
        "",
    ],
)
@pytest.mark.parametrize("how", ["put", "move"])
def test_a_path_in_another_spelling_is_protected(plan, root, path, how):
    def write(call):
        if how == "put":
            call.plan.put(Note(path, "text\n"))
        else:
            call.plan.move("draft.md", path)

    assert refused(plan, root, write).code in ("protected", "collision")


def test_one_path_can_be_trashed_twice_in_a_transaction(root):
    vault = Vault.open(root)
    path = vault.run("research", "write_insight", {"title": "T"}).path
    with vault.transaction(execute=True):
        vault.run("notes", "trash_note", {"note": path})
        vault.run("research", "write_insight", {"title": "T", "body": "second"})
        vault.run("notes", "trash_note", {"note": path})
    texts = sorted(text_of(each) for each in (root / ".trash").iterdir())
    assert ["second" in text for text in texts] == [False, True]


def test_an_operations_gate_sees_its_own_input_in_an_inner_write(crm, root, cli):
    spec = "operation: note\ndescription: N.\nhandler: crm:act\ngates: [secrets]\n"
    write_files(crm, {"spec/crm/note.yaml": spec + "input: {text: {type: string}}\n"})
    set_act(crm, 'write_meeting(call.vault, title=given["text"].replace(":", "-"))')
    assert cli("generate").status == 0
    done = cli("crm", "note", "--text", "password: Zk83" + "jdLq02mxPq9", "--json")
    assert done.json["error"]["code"] == "gate"


def test_require_token_holds_for_an_inner_write(crm, root):
    write_files(root, {"a.md": "kept\n"})
    write_files(crm, {"notewright.toml": 'package = "own_packs"\nrequire_token = true\n'})
    set_act(crm, 'call.vault.run("notes", "trash_note", {"note": "a"})')
    with pytest.raises(NotewrightError, match="token"):
        Vault.open().run("crm", "act")
    token = Vault.open().run("crm", "act", execute=False).token
    assert Vault.open().run("crm", "act", token=token).action == "moved"


@pytest.mark.parametrize(
    ("operation", "is_refused"), [("list_person", False), ("write_person", True)]
)
def test_a_feature_keeps_up_by_reading_the_vault_and_not_by_writing(crm, operation, is_refused):
    given = {"name": "Ada"} if is_refused else {}
    statement = f"call.vault.run('crm', {operation!r}, {given})"
    method = f"    def keep_up(self, call, *_):\n        {statement}\n\n"
    write_files(crm, {"rules.py": RULES.replace("    def prepare(", f"{method}    def prepare(")})
    with pytest.raises(NotewrightError, match="keep_up") if is_refused else nullcontext():
        assert Vault.open().run("crm", "write_deal", {"title": "Tea"}).executed


@pytest.mark.posix
@pytest.mark.parametrize("name", ["Q: why.md", "a\\b.md", "a\\..\\c.md"])
def test_a_note_whose_name_no_caller_could_give_is_still_relinked(root, name):
    write_files(root, {name: "[[Tea]]\n", "Tea.md": ""})
    moved = Vault.open(root).run("notes", "move_note", {"note": "Tea", "to": "Chai"}, execute=True)
    assert text_of(root / name) == "[[Chai]]\n"
    Vault.open(root).undo(moved.id)
    assert text_of(root / name) == "[[Tea]]\n"


@pytest.mark.parametrize("cause", ["edited", None])
def test_an_unknown_cause_is_refused(plan, root, cause):
    with pytest.raises(TypeError, match="cause"):
        plan(lambda call: call.plan.put(Note("laws/Old.md", "new\n"), cause))
    assert text_of(root / "laws/Old.md") == NOTES["laws/Old.md"]


def test_a_new_note_meets_its_schema_whatever_its_cause(plan, root):
    error = refused(plan, root, lambda call: call.plan.put(Note("laws/N.md", "x\n"), "relink"))
    assert error.code == "validation"


def test_an_inner_writes_gates_see_the_outer_switches_and_no_other_input(crm, cli):
    spec = "operation: note\ndescription: N.\nhandler: crm:act\n"
    inputs = "input: {sure: {type: boolean}, body: {type: string}}\n"
    write_files(crm, {"spec/crm/note.yaml": spec + inputs})
    set_act(crm, 'call.vault.run("crm", "write_deal", {"title": "T"})')
    start_with(
        crm, "check", 'yield Finding("saw", " ".join(sorted(draft.arguments)), action="warn")'
    )
    assert cli("generate").status == 0
    done = cli("crm", "note", "--sure", "--body", "text", "--json")
    assert "sure title" in done.json["warnings"][0]
    assert "body" not in done.json["warnings"][0]
