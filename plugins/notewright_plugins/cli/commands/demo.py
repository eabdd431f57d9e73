"""`notewright demo`: the main job, through the real helpers, on a new sample vault."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

import click

from notewright import CollisionError, NotewrightError, ReadResult, Vault, WriteResult
from notewright.host import Host, Settings
from notewright.plugin import hookimpl
from notewright_plugins.cli import output
from notewright_plugins.cli.session import Session, shared_options

_FOLDER = "notewright-demo"
_PROSE = "\nMet at the Lisbon meetup. Prefers e-mail.   <!-- typed by hand -->\n"
#: What happens, and what came of it.
_Scene = tuple[str, WriteResult[object] | NotewrightError]


def _scenes(vault: Vault, folder: Path) -> Iterator[_Scene]:
    from notewright_packs import research  # its models are slow to import

    research.init(vault, tags=["vendor"], topics=["vendors"])
    record = partial(
        research.write_fact, vault, entity="Acme", predicate="head office", value="Lisbon"
    )
    recorded = record(source_url="https://example.com/about", source_skill="scout")
    yield "An agent records a fact.", recorded
    confirmed = record(source_url="https://example.org/register/acme")
    yield "A second source agrees: the fact gains it, and its confidence rises.", confirmed

    decide = partial(research.write_decision, vault, title="Buy from Acme", decided_on="2031-01-09")
    decide(status="accepted", body="They are close: [[head-office]].")
    try:
        decide(status="rejected", body="Second thoughts.")
    except CollisionError as refusal:
        yield "A decision is written, then written again: the collision is refused.", refusal

    person = research.write_person(
        vault, handle="@Sample", name="Sample Person", surfaces={"github": "sample"}
    )
    with (folder / str(person.path)).open("a", encoding="utf-8", newline="") as note:
        note.write(_PROSE)
    merged = research.write_person(
        vault, handle="sample", name="", role="Buyer", surfaces={"blog": "https://example.net"}
    )
    about = "You add prose to a person's note, then an agent merges into it: your prose survives."
    yield about, merged


def _unused_folder() -> Path:
    folder = Path(_FOLDER)
    number = 1
    while folder.exists():
        number += 1
        folder = Path(f"{_FOLDER}-{number}")
    return folder


@click.command(params=shared_options())
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(path_type=Path))
@click.pass_context
def demo(context: click.Context, folder: Path | None) -> None:
    """Make a sample vault, and watch the rules at work."""
    session = Session.of(context)
    folder = folder or _unused_folder()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise CollisionError(f"{folder} is not empty", hint="The demo needs a new folder.")
    (folder / ".obsidian").mkdir(parents=True)
    vault = Host(Settings.isolated(folder.absolute(), session.settings.state_folder))
    scenes = list(_scenes(vault, folder))
    if session.wants_json:
        steps = [{"about": about, "result": outcome.to_json()} for about, outcome in scenes]
        session.show(ReadResult({"vault": str(folder), "steps": steps}))
        return
    for number, (about, outcome) in enumerate(scenes, 1):
        click.secho(f"{number}. {about}\n", bold=True)
        if isinstance(outcome, NotewrightError):
            label = click.style(f"error ({outcome.code}):", fg="red")
            click.echo(f"{label} {outcome.message}")
        else:
            output.print_diff(outcome.changes[0].diff)
        click.echo()
    click.echo(f"Open {folder} in Obsidian, or try: notewright history --vault {folder}")
    click.echo("For your own kinds of note: notewright init my-notes")


@hookimpl
def notewright_commands() -> Mapping[str, click.Command]:
    """Offer this command."""
    return {"demo": demo}
