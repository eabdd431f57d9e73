"""The main job, as a user meets it: installed outside the checkout."""

import os
import shutil
import subprocess
import sys
import sysconfig

import pytest
from ruff import find_ruff_bin

from sample_specs import BOOK
from support import REPOSITORY, text_of, write_files

pytestmark = pytest.mark.slow
CALLER = """\
import sys

from notewright import Vault
from notewright_packs.notebook import Book, read_book, write_book
from notewright_packs.research import write_fact

vault = Vault.open(sys.argv[1])
path: str | None = write_book(vault, title="Dune", author="A", rating=5).path
book = read_book(vault, path=path).data
assert isinstance(book, Book) and book.rating == 5
write_fact(vault, entity="a", predicate="b", value="c", source_url="https://example.com")
"""


def share_libraries(folder):
    """Puts all that is installed here, but for notewright, into `folder`."""
    installed = sysconfig.get_path("purelib")
    if os.name == "nt":  # where a symbolic link takes a privilege
        shutil.copytree(installed, folder, ignore=shutil.ignore_patterns("*notewright*"))
        return
    folder.mkdir()
    for entry in os.scandir(installed):
        if "notewright" not in entry.name:
            os.symlink(entry.path, folder / entry.name)


@pytest.mark.parametrize("source", ["wheel", pytest.param("git", marks=pytest.mark.git)])
def test_init_generate_import_and_write(tmp_path, root, source):
    def run(*words, cwd=tmp_path, status=0):
        done = subprocess.run(
            [str(word) for word in words], cwd=cwd, capture_output=True, text=True
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    # Its own notewright, on top of this environment's libraries, so that nothing is downloaded.
    run(sys.executable, "-m", "venv", "--without-pip", "env")
    scripts = tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin")
    python = scripts / "python"
    libraries = run(python, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))").strip()
    shared = tmp_path / "libraries"
    share_libraries(shared)
    shutil.copy(find_ruff_bin(), scripts)  # a dependency that is a program
    write_files(tmp_path, {f"{libraries}/libraries.pth": str(shared)})
    pip = [python, "-m", "pip", "--disable-pip-version-check"]
    offline = ["--no-deps", "--no-build-isolation", "--no-index"]

    copy = shutil.copytree(
        REPOSITORY,
        tmp_path / "copy",
        ignore=shutil.ignore_patterns(".[a-fh-z]*", ".git", "tests", "__pycache__"),
    )
    if source == "wheel":
        run(*pip, "wheel", *offline, copy)
        run(*pip, "install", *offline, "--no-compile", *tmp_path.glob("*.whl"))
    else:
        author = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        for words in (["init"], ["add", "-A"], [*author, "commit", "-m", "Copy"]):
            run("git", *words, cwd=copy)
        run(*pip, "install", *offline, "--no-compile", f"git+{copy.as_uri()}")

    project, notewright = tmp_path / "mine", scripts / "notewright"
    run(notewright, "init", project)
    shutil.rmtree(copy)
    repository = copy.as_uri().replace("file://", "file://localhost")
    pinned = f"git+{repository}@" if source == "git" else f"{tmp_path.as_uri()}/notewright-"
    assert f'["notewright @ {pinned}' in text_of(project / "pyproject.toml")
    assert "generate --check" in text_of(project / ".github/workflows/notes.yml")
    write_files(project, {"spec/notebook/book.yaml": BOOK})
    run(notewright, "generate", "--check", cwd=project, status=1)
    run(notewright, "generate", cwd=project)
    run(*pip, "install", *offline, project)
    write_files(
        tmp_path, {"caller.py": CALLER, "wrong.py": CALLER.replace("rating=5", 'rating="5"')}
    )
    run(python, "caller.py", root)
    run(
        notewright,
        "notebook",
        "write-book",
        "--title",
        "Emma",
        "--author",
        "A",
        "--rating",
        "5",
        "--vault",
        root,
        cwd=project,
    )
    assert text_of(root / "books/a/emma.md") == text_of(root / "books/a/dune.md").replace(
        "Dune", "Emma"
    )
    assert " passed" in run(python, "-m", "pytest", cwd=project)
    if source == "wheel":
        (fault, _) = run(
            python, "-m", "mypy", "--strict", "caller.py", "wrong.py", status=1
        ).splitlines()
        assert fault.startswith('wrong.py:8: error: Argument "rating"')
