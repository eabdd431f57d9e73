"""Imports point one way, and commands import only what they need."""

import ast
import re
import subprocess
import sys

import pytest

from support import REPOSITORY, text_of

PUBLIC = {"notewright", "notewright.testing"}


def imports_of(layer):
    for path in sorted((REPOSITORY / layer).rglob("*.py")):
        for node in ast.walk(ast.parse(text_of(path))):
            if isinstance(node, ast.Import):
                yield from ((path, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield path, node.module


def test_generated_code_uses_only_the_public_interface():
    assert {name for _, name in imports_of("generated") if name.startswith("notewright")} == PUBLIC


@pytest.mark.parametrize("layer", ["runtime", "generator"])
def test_no_pack_is_named(layer):
    packs = [path.name for path in (REPOSITORY / "spec").iterdir() if path.name != "notes"]
    named = re.compile(rf"[\"'`]({'|'.join(packs)})\b")
    assert [
        path.name for path in (REPOSITORY / layer).rglob("*.py") if named.search(text_of(path))
    ] == []


def test_a_write_from_the_command_line_imports_nothing_heavy(root):
    words = ["research", "write-insight", "--title", "T", "--vault", str(root)]
    program = f"import sys, notewright_plugins.cli.main as m; m.run({words!r}); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "created" in loaded
    assert not {
        "pydantic",
        "jinja2",
        "jsonschema",
        "mcp",
        "notewright_generator",
        "notewright_packs.research",
    } & set(loaded)
