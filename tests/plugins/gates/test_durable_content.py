"""`exclusion`, `dumps` and `absolute_paths`, as a user's pack names them."""

import pytest

from gate_examples import findings, lines, rewritten
from notewright import GateError, Vault
from support import text_of, write_files

LESSON = """\
surface: lesson
description: A lesson.
path: lessons/{title|slug}.md
fields:
  title: {type: string}
required: [title]
idempotency: append
gates: [exclusion, dumps, absolute_paths]
"""


@pytest.fixture
def repository(tmp_path, monkeypatch):
    folder = (tmp_path / "home/my shop").resolve()
    write_files(folder, {".git": "gitdir: elsewhere\n", "src/a.py": ""})
    monkeypatch.chdir(folder / "src")
    return folder


@pytest.fixture
def shelf(make_project, root):
    return Vault.open(root, project=make_project({"lesson.yaml": LESSON}))


def test_one_refusal_lists_every_gates_findings(shelf):
    body = "Fixed in 3f9a2c1, see PR #4.\n\n```\n" + lines("line @", 41) + "```\n"
    with pytest.raises(GateError) as refused:
        shelf.run("shelf", "write_lesson", {"title": "A", "body": body})
    assert [(fault.code, fault.line) for fault in refused.value.details] == [
        ("exclusion.commit", 4),
        ("exclusion.pull-request", 4),
        ("dumps.code", 6),
    ]


def test_what_a_person_wrote_stays_and_can_be_mended(shelf, root, repository):
    old = f"PR #4, in {repository}/a\n\n```\n" + lines("line @", 45) + "```\n"
    write_files(root, {"lessons/a.md": old})
    given = {"note": "a", "edits": [{"old": "line 30", "new": "line thirty\nand another"}]}
    assert shelf.run("notes", "edit_note", given, execute=True).warnings == ()
    result = shelf.run("shelf", "write_lesson", {"title": "a", "body": f"See {repository}/b.py"})
    text = text_of(root / "lessons/a.md")
    assert f"in {repository}/a\n" in text
    assert text.endswith("See b.py\n")
    assert "made relative" in result.warnings[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("See @/src/a.py:12, then `@/docs/`.", "See src/a.py:12, then `docs/`."),
        ("cd @ && make", "cd . && make"),
        ("It is in `@/`", "It is in `./`"),
        ("[a](@/src/a.py) --out=@/.cache/天気", "[a](src/a.py) --out=.cache/天気"),
        ("~/my shop/src/a.py", "src/a.py"),
    ],
)
def test_paths_inside_the_repository_become_relative(repository, text, expected):
    text = text.replace("@", repository.as_posix())
    found = findings("absolute_paths", text)
    assert {finding.action for finding in found} == {"rewrite"}
    assert rewritten(text, found) == expected


@pytest.mark.parametrize(
    "text",
    [
        "@-old/a",
        "@.bak/a",
        "@ copy/a",
        "@/../other",
        "/mnt@/a",
        "file://@/a",
        "https://a.example@/a",
    ],
)
def test_paths_that_only_look_inside_are_left(repository, text):
    found = findings("absolute_paths", text.replace("@", repository.as_posix()))
    assert "rewrite" not in {finding.action for finding in found}


def test_the_shells_name_for_the_repository_counts(repository, tmp_path, monkeypatch):
    (tmp_path / "link").symlink_to(repository)
    monkeypatch.setenv("PWD", str(tmp_path / "link/src"))
    (found,) = findings("absolute_paths", f"{tmp_path}/link/src/a.py")
    assert found.replacement == "src/a.py"


@pytest.mark.parametrize(
    ("text", "warns"),
    [
        ("/Users/someone/notes", True),
        ("`C:\\Users\\someone`", True),
        ("\\\\server\\share", True),
        ("/etc/hosts", True),
        ("GET /api/users and/or https://example.com/home/a", False),
        ("#!/usr/bin/env sh > /dev/null", False),
        ("~/.config/a, $HOME/data/a and src/var/a", False),
    ],
)
def test_other_absolute_paths_draw_a_warning(text, warns):
    assert [finding.action for finding in findings("absolute_paths", text)] == ["warn"] * warns
