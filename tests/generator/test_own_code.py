"""What `generate` makes of a spec that names a project's own code, or a package's feature."""

import shutil

import pytest

from own_project import HANDLERS, RULES, has_run, start_with
from support import snapshot, text_of, write_files


def respell(project, spec, old, new):
    path = project / "spec/crm" / spec
    assert old in text_of(path)
    path.write_text(text_of(path).replace(old, new))


def faults(cli):
    error = cli("generate", "--json").json["error"]
    assert error["code"] == "spec"
    return " ".join(fault["message"] for fault in error["details"])


@pytest.mark.parametrize("first_line", ["", "from own_packs.crm import write_person\n"])
def test_trust_changes_no_output_even_before_the_helpers_exist(crm, cli, first_line):
    untrusted = snapshot(crm / "generated")
    shutil.rmtree(crm / "generated")
    write_files(crm, {"rules.py": RULES + first_line})

    assert cli("generate").status == 0

    assert has_run(crm)
    assert snapshot(crm / "generated") == untrusted


def test_nothing_that_trusted_code_declares_changes_the_output(crm, cli):
    untrusted = snapshot(crm / "generated")
    declarations = """
print("chatter")
Longest.accepts_blank = True
Bans.offending_body = lambda self, options: "TODO"
ReviewAfter.accumulates = True
ReviewAfter.check_spec = lambda self, days, surface: 7
ReviewAfter.supplied_fields = lambda self, days: ["title"]
"""
    write_files(crm, {"rules.py": RULES + declarations})

    assert cli("generate", "--json").json["data"]["written"] == []
    assert snapshot(crm / "generated") == untrusted


WRONG_HANDLERS = {
    "absent:act": "there is no absent.py",
    "crm:acts": "did you mean act?",
    "crm.py:act": "crm/py.py",
    "../crm:act": "no Python name",
    "rules:Bans": "is a class",
    "crm:one": "must take (call, given)",
    "crm:later": "is async",
    "crm:writing": "writes: false",
    "memory.project": "is a lookup",
    "memory.forget": "writes: false",
}
MORE_HANDLERS = """\
    pass
def one(call): pass
async def later(call, given): pass
def writing(call: "WriteCall", given): pass
"""


@pytest.mark.parametrize("handler", WRONG_HANDLERS)
def test_a_handler_of_the_wrong_kind_is_refused_without_running_it(untrusted_crm, cli, handler):
    write_files(untrusted_crm, {"crm.py": HANDLERS + MORE_HANDLERS})
    respell(untrusted_crm, "look.yaml", "crm:act", handler)

    assert WRONG_HANDLERS[handler] in faults(cli)
    assert not has_run(untrusted_crm)


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("rules:Bans", "rules:Longest", "no subclass of Gate"),
        ("rules:Longest", "rules:owner", "a subclass of MergeRule"),
        ("rules:ReviewAfter", "rules:Bans", "no subclass of Feature"),
    ],
)
def test_so_is_any_other_plugin(untrusted_crm, cli, old, new, fault):
    respell(untrusted_crm, "deal.yaml", old, new)

    assert fault in faults(cli)


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("word: TODO", "word: [1]", "word must be text"),
        ("After: 30", "After: 0", "rules:ReviewAfter must be at least 1"),
        ("After: 30", "After:", "rules:ReviewAfter"),
        ("  review:", "  due:", "needs a field called review"),
    ],
)
def test_trusted_code_checks_its_options(crm, cli, old, new, fault):
    respell(crm, "deal.yaml", old, new)

    assert fault in faults(cli)


def test_a_crash_in_a_features_check_is_a_fault(crm, cli):
    start_with(crm, "check_spec", "1 / 0")

    assert "ZeroDivisionError" in faults(cli)


PACKAGE = {
    "reviews-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: reviews\nVersion: 1\n",
    "reviews-1.dist-info/entry_points.txt": "[notewright.features]\nowned_by = reviews\n",
    "reviews.py": """\
from notewright.plugin import Feature, hookimpl

class OwnedBy(Feature):
    options_schema = {"type": "string"}
    template_names = ("shout",)

    def check_spec(self, name, surface):
        return name.value.strip()

    def supplied_fields(self, name):
        return ["owner"]

    def prepare(self, call, write, name):
        return write.with_values(owner=name)

    def template_values(self, call, write, name):
        return {"shout": name.upper()}

@hookimpl
def notewright_features():
    return {"owned_by": OwnedBy()}
""",
}
TASK = """\
surface: task
path: tasks/{title}.md
fields:
  title: {type: string}
  owner: {type: string}
required: [owner]
body: "Ask {shout}."
idempotency: merge
owned_by: " ada "
"""


@pytest.fixture
def installed(untrusted_crm, tmp_path, monkeypatch):
    write_files(tmp_path / "site", PACKAGE)
    monkeypatch.syspath_prepend(tmp_path / "site")
    write_files(untrusted_crm, {"spec/crm/task.yaml": TASK})
    return untrusted_crm


def test_an_installed_feature_needs_no_trust_and_can_shape_the_output(installed, cli, root):
    assert cli("generate").status == 0

    assert cli("crm", "write-task", "--title", "Tea").status == 0
    assert text_of(root / "tasks/Tea.md") == "---\ntitle: Tea\nowner: ada\n---\nAsk ADA.\n"


def test_an_installed_features_options_are_checked(installed, cli):
    respell(installed, "task.yaml", '" ada "', "[1]")

    assert "owned_by must be text" in faults(cli)
