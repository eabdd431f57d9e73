"""`notewright migrate`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from notewright.errors import ConfigError, Fault, NotFoundError, suggestion
from notewright.host import Controls
from notewright.model import Pack
from notewright.plugin import WriteCall, hookimpl
from notewright.results import Notice, WriteResult
from notewright_plugins.cli.commands.generate import project_of
from notewright_plugins.cli.output import count_and_undo_advice
from notewright_plugins.cli.session import Session, shared_options, write_options
from notewright_plugins.printable import harmless

if TYPE_CHECKING:
    from notewright_generator.spec.migrations import Migration
    from notewright_plugins.relinking.migrations import Kind
    from notewright_plugins.relinking.renaming import Mention


def _packs(session: Session, names: Sequence[str]) -> list[tuple[Pack, Mapping[str, Migration]]]:
    """The project's packs that have migrations, with those: all of them, or the ones named."""
    from notewright_generator.freshness import holds_rules_of
    from notewright_generator.spec.own_code import OwnCode
    from notewright_generator.spec.packs import load_packs

    project = project_of(session)
    specs = load_packs(project.spec, session.host.plugins, OwnCode(project))
    known = [spec.name for spec in specs]
    for name in names:
        if name not in known:
            raise NotFoundError(f"the project has no pack {name!r}{suggestion(name, known)}")
    wanted = names or known
    chosen = [spec for spec in specs if spec.migrations and spec.name in wanted]
    for spec in chosen:
        # The rules that judge the migrated notes must be those of the new spec.
        if not holds_rules_of(spec, project.packs_folder / spec.name):
            raise ConfigError(
                f"the specs of {spec.name} have changed since they were generated",
                hint="Run `notewright generate` first. Nothing was changed.",
            )
    return [(session.host.packs[spec.name], spec.migrations) for spec in chosen]


def _lines(result: WriteResult) -> Iterator[str]:
    data = result.data
    if not data["migrated"]:
        yield "No surface has `migrations`."
    verb = "migrated" if result.executed else "to migrate"
    for each in data["migrated"]:
        yield f"{each['pack']} {each['surface']}: {each['notes']:,} {verb}"
    for path in data["templates"]:
        yield f"the template {path}: {verb}"
    if data["left_alone"]:
        yield "\nLeft alone:"
        yield from (f"  {Fault(**fault)}" for fault in data["left_alone"])
    if data["mentions"]:
        yield "\nThese still use an old name; change them by hand:"
        for each in data["mentions"]:
            found = f"{each['name']} ({each['place']})"
            yield f"  {Fault('mention', found, path=each['path'], line=each['line'])}"
    if result.id:
        yield f"\n{count_and_undo_advice(result)}"


def _with_reminder(result: WriteResult) -> WriteResult:
    """The list of notes left alone comes before the diffs, where it is easily missed."""
    paths = {fault["path"] for fault in result.data["left_alone"]}
    if not paths:
        return result
    reminder = f"{len(paths):,} could not be converted, and will stay as listed under left alone"
    return replace(result, warnings=(*result.warnings, Notice("left_alone", reminder)))


def _follow(
    call: WriteCall,
    kinds: Sequence[Kind],
    moves: Mapping[str, str],
    folders: Mapping[str, str | None],
) -> list[Mention]:
    from notewright_plugins.obsidian.planning import keep_ownership
    from notewright_plugins.relinking.migrations import follow_migration

    mentions = follow_migration(call, kinds, moves, folders)
    keep_ownership(call)
    return mentions


@click.command(params=[*shared_options(), *write_options()])
@click.option("--pack", "names", metavar="NAME", multiple=True, help="Only this pack's notes.")
@click.pass_context
def migrate(context: click.Context, names: Sequence[str]) -> None:
    """Bring stored notes up to the specs, by their `migrations`.

    It previews first, writes in one transaction, and can be undone.
    """
    from notewright_generator.evolve import migration
    from notewright_plugins.obsidian.planning import RECORD

    session = Session.of(context)
    packs = _packs(session, names)

    def run(controls: Controls) -> WriteResult:
        result: WriteResult[Any] = migration.migrate(
            session.host, packs, controls, _follow, app_files=[RECORD]
        )
        return _with_reminder(result)

    session.write(run, render=lambda each: harmless("\n".join(_lines(each))))


@hookimpl
def notewright_commands() -> Mapping[str, click.Command]:
    """Offer this command."""
    return {"migrate": migrate}
