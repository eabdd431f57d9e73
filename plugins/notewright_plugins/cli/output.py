"""Results and errors as a person reads them. click drops the colours where there is no terminal."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from typing import TypeVar

import click

from notewright.errors import NotewrightError, SpecError
from notewright.model import Json
from notewright.results import Notice, ReadResult, Result, WriteResult
from notewright_plugins.printable import harmless

ResultT = TypeVar("ResultT", bound=Result)
#: Words a result, or gives None for the plain outline of its data.
Render = Callable[[Result], str | None]

_DIFF_HEADER_LINES = 2
_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}
_ACTION_COLOURS = {"created": "green", "updated": "yellow", "moved": "cyan", "removed": "red"}
_WOULD = {"created": "create", "updated": "update", "moved": "move", "removed": "remove"}
_BAR_WIDTH = 24
_CLEAR_LINE = "\r\x1b[K"


@contextmanager
def prints_to_stderr() -> Iterator[None]:
    """Around what may run a plugin: standard output is for the result alone."""
    with redirect_stdout(sys.stderr):
        yield


def print_json(value: Mapping[str, object]) -> None:
    """Print one object on one line, in UTF-8 whatever the locale."""
    text = json.dumps(value, ensure_ascii=False) + "\n"
    click.echo(text.encode(errors="backslashreplace"), nl=False)


def print_json_report(report: Result, failure: NotewrightError | None) -> None:
    """For a command that has its data and warnings to show even when it fails."""
    answer = report.to_json()
    if failure:
        answer |= failure.to_json()
    print_json(answer)


def print_result(
    result: ResultT,
    render: Callable[[ResultT], str | None] | None = None,
    *,
    asking: bool = False,
) -> None:
    """Print a result's data, changes and warnings. `asking` is whether a question follows.

    The words of `render` stand in for the data, and for the changes of an executed write.
    """
    text = render(result) if render else None
    if text is None:
        _print_data(result)
    elif text:
        click.echo(text)
    if isinstance(result, WriteResult) and not result.executed:
        print_preview(result, asking=asking)
        return
    if isinstance(result, WriteResult) and text is None:
        print_changes(result)
    print_warnings(result.warnings)


def _print_data(result: Result) -> None:
    if result.data not in (None, "", [], {}):  # 0 and false are answers
        lines = outline(result.to_json()["data"])
        click.echo(harmless("\n".join(lines)))
    elif isinstance(result, ReadResult):
        click.echo("nothing found")


def print_preview(
    preview: WriteResult[object], *, asking: bool, summary: str | None = None
) -> None:
    """Print the diffs, and then `summary` or else a line for each change."""
    for change in preview.changes:
        print_diff(change.diff)
    click.echo(summary or list_changes(preview))
    print_warnings(preview.warnings)
    if preview.changes and not (asking or preview.waiting):
        advice = f"Nothing was written. To write this, add: --execute --token {preview.token}"
        click.secho(advice, dim=True)


def print_warnings(warnings: Iterable[Notice]) -> None:
    """Print each warning on standard error."""
    label = click.style("warning:", fg="yellow")
    for warning in warnings:
        click.echo(f"{label} {harmless(warning)}", err=True)


def print_changes(result: WriteResult[object]) -> None:
    """Print what a write did, or would do."""
    click.echo(list_changes(result))


def list_changes(result: WriteResult[object]) -> str:
    """A line for each note that a write changed, or would change."""
    if not result.changes:
        return harmless(f"unchanged {result.path}") if result.path else "nothing to change"
    lines = []
    for change in result.changes:
        action = change.action if result.executed else f"would {_WOULD[change.action]}"
        label = click.style(action, fg=_ACTION_COLOURS[change.action])
        place = f"{change.source} -> {change.path}" if change.source else change.path
        lines.append(f"{label} {harmless(place)}")
    return "\n".join(lines)


def undo_advice(result: WriteResult[object]) -> str:
    """For the end of a write that was made."""
    return f"To take it back: notewright undo {result.id}"


def count_and_undo_advice(result: WriteResult[object]) -> str:
    """For the end of a write that was made to many notes."""
    return f"{len(result.changes):,} changed. {undo_advice(result)}"


def print_diff(diff: str) -> None:
    """Print a unified diff in colour."""
    lines = harmless(diff).removesuffix("\n").split("\n")
    for line in lines[:_DIFF_HEADER_LINES]:
        click.secho(line, bold=True)
    for line in lines[_DIFF_HEADER_LINES:]:
        click.secho(line, fg=_DIFF_COLOURS.get(line[:1]))


def print_error(error: NotewrightError) -> None:
    """Print an error on standard error, with each of its faults once, and then its hint."""
    label = click.style(f"error ({error.code}):", fg="red", bold=True)
    faults = [harmless(str(fault)) for fault in error.details]
    if isinstance(error, SpecError) and faults:  # bare, so that editors can jump to each
        lines = [*faults, f"{label} nothing was written"]
    else:
        heading = _heading(harmless(error.message), faults)
        lines = [f"{label} {heading}"]
        lines += [f"  {fault}" for fault in faults if fault not in heading]
    if error.hint:
        lines.append(harmless(error.hint))
    click.echo("\n".join(lines), err=True)


def _heading(message: str, faults: list[str]) -> str:
    """Where the message runs several faults together, they are counted, to be listed below."""
    if len(faults) > 1 and faults[0] in message:
        introduction = message.partition(faults[0])[0]
        return f"{introduction}{len(faults)} faults"
    return message


def show_progress(doing: str, done: int, total: int) -> None:
    """Keep one line of standard error up to date, and clear it when the work is done."""
    line = ""
    if done < total:
        bar = "#" * (_BAR_WIDTH * done // total)
        line = f"{doing}: {done:,} of {total:,} [{bar:-<{_BAR_WIDTH}}]"
    sys.stderr.write(_CLEAR_LINE + line)
    sys.stderr.flush()


def outline(value: Json) -> Iterator[str]:
    """Nested data as indented lines; one at least."""
    if value is None or value == {}:
        yield ""
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _outline_member(key, item)
    elif isinstance(value, list) and _needs_bullets(value):
        for item in value:
            first, *rest = outline(item)
            yield f"- {first}"
            yield from _indented(rest)
    elif isinstance(value, list):
        yield ", ".join(line for item in value for line in outline(item))
    elif isinstance(value, str):
        yield from value.rstrip().split("\n")
    else:
        yield json.dumps(value)


def _outline_member(key: str, value: Json) -> Iterator[str]:
    lines = list(outline(value))
    has_members = isinstance(value, dict) and bool(value)
    if len(lines) > 1 or has_members or _needs_bullets(value):
        yield f"{key}:"
        yield from _indented(lines)
    else:
        yield f"{key}: {lines[0]}".rstrip()


def _indented(lines: Iterable[str]) -> list[str]:
    return [f"  {line}".rstrip() for line in lines]


def _needs_bullets(value: object) -> bool:
    """A list of single words goes on one line; any other gets a line for each item."""
    if not isinstance(value, list):
        return False
    return any(isinstance(item, dict | list) or " " in str(item).strip() for item in value)
