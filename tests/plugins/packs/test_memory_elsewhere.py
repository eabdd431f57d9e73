"""A built-in pack has no privilege: a stranger can ship a copy of it under other names."""

import ast
import os
import re
import subprocess
import sys
import sysconfig
import tomllib

import pytest

from notewright import NotewrightError, Vault
from support import REPOSITORY, text_of, write_files

pytestmark = pytest.mark.posix  # the libraries are shared through symbolic links

PLUGINS = REPOSITORY / "plugins"
ENTRY_POINTS = {
    "notewright.handlers": {"keepsake": "keepsake_plugins.packs.keepsake"},
    "notewright.packs": {"keepsake": "keepsake_packs.keepsake"},
}
# Any use of the original fails, also one that goes by no entry point.
WITHOUT_THE_ORIGINAL = """\
import sys

sys.modules["notewright_plugins.packs.memory"] = None
sys.modules["notewright_packs.memory"] = None
"""


def renamed(text):
    text = re.sub(r"notewright_(plugins|packs)", r"keepsake_\1", text)
    # The pack, its package, its surface, its handlers, and the helpers that follow from them.
    return re.sub(r"(?<![a-z])memory(?![a-z])", "keepsake", text)


def imported_by(path):
    """The dotted names that a file imports, in functions too."""
    for node in ast.walk(ast.parse(text_of(path))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def plugin_files(name, found):
    """Adds to `found` the built-in files that importing `name` needs."""
    parts = name.split(".")
    for end in range(1, len(parts) + 1):
        stem = PLUGINS.joinpath(*parts[:end])
        for path in (stem / "__init__.py", stem.with_suffix(".py")):
            if path.is_file() and path not in found:
                found.add(path)
                for imported in imported_by(path):
                    plugin_files(imported, found)
    return found


def offer(site, distribution, groups):
    """Writes the metadata that installing a distribution would."""
    lines = []
    for group, entries in groups.items():
        lines.append(f"[{group}]")
        lines += [f"{name} = {target}" for name, target in entries.items()]
    files = {
        "METADATA": f"Metadata-Version: 2.1\nName: {distribution}\nVersion: 1\n",
        "entry_points.txt": "\n".join(lines),
    }
    write_files(site / f"{distribution}-1.dist-info", files)


@pytest.fixture
def libraries(tmp_path):
    """What is installed here, with a notewright that offers no memory pack."""
    site = tmp_path / "libraries"
    groups = tomllib.loads(text_of(REPOSITORY / "pyproject.toml"))["project"]["entry-points"]
    del groups["notewright.packs"]["memory"], groups["notewright.handlers"]["memory"]
    offer(site, "notewright", groups)
    for entry in os.scandir(sysconfig.get_path("purelib")):
        if "notewright" not in entry.name:
            os.symlink(entry.path, site / entry.name)
    return [site, *(REPOSITORY / name for name in ("runtime", "plugins", "generated"))]


def test_a_copy_of_the_memory_pack_passes_its_conformance_tests(tmp_path, libraries):
    project, site = tmp_path / "keepsake", tmp_path / "site"
    for path in plugin_files("notewright_plugins.packs.memory", set()):
        private = [name for name in imported_by(path) if re.match(r"notewright\b.*\._", name)]
        assert private == [], path
        write_files(site, {renamed(path.relative_to(PLUGINS).as_posix()): renamed(text_of(path))})
    offer(site, "keepsake", ENTRY_POINTS)
    write_files(project, {"notewright.toml": 'package = "keepsake_packs"\n'})
    write_files(project, {"conftest.py": WITHOUT_THE_ORIGINAL})
    for path in (REPOSITORY / "spec/memory").iterdir():
        write_files(project / "spec/keepsake", {renamed(path.name): renamed(text_of(path))})

    def python(*words, path):
        environment = {**os.environ, "PYTHONPATH": os.pathsep.join(map(str, path))}
        command = [sys.executable, *map(str, words)]
        done = subprocess.run(command, cwd=project, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    python("-m", "notewright", "generate", path=[site])
    # Without `site`, Python finds only what the path names.
    alone = [site, project / "generated", *libraries]
    report = python("-S", "-m", "pytest", "-q", "generated", path=alone)

    original = text_of(REPOSITORY / "generated/notewright_packs/memory/test_conformance.py")
    tests = len(re.findall(r"^def test_", original, re.MULTILINE))
    assert f"\n{tests} passed in " in report


def test_the_marker_check_knows_its_own_pack_under_another_name(root, make_project):
    pack = """
pack: shelf
format: 1
description: Like memory.
marker: "*/index.md"
marker_check: notewright_plugins.packs.memory.place:is_memory_project
"""
    discard = """
operation: discard
description: Trash a note.
handler: notes.trash_note
input: {note: {type: string}}
required: [note]
grants: [.trash]
"""
    vault = Vault.open(root, project=make_project({"pack.yaml": pack, "discard.yaml": discard}))
    write_files(root, {"atlas/index.md": "Written by hand, with no type.\n"})
    with pytest.raises(NotewrightError) as refusal:
        vault.run("shelf", "discard", {"note": "atlas/index.md"})
    assert [fault.code for fault in refusal.value.details] == ["marker"]
