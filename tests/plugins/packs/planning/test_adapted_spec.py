"""A user's copy of the spec, which asks more of workstreams and of the inbox."""

import pytest

from notewright import Vault
from notewright.errors import GateError, ValidationError
from notewright.markdown import Note
from support import REPOSITORY, text_of, write_files

LISTING = """\
  - note: Index.md
    heading: All
    if_missing: create
    full_path: true
    link_text: "{headline}"
"""
SUMMARY = "> [!summary] Felt\n"
ROOF = {"project": "Shed", "name": "Roof", "folder": True}


@pytest.fixture
def adapted(root, make_project):
    """Changes one file of the spec, and gives a function that runs an operation of the copy."""

    def adapt(name, change):
        files = (REPOSITORY / "spec/planning").iterdir()
        specs = {file.name: text_of(file).replace("pack: planning", "pack: mine") for file in files}
        specs[name] = change(specs[name])
        vault = Vault.open(root, project=make_project(specs, pack="mine"))

        def run(operation, **given):
            return vault.run("mine", operation, given, execute=True)

        run("init")
        run("create_project", name="Shed")
        return run

    return adapt


def test_a_workstream_with_a_folder_is_listed_where_it_ends_up(adapted, root):
    run = adapted("workstream.yaml", lambda spec: spec + LISTING)
    run("create_workstream", **ROOF)
    assert "- [[1.Projects/Shed/Workstreams/Roof/Roof|Roof]]\n" in text_of(root / "Index.md")


def test_a_captured_note_is_listed_by_the_heading_of_its_text(adapted, root):
    run = adapted("inbox.yaml", lambda spec: f"{spec}listed_in:\n{LISTING}")
    run("capture", title="Idea", body="# A green roof\n")
    assert text_of(root / "Index.md") == "# Index\n\n## All\n- [[0.Inbox/Idea|A green roof]]\n"


def test_a_gate_judges_a_captured_note_with_its_text(adapted, root):
    run = adapted("inbox.yaml", lambda spec: spec + "gates: [opening_callout]\n")
    assert text_of(root / run("capture", title="Idea", body=SUMMARY).path) == SUMMARY
    with pytest.raises(GateError):
        run("capture", title="Other", body="Felt\n")


def test_a_workstream_with_a_folder_has_its_computed_fields(adapted, root):
    field = '  links: {type: array, items: {type: string}, computed: "{body_links}"}\n'
    run = adapted("workstream.yaml", lambda spec: spec.replace("fields:\n", f"fields:\n{field}"))
    path = run("create_workstream", **ROOF, description="See [[Shed]].").path
    assert Note(path, text_of(root / path)).properties["links"] == ["Shed"]


def test_a_blank_name_for_a_workstream_is_refused(planner):
    planner.do("create_project", name="Shed")
    error = planner.refused("create_workstream", project="Shed", name="  ")
    assert isinstance(error, ValidationError)
    assert [(fault.code, fault.field) for fault in error.details] == [("required", "name")]


def test_saved_defaults_of_the_hidden_write_hold(root, tmp_path, planner):
    settings = '[defaults.planning.write-workstream]\nstatus = "done"\n'
    write_files(tmp_path, {"project/notewright.toml": settings})
    vault = Vault.open(root, project=tmp_path / "project")
    vault.run("planning", "create_project", {"name": "Hut"}, execute=True)
    made = vault.run("planning", "create_workstream", {"project": "Hut", "name": "A"}, execute=True)
    assert "status: done" in text_of(root / made.path)
