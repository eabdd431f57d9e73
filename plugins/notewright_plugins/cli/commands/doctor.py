"""`notewright doctor`: what is in force, which setting chose it, and whether it works."""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

import click

from notewright.errors import BackendError, Fault, NotewrightError, ProtectedError
from notewright.host import (
    GIVEN,
    Choice,
    Host,
    Project,
    Restrictions,
    Settings,
    real_path,
    vault_root,
)
from notewright.plugin import CAPABILITIES, entry_points, hookimpl
from notewright.results import Notice
from notewright_plugins.cli import output
from notewright_plugins.cli.session import Session, shared_options

_COLOURS = {"passed": "green", "failed": "red", "skipped": "yellow"}


@dataclass(frozen=True)
class Outcome:
    check: str
    result: Literal["passed", "failed", "skipped"]
    reason: str | None = None


@dataclass
class Report:
    """Filled in as far as it can be: a fault in one part does not hide the others."""

    vault: dict[str, Any] | None = None
    backend: dict[str, Any] = field(default_factory=dict)
    packs: list[dict[str, str]] = field(default_factory=list)
    settings_files: list[dict[str, Any]] = field(default_factory=list)
    restrictions: list[str] = field(default_factory=list)
    state_folder: str = ""
    self_test: list[Outcome] | None = None


class Examination:
    def __init__(self, host: Host, progress: Callable[[str, int, int], None] | None = None) -> None:
        self._progress = progress
        self._limits = Restrictions([])
        self._host, self._settings = host, host.settings
        self.report = Report(state_folder=str(self._settings.state_folder))
        self.warnings: list[Notice] = []
        self.errors: list[NotewrightError] = []

    def run(self, *, self_test: bool) -> None:
        parts = [self._describe_settings, self._describe_packs, self._reach_vault]
        for part in parts:
            try:
                part()
            except NotewrightError as error:
                self.errors.append(error)
        if self_test and "status" in self.report.backend:
            try:
                self._self_test()
            except NotewrightError as error:
                self.errors.append(error)

    def failure(self) -> NotewrightError | None:
        errors = list({error.message: error for error in self.errors}.values())
        if len(errors) < 2:
            return errors[0] if errors else None
        faults = [Fault(error.code, error.message) for error in errors]
        return type(errors[0]).of(faults, hint=" ".join(filter(None, (e.hint for e in errors))))

    def _describe_settings(self) -> None:
        settings, report = self._settings, self.report
        report.backend = {
            "name": settings.backend.value,
            "source": _source(settings.backend, "--backend"),
        }
        if settings.vault:
            folder = real_path(settings.vault.value)
            report.vault = {
                "folder": str(folder),
                "root": str(vault_root(folder)),
                "source": _source(settings.vault, "--vault"),
            }
        files = {file.path: file for file in settings.files}
        files |= {project.file.path: project.file for project in _bound_projects(settings)}
        report.settings_files = [{"path": str(path), "exists": path.exists()} for path in files]
        self._limits = Restrictions(list(files.values()))
        report.restrictions = list(_restrictions(self._limits))

    def _describe_packs(self) -> None:
        packs, settings = self._host.packs, self._settings
        for name in packs:
            source = f"installed as {entry_points('packs').get(name)}"
            for project in [*_bound_projects(settings), *filter(None, [settings.project])]:
                if (
                    self._host.is_own_pack(name)
                    and (project.output / project.package / name).is_dir()
                ):
                    is_bound = project is not settings.project
                    source = (
                        f"{project.file.path}" + f", bound in {settings.machine.path}" * is_bound
                    )
            self.report.packs.append({"name": name, "source": source})
            try:
                packs[name]
            except NotewrightError as error:
                self.errors.append(error)

    def _reach_vault(self) -> None:
        place, backend = self._host.place()[0], self._host.backend()
        if not (place.root / ".obsidian").is_dir():
            message = f"{place.root} has no .obsidian folder: is it the vault's root?"
            self.warnings.append(Notice("vault", message))
        self.report.backend |= {
            "status": backend.connect(),
            "in_use": place.backend,
            "capabilities": sorted(backend.capabilities),
            "lacks": sorted(CAPABILITIES.keys() - backend.capabilities),
        }
        if self._host.has_unfinished_write():
            message = "a write is under way, or was cut short: the next call settles it"
            self.warnings.append(Notice("unfinished", message))

    def _self_test(self) -> None:
        self.report.self_test = list(self._contract_outcomes())
        faults = [
            Fault("contract", f"{each.check}: {each.reason}")
            for each in self.report.self_test
            if each.result == "failed"
        ]
        if faults:
            raise BackendError.of(faults, hint="Do not trust this backend with your notes.")

    def _contract_outcomes(self) -> Iterator[Outcome]:
        from notewright.testing import CHECKS, Scratch

        # Not hidden, because some backends cannot reach a hidden folder.
        name = f"notewright-self-test-{os.urandom(4).hex()}"
        root, backend, limits = self._host.place()[0].root, self._host.backend(), self._limits
        if reason := limits.why_read_only() or limits.why_not_writable(f"{name}/note.md"):
            raise ProtectedError(f"the self-test writes to the vault, and {reason}")
        try:
            (root / name).mkdir()
        except OSError as error:
            raise BackendError(f"cannot write to {root}: {error.strerror}") from None
        try:
            for number, check in enumerate(CHECKS, 1):
                if excuse := check.excuse(backend):
                    yield Outcome(check.name, "skipped", excuse)
                else:
                    (root / name / str(number)).mkdir()
                    outcome = Outcome(check.name, "passed")
                    try:
                        check.run(Scratch(backend, f"{name}/{number}"))
                    except Exception as error:
                        reason = getattr(error, "message", str(error)) or type(error).__name__
                        outcome = replace(outcome, result="failed", reason=reason)
                    yield outcome
                if self._progress:
                    self._progress("self-test", number, len(CHECKS))
        finally:
            backend.close()  # first, so that no late write brings the folder back
            shutil.rmtree(root / name, ignore_errors=True)
            if (root / name).exists():
                self.warnings.append(
                    Notice("leftover", f"{root / name} could not be removed; you can delete it")
                )


