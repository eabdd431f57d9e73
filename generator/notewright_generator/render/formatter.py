"""Tidying generated Python with ruff, which is pinned and reads no settings but these."""

from __future__ import annotations

import os
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path

from ruff import find_ruff_bin  # type: ignore[import-untyped]  # it ships no py.typed

from notewright.errors import ConfigError
from notewright_generator.render.text import WIDTH

_SETTINGS = (
    f"line-length = {WIDTH}",
    "target-version = 'py311'",
    "format.line-ending = 'lf'",
    # A template writes one item a line, each with its comma, and leaves the layout to ruff.
    "format.skip-magic-trailing-comma = true",
    "lint.isort.split-on-trailing-comma = false",
    "lint.isort.known-first-party = ['notewright']",
)
_UNUSED_AND_UNSORTED_IMPORTS = "F401,I001"


def formatted(sources: Mapping[str, str]) -> dict[str, str]:
    """`sources` under the same keys, laid out, with their imports sorted and none unused."""
    if not sources:
        return {}
    with tempfile.TemporaryDirectory(prefix="notewright-") as name:
        folder = Path(name)
        # Numbers for names: ruff treats `__init__.py` apart, and a neighbour as first-party.
        files = {key: folder / f"{number}.py" for number, key in enumerate(sources)}
        for key, file in files.items():
            file.write_bytes(sources[key].encode())
        _run_ruff(folder, "check", "--fix-only", "--select", _UNUSED_AND_UNSORTED_IMPORTS)
        _run_ruff(folder, "format")
        return {key: file.read_bytes().decode() for key, file in files.items()}


def _run_ruff(folder: Path, *words: str) -> None:
    options = ["--isolated", "--no-cache", "--no-respect-gitignore"]
    for setting in _SETTINGS:
        options += ["--config", setting]
    variables = {name: value for name, value in os.environ.items() if not name.startswith("RUFF_")}
    hint = "Nothing was written. Install notewright again, with its dependencies."
    try:
        done = subprocess.run(
            [find_ruff_bin(), *words, *options],
            cwd=folder,
            env=variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
        )
    except OSError as error:
        raise ConfigError(f"cannot run the formatter, ruff: {error}", hint=hint) from error
    if done.returncode != 0:
        said = done.stderr.decode(errors="replace").strip()
        raise ConfigError(f"the formatter, ruff, failed: {said}", hint=hint)
