"""One run of the command line: its shared flags, its vault, and how a write is approved."""

from __future__ import annotations

import sys
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import click

from notewright.errors import ValidationError
from notewright.host import INPUT_BYTES, Controls, Host, Settings
from notewright.model import Json, Operation, Pack
from notewright.results import ReadResult, WriteResult
from notewright_plugins.cli import output
from notewright_plugins.cli.console import is_terminal

_VALUE_FLAGS = ("--vault", "--backend", "--project")


class Session:
    def __init__(self) -> None:
        self.flags: dict[str, Any] = {}
        self.controls: dict[str, Any] = {}
        self.words: list[str] = []

    @staticmethod
    def of(context: click.Context) -> Session:
        return context.find_root().ensure_object(Session)

    @property
    def wants_json(self) -> bool:
        return bool(self.flags.get("json"))

    @property
    def has_person(self) -> bool:
        """Whether someone is at a terminal to read and to answer."""
        return not self.wants_json and is_terminal(sys.stdin) and is_terminal(sys.stdout)

    @cached_property
    def settings(self) -> Settings:
        return Settings.load(*(self.flags.get(flag[2:]) for flag in _VALUE_FLAGS))

    @cached_property
    def host(self) -> Host:
        caller = "human" if is_terminal(sys.stdin) else "script"
        return Host(self.settings, caller=caller, progress=self.progress)

    @property
    def progress(self) -> Callable[[str, int, int], None] | None:
        """What shows how far long work has come, if anyone is there to see it."""
        return output.show_progress if is_terminal(sys.stderr) else None

    def read_ahead(self, words: list[str]) -> None:
        """Find the shared flags early: a `--project` after a command decides that it exists."""
        self.words = words
        for word, following in zip(words, [*words[1:], None], strict=False):
            flag, equals, value = word.partition("=")
            if word == "--":
                break
            if flag in _VALUE_FLAGS and (equals or following):
                self.flags[flag[2:]] = value if equals else following
            elif word == "--json":
                self.flags["json"] = True

    def show(
        self, result: ReadResult[Any] | WriteResult[Any], render: output.Render | None = None
    ) -> None:
        """Print a result as JSON, or as `render` words it."""
        if self.wants_json:
            output.print_json(result.to_json())
        else:
            output.print_result(result, render)

    def run(self, pack: Pack, operation: Operation, given: Json, controls: Controls) -> Json:
        """The result of one operation, which is not shown."""
        with output.prints_to_stderr():
            return self.host.run(pack, operation.name, given, **vars(controls))

    def perform(self, pack: Pack, operation: Operation, given: Json, render: output.Render) -> None:
        """Run one operation with this command's flags, and show its result."""
        call = partial(self.run, pack, operation, given)
        if operation.writes:
            self.write(call, render=render)
        else:
            self.show(call(Controls()), render)

    def write(
        self,
        call: Callable[[Controls], WriteResult[Json]],
        *,
        always_asks: bool = False,
        render: output.Render | None = None,
    ) -> WriteResult[Json]:
        """Run a write with this command's flags. If it previews first, a person is then asked."""
        call = output.prints_to_stderr()(call)
        controls = self.given_controls()
        can_ask = controls.execute is None and self.has_person
        result = call(replace(controls, execute=False) if can_ask and always_asks else controls)
        if result.executed or not can_ask:
            self.show(result, render)
            return result
        output.print_result(result, render, asking=bool(result.changes))
        if result.changes:
            if not click.confirm("Write this?", default=False):
                raise click.Abort
            result = call(Controls(True, result.versions, result.token, controls.request_id))
            output.print_changes(result)
        return result

    def given_controls(self) -> Controls:
        given = dict(self.controls)
        if given.pop("preview", False):
            if given.get("execute"):
                raise click.UsageError("--preview and --execute cannot go together")
            given["execute"] = False
        if "versions" in given:
            from notewright.model import parse_text

            given["versions"] = parse_text(given["versions"], "--versions")
        return Controls(**given)

    def close(self) -> None:
        if "host" in vars(self):
            self.host.close()


def _remember(store: str) -> Callable[[click.Context, click.Parameter, Any], None]:
    def callback(context: click.Context, parameter: click.Parameter, value: Any) -> None:
        if value is not None and value is not False:
            getattr(Session.of(context), store)[parameter.name] = value

    return callback


def shared_options() -> list[click.Parameter]:
    """The flags that any command takes, before or after its name."""
    kept: dict[str, Any] = {"expose_value": False, "callback": _remember("flags")}
    folder = click.Path(file_okay=True)
    return [
        click.Option(
            ["--vault"], type=folder, metavar="DIR", help="The vault, or a folder in it.", **kept
        ),
        click.Option(["--backend"], metavar="NAME", help="How to reach the vault.", **kept),
        click.Option(["--project"], type=folder, metavar="DIR", help="Whose packs to use.", **kept),
        click.Option(["--json"], is_flag=True, help="Print exactly one JSON object.", **kept),
    ]


def write_options() -> list[click.Parameter]:
    kept: dict[str, Any] = {"expose_value": False, "callback": _remember("controls")}
    return [
        click.Option(["--preview"], is_flag=True, help="Show the diff and write nothing.", **kept),
        click.Option(["--execute"], is_flag=True, help="Write, without asking.", **kept),
        click.Option(["--versions"], metavar="JSON", help="Refuse if these notes changed.", **kept),
        click.Option(["--token"], help="Write exactly what that preview showed.", **kept),
        click.Option(["--request-id"], help="A retry with this id writes nothing.", **kept),
    ]


def read_input(name: str) -> Any:
    """The JSON or YAML in a file, or on standard input for `-`."""
    from notewright.model import parse_document

    try:
        with click.open_file(name, "rb") as file:
            data = file.read(INPUT_BYTES + 1)
    except OSError as error:
        raise ValidationError(f"cannot read {name}: {error.strerror}") from None
    return parse_document(data, "standard input" if name == "-" else name)
