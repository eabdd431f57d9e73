"""Noticing that the rules in force are no longer those that a project's specs declare."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from notewright._engine.provenance import recorded_in, records_of_specs
from notewright._engine.settings import PROJECT_FILE, Project
from notewright.errors import ConfigError, Fault
from notewright.model._catalog import CATALOG_FILE, Pack

if TYPE_CHECKING:
    from notewright._engine.call import Call

_GENERATE = "run `notewright generate`"
_RESTART = "restart this program to use the new rules"


def warn_of_stale_packs(call: Call) -> None:
    """Warn of each pack whose specs, or whose generated files, have changed under this call."""
    for project in projects_in_force(call):
        for fault in (*stale_packs(project), *_packs_loaded_too_early(call, project)):
            call.warn(f"{fault} [{fault.code}]")


def projects_in_force(call: Call) -> list[Project]:
    """Those of the settings, and the one whose Python helper was called."""
    site, folder = call.site, call.pack.folder
    projects = {_packs_folder(project): project for project in site.projects}
    built_in = site.packs.built_in_folder
    if folder and folder.parent not in (built_in, *projects):
        generating = _project_that_generates(folder.parent)
        if generating:
            projects[folder.parent] = generating
    return [project for packs, project in projects.items() if packs != built_in]


def stale_packs(project: Project) -> Iterator[Fault]:
    """The packs that `notewright generate` would add, remove, or make from other specs."""
    try:
        records = records_of_specs(project.spec)
    except OSError:
        return
    if not records:
        return  # deployed without its specs
    generated = generated_packs(project)
    for name in sorted(records.keys() | generated.keys()):
        if name not in generated:
            problem = f"the pack {name} has not been generated, so its rules do not hold"
        elif name not in records:
            problem = f"the pack {name} is still generated, and its specs are gone"
        elif recorded_in(generated[name]) not in ([], records[name]):
            problem = specs_changed(name)
        else:
            continue
        yield stale_fault(project, name, problem)


def generated_packs(project: Project) -> dict[str, Path]:
    """The folder of each pack that the project has generated, by name."""
    catalogs = _packs_folder(project).glob(f"*/{CATALOG_FILE}")
    return {catalog.parent.name: catalog.parent for catalog in catalogs}


def specs_changed(name: str) -> str:
    """How a finding words the commonest kind of stale pack."""
    return f"the specs of the pack {name} have changed since it was generated"


def stale_fault(project: Project, name: str, problem: str) -> Fault:
    """A finding at the specs of the pack `name`."""
    return Fault("stale", f"{problem}; {_GENERATE}", path=str(project.spec / name))


def _packs_loaded_too_early(call: Call, project: Project) -> Iterator[Fault]:
    """A server or a program keeps the catalogs that it started with."""
    packs = call.site.packs
    loaded = (call.pack, *packs.governing)
    for name, folder in generated_packs(project).items():
        is_unknown = project in call.site.projects and name not in packs.names
        if is_unknown or any(pack.folder == folder and _is_superseded(pack) for pack in loaded):
            yield Fault("stale", f"the pack {name} was generated while this ran; {_RESTART}")


def _is_superseded(pack: Pack) -> bool:
    with suppress(ConfigError):  # it may be half written just now
        if pack.folder:
            return Pack.load(pack.folder / CATALOG_FILE).fingerprint != pack.fingerprint
    return True


def _packs_folder(project: Project) -> Path:
    return (project.output / project.package).resolve()


def _project_that_generates(packs_folder: Path) -> Project | None:
    """None for packs that were installed or copied away from their project."""
    for folder in packs_folder.parents:
        with suppress(ConfigError, OSError):
            if (folder / PROJECT_FILE).is_file():
                project = Project.at(folder, "a generated pack")
                return project if _packs_folder(project) == packs_folder else None
    return None
