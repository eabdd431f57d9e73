"""`notewright demo`: the main job, through the real helpers, on a new sample vault."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import count
from pathlib import Path
from typing import Any

import click

from notewright import CollisionError, NotewrightError, ReadResult, Vault, WriteResult
from notewright.host import Host, Settings
from notewright.plugin import hookimpl
from notewright_plugins.cli import output
from notewright_plugins.cli.session import Session, shared_options

_PROSE = "\nMet at the Lisbon meetup. Prefers e-mail.   <!-- typed by hand -->\n"
_Scene = tuple[str, WriteResult[Any] | NotewrightError]


def _scenes(vault: Vault, folder: Path) -> Iterator[_Scene]:
    from notewright_packs import research

    research.init(vault, tags=["vendor"], topics=["vendors"])
    fact: dict[str, Any] = {"entity": "Acme", "predicate": "head office", "value": "Lisbon"}
    yield (
        "An agent records a fact.",
        research.write_fact(
            vault, **fact, source_url="https://example.com/about", source_skill="scout"
        ),
    )
    yield (
        "A second source agrees: the fact gains it, and its confidence rises.",
        research.write_fact(vault, **fact, source_url="https://example.org/register/acme"),
    )
    decision: dict[str, Any] = {"title": "Buy from Acme", "decided_on": "2031-01-09"}
    research.write_decision(
        vault, **decision, status="accepted", body="They are close: [[head-office]]."
    )
    try:
        research.write_decision(vault, **decision, status="rejected", body="Second thoughts.")
    except CollisionError as refusal:
        yield "A decision is written, then written again: the collision is refused.", refusal
    person = research.write_person(
        vault, handle="@Sample", name="Sample Person", surfaces={"github": "sample"}
    )
    with (folder / str(person.path)).open("a", encoding="utf-8", newline="") as note:
        note.write(_PROSE)
    yield (
        "You add prose to a person's note, then an agent merges into it: your prose survives.",
        research.write_person(
            vault, handle="sample", name="", role="Buyer", surfaces={"blog": "https://example.net"}
        ),
    )


@click.command(params=shared_options())
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(path_type=Path))
@click.pass_context
def demo(context: click.Context, folder: Path | None) -> None:
    """Make a sample vault, and watch the rules at work."""
    session = Session.of(context)
    names = (Path("notewright-demo" + f"-{n}" * (n > 1)) for n in count(1))
    folder = folder or next(name for name in names if not name.exists())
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
            click.echo(f"{click.style(f'error ({outcome.code}):', fg='red')} {outcome.message}")
        else:
            output.print_diff(outcome.changes[0].diff)
        click.echo()
    click.echo(f"Open {folder} in Obsidian, or try: notewright history --vault {folder}")
    click.echo("For your own kinds of note: notewright init my-notes")


@hookimpl
def notewright_commands() -> Mapping[str, click.Command]:
    return {"demo": demo}
