"""The packs as they were: at a git commit, or when they were last generated."""

from __future__ import annotations

import subprocess
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from notewright.errors import ConfigError, Fault, NotFoundError, SpecError
from notewright.host import Project
from notewright.model import CATALOG_FILE, Pack
from notewright.plugin import Plugins
from notewright_generator.render.catalog import catalog_of
from notewright_generator.spec.packs import load_packs


@dataclass(frozen=True)
class Baseline:
    """`name` says which packs these are, in a message."""

    name: str
    packs: list[Pack]


def baseline_of(project: Project, ref: str | None, plugins: Plugins) -> Baseline:
    """With no `ref`: HEAD if it has any of the specs, else what `generate` last wrote."""
    name = "HEAD" if ref is None else ref
    commit = _commit(project.spec, name)
    if commit is None and ref is not None:
        raise NotFoundError(
            f"git knows no commit {ref!r} for {project.spec}",
            hint="It needs git, and specs in a repository. In CI, fetch that branch first.",
        )
    files = _specs_at(project.spec, commit) if commit else {}
    if files or ref is not None:
        return Baseline(name, _loaded(files, name, plugins))
    catalogs = sorted((project.output / project.package).glob(f"*/{CATALOG_FILE}"))
    if not catalogs:
        raise ConfigError(
            "there is nothing to compare with: the specs are neither committed nor generated",
            hint="Run `notewright generate`, or pass --against GIT-REF.",
        )
    return Baseline("the generated packs", [Pack.load(path) for path in catalogs])


def _git(folder: Path, *words: str) -> bytes | None:
    """What git prints, or None if it fails or is not installed."""
    try:
        done = subprocess.run(
            ["git", *words], cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, check=False
        )
    except (OSError, ValueError):
        return None
    return None if done.returncode else done.stdout


def _commit(folder: Path, ref: str) -> str | None:
    found = _git(folder, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")
    return found.decode().strip() if found else None


def _specs_at(folder: Path, commit: str) -> dict[str, bytes]:
    """By their paths under `folder`."""
    files = {}
    listing = _read(folder, "ls-tree", "-r", "-z", commit)
    for entry in listing.split(b"\0")[:-1]:
        details, _, name = entry.decode(errors="replace").partition("\t")
        mode, _, blob = details.split()
        is_inside = ".." not in name.replace("\\", "/").split("/")
        is_file = mode.startswith("100")  # and no link or submodule
        if is_file and is_inside and name.endswith((".yaml", ".yml")):
            files[name] = _read(folder, "cat-file", "blob", blob)
    return files


def _read(folder: Path, *words: str) -> bytes:
    found = _git(folder, *words)
    if found is None:
        raise ConfigError(f"`git {' '.join(words)}` failed in {folder}")
    return found


def _loaded(files: dict[str, bytes], ref: str, plugins: Plugins) -> list[Pack]:
    with tempfile.TemporaryDirectory() as scratch:
        for name, data in files.items():
            Path(scratch, name).parent.mkdir(parents=True, exist_ok=True)
            Path(scratch, name).write_bytes(data)
        try:
            return [Pack(catalog_of(spec)) for spec in load_packs(Path(scratch), plugins)]
        except SpecError as error:
            faults = [_at_ref(fault, Path(scratch), ref) for fault in error.details]
            raise SpecError.of(faults, hint=f"These are the specs at {ref}.") from None


def _at_ref(fault: Fault, scratch: Path, ref: str) -> Fault:
    """A fault in the copy at `scratch`, with its path as `HEAD:shelf/book.yaml`."""
    path = Path(fault.path or "").absolute().relative_to(scratch)
    return replace(fault, path=f"{ref}:{path.as_posix()}")