def _bound_projects(settings: Settings) -> list[Project]:
    root = vault_root(Path(settings.vault.value).resolve()) if settings.vault else None
    return settings.bound_projects(root)


def _source(choice: Choice, flag: str) -> str:
    return flag if choice.source == GIVEN else choice.source


def _restrictions(restrictions: Restrictions) -> Iterator[str]:
    for file in restrictions.files:
        for switch in ("read_only", "require_token"):
            if file.values.get(switch):
                yield f"{switch}  ({file.path})"
        if "writable" in file.values:
            yield f"writable: {', '.join(file.values['writable']) or 'nothing'}  ({file.path})"


def _lines(report: Report) -> Iterator[str]:
    vault, backend = report.vault, report.backend
    rows = {
        "vault": [f"{vault['root']}  ({vault['source']})" if vault else "none"],
        "backend": [f"{backend['name']}  ({backend['source']})"],
        "packs": [f"{pack['name']}  ({pack['source']})" for pack in report.packs],
        "settings": [f["path"] + "  (absent)" * (not f["exists"]) for f in report.settings_files],
        "limits": report.restrictions,
        "state": [report.state_folder],
    }
    if vault and vault["folder"] != vault["root"]:
        rows["vault"].append(f"packs start at {vault['folder']}")
    if "status" in backend:
        rows["backend"].append(backend["status"])
        rows["backend"] += (f"not promised: {CAPABILITIES[name]}" for name in backend["lacks"])
    for title, values in rows.items():
        for number, value in enumerate(values):
            label = click.style(f"{'' if number else title:<10}", bold=True)
            yield f"{label}{output.harmless(value)}"
    if report.self_test is not None:
        yield ""
        for each in report.self_test:
            about = output.harmless(each.check + f"  ({each.reason})" * bool(each.reason))
            yield click.style(f"{each.result:<10}", fg=_COLOURS[each.result]) + about
        results: list[str] = [each.result for each in report.self_test]
        yield ", ".join(f"{results.count(result)} {result}" for result in _COLOURS)


@click.command(params=shared_options())
@click.option("--self-test", is_flag=True, help="Try the backend in a scratch folder of the vault.")
@click.pass_context
def doctor(context: click.Context, self_test: bool) -> None:
    """Show the vault, backend and packs in force, and what chose each.

    It reaches the backend and writes nothing. --self-test runs the backend contract in a new
    folder of the vault, and then removes that folder.
    """
    session = Session.of(context)
    examination = Examination(session.host, session.progress)
    examination.run(self_test=self_test)
    failure = examination.failure()
    if session.wants_json:
        found = {"data": asdict(examination.report), "warnings": examination.warnings}
        found |= output.warning_codes(warning.code for warning in examination.warnings)
        output.print_json((failure.to_json() if failure else {"ok": True}) | found)
    else:
        click.echo("\n".join(_lines(examination.report)))
        for warning in examination.warnings:
            click.echo(f"{click.style('warning:', fg='yellow')} {warning}", err=True)
        if failure:
            output.print_error(failure)
    if failure:
        context.exit(1)


@hookimpl
def notewright_commands() -> Mapping[str, click.Command]:
    return {"doctor": doctor}
