"""The backend of docs/reference/writing-a-backend.md, as a package of its own."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support import REPOSITORY

EXAMPLE = Path(__file__).with_name("example")
FILES = ("pyproject.toml", "notewright_logged.py", "check_logged.py")


def test_the_docs_show_all_of_it_in_under_80_lines():
    docs = (REPOSITORY / "docs/reference/writing-a-backend.md").read_text("utf-8")
    texts = [(EXAMPLE / name).read_text("utf-8") for name in FILES]
    assert [text for text in texts if text not in docs] == []
    assert sum(text.count("\n") for text in texts) < 80


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Made before a test hides the home folder, where pip's settings may be."""
    folder = tmp_path_factory.mktemp("example")
    shutil.copytree(EXAMPLE, folder / "source")
    shutil.copy(EXAMPLE / "check_logged.py", folder)
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile"]
    subprocess.run([*pip, "--target", folder / "site", folder / "source"], check=True)
    return folder


@pytest.mark.slow
def test_it_is_found_by_entry_point_and_passes_the_suite(installed, tmp_path):
    log = tmp_path / "changes.log"
    done = subprocess.run(
        [
            *(sys.executable, "-m", "pytest", "-q", "--basetemp", tmp_path / "inner"),
            *("check_logged.py", "--pyargs", "notewright_packs.notes.test_conformance"),
            *("--notewright-backend=logged", f'--notewright-options={{"log": "{log.as_posix()}"}}'),
        ],
        cwd=installed,
        env=os.environ | {"PYTHONPATH": str(installed / "site")},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert int(re.search(r"(\d+) passed", done.stdout)[1]) > 25
    assert "wrote a.md" in log.read_text()
