"""`notewright init`."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

import click

from notewright.host import Project, Settings
from notewright.plugin import hookimpl
from notewright.results import ReadResult
from notewright_plugins.cli.commands.generate import generate_project
from notewright_plugins.cli.session import Session, shared_options


@click.command(params=shared_options())
@click.argument(
    "folder", metavar="[DIR]", default=".", type=click.Path(file_okay=False, path_type=Path)
)
@click.option(
    "--from", "pack", metavar="PACK", help="Also copy a built-in pack's specs, as my<PACK>."
)
@click.pass_context
def init(context: click.Context, folder: Path, pack: str | None) -> None:
    """Make a project for your own kinds of note.

    It can be installed with pip, has a first surface in spec/notebook/, and a CI workflow.
    """
    from notewright_generator.starter.project import start_project  # slow to import

    warnings = start_project(folder, pack)
    settings = Settings.isolated(folder, folder)
    generated = generate_project(settings, Project.at(folder, "init"), check=False)
    packs = generated.data["packs"]
    result = ReadResult({"project": str(folder), "packs": packs}, tuple(warnings))
    Session.of(context).show(result, lambda _: _next_steps(folder, packs))


def _next_steps(folder: Path, packs: list[str]) -> str:
    return f"""Made a project in {folder} (packs: {", ".join(packs)}). In that folder:

  notewright notebook write-idea --title "Try it" --vault PATH/TO/VAULT
  pip install -e ".[test]"     then, in Python: from notewright_packs.notebook import write_idea
  notewright generate          after you edit or add a spec in spec/notebook/
  pytest                       runs the tests that were generated from the specs"""


@hookimpl
def notewright_commands() -> Mapping[str, click.Command]:
    """Offer this command."""
    return {"init": init}
