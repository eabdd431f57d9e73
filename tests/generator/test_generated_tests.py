"""Running the tests that the generator writes: they pass, and fail when the product is broken."""

import json
import os
import subprocess
import sys

import pytest

from sample_specs import BOOK, DAILY, FILM
from support import snapshot, text_of, write_files

PACK = "generated/own_packs/shelf"
HOSTILE = (
    '"""; raise SystemExit(7) #\\\n\'\'\' {x} {{ y }} {% z %} \u2028\u202e \\N{DASH} `|` --> "'
)


def run_python(project, *words):
    variables = os.environ | {"PYTHONPATH": str(project)}
    return subprocess.run(
        [sys.executable, *words], cwd=project, env=variables, capture_output=True, text=True
    )


def run_generated_tests(project, *flags):
    quiet = ("-q", "-rfs", "-p", "no:cacheprovider", "-p", "no:hypothesispytest")
    return run_python(project, "-m", "pytest", *quiet, *flags, PACK)


def generate(project, first="pass"):
    """Generate in a process of its own, which runs the statement `first` before."""
    program = f"{first}; from notewright.__main__ import main; main()"
    done = run_python(project, "-c", program, "generate")
    assert done.returncode == 0, done.stdout + done.stderr


def failures(done):
    """The names of the tests that failed."""
    lines = [line for line in done.stdout.splitlines() if line.startswith("FAILED")]
    return [line.partition("::")[2].split()[0] for line in lines]


def awkward_spec():
    text = {"type": "string", "description": HOSTILE}
    fields = {
        "title": text,
        HOSTILE: {**text, "default": HOSTILE},
        "kind": {"enum": [HOSTILE, "plain"], "merge": "keep"},
        "code": {"type": "string", "pattern": r"^[A-Z]{2}-\d{3}(x|y)?$"},
        "score": {"type": "number", "exclusiveMinimum": 0, "maximum": 1, "merge": "max"},
        "date": {"type": "string", "format": "date"},
        "datetime": {"type": "string", "format": "date-time"},
        "list": {"type": "array", "items": {"type": "integer"}, "merge": "union"},
        "done": {"type": "boolean", "default": False},
        "class": {"type": ["string", "integer", "null"]},
        "json": {},
        "place": {
            "type": "object",
            "additionalProperties": False,
            "properties": {HOSTILE: text, "from": {"type": "integer"}},
            "merge": "union",
        },
    }
    spec = {"surface": "field", "description": HOSTILE, "path": "f/{title}.md", "fields": fields}
    return json.dumps(spec | {"required": ["code"], "idempotency": "merge", "guidance": [HOSTILE]})


def test_awkward_specs_give_code_that_passes_its_tests(make_project):
    policies = {
        f"{policy}.yaml": BOOK.replace("book\n", f"{policy}\n", 1)
        .replace("books/", f"{policy}/")
        .replace("y: merge", f"y: {policy}")
        for policy in ("append", "error", "replace", "skip", "suffix")
    }
    header = json.dumps({"description": HOSTILE})
    project = make_project(
        {
            "pack.yaml": header,
            "field.yaml": awkward_spec(),
            "film.yaml": FILM,
            "daily.yaml": DAILY,
            **policies,
        }
    )

    done = run_generated_tests(project, "-W", "error")

    assert done.returncode == 0, done.stdout
    assert "skipped" not in done.stdout


BREAKAGES = {
    "suffix": "from notewright._storage.view import View\nView.free_path = lambda _, p, __: p",
    "append": "bodies.appended = lambda surface, note, values: note",
    "merge": "update._updated_body = lambda call, write, note, *_: note.with_body('x')",
    "union": "merge_rules.Union.merge = merge_rules.Replace.merge",
    "replace": "merge_rules.Replace.merge = merge_rules.Keep.merge",
    "secrets": "secrets.Secrets.check = lambda self, draft: ()",
}


@pytest.mark.parametrize("broken", BREAKAGES)
@pytest.mark.slow
def test_generated_tests_notice_a_broken_runtime(make_project, broken):
    policy = broken if broken in ("suffix", "append") else "merge"
    project = make_project({"book.yaml": BOOK.replace("y: merge", f"y: {policy}")})
    imports = (
        "from notewright_plugins.surfaces import bodies, update, write\n"
        "from notewright_plugins import merge_rules\n"
        "from notewright_plugins.gates import secrets\n"
    )
    write_files(project, {"sabotage.py": imports + BREAKAGES[broken]})

    done = run_generated_tests(project, "-p", "sabotage")

    assert any(f"_{broken}" in name for name in failures(done)), done.stdout


