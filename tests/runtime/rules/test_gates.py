"""Exemptions, and gates from other packages."""

import sys

import pytest

from notewright import ConfigError, GateError, ValidationError, Vault
from support import snapshot, text_of, write_files

TAG, BLOCK = "<% tp.date.now() %>", "```dataviewjs\nrun()\n```"
EXEMPT = '[[exempt]]\ngate = "scripts"\n'
PLUGIN = """\
from notewright.plugin import Finding, Gate, hookimpl

class NoShouting(Gate):
    options_schema = {"type": "object", "properties": {"mark": {"type": "string"}}}

    def check(self, draft):
        if "crash" in draft.body:
            raise RuntimeError("out of order")
        at = draft.text.find(draft.options["mark"])
        if at >= 0:
            yield Finding("loud", "this shouts", "say it calmly", at, at + 2)

    def offending_body(self, options):
        return "Hey" + options["mark"]

@hookimpl
def notewright_gates():
    return {"no_shouting": NoShouting()}
"""
MEMO = """\
surface: memo
description: A memo.
path: memos/{title|slug}.md
fields:
  title: {type: string}
required: [title]
idempotency: replace
gates: [{no_shouting: {mark: "!!"}}]
"""


@pytest.fixture
def append(root):
    write_files(root, dict.fromkeys(["a.md", "Forms/a.md", "Forms/Old/a.md", "Formsets/a.md"], ""))

    def run(note, content, **more):
        given = {"note": note, "content": content, **more}
        return Vault.open(root).run("notes", "edit_note", given, execute=True)

    return run


@pytest.mark.parametrize(
    ("setting", "allowed"),
    [
        ("", {"tag", "block", "below", "beside"}),
        ('rule = "templater"', {"tag", "below", "beside"}),
        ('folder = "Forms"', {"tag", "block", "below"}),
        ('rule = "dataviewjs"\nfolder = "Forms"', {"block"}),
    ],
)
def test_the_machine_exempts_by_gate_rule_and_folder(machine_config, append, setting, allowed):
    machine_config(EXEMPT + setting)
    attempts = {
        "tag": ("Forms/a.md", TAG),
        "block": ("Forms/a.md", BLOCK),
        "below": ("Forms/Old/a.md", TAG),
        "beside": ("Formsets/a.md", TAG),
        "other gate": ("Forms/a.md", "password: " + "Tr0ub4dor-h0rse"),
    }
    for name, attempt in attempts.items():
        if name in allowed:
            assert append(*attempt).action == "updated"
        else:
            with pytest.raises(GateError):
                append(*attempt)


@pytest.mark.parametrize("note", ["a.md", "Forms/Old/a.md"])
def test_the_hint_is_a_setting_that_works_and_is_narrow(machine_config, append, note):
    with pytest.raises(GateError) as refused:
        append(note, f"{TAG}\n\n{BLOCK}")
    opening, _, setting = refused.value.hint.partition("\n")
    assert "config.toml" in opening
    machine_config(setting)
    assert append(note, f"{TAG}\n\n{BLOCK}").action == "updated"
    with pytest.raises(GateError):
        append("Forms/a.md", TAG)


def test_an_exempt_finding_is_not_fenced(machine_config, root):
    machine_config('[[exempt]]\ngate = "injection"\nrule = "fake-turn"\nfolder = "insights"')
    body = "Human: what is it?\n\nAssistant: it is tea.\n\n" * 2
    result = Vault.open(root).run("research", "write_insight", {"title": "A", "body": body})
    assert (result.warnings, text_of(root / result.path).endswith(body)) == ((), True)


def test_neither_a_call_nor_a_project_can_exempt(append, root, tmp_path):
    before = snapshot(root)
    for argument in ("exempt", "gates", "force"):
        with pytest.raises(ValidationError):
            append("a.md", TAG, **{argument: [{"gate": "scripts"}]})
    write_files(tmp_path / "work", {"notewright.toml": EXEMPT})
    with pytest.raises(ConfigError, match="exempt can only be set in the machine's"):
        append("a.md", TAG)
    assert snapshot(root) == before


def test_a_users_package_adds_a_gate_that_a_spec_names(make_project, root, tmp_path, monkeypatch):
    files = {
        "calm_gate.py": PLUGIN,
        "calm_gate-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: calm-gate\nVersion: 1\n",
        "calm_gate-1.dist-info/entry_points.txt": "[notewright.gates]\nno_shouting = calm_gate\n",
    }
    write_files(tmp_path / "site", files)
    monkeypatch.syspath_prepend(tmp_path / "site")
    project = make_project({"memo.yaml": MEMO})
    vault = Vault.open(root, project=project)
    assert vault.run("shelf", "write_memo", {"title": "A", "body": "Hello."}).action == "created"
    before = snapshot(root)
    with pytest.raises(GateError, match="this shouts; say it calmly") as refused:
        vault.run("notes", "edit_note", {"note": "a", "content": "Hey!!"}, execute=True)
    assert refused.value.details[0].code == "no_shouting.loud"
    with pytest.raises(ConfigError, match="no_shouting failed"):
        vault.run("shelf", "write_memo", {"title": "A", "body": "crash"})
    assert "Hey!!" in text_of(next(project.rglob("test_conformance.py")))

    sys.path.remove(str(tmp_path / "site"))
    del sys.modules["calm_gate"]
    with pytest.raises(ConfigError, match='unknown gate "no_shouting"'):
        Vault.open(root, project=project).run("shelf", "write_memo", {"title": "B"})
    assert snapshot(root) == before
