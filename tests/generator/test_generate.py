import json
import os
import subprocess

import jsonschema
from ruamel.yaml import YAML

from notewright_generator.render import formatter
from sample_specs import BOOK, FILM
from support import NOTEWRIGHT, REPOSITORY, snapshot, text_of, write_files

PACK = "generated/own_packs/shelf"


def test_output_depends_on_the_specs_meaning_alone(make_project):
    project = make_project({"book.yaml": BOOK, "film.yaml": FILM})
    write_files(project / "spec/shelf", {"book.yaml": "\ufeff" + BOOK.replace("\n", "  \r\n")})
    done = subprocess.run(
        [*NOTEWRIGHT, "generate", "--check"], cwd=project, env=os.environ | {"PYTHONHASHSEED": "7"}
    )
    assert done.returncode == 0


FORMATTER_SETTINGS = {
    "pyproject.toml": '[tool.ruff]\nline-length = 40\n[tool.ruff.format]\nquote-style = "single"\n'
    "[tool.black]\nline-length = 40\n",
    "ruff.toml": 'line-length = 50\nexclude = ["*.py"]\n[lint.isort]\nforce-single-line = true\n',
    ".gitignore": "*.py\n",
}


def test_output_is_the_same_from_any_working_folder(tmp_path):
    elsewhere = tmp_path / ".venv/elsewhere"  # under a name that ruff passes over
    write_files(elsewhere, FORMATTER_SETTINGS | {"pydantic/__init__.txt": ""})
    before = snapshot(elsewhere)
    # Even with the temporary folder among those settings, and ruff's own variables set.
    variables = {"TMPDIR": str(elsewhere), "RUFF_OUTPUT_FILE": str(elsewhere / "report")}

    done = subprocess.run(
        [*NOTEWRIGHT, "generate", "--check", "--project", REPOSITORY],
        cwd=elsewhere,
        env=os.environ | variables,
        capture_output=True,
        text=True,
    )

    assert done.returncode == 0, done.stdout + done.stderr
    assert snapshot(elsewhere) == before


def test_nothing_is_written_when_the_formatter_cannot_run(make_project, cli, monkeypatch):
    project = make_project({"book.yaml": BOOK}, check=False)
    before = snapshot(project)
    monkeypatch.setattr(formatter, "find_ruff_bin", lambda: str(project / "no-ruff"))

    error = cli("generate", "--project", project, "--json").json["error"]

    assert (error["code"], snapshot(project)) == ("config", before)
    assert "ruff" in error["message"]


def test_a_skill_that_would_be_too_long_gives_each_operation_one_line(make_project):
    specs = {}
    for number in range(90):
        specs[f"{number}.yaml"] = BOOK.replace("surface: book", f"surface: book{number}")

    skill = text_of(make_project(specs) / PACK / "SKILL.md")

    assert skill.count("\n") < 500
    assert "\n- `write_book69`: A book that I have read." in skill


def test_check_fails_on_a_changed_missing_or_orphaned_file(make_project, cli):
    project = make_project({"book.yaml": BOOK, "film.yaml": FILM})
    (project / "spec/shelf/film.yaml").unlink()
    (project / PACK / "py.typed").unlink()
    before = snapshot(project)

    done = cli("generate", "--check", "--project", project, "--json")

    states = {
        os.path.basename(each["path"]): each["code"] for each in done.json["error"]["details"]
    }
    assert (done.status, snapshot(project)) == (1, before)
    assert (states["py.typed"], states["film.json"], states["_helpers.py"]) == (
        "missing",
        "orphaned",
        "changed",
    )
    assert cli("generate", "--project", project).status == 0
    assert cli("generate", "--check", "--project", project).status == 0


def test_only_generated_files_are_removed_or_replaced(make_project, cli):
    project = make_project({"book.yaml": BOOK})
    mine = {"notes.txt": b"mine", "copy.py": (project / PACK / "_models.py").read_bytes()}
    write_files(project / PACK, mine)
    (project / "spec/shelf").rename(project / "spec/other")
    write_files(project, {"generated/own_packs/other/__init__.py": "mine"})

    assert cli("generate", "--project", project, "--json").json["error"]["code"] == "collision"
    (project / "generated/own_packs/other/__init__.py").unlink()
    assert cli("generate", "--project", project).status == 0
    assert snapshot(project / PACK) == mine


def test_editors_can_check_specs_with_the_published_schema():
    schema = json.loads(text_of(REPOSITORY / "generated/spec.schema.json"))
    jsonschema.Draft202012Validator.check_schema(schema)
    validator = jsonschema.Draft202012Validator(schema)
    for path in sorted(REPOSITORY.glob("spec/*/*.yaml")):
        validator.validate(
            json.loads(json.dumps(YAML(typ="safe", pure=True).load(text_of(path)), default=str))
        )
    assert not validator.is_valid(
        YAML(typ="safe", pure=True).load(BOOK.replace("idempotency", "idempotence"))
    )
