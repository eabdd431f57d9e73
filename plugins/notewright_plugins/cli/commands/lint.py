"""`notewright lint`: existing notes against the surfaces and gates that govern them."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import click

from notewright.errors import (
    Fault,
    LimitError,
    NotewrightError,
    NotFoundError,
    SpecError,
    UnreadableError,
    ValidationError,
)
from notewright.host import (
    Project,
    generated_packs,
    real_path,
    recorded_in,
    records_of_specs,
    stale_packs,
)
from notewright.markdown import Note
from notewright.model import folders_of, is_hidden, is_note
from notewright.plugin import ReadCall, hookimpl
from notewright_plugins.cli import output
from notewright_plugins.cli.session import Session, shared_options
from notewright_plugins.indexes.listing import list_files
from notewright_plugins.surfaces.cautions import surface_warnings

_PROGRESS_EVERY = 500


@dataclass
class _Report:
    """Only `findings` fail the run."""

    checked: int = 0
    governed: int = 0
    findings: list[Fault] = field(default_factory=list)
    warnings: list[Fault] = field(default_factory=list)


@click.command(params=shared_options())
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(readable=False))
@click.pass_context
def lint(context: click.Context, paths: Sequence[str]) -> None:
    """Check existing notes against the rules that govern them.

    Prints each finding as path:line, and exits with 1 if there is any. Changes nothing. A PATH is
    a note or a folder, from the working folder or else from the vault; other files are passed over.
    """
    session, report = Session.of(context), _Report()
    with output.prints_to_stderr(), session.host.looking() as call:
        projects = session.host.projects()
        for project in projects:
            report.findings += stale_packs(project)
            report.findings += _stale_without_record(call, project)
        notes = _chosen_notes(call, paths, report)
        report.findings += _inner_vaults(call, projects, notes)
        _check_notes(call, notes, report)

    def tidied(faults: list[Fault]) -> list[Fault]:
        masked = (
            replace(f, message=session.host.plugins.mask(f.message), line=f.line or 1)
            for f in faults
        )
        return sorted(dict.fromkeys(masked), key=lambda fault: (fault.path, fault.line))

    report.findings, report.warnings = tidied(report.findings), tidied(report.warnings)
    (_print_json if session.wants_json else _print_lines)(report)
    context.exit(1 if report.findings else 0)


def _stale_without_record(call: ReadCall, project: Project) -> list[Fault]:
    """Packs of the first release do not say what they came from, so the generator is asked."""
    packs = generated_packs(project)
    unrecorded = {name: folder for name, folder in packs.items() if not recorded_in(folder)}
    if not (unrecorded and records_of_specs(project.spec)):
        return []
    from notewright_generator.unrecorded import with_other_rules

    try:
        names = with_other_rules(project, unrecorded, call.plugins)
    except SpecError as error:
        return list(error.details)
    problem = "have changed since it was generated; run `notewright generate`"
    return [
        Fault("stale", f"the specs of the pack {name} {problem}", path=str(project.spec / name))
        for name in names
    ]


def _inner_vaults(
    call: ReadCall, projects: Sequence[Project], notes: Sequence[str]
) -> Iterator[Fault]:
    """From a folder above the vault, no path of a project's packs fits, and every note passes."""
    root = call.place.root
    if all(pack.marker for pack in call.rules.packs) or (root / ".obsidian").is_dir():
        return
    named = set()
    for project in projects:
        if "vault" in project.file.values:
            named.add(real_path(project.file.folder(project.file.values["vault"])))
    holders = {folder for path in notes for folder in folders_of(path)[1:]}
    for folder in holders:
        if root / folder in named or (root / folder / ".obsidian").is_dir():
            message = "is the vault, and the rules' paths start there; give it as --vault"
            yield Fault("vault", message, path=folder)


def _chosen_notes(call: ReadCall, given: Sequence[str], report: _Report) -> list[str]:
    chosen = list(_in_vault(call, given, report)) if given else [call.base]
    folders = {path for path in chosen if _is_folder(call, path)}
    paths = {*_files_under(call, folders, report), *chosen} - folders
    return sorted(path for path in paths if is_note(path) and not call.notes.is_template(path))


def _is_folder(call: ReadCall, path: str) -> bool:
    return not path or call.notes.kind_of(path) == "folder"


