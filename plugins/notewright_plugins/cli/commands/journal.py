"""The commands `batch`, `history` and `undo`."""

from __future__ import annotations

from typing import Any

import click

from notewright.errors import NotFoundError
from notewright.results import ReadResult
from notewright_plugins.cli.output import harmless
from notewright_plugins.cli.session import Session, read_input, shared_options, write_options

_PATHS_SHOWN = 3
_pack_option = click.option(
    "--pack", metavar="NAME", help="Look in the vault that this pack finds."
)


@click.command(params=[*write_options(), *shared_options()])
@click.option("--input", "input_file", default="-", metavar="FILE|-", help="JSON or YAML.")
@click.pass_context
def batch(context: click.Context, input_file: str) -> None:
    """Run several writes as one transaction.

    The input is a list of {"pack": ..., "operation": ..., "input": {...}}. Each is planned on top
    of the last; all are written, or none.
    """
    session, document = Session.of(context), read_input(input_file)
    session.write(lambda controls: session.host.batch(document, **vars(controls)))


@click.command(params=shared_options())
@click.option("--limit", type=click.IntRange(0, 10**9), default=20, metavar="N", help="0 for all.")
@_pack_option
@click.pass_context
def history(context: click.Context, limit: int, pack: str | None) -> None:
    """List the latest writes, newest first."""
    session = Session.of(context)
    session.show(
        session.host.history(limit, packs=_packs(session, pack)),
        _history_lines,
    )


def _history_lines(result: ReadResult[Any]) -> str:
    lines = []
    for entry in result.data["entries"]:
        undone = f" (undone by {entry['undone_by']})" if entry["undone_by"] else ""
        when = entry["time"].replace("T", " ")
        lines.append(
            f"{click.style(entry['id'], fg='yellow')}  {when}  {entry['operation']}{undone}"
        )
        changes = entry["changes"]
        lines += (f"    {c['action']} {harmless(c['path'])}" for c in changes[:_PATHS_SHOWN])
        if len(changes) > _PATHS_SHOWN:
            lines.append(f"    and {len(changes) - _PATHS_SHOWN} more")
    return "\n".join(lines) or "no writes yet"


@click.command(params=[*write_options(), *shared_options()])
@click.argument("entry_id", metavar="[ID]", required=False)
@_pack_option
@click.pass_context
def undo(context: click.Context, entry_id: str | None, pack: str | None) -> None:
    """Restore the bytes from before a write.

    ID is from `history`. At a terminal it can be left out: the latest write is shown, and undone
    if you agree. A note that has changed since is never overwritten.
    """
    session = Session.of(context)
    if entry_id is None and not session.has_person:
        raise click.UsageError("give the ID of a write; `notewright history` lists them")
    packs = _packs(session, pack)
    chosen = entry_id or _latest(session, packs)
    session.write(
        lambda controls: session.host.undo(chosen, packs=packs, **vars(controls)),
        always_asks=entry_id is None,
        render=lambda result: f"undid {chosen}" if result.executed else f"To undo {chosen}:",
    )


def _packs(session: Session, name: str | None) -> list[str]:
    return [name] if name else list(session.host.packs)


def _latest(session: Session, packs: list[str]) -> str:
    for entry in session.host.history(0, packs=packs).data["entries"]:
        if not (entry["undoes"] or entry["undone_by"]):
            return str(entry["id"])
    raise NotFoundError("there is no write to undo")


COMMANDS = {"batch": batch, "history": history, "undo": undo}
