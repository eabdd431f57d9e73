"""The audit at a terminal: a summary, and the choice to approve, reject or adjust."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

import click

from notewright.errors import ValidationError
from notewright.host import Controls, real_path
from notewright.model import Operation, Pack, is_hidden
from notewright.results import ReadResult, WriteResult
from notewright_plugins.cli import output
from notewright_plugins.cli.operations import Terminal
from notewright_plugins.cli.session import Session
from notewright_plugins.packs.health.history import METRICS
from notewright_plugins.packs.health.report import counted, summary_rows
from notewright_plugins.packs.health.task import Task

_Run = Callable[[Mapping[str, Any], Controls], Any]
_ANSWERS = {"y": "approve", "yes": "approve", "n": "reject", "no": "reject"}
_CHOICES = ("approve", "reject", "adjust")


class AuditTerminal(Terminal):
    def options(self) -> list[click.Parameter]:
        folder = click.Path(file_okay=False, path_type=Path)
        text = "Keep this run's state.md and audit_data.md in a new folder here, such as .mz/task."
        return [click.Option(["--task-dir"], type=folder, metavar="DIR", help=text)]

    def run(
        self,
        session: Session,
        pack: Pack,
        operation: Operation,
        given: dict[str, Any],
        extras: Mapping[str, Any],
    ) -> None:
        controls = session.given_controls()
        place, base = session.host.place(pack)
        if extras["task_dir"] and _is_among_notes(real_path(extras["task_dir"]), place.root):
            raise click.UsageError(
                "--task-dir would put its files among the notes; "
                "give a folder outside the vault, or a hidden one such as .mz/task"
            )
        task = Task(extras["task_dir"], place.root / base, datetime.now())
        if task.folder and not session.wants_json:
            click.echo(output.harmless(f"Task: {task.folder}\nVault: {place.root / base}\n"))

        def audit(arguments: Mapping[str, Any], controls: Controls) -> Any:
            result = session.run(pack, operation, arguments, controls)
            if task.folder:
                task.keep_findings(_masked(session, result.data))
            return result

        try:
            if controls.execute is None and session.has_person:
                result = _converse(session, operation, audit, given, controls)
            else:
                result = audit(given, controls)
                _show(session, result)
        except BaseException as error:
            is_silence = isinstance(error, (click.Abort, KeyboardInterrupt))
            task.update(status="blocked" if is_silence else "failed")
            raise
        if result is None:
            task.update(status="aborted_by_user")
            raise click.Abort
        if result.executed:
            task.update(status="complete", phase="2", note=result.path)
        else:
            task.update(status="blocked")


def _is_among_notes(folder: Path, root: Path) -> bool:
    return folder.is_relative_to(root) and not is_hidden("/".join(folder.relative_to(root).parts))


def _converse(
    session: Session, operation: Operation, audit: _Run, given: dict[str, Any], controls: Controls
) -> Any:
    """The executed result, or None if the person rejects it."""
    preview = Controls(False, controls.versions, controls.token)
    result = audit(given, preview)
    while True:
        _show(session, result, asking=True)
        answer = _ask(result.path)
        if answer == "reject":
            return None
        if answer == "approve":
            result = audit(given, Controls(True, None, result.token, controls.request_id))
            output.print_changes(result)
            return result
        adjusted = _adjusted(session, operation, given)
        try:
            given, result = adjusted, audit(adjusted, preview)
        except ValidationError as error:
            output.print_error(error)


def _ask(path: str) -> str:
    while True:
        question = f"Write {output.harmless(path)}? (approve, reject, adjust)"
        typed = click.prompt(question, default="", show_default=False).strip().lower()
        chosen = [each for each in _CHOICES if each.startswith(_ANSWERS.get(typed, typed))]
        if len(chosen) == 1:
            return chosen[0]


def _adjusted(session: Session, operation: Operation, given: Mapping[str, Any]) -> dict[str, Any]:
    click.echo("Enter keeps a value. Separate items with commas; - empties a list.")
    adjusted = {**session.settings.defaults("health", operation.name), **given}
    for name, schema in operation.input["properties"].items():
        current = adjusted.get(name, schema.get("default"))
        if schema["type"] == "array":
            items = [current] if isinstance(current, str) else current
            shown = ", ".join(items or schema["items"].get("enum", ())) or "-"
            typed = click.prompt(name, default=shown)
            if typed != shown:
                adjusted[name] = [i.strip() for i in typed.split(",") if i.strip() not in ("", "-")]
        else:
            adjusted[name] = click.prompt(name, default=current, type=click.IntRange(0))
    return adjusted


def _masked(session: Session, data: Any) -> Any:
    if isinstance(data, dict):
        return {key: _masked(session, value) for key, value in data.items()}
    if isinstance(data, list):
        return [_masked(session, item) for item in data]
    return session.host.plugins.mask(data) if isinstance(data, str) else data


def _show(session: Session, result: WriteResult[Any], *, asking: bool = False) -> None:
    """The summary stands in for the diff, which would say all of it again."""
    if session.wants_json:
        session.show(result)
        return
    data = _masked(session, result.data)
    click.echo("\n".join([*_details(data), *_table(data), ""]))
    output.print_result(ReadResult(None, result.warnings), lambda _: "")
    if not asking:
        output.print_changes(result)
        if not result.executed:
            hint = f"Nothing was written. To write this, add: --execute --token {result.token}"
            click.secho(hint, dim=True)


def _table(data: Mapping[str, Any]) -> Iterator[str]:
    since = f", since {data['previous']['path']}" if data["previous"] else ""
    yield click.style("Summary", bold=True) + output.harmless(f" (backend: {data['mode']}{since})")
    for name, count, change, target, is_met in summary_rows(data):
        colour = {True: "green", False: "red", None: None}[is_met]
        cells = [f"{name:<15}", click.style(f"{count:>14}", fg=colour)]
        cells += [f"{change:>6}"] * bool(since) + [f"target {target}"] * bool(target)
        yield "  " + "  ".join(cells).rstrip()


def _details(data: Mapping[str, Any]) -> Iterator[str]:
    for name, title in METRICS.items():
        found = data.get(name)
        if isinstance(found, dict) and found["count"]:
            more = found["count"] - len(found["items"])
            lines = [*map(_line, found["items"]), *[f"and {more:,} more"] * (more > 0)]
            yield from _headed(f"{title} ({found['count']:,})", lines)
    if (tags := data.get("tags")) and tags["unique"]:
        lists = {
            "most used": [f"#{tag['name']} ({tag['count']:,})" for tag in tags["top"]],
            "used once": [f"#{name}" for name in tags["singletons"]["items"]],
            "variants": [" ~ ".join(f"#{name}" for name in each) for each in tags["variants"]],
        }
        lines = [f"{label}: {', '.join(items)}" for label, items in lists.items() if items]
        yield from _headed(f"Tags ({tags['unique']:,})", lines)


def _headed(title: str, lines: list[str]) -> list[str]:
    return [click.style(title, bold=True), *(f"  {output.harmless(line)}" for line in lines), ""]


def _line(item: Any) -> str:
    if isinstance(item, str):
        return item
    place = ":".join(str(item[key]) for key in ("path", "source", "line") if item.get(key))
    if "target" in item:
        address = item["target"] + (f"#{item['anchor']}" if "anchor" in item else "")
        advice = f"; try {item['suggestion']}" if item.get("suggestion") else ""
        return f"{place}: [[{address}]]{' in a property' * item['in_property']}{advice}"
    if "word_count" in item:
        return f"{place}: {counted(item['word_count'], 'word')}"
    return f"{place}: {item.get('reason') or counted(item['days_since_modified'], 'day')}"