def _files_under(call: ReadCall, folders: set[str], report: _Report) -> Iterator[str]:
    """With those in the vault's folders that symbolic links there lead to."""
    listed: set[str] = set()
    while folders:
        listed |= folders
        listing = list_files(call.notes, folders)
        yield from listing.files
        folders = set()
        for fault in listing.faults:
            path = str(fault.path)
            if fault.code != "link" or not os.path.exists(call.place.root / path):
                report.findings.append(fault)
                continue
            target = _target_of_link(call, path)
            if target is None or is_hidden(target) or not _is_folder(call, target):
                report.warnings.append(fault)
            elif listed.isdisjoint([target, *folders_of(target)]):
                folders.add(target)


def _target_of_link(call: ReadCall, path: str) -> str | None:
    """None if it leads out of the vault."""
    with suppress(NotewrightError):
        return call.notes.locate(path, hidden=True)
    return None


def _in_vault(call: ReadCall, given: Sequence[str], report: _Report) -> Iterator[str]:
    root, missing = call.place.root, []
    for name in given:
        places = [real_path(start / name) for start in (Path(), root / call.base)]
        existing = [place for place in places if os.path.lexists(place)]
        if not existing:
            missing.append(Fault("missing", "does not exist", path=name))
        elif existing[0].is_relative_to(root):
            if not is_hidden(path := "/".join(existing[0].relative_to(root).parts)):
                yield call.notes.locate(path) if os.path.exists(existing[0]) else path
        elif root.is_relative_to(existing[0]):
            yield call.base
        elif is_note(name) or existing[0].is_dir():
            report.warnings.append(Fault("outside", "is not in the vault", path=name))
    if missing:
        raise NotFoundError.of(missing)


def _check_notes(call: ReadCall, paths: Sequence[str], report: _Report) -> None:
    progress = call.report_progress if len(paths) > _PROGRESS_EVERY else None
    for path, data in call.notes.read_many(paths):
        if progress and report.checked % _PROGRESS_EVERY == 0:
            progress("Checking notes", report.checked, len(paths))
        report.checked += 1
        if not isinstance(data, bytes):
            report.findings.append(data.as_fault(path))
            continue
        try:
            _check_note(call, Note.from_bytes(path, data), report)
        except (UnreadableError, LimitError) as error:
            report.findings.append(error.as_fault(path))
    if progress:
        progress("Checking notes", len(paths), len(paths))


def _check_note(call: ReadCall, note: Note, report: _Report) -> None:
    surfaces = call.rules.surfaces(note)
    report.governed += call.rules.governs(note)
    for finding, fault in call.rules.findings(note):
        faults = report.warnings if finding.action == "warn" else report.findings
        faults.append(fault)
    note.properties  # noqa: B018 - raises if the frontmatter is broken
    for governor, surface in surfaces:
        for warning in surface_warnings(surface, note):
            message = warning.removeprefix(f"{note.path} ")
            report.warnings.append(Fault("letter_case", message, path=note.path))
        for fault in governor.faults(call.notes, surface, note):
            kind = f"{governor.pack.name} {surface.name}"
            report.findings.append(replace(fault, message=f"{fault.message} ({kind})"))


def _summary(report: _Report) -> str:
    found, checked = len(report.findings), report.checked
    return (
        f"{found or 'no'} finding{'s' * (found != 1)} in {checked:,} note{'s' * (checked != 1)}"
        f" ({report.governed:,} under a pack's rules)"
    )


def _print_lines(report: _Report) -> None:
    for fault in report.warnings:
        click.echo(output.harmless(f"warning: {fault} [{fault.code}]"), err=True)
    for fault in report.findings:
        click.echo(output.harmless(f"{fault} [{fault.code}]").replace("\n", " "))
    click.echo(_summary(report), err=bool(report.findings))


def _print_json(report: _Report) -> None:
    failure = ValidationError(_summary(report), details=report.findings)
    findings = [fault.to_json() for fault in report.findings]
    output.print_json(
        {
            **(failure.to_json() if findings else {"ok": True}),
            "data": {"checked": report.checked, "governed": report.governed, "findings": findings},
            "warnings": [f"{fault} [{fault.code}]" for fault in report.warnings],
            **output.warning_codes(fault.code for fault in report.warnings),
        }
    )


@hookimpl
def notewright_commands() -> Mapping[str, click.Command]:
    return {"lint": lint}
