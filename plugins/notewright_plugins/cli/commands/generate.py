"""`notewright generate`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import click

from notewright.errors import ConfigError, ConflictError, Fault
from notewright.host import PROJECT_FILE, Host, Project, Settings, stale_packs
from notewright.plugin import hookimpl
from notewright.results import Notice, ReadResult
from notewright_plugins.cli.output import prints_to_stderr
from notewright_plugins.cli.session import Session, shared_options


def project_of(session: Session) -> Project:
    if session.settings.project is None:
        raise ConfigError(
            f"there is no {PROJECT_FILE} here or in a folder above",
            hint="Run this in a project, or pass --project DIR. `notewright init` makes one.",
        )
    return session.settings.project


def generate_project(settings: Settings, project: Project, *, check: bool) -> ReadResult:
    from notewright_generator import output
    from notewright_generator.render import generate as render
    from notewright_generator.spec.load import shown_path
    from notewright_generator.spec.own_code import OwnCode

    settings = replace(settings, project=project)
    with prints_to_stderr():
        files = render(project.spec, project.package, Host(settings).plugins, OwnCode.of(settings))
    difference = output.compare(project.output, files)
    stale = {
        "missing": difference.missing,
        "changed": difference.changed,
        "orphaned": difference.orphaned,
    }
    if check and any(stale.values()):
        faults = [
            Fault(state, state, path=shown_path(project.output / p))
            for state, paths in stale.items()
            for p in paths
        ]
        raise ConflictError.of(faults, hint="Run `notewright generate`, and commit what it writes.")
    written = [*difference.missing, *difference.changed]
    strays = [shown_path(project.output / path) for path in difference.foreign]
    warnings = [
        Notice("foreign", f"{path} is not generated from any spec; it was left alone")
        for path in strays
    ]
    if check:
        # Such as after a new comment: the output is right, but lint and writes cannot know that.
        warnings += (Notice(fault.code, str(fault)) for fault in stale_packs(project))
    else:
        output.update(project.output, files, difference)
        written += difference.reworded
    data = {
        "output": shown_path(project.output),
        "packs": sorted({path.split("/")[1] for path in files if "/" in path}),
        "written": written,
        "removed": difference.orphaned,
    }
    return ReadResult(data, tuple(warnings))


def _summary(result: ReadResult) -> str:
    data = result.data
    packs = ", ".join(data["packs"]) or "no packs"
    if not (data["written"] or data["removed"]):
        return f"{data['output']} is up to date ({packs})"
    written, removed = len(data["written"]), len(data["removed"])
    return f"{data['output']}: {written} written, {removed} removed ({packs})"


@click.command(params=shared_options())
@click.option(
    "--check", is_flag=True, help="Write nothing; fail on a changed, missing or orphaned file."
)
@click.pass_context
def generate(context: click.Context, check: bool) -> None:
    """Turn the project's specs into helpers, schemas and tests."""
    session = Session.of(context)
    session.show(generate_project(session.settings, project_of(session), check=check), _summary)


@hookimpl
def notewright_commands() -> Mapping[str, click.Command]:
    return {"generate": generate}