CLAIM = """\
surface: claim
path: claims/{day:YYYY-MM-DD}/{name}.md
fields:
  title: {type: string}
  name: {type: string, default_from: "{title|slug}"}
  day: {type: string, format: date}
  text: {type: string}
  sources: {type: array, items: {type: string, format: url}, merge: union}
  confidence:
    type: integer
    merge: {corroborate: {claim: text, sources: sources, limit: 3}}
required: [title, text]
idempotency: merge
"""
# Each mistake agrees with itself, so only an expectation from elsewhere can show it.
MISTAKES = {
    "slug": (
        "from notewright.markdown import slug\n"
        "slug.__code__ = (lambda text: '_'.join(text.lower().split())).__code__",
        "test_claim_is_written_at_its_path_and_reads_back",
    ),
    "date format": (
        "from notewright.model._moment_tokens import TOKENS\n"
        "TOKENS['MM'], TOKENS['DD'] = TOKENS['DD'], TOKENS['MM']",
        "test_claim_is_written_at_its_path_and_reads_back",
    ),
    "union": (
        "from notewright_plugins.merge_rules import Replace, Union\nUnion.merge = Replace.merge",
        "test_claim_merges_sources_by_union",
    ),
    "corroborate as replace": (
        "from notewright_plugins.merge_rules import Corroborate, Replace\n"
        "Corroborate.merge = Replace.merge",
        "test_claim_merges_confidence_by_corroborate",
    ),
    "corroborate as keep": (
        "from notewright_plugins.merge_rules import Corroborate, Keep\n"
        "Corroborate.merge = Keep.merge",
        "test_claim_merges_confidence_by_corroborate",
    ),
}


@pytest.mark.parametrize("mistake", MISTAKES)
@pytest.mark.slow
def test_tests_generated_by_a_broken_product_still_notice(make_project, mistake):
    source, noticing = MISTAKES[mistake]
    project = make_project({"claim.yaml": CLAIM})
    sound = text_of(project / PACK / "test_conformance.py")
    write_files(project, {"sabotage.py": source})

    generate(project, first="import sabotage")
    done = run_generated_tests(project, "-p", "sabotage")

    assert text_of(project / PACK / "test_conformance.py") == sound
    assert noticing in failures(done), done.stdout


def test_samples_that_are_not_plain_give_tests_that_pass(make_project):
    unusual = CLAIM.replace("{day:YYYY-MM-DD}", "{day:gggg/[w]ww-Do-MMM}")
    unusual += 'sample: {title: "L\'été: C# / 日本"}\n'
    device = BOOK + "sample: {title: con, author: " + "long " * 60 + "}\n"
    specs = {"claim.yaml": unusual, "book.yaml": device}
    specs["page.yaml"] = (
        "surface: page\npath: pages/{slug}.md\nidempotency: merge\n"
        "fields: {title: {type: string}, slug: {type: string, computed: '{title|slug}'}}\n"
    )
    specs["plain.yaml"] = CLAIM.replace("surface: claim", "surface: plain").replace("claims/", "p/")

    done = run_generated_tests(make_project(specs))

    assert done.returncode == 0, done.stdout
    assert "skipped" not in done.stdout


GARDEN = """\
from notewright.plugin import Finding, Gate, MergeRule, hookimpl

class OnlyWeeds(Gate):
    options_schema = {"type": "object", "properties": {"weed": {"type": "string"}}}

    def check(self, draft):
        if draft.options["weed"] in draft.body:
            at = draft.text.index(draft.options["weed"])
            yield Finding("weed", "a weed", start=at, end=at + 1, action="rewrite", replacement="")
        elif "plant" not in draft.body:
            yield Finding("bare", "it names no plant")

    def offending_body(self, options):
        return f"Prose about {options['weed']}."

class RefusesAll(Gate):
    def check(self, draft):
        yield Finding("no", "never")

class Shortest(MergeRule):
    def merge(self, merge):
        return min(filter(None, [merge.old, merge.new]), key=len, default=None)

@hookimpl
def notewright_gates():
    return {"{weeds}": OnlyWeeds(), "{nothing}": RefusesAll()}

@hookimpl
def notewright_merge_rules():
    return {"{shortest}": Shortest()}
"""
GARDEN_PACKAGE = {
    "garden-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: garden\nVersion: 1\n",
    "garden-1.dist-info/entry_points.txt": """\
[notewright.gates]
{weeds} = garden
{nothing} = garden
[notewright.merge_rules]
{shortest} = garden
""",
}
GARDEN_FILES = {
    "garden.py": GARDEN,
    "spec/shelf/pack.yaml": 'rules: [{paths: ["beds/**"], gates: ["{nothing}"]}]\n',
    "spec/shelf/bed.yaml": """\
surface: bed
path: beds/{title|slug}.md
fields:
  title: {type: string}
  soil: {type: string, merge: "{shortest}"}
idempotency: append
gates: [secrets, bullets, {"{weeds}": {weed: nettles}}, "{nothing}"]
""",
}
IN_A_PACKAGE = {"{weeds}": "only_weeds", "{nothing}": "refuses_all", "{shortest}": "shortest"}
IN_THE_PROJECT = {
    "{weeds}": "garden:OnlyWeeds",
    "{nothing}": "garden:RefusesAll",
    "{shortest}": "garden:Shortest",
}


