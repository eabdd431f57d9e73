"""`notewright init`."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from pathlib import Path

import click

import notewright_generator
from notewright._engine.settings import Project
from notewright.errors import CollisionError, Fault, NotFoundError, suggestion
from notewright.plugin import hookimpl
from notewright.results import ReadResult
from notewright_plugins.cli.commands.generate import generate_project
from notewright_plugins.cli.session import Session, shared_options

_STARTER = Path(notewright_generator.__file__).with_name("starter")
# What a project is better off with, but may well have already.
_OPTIONAL = (".gitattributes", ".gitignore", "README.md")


def _starter_files(folder: Path) -> dict[str, str]:
    name = re.sub(r"[^a-z0-9]+", "-", folder.resolve().name.lower()).strip("-")
    values = {
        "@NAME@": name if name not in ("", "notewright") else "my-notes",
        "@REQUIREMENT@": json.dumps(_requirement()),
    }
    files = {}
    for source in sorted(_STARTER.rglob("*.in")):
        path = source.relative_to(_STARTER).as_posix().removesuffix(".in").replace("dot-", ".")
        files[path] = re.sub(
            "|".join(values), lambda found: values[found[0]], source.read_text("utf-8")
        )
    return files


def _requirement() -> str:
    """This notewright, from where it was installed if other machines can reach that."""
    from importlib.metadata import distribution

    installed = distribution("notewright")
    origin = json.loads(installed.read_text("direct_url.json") or "{}")
    if vcs := origin.get("vcs_info"):
        return f"notewright @ {vcs['vcs']}+{origin['url']}@{vcs['commit_id']}"
    if origin.get("url", "").startswith("https://"):
        return f"notewright @ {origin['url']}"
    return f"notewright=={installed.version}"


def _copied_pack(pack: str) -> dict[str, str]:
    from importlib.resources import files

    shipped = {each.name: each for each in files("notewright_specs").iterdir() if each.is_dir()}
    if pack not in shipped:
        raise NotFoundError(f"there is no built-in pack {pack!r}{suggestion(pack, shipped)}")
    return {
        f"spec/my{pack}/{each.name}": re.sub(
            r"(?m)^pack: .*", f"pack: my{pack}", each.read_text("utf-8")
        )
        for each in shipped[pack].iterdir()
        if each.name.endswith(".yaml")
    }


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
    files = _starter_files(folder) | (_copied_pack(pack) if pack else {})
    existing = [path for path in files if (folder / path).exists()]
    if faults := [
        Fault("exists", "already exists", path=str(folder / p))
        for p in existing
        if p not in _OPTIONAL
    ]:
        raise CollisionError.of(
            faults, hint="Nothing was written. Name a new folder: notewright init DIR"
        )
    for path, text in files.items():
        if path not in existing:
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(text.encode())
    packs = generate_project(Project.at(folder, "init"), check=False).data["packs"]
    result = ReadResult(
        {"project": str(folder), "packs": packs}, tuple(f"kept your {path}" for path in existing)
    )
    Session.of(context).show(result, _next_steps)


def _next_steps(result: ReadResult) -> str:
    packs = ", ".join(result.data["packs"])
    return f"""Made a project in {result.data["project"]} (packs: {packs}). In that folder:

  notewright notebook write-idea --title "Try it" --vault PATH/TO/VAULT
  pip install -e ".[test]"     then, in Python: from notewright_packs.notebook import write_idea
  notewright generate          after you edit or add a spec in spec/notebook/
  pytest                       runs the tests that were generated from the specs"""


@hookimpl
def notewright_commands() -> Mapping[str, click.Command]:
    return {"init": init}
