"""A pack as a command group, and each of its operations as a command."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import click

from notewright.errors import ValidationError, suggestion
from notewright.model import Operation, Pack, Schema, flag_of, types_of
from notewright.plugin import Presenter, is_own_code
from notewright.results import Result
from notewright_plugins.cli.flags import from_flag
from notewright_plugins.cli.output import harmless, prints_to_stderr
from notewright_plugins.cli.session import Session, read_input, shared_options, write_options


class Terminal(Presenter):
    """A presenter that can also add flags, and take over the talk with a person."""

    def options(self) -> list[click.Parameter]:
        """Flags of the command line alone; their values reach `run` as `extras`."""
        return []

    def run(
        self,
        session: Session,
        pack: Pack,
        operation: Operation,
        given: dict[str, Any],
        extras: Mapping[str, Any],
    ) -> None:
        session.perform(pack, operation, given, self.render)


class _Presenting(Terminal):
    """For a presenter that only words a result. It may be own code, so `--help` never loads it."""

    def __init__(self, name: str) -> None:
        self._name = name

    def run(
        self,
        session: Session,
        pack: Pack,
        operation: Operation,
        given: dict[str, Any],
        extras: Mapping[str, Any],
    ) -> None:
        with prints_to_stderr():
            presenter = session.host.plugins.presenter(self._name, pack)

        def render(result: Result) -> str | None:
            try:
                text = presenter.render(result)
            except Exception as error:  # a write has been made, and must still be reported
                click.echo(harmless(f"warning: {self._name} failed: {error!r}"), err=True)
                return None
            return text and harmless(text)

        session.perform(pack, operation, given, render)


def _terminal_of(session: Session, operation: Operation) -> Terminal:
    name = operation.terminal
    if name is None:
        return Terminal()
    presenter = None if is_own_code(name) else session.host.plugins.presenter(name)
    return presenter if isinstance(presenter, Terminal) else _Presenting(name)


class PackGroup(click.Group):
    def __init__(self, pack: Pack) -> None:
        super().__init__(pack.name, help=pack.description, params=shared_options())
        self.pack, self.subcommand_metavar = pack, "OPERATION [ARGS]..."

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name.replace("_", "-") for name in self.pack.operations]

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Operations": [], "Reading": []}
        for name, operation in self.pack.operations.items():
            title = "Reading" if operation.kind in ("read", "list") else "Operations"
            summary = operation.description.partition(". ")[0].removesuffix(".")
            sections[title].append((name.replace("_", "-"), f"{summary}."))
        for title, rows in sections.items():
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        operation = self.pack.operations.get(cmd_name.replace("-", "_"))
        if operation is None and not ctx.resilient_parsing:
            close = suggestion(cmd_name, self.list_commands(ctx))
            ctx.fail(f"the pack {self.name} has no operation {cmd_name!r}{close}")
        return _command(Session.of(ctx), self.pack, operation) if operation else None


def _command(session: Session, pack: Pack, operation: Operation) -> click.Command:
    declared: Mapping[str, Schema] = operation.input["properties"]
    terminal = _terminal_of(session, operation)

    def run(input_file: str | None, **values: Any) -> None:
        given = {} if input_file is None else read_input(input_file)
        if not isinstance(given, dict):
            raise ValidationError.one("type", "--input must hold a map of names to values")
        for index, (name, schema) in enumerate(declared.items()):
            if texts := values.pop(f"field_{index}"):
                given[name] = from_flag(texts, schema, flag_of(name))
        terminal.run(session, pack, operation, given, values)

    required = operation.input.get("required", ())
    fields = [
        _option(name, f"field_{index}", schema, name in required)
        for index, (name, schema) in enumerate(declared.items())
    ]
    from_file = click.Option(
        ["--input", "input_file"],
        type=click.Path(readable=False, allow_dash=True),
        metavar="FILE|-",
        help="The input as JSON or YAML; flags add to it.",
    )
    controls = write_options() if operation.writes else []
    return click.Command(
        operation.name.replace("_", "-"),
        callback=run,
        help=operation.description,
        params=[*fields, *terminal.options(), from_file, *controls, *shared_options()],
    )


def _option(name: str, destination: str, schema: Schema, required: bool) -> click.Option:
    types = types_of(schema)
    item = (
        schema["items"] if types == ["array"] and isinstance(schema.get("items"), dict) else schema
    )
    choices = [str(choice) for choice in item.get("enum", ())]
    kind = item.get("format") or next(iter(types_of(item)), "value")
    notes = [
        *([f"one of: {', '.join(choices)}"] if choices else []),
        *(["repeatable"] if "array" in types else []),
        *([f"default: {schema['default']}"] if "default" in schema else []),
        *(["required"] if required else []),
    ]
    about = [schema.get("description"), _shape(item), f"[{'; '.join(notes)}]" * bool(notes)]
    switch: dict[str, Any] = (
        {"is_flag": False, "flag_value": "true"} if types == ["boolean"] else {}
    )
    return click.Option(
        [flag_of(name), destination],
        multiple=True,
        metavar={"string": "TEXT", "object": "JSON", "boolean": "[true|false]"}.get(
            kind, kind.upper()
        ),
        help=" ".join(filter(None, about)),
        shell_complete=lambda _context, _option, start: [c for c in choices if c.startswith(start)],
        **switch,
    )


def _shape(schema: Any) -> str:
    """The keys of a JSON input, such as `{note, line?, set: {size?}}`. `?` marks an optional key"""
    if not isinstance(schema, Mapping):
        return ""
    if inner := _shape(schema.get("items")):
        return f"[{inner}]"
    required = schema.get("required", ())
    keys = [
        name + "?" * (name not in required) + (f": {inner}" if (inner := _shape(each)) else "")
        for name, each in schema.get("properties", {}).items()
    ]
    if not keys and (inner := _shape(schema.get("additionalProperties"))):
        keys = [f"KEY: {inner}"]
    return f"{{{', '.join(keys)}}}" if keys else ""
