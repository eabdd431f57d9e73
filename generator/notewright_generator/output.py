"""Comparing generated files with the output folder, and bringing it up to date."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from notewright._engine.provenance import MANIFEST, without_record
from notewright.errors import CollisionError, Fault
from notewright_generator.render.text import NOTICE
from notewright_generator.spec.load import shown_path


@dataclass(frozen=True)
class Difference:
    """Paths under the output folder. `orphaned` files were generated once; `foreign` ones never.

    `reworded` are manifests that differ only in their record of the specs' text.
    """

    missing: list[str]
    changed: list[str]
    orphaned: list[str]
    foreign: list[str]
    reworded: list[str]


def compare(folder: Path, files: Mapping[str, str]) -> Difference:
    present = set(_files_under(folder))
    owned = {
        f"{path.removesuffix(MANIFEST)}{line}"
        for path in present
        if path.endswith(f"/{MANIFEST}")
        for line in (*_text(folder / path).splitlines(), MANIFEST)
    }
    differing = {path for path in present & files.keys() if _text(folder / path) != files[path]}
    # Outside a manifest, a file is known by its notice; it can be rewritten, but never removed.
    unowned = (present - files.keys() | differing) - owned
    noticed = {path for path in unowned if NOTICE in _text(folder / path)[:2000]}
    foreign = unowned - (noticed & differing) - {"spec.schema.json"}
    reworded = {path for path in differing if _differs_only_in_record(folder / path, files[path])}
    return Difference(
        missing=sorted(files.keys() - present),
        changed=sorted(differing - reworded),
        orphaned=sorted(present & owned - files.keys()),
        foreign=sorted(foreign),
        reworded=sorted(reworded),
    )


def update(folder: Path, files: Mapping[str, str], difference: Difference) -> None:
    if in_the_way := [path for path in difference.foreign if path in files]:
        faults = [
            Fault("foreign", "was not generated, and is in the way", path=shown_path(folder / p))
            for p in in_the_way
        ]
        raise CollisionError.of(faults, hint="Move it away. Nothing was written.")
    # Manifests go last, so that a run that is cut short still knows its own files.
    for path in sorted(difference.orphaned, key=lambda each: each.endswith(MANIFEST)):
        _remove(folder, folder / path)
    outdated = (*difference.missing, *difference.changed, *difference.reworded)
    for path in sorted(outdated, key=lambda each: each.endswith(MANIFEST)):
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(files[path].encode())


def _differs_only_in_record(path: Path, wanted: str) -> bool:
    return path.name == MANIFEST and without_record(_text(path)) == without_record(wanted)


def _files_under(folder: Path) -> Iterator[str]:
    for parent, folders, names in os.walk(folder):
        folders[:] = [
            name for name in folders if name != "__pycache__" and not name.startswith(".")
        ]
        yield from ((Path(parent) / name).relative_to(folder).as_posix() for name in names)


def _text(path: Path) -> str:
    """With the line ends that git may have given it on Windows undone."""
    return path.read_bytes().decode(errors="replace").replace("\r\n", "\n")


def _remove(folder: Path, path: Path) -> None:
    path.unlink()
    for compiled in path.parent.glob(f"__pycache__/{path.stem}.*.pyc"):
        compiled.unlink()
    for emptied in (
        path.parent / "__pycache__",
        *path.parents[: len(path.relative_to(folder).parents) - 1],
    ):
        with suppress(OSError):
            emptied.rmdir()
