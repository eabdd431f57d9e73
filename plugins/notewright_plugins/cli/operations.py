"""A pack as a command group, and each of its operations as a command."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import click

from notewright._engine.transaction import is_preview_first
from notewright._storage.pins import Controls
from notewright.errors import ValidationError, suggestion
from notewright.model import Operation, Pack, Schema, types_of
from notewright_plugins.cli.flags import from_flag
from notewright_plugins.cli.session import Session, read_input, shared_options, write_options

# An input of one of these names is spelled --field-<name>.
RESERVED_FLAGS = frozenset(
    {"vault", "backend", "project", "json", "input", "help", "preview", "execute", "versions"}
    | {"token", "request-id", "quiet", "verbose", "yes"}
)


class Terminal:
    """How an operation meets a person. A spec's `terminal` names an instance of a subclass."""

    #: Words a result; None for the plain outline of its data.
    render: Callable[[Any], str] | None = None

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
        def call(controls: Controls) -> Any:
            return session.engine.run(pack, operation.name, given, controls)

        if operation.writes:
            session.write(
                call, preview_first=is_preview_first(operation, given), render=self.render
            )
        else:
            session.show(call(Controls()), self.render)


def flag_of(argument: str) -> str:
    name = argument.rstrip("_").replace("_", "-")
    return f"--field-{name}" if argument.endswith("_") or name in RESERVED_FLAGS else f"--{name}"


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
    terminal: Terminal = Terminal()
    if operation.terminal:
        terminal = session.engine.plugins.find("handlers", operation.terminal)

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
