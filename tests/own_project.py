"""A small CRM with code of its own, and the fixtures that put it in a test's working folder."""

import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from support import NOTEWRIGHT, write_files

SPECS = {
    "person.yaml": """\
surface: person
path: people/{name}.md
fields:
  name: {type: string}
  last_contact: {type: string, format: date, merge: max}
idempotency: merge
""",
    "meeting.yaml": """\
surface: meeting
path: meetings/{title}.md
fields:
  title: {type: string}
  attendees: {type: array, items: {type: string}}
idempotency: error
gates: [secrets]
""",
    "deal.yaml": """\
surface: deal
path: deals/{title}.md
fields:
  title: {type: string}
  summary: {type: string, merge: "rules:Longest"}
  review: {type: string, format: date}
idempotency: merge
gates: [{"rules:Bans": {word: TODO}}]
rules:ReviewAfter: 30
""",
    "lead.yaml": """\
surface: lead
path: leads/{owner}/{title}.md
fields:
  title: {type: string}
  owner: {type: string}
found_by: {owner: "rules:owner"}
idempotency: merge
""",
    "log_meeting.yaml": """\
operation: log_meeting
description: Log a meeting.
handler: crm:log_meeting
input:
  title: {type: string}
  attendees: {type: array, items: {type: string}}
required: [title, attendees]
output:
  type: object
  properties:
    meeting: {type: string}
  required: [meeting]
examples:
  - input: {title: Kickoff, attendees: [Ada]}
    expect:
      data: {meeting: meetings/Kickoff.md}
      notes: {people/Ada.md: {properties: {last_contact: 2031-01-09}}}
""",
    "act.yaml": """\
operation: act
description: Do what the test says.
handler: crm:act
gates: [scripts]
output: {type: object}
""",
    "careful.yaml": """\
operation: careful
description: The same, preview-first.
handler: crm:act
preview_first: true
output: {type: object}
""",
    "look.yaml": """\
operation: look
description: The same, declared only to read.
handler: crm:act
writes: false
terminal: rules:Tally
output:
  type: object
  properties:
    count: {type: integer}
""",
    "pack.yaml": "protected: [Archive]\n",
}
#: The first lines of each module: importing it leaves a file beside it.
TELLTALE = 'import pathlib\npathlib.Path(__file__).with_name("ran").touch()\n'
HANDLERS = f"""{TELLTALE}
from notewright import NotewrightError, ValidationError
from notewright.markdown import Note
from own_packs.crm import list_person, read_person, write_meeting, write_person

def log_meeting(call, given):
    meeting = write_meeting(call.vault, title=given["title"], attendees=given["attendees"])
    for name in given["attendees"]:
        write_person(call.vault, name=name, last_contact=call.now.date())
    return {{"meeting": meeting.path}}

def act(call, given):
"""
RULES = f"""{TELLTALE}
from datetime import timedelta
from notewright.plugin import Feature, Finding, Gate, MergeRule, Presenter

class Bans(Gate):
    options_schema = {{"type": "object", "properties": {{"word": {{"type": "string"}}}}}}

    def check(self, draft):
        if draft.options["word"] in draft.text:
            yield Finding("banned", "this is unfinished")

class Longest(MergeRule):
    def merge(self, merge):
        return max(merge.old or "", merge.new or "", key=len) or None

class ReviewAfter(Feature):
    options_schema = {{"type": "integer", "minimum": 1}}

    def check_spec(self, days, surface):
        if surface.field("review") is None:
            days.fault("ReviewAfter needs a field called review")

    def prepare(self, call, write, days):
        return write.with_values(review=call.now.date() + timedelta(days))

class Tally(Presenter):
    def render(self, result):
        return f"{{result.data['count']}} in all"

def owner(call, base):
    return "ada"
"""


def set_act(project, body):
    """Give the handler of `act`, `careful` and `look` this body."""
    write_files(project, {"crm.py": HANDLERS + textwrap.indent(textwrap.dedent(body), "    ")})


def start_with(project, method, statement):
    """Make the function or method of this name in rules.py start with `statement`."""
    heading = next(line for line in RULES.splitlines() if f"def {method}(" in line)
    indent = heading.partition("def")[0] + "    "
    write_files(project, {"rules.py": RULES.replace(heading, f"{heading}\n{indent}{statement}")})


def has_run(project):
    return (project / "ran").exists()


@pytest.fixture(scope="session")
def generated_crm(tmp_path_factory):
    folder = tmp_path_factory.mktemp("crm")
    write_files(folder, {"notewright.toml": 'package = "own_packs"\n', "rules.py": RULES})
    write_files(folder / "spec/crm", SPECS)
    set_act(folder, "return {}")
    with pytest.MonkeyPatch.context() as patch:
        for name in ("XDG_CONFIG_HOME", "LOCALAPPDATA"):
            patch.setenv(name, str(tmp_path_factory.mktemp("config")))
        subprocess.run([*NOTEWRIGHT, "generate", "--project", folder], cwd=folder, check=True)
    return folder


@pytest.fixture
def forgetting_imports(tmp_path, monkeypatch):
    """What a test imports from its own folders is gone after it."""
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    yield
    for name, module in list(sys.modules.items()):
        source = Path(getattr(module, "__file__", None) or "")
        if name.partition(".")[0] == "own_packs" or source.is_relative_to(tmp_path):
            del sys.modules[name]


@pytest.fixture
def untrusted_crm(generated_crm, forgetting_imports, root, tmp_path, monkeypatch):
    """The project, as the working folder, with `root` as its vault."""
    folder = shutil.copytree(generated_crm, tmp_path / "crm")
    monkeypatch.chdir(folder)
    monkeypatch.setenv("NOTEWRIGHT_VAULT", str(root))
    return folder


@pytest.fixture
def crm(untrusted_crm, cli):
    """The same, trusted."""
    assert cli("trust").status == 0
    return untrusted_crm
