"""Results and errors as a person reads them. click drops the colours where there is no terminal."""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any

import click

from notewright.errors import NotewrightError
from notewright.model import Json
from notewright.results import ReadResult, WriteResult

#: Words a result, or gives None for the plain outline of its data.
Render = Callable[[Json], str | None]

_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}
_ACTION_COLOURS = {"created": "green", "updated": "yellow", "moved": "cyan", "removed": "red"}
_WOULD = {"created": "create", "updated": "update", "moved": "move", "removed": "remove"}
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def harmless(text: str) -> str:
    """A note's text must not steer the terminal, or hide a line of a diff that awaits approval."""
    return _CONTROL.sub(lambda found: f"\\x{ord(found[0]):02x}", text.replace("\r\n", "\n"))


@contextmanager
def prints_to_stderr() -> Iterator[None]:
    """Around what may run a plugin: standard output is for the result alone."""
    with redirect_stdout(sys.stderr):
        yield


def print_json(value: Any) -> None:
    text = json.dumps(value, ensure_ascii=False) + "\n"
    click.echo(text.encode(errors="backslashreplace"), nl=False)


def warning_codes(codes: Iterable[str]) -> dict[str, list[str]]:
    """For JSON that is no result's, but has `warnings` as one does."""
    listed = list(codes)
    return {"warning_codes": listed} if listed else {}


def print_result(
    result: ReadResult[Any] | WriteResult[Any],
    render: Render | None = None,
    *,
    asking: bool = False,
) -> None:
    is_preview = isinstance(result, WriteResult) and not result.executed
    text = render(result) if render else None
    if text is not None:
        if text:
            click.echo(text)
    elif result.data not in ({}, []) and not _is_of_batch(result):
        click.echo(harmless("\n".join(outline(result.to_json()["data"]))))
    elif isinstance(result, ReadResult):
        click.echo("nothing found")
    if isinstance(result, WriteResult):
        for change in result.changes if is_preview else ():
            print_diff(change.diff)
        if is_preview or text is None:
            print_changes(result)
    for warning in result.warnings:
        click.echo(f"{click.style('warning:', fg='yellow')} {harmless(warning)}", err=True)
    if isinstance(result, WriteResult) and is_preview and result.changes and not asking:
        click.secho(
            f"Nothing was written. To write this, add: --execute --token {result.token}", dim=True
        )


def _is_of_batch(result: ReadResult[Json] | WriteResult[Json]) -> bool:
    """Its data only repeats its changes."""
    data = result.data
    if not (isinstance(result, WriteResult) and isinstance(data, dict) and "results" in data):
        return False
    steps = data["results"]
    return isinstance(steps, list) and all(isinstance(s, dict) and "action" in s for s in steps)


def print_changes(result: WriteResult[Any]) -> None:
    for change in result.changes:
        action = change.action if result.executed else f"would {_WOULD[change.action]}"
        place = f"{change.source} -> {change.path}" if change.source else change.path
        click.echo(f"{click.style(action, fg=_ACTION_COLOURS[change.action])} {harmless(place)}")
    if not result.changes:
        click.echo(harmless(f"unchanged {result.path}") if result.path else "nothing to change")


def print_diff(diff: str) -> None:
    for number, line in enumerate(harmless(diff).removesuffix("\n").split("\n")):
        click.secho(
            line, bold=number < 2 or None, fg=_DIFF_COLOURS.get(line[:1]) if number > 1 else None
        )


def print_error(error: NotewrightError) -> None:
    label = click.style(f"error ({error.code}):", fg="red", bold=True)
    faults = [harmless(str(fault)) for fault in error.details]
    if len(faults) > 1 and faults[0] in harmless(error.message):
        heading = harmless(error.message).partition(faults[0])[0] + f"{len(faults)} faults"
    else:
        heading = harmless(error.message)
        faults = [fault for fault in faults if fault not in heading]
    if error.code == "spec" and error.details:  # bare, so that editors can jump to each
        lines = [*(harmless(str(fault)) for fault in error.details), f"{label} nothing was written"]
    else:
        lines = [f"{label} {heading}", *(f"  {fault}" for fault in faults)]
    click.echo("\n".join([*lines, *filter(None, [harmless(error.hint)])]), err=True)


def show_progress(doing: str, done: int, total: int) -> None:
    sys.stderr.write(f"\r\x1b[K{doing}: {done:,} of {total:,}" if done < total else "\r\x1b[K")
    sys.stderr.flush()


def outline(value: Any) -> Iterator[str]:
    """Nested data as indented lines."""
    if isinstance(value, dict) and value:
        for key, item in value.items():
            first, *rest = outline(item)
            if rest or (item and isinstance(item, dict)) or _is_nested_list(item):
                yield f"{key}:"
                yield from (f"  {line}".rstrip() for line in (first, *rest))
            else:
                yield f"{key}: {first}".rstrip()
    elif _is_nested_list(value):
        for item in value:
            first, *rest = outline(item)
            yield f"- {first}"
            yield from (f"  {line}".rstrip() for line in rest)
    elif isinstance(value, list):
        yield ", ".join(line for item in value for line in outline(item))
    elif isinstance(value, str):
        yield from value.rstrip().split("\n")
    else:
        yield "" if value is None or value == {} else json.dumps(value)


def _is_nested_list(value: Any) -> bool:
    return isinstance(value, list) and any(
        isinstance(item, (dict, list)) or " " in str(item).strip() for item in value
    )
