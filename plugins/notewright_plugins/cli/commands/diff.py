"""`notewright diff`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

import click

from notewright.plugin import hookimpl
from notewright.results import ReadResult
from notewright_plugins.cli.commands.generate import project_of
from notewright_plugins.cli.output import harmless
from notewright_plugins.cli.session import Session, shared_options

_HEADINGS = {"callers": "For callers:", "notes": "For stored notes:"}


def _compared(session: Session, ref: str | None, sides: Sequence[str]) -> dict[str, Any]:
    from notewright.model import Pack
    from notewright_generator.evolve.baseline import baseline_of
    from notewright_generator.evolve.breaks import find_breaks
    from notewright_generator.render.catalog import catalog_of
    from notewright_generator.spec.packs import load_packs

    project, plugins = project_of(session), session.host.plugins
    specs = {spec.name: spec for spec in load_packs(project.spec, plugins)}
    baseline = baseline_of(project, ref, plugins)
    breaks = []
    for old in baseline.packs:
        spec = specs.get(old.name)
        new, migrations = (Pack(catalog_of(spec)), spec.migrations) if spec else (None, {})
        found = find_breaks(old, new, migrations)
        breaks += [{"pack": old.name, **asdict(each)} for each in found if each.breaks in sides]
    uncovered = sum(each["step"] is None for each in breaks)
    return {"against": baseline.name, "breaks": breaks, "uncovered": uncovered}


def _lines(data: Mapping[str, Any]) -> Iterator[str]:
    for side, heading in _HEADINGS.items():
        if breaks := [each for each in data["breaks"] if each["breaks"] == side]:
            yield heading
            for each in breaks:
                covered = f" (covered by {each['step']})" if each["step"] else ""
                yield f"  {each['pack']} {each['subject']}: {each['message']}{covered}"
                if each["advice"]:
                    yield f"    {each['advice']}"
            yield ""
    if not data["breaks"]:
        yield f"Against {data['against']}: nothing breaks."
    else:
        covered_count = len(data["breaks"]) - data["uncovered"]
        yield (
            f"Against {data['against']}: {data['uncovered']} not covered by a migration, "
            f"{covered_count} covered."
        )


@click.command(params=shared_options())
@click.option("--against", metavar="GIT-REF", help="The commit to compare with; HEAD by default.")
@click.option("--only", type=click.Choice(list(_HEADINGS)), help="Look at one side alone.")
@click.pass_context
def diff(context: click.Context, against: str | None, only: str | None) -> None:
    """Show what a change of specs breaks, for callers and for stored notes.

    The exit status is 1 if there is a break that no migration covers. Where the specs are not in
    git, they are compared with what `generate` last wrote.
    """
    session = Session.of(context)
    data = _compared(session, against, [only] if only else list(_HEADINGS))
    session.show(ReadResult(data), lambda result: harmless("\n".join(_lines(result.data))))
    if data["uncovered"]:
        context.exit(1)


@hookimpl
def notewright_commands() -> Mapping[str, click.Command]:
    return {"diff": diff}
