"""Inferring a pack: draft its specs, try them on the notes, and save those that are new."""

from __future__ import annotations

import os
import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from notewright.errors import Fault, NotFoundError
from notewright.host import Host, Project
from notewright.model import JsonObject, Pack, is_of_surface
from notewright.plugin import Governor
from notewright.results import Notice, ReadResult
from notewright_generator.faults import listed
from notewright_generator.infer.drafts import Draft, Drafter
from notewright_generator.infer.kinds import by_folder, can_be_named
from notewright_generator.infer.schema_files import SCHEMA_FOLDER, read_schema_files
from notewright_generator.infer.spec_text import pack_text, surface_text
from notewright_generator.infer.survey import Survey, survey_vault
from notewright_generator.render.catalog import catalog_of
from notewright_generator.spec.load import shown_path
from notewright_generator.spec.packs import load_packs

_DECLARES = re.compile(r"^(?:surface|base): *[\"']?(\w+)", re.MULTILINE)


def adopt(
    host: Host, project: Project, pack: str, folders: Sequence[str], by: str | None
) -> ReadResult[JsonObject]:
    """Write specs into the project's pack `pack`, for the notes under `folders` or for all.

    `by` is the property that tells kinds apart, `folder`, or None to find out.
    """
    with host.looking() as call:
        base = call.base
        survey = survey_vault(call.notes.stored, folders or [base], call.report_progress)
    schemas = read_schema_files(survey)
    drafts = Drafter(survey, schemas, by).drafts(with_empty=not (folders or base))
    if not drafts:
        raise NotFoundError(
            f"found no kind of note among {len(survey.notes):,} notes",
            hint="A kind is a folder of notes, or notes that share a property such as `type`.",
        )
    folder = project.spec / pack
    schema = Path(os.path.relpath(project.output / "spec.schema.json", folder)).as_posix()
    header = f"# yaml-language-server: $schema={schema}"
    protected = [SCHEMA_FOLDER.partition("/")[0]] if schemas else []
    texts = {draft.name: surface_text(draft, header) for draft in drafts}
    texts["pack"] = pack_text(pack, header, protected)
    checked = _loaded(host, pack, texts)
    kept = _save(folder, texts)
    misfits, unclaimed = _fit(survey, checked, drafts)
    data = {
        "pack": pack,
        "folder": shown_path(folder),
        "notes": len(survey.notes),
        "surfaces": [_summary(draft, folder, kept) for draft in drafts],
        "misfits": listed([*survey.unreadable, *misfits], host.plugins),
        "unclaimed": unclaimed,
    }
    return ReadResult(data, tuple(_warnings(base, unclaimed, survey)))


def _summary(draft: Draft, folder: Path, kept: Mapping[str, Path]) -> JsonObject:
    return {
        "name": draft.name,
        "notes": len(draft.kind.notes),
        "paths": draft.paths,
        "spec": shown_path(kept.get(draft.name, folder / f"{draft.name}.yaml")),
        "written": draft.name not in kept,
    }


def _loaded(host: Host, name: str, texts: Mapping[str, str]) -> Pack:
    """The drafts as `generate` will read them, before any is saved."""
    with tempfile.TemporaryDirectory() as scratch:
        _save(Path(scratch, name), texts)
        (spec,) = load_packs(Path(scratch), host.plugins)
    return Pack(catalog_of(spec))


def _save(folder: Path, texts: Mapping[str, str]) -> dict[str, Path]:
    """Returns the files that were there already, by the name that they hold."""
    kept: dict[str, Path] = {}
    for path in sorted(folder.glob("**/*.y*ml")):
        declared = _DECLARES.findall(path.read_bytes().decode("utf-8-sig", "replace"))
        kept |= dict.fromkeys([path.stem.lower(), *declared], path)
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in texts.items():
        if name not in kept:
            with open(folder / f"{name}.yaml", "xb") as file:
                file.write(text.encode())
    return kept


def _fit(survey: Survey, pack: Pack, drafts: Sequence[Draft]) -> tuple[list[Fault], list[str]]:
    """How the notes break their surfaces, and the notes that have none."""
    governor = Governor(pack, "")
    faults: dict[Fault, None] = {}
    claimed: set[str] = set()
    for draft in drafts:
        surface = pack.surfaces[draft.name]
        for note in draft.kind.notes:
            if is_of_surface(surface, note.path, note):
                claimed.add(note.path)
                faults |= dict.fromkeys(governor.faults(survey.view, surface, note))
    unclaimed = [note.path for note in survey.notes if note.path not in claimed]
    return list(faults), unclaimed


def _warnings(base: str, unclaimed: Sequence[str], survey: Survey) -> Iterator[Notice]:
    if base:
        yield Notice(
            "vault", f"the paths start at the vault's root: use that as the vault, not {base}"
        )
    if not unclaimed:
        return
    for folder in sorted(by_folder(survey.notes)):
        if not can_be_named(folder):
            yield Notice("name", f"{folder} was passed over: its name is not legal on every system")
