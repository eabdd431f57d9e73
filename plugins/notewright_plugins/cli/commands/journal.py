"""The commands `batch`, `history` and `undo`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TypedDict

import click

from notewright.errors import NotFoundError
from notewright.results import ReadResult, WriteResult
from notewright_plugins.cli.input_file import read_input
from notewright_plugins.cli.output import harmless, list_changes
from notewright_plugins.cli.session import Session, shared_options, write_options

_PATHS_SHOWN = 3
_pack_option = click.option(
    "--pack", metavar="NAME", help="Look in the vault that this pack finds."
)


class _Change(TypedDict):
    path: str
    action: str


class _Entry(TypedDict):
    id: str
    time: str
    operation: str
    changes: list[_Change]
    undoes: str | None
    undone_by: str | None


class _History(TypedDict):
    entries: list[_Entry]


@click.command(params=[*write_options(), *shared_options()])
@click.option("--input", "input_file", default="-", metavar="FILE|-", help="JSON or YAML.")
@click.pass_context
def batch(context: click.Context, input_file: str) -> None:
    """Run several writes as one transaction.

    The input is a list of {"pack": ..., "operation": ..., "input": {...}}. Each is planned on top
    of the last; all are written, or none.
    """
    session = Session.of(context)
    document = read_input(input_file)
    session.write(
        lambda controls: session.host.batch(document, **vars(controls)), render=_changes_alone
    )


def _changes_alone(result: WriteResult[object]) -> str:
    """A batch's data only repeats its changes, which a preview lists anyway."""
    return list_changes(result) if result.executed else ""


@click.command(params=shared_options())
@click.option("--limit", type=click.IntRange(0, 10**9), default=20, metavar="N", help="0 for all.")
@_pack_option
@click.pass_context
def history(context: click.Context, limit: int, pack: str | None) -> None:
    """List the latest writes, newest first."""
    session = Session.of(context)
    result = session.host.history(limit, packs=_packs(session, pack))
    session.show(result, _history_text)


def _history_text(result: ReadResult[_History]) -> str:
    lines: list[str] = []
    for entry in result.data["entries"]:
        lines += _entry_lines(entry)
    return "\n".join(lines) or "no writes yet"


def _entry_lines(entry: _Entry) -> Iterator[str]:
    label = click.style(entry["id"], fg="yellow")
    when = entry["time"].replace("T", " ")
    undone = f" (undone by {entry['undone_by']})" if entry["undone_by"] else ""
    yield f"{label}  {when}  {entry['operation']}{undone}"
    changes = entry["changes"]
    for change in changes[:_PATHS_SHOWN]:
        yield f"    {change['action']} {harmless(change['path'])}"
    if len(changes) > _PATHS_SHOWN:
        yield f"    and {len(changes) - _PATHS_SHOWN} more"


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
    """The newest write that still stands, and is no undo itself."""
    whole: _History = session.host.history(0, packs=packs).data
    for entry in whole["entries"]:
        if not (entry["undoes"] or entry["undone_by"]):
            return entry["id"]
    raise NotFoundError("there is no write to undo")


COMMANDS = {"batch": batch, "history": history, "undo": undo}