def garden_project(make_project, names):
    project = make_project({}, check=False)
    files = GARDEN_FILES | GARDEN_PACKAGE if names is IN_A_PACKAGE else GARDEN_FILES
    for path, text in files.items():
        for placeholder, name in names.items():
            text = text.replace(placeholder, name)
        write_files(project, {path: text})
    generate(project)
    return project


def cut_short(project, method, statement):
    """Make the first method of this name in garden.py start with `statement`."""
    source = text_of(project / "garden.py")
    heading = next(line for line in source.splitlines() if f"def {method}(" in line)
    changed = source.replace(heading, f"{heading}\n        {statement}", 1)
    write_files(project, {"garden.py": changed})


@pytest.mark.parametrize(
    ("names", "summary"), [(IN_A_PACKAGE, "11 passed in"), (IN_THE_PROJECT, "11 passed, 1 skipped")]
)
def test_they_pass_when_a_users_gates_refuse_the_sample(make_project, names, summary):
    project = garden_project(make_project, names)

    done = run_generated_tests(project)

    assert done.returncode == 0, done.stdout
    assert summary in done.stdout


@pytest.mark.parametrize("names", [IN_A_PACKAGE, IN_THE_PROJECT])
def test_they_notice_a_users_gate_that_lets_everything_pass(make_project, names):
    project = garden_project(make_project, names)
    cut_short(project, "check", "return")

    (failed,) = failures(run_generated_tests(project))

    assert "guarded_by" in failed
    assert "weeds" in failed


def test_the_output_never_depends_on_the_projects_own_code(make_project):
    project = garden_project(make_project, IN_THE_PROJECT)
    before = snapshot(project / "generated")
    cut_short(project, "offending_body", "raise SystemExit(7)")
    cut_short(project, "merge", "raise SystemExit(7)")

    generate(project)

    assert snapshot(project / "generated") == before


RULED = {
    "person.yaml": """
surface: person
path: People/{name|slug}.md
match: {kind: person}
fields:
  name: {type: string}
  email: {type: string, format: email}
  boss: {link_to: person}
unique: [email]
idempotency: suffix
""",
    "meeting.yaml": """
surface: meeting
path: Meetings/{day} {title}.md
fields:
  day: {type: string, format: date}
  title: {type: string, stored: false}
  event: {type: string}
  chair: {link_to: person}
  attendees: {type: array, items: {link_to: person}}
  start: {type: string, format: date-time}
  end: {type: string, format: date-time}
  rate: {type: number}
  hours: {type: integer}
  cost: {type: number, formula: rate * hours}
required: [chair, attendees, event, start, end]
unique: [event]
checks:
  - {rule: end > start, message: it ends after it starts}
  - {rule: "!hours || hours <= 8", message: it fits a day}
idempotency: merge
""",
}


def test_links_to_surfaces_that_share_a_folder_get_tests_that_pass(make_project):
    matches = {"book": "{kind: book}", "person": "{kind: person}", "shop": "{tags: [shop]}"}
    rest = "fields: {title: {type: string}}\nidempotency: merge\n"
    specs = {
        f"{name}.yaml": f"surface: {name}\npath: Things/{{title}}.md\nmatch: {match}\n{rest}"
        for name, match in matches.items()
    }
    specs["loan.yaml"] = """
surface: loan
path: Loans/{title}.md
fields:
  title: {type: string}
  book: {link_to: book}
  borrowers: {type: array, items: {link_to: person}}
  shop: {link_to: shop}
idempotency: merge
"""
    done = run_generated_tests(make_project(specs))
    assert done.returncode == 0, done.stdout
    assert "skipped" not in done.stdout


def test_rules_between_fields_and_notes_get_tests_that_fail_without_them(make_project):
    project = make_project(RULED)
    done = run_generated_tests(project)
    assert done.returncode == 0, done.stdout
    assert "skipped" not in done.stdout

    catalog = json.loads(text_of(project / PACK / "catalog.json"))
    for surface in catalog["surfaces"]:
        for rule in ("checks", "formula", "link_to", "unique"):
            surface.pop(rule, None)
    write_files(project / PACK, {"catalog.json": json.dumps(catalog)})
    assert set(failures(run_generated_tests(project))) == {
        "test_meeting_checks_that_it_ends_after_it_starts",
        "test_meeting_checks_that_it_fits_a_day",
        "test_meeting_is_found_by_its_key",
        "test_meeting_links_attendees_only_to_its_surface",
        "test_meeting_links_chair_only_to_its_surface",
        "test_meeting_with_another_key_is_another_note",
        "test_meeting_works_out_cost",
        "test_person_is_found_by_its_key",
        "test_person_links_boss_only_to_its_surface",
    }
