"""Who the caller is, by what its standard input is."""

import subprocess

import pytest

from support import NOTEWRIGHT, text_of, write_files

pytestmark = pytest.mark.windows


def caller_recorded(root, **how):
    words = ["research", "write-insight", "--title", "Idea", "--vault", root]
    subprocess.run([*NOTEWRIGHT, *words], check=True, timeout=120, **how)
    lines = text_of(root / "insights/idea.md").splitlines()
    return dict(line.partition(": ")[::2] for line in lines)["source_skill"]


def test_a_caller_whose_input_is_nul_is_a_script(root):
    assert caller_recorded(root, stdin=subprocess.DEVNULL) == "script"


def test_a_caller_at_a_console_is_a_person(root):
    assert caller_recorded(root, creationflags=subprocess.CREATE_NO_WINDOW) == "human"


def test_nobody_is_asked_through_nul(root):
    write_files(root, {"a.md": "one\n"})
    words = ["notes", "edit-note", "--note", "a", "--content", "two", "--vault", root]
    silent = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL}
    assert subprocess.run([*NOTEWRIGHT, *words], **silent).returncode == 0
    assert text_of(root / "a.md") == "one\n"


def test_the_server_does_not_greet_nul(root):
    command = [*NOTEWRIGHT, "serve", "--pack", "notes", "--vault", root]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, b"")
