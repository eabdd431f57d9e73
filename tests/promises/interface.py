"""The public interface as lines of text. After adding to it, run this file to pin the addition.

A line is a name and, for anything that is called, its parameters; `!` marks a required one.
"""

import importlib
import inspect
import os
import tempfile
from pathlib import Path

import click

import notewright
from notewright.host import Settings
from notewright.plugin import entry_points
from notewright_plugins.cli.root import root_command
from notewright_plugins.cli.session import Session
from notewright_plugins.server.toolbox import Toolbox

PINNED = Path(__file__).with_name("interface.txt")
MODULES = ["notewright"] + [
    f"notewright.{name}"
    for name in ("errors", "host", "markdown", "model", "plugin", "results", "testing")
]


def _parameters(function):
    parameters = inspect.signature(function).parameters.values()
    return [
        each.name
        + "!"
        * (each.default is each.empty and each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL))
        for each in parameters
        if each.name != "self" and not each.name.startswith("_")
    ]


def _members(name, cls):
    if hasattr(cls, "model_fields"):
        yield from ((f"{name}.{field}", []) for field in cls.model_fields)
        return
    own = [base for base in cls.__mro__ if base.__module__.startswith("notewright")]
    members = {member for base in own for member in (*vars(base), *inspect.get_annotations(base))}
    for member in sorted(each for each in members if not each.startswith(("_", "test_"))):
        value = getattr(cls, member, None)
        yield f"{name}.{member}", _parameters(value) if inspect.isfunction(value) else []


def _python():
    packs = sorted(entry_points("packs").values())
    for module in map(importlib.import_module, [*MODULES, *packs]):
        for short in module.__all__:
            name, value = f"python {module.__name__}.{short}", getattr(module, short)
            is_made_by_users = short in ("Entry", "Finding", "Indexer", "Stat")
            yield name, _parameters(value) if inspect.isfunction(value) or is_made_by_users else []
            if inspect.isclass(value):
                yield from _members(name, value)


def _commands(command, context, name):
    flags = [max(each.opts, key=len) + "!" * each.required for each in command.params]
    yield f"command {name}", flags
    if isinstance(command, click.Group) and command.name != "run":
        for each in command.list_commands(context):
            yield from _commands(command.get_command(context, each), context, f"{name} {each}")


def _tools():
    for name, tool in Toolbox(Settings.load()).tools.items():
        required = tool.input.get("required", ())
        yield f"tool {name}", [each + "!" * (each in required) for each in tool.input["properties"]]


def current():
    root = root_command()
    found = dict(
        [*_python(), *_commands(root, click.Context(root, obj=Session()), "notewright"), *_tools()]
    )
    errors = notewright.NotewrightError.__subclasses__()
    found |= {f"error {error.code} {error.__name__}": [] for error in errors}
    for kind in ("backends", "features", "gates", "merge_rules"):
        found |= {f"{kind} {name}": [] for name in entry_points(kind)}
    return found


def pinned():
    lines = (line.partition(": ") for line in PINNED.read_text("utf-8").splitlines())
    return {name: parameters.split() for name, _, parameters in lines}


def breaks(old, new):
    """What a program written against `old` would trip over in `new`."""
    for name, before in old.items():
        if name not in new:
            yield f"{name} is gone"
            continue
        yield from (
            f"{name} lost {each}" for each in before if not {each, each.rstrip("!")} & {*new[name]}
        )
        yield from (
            f"{name} now needs {each}"
            for each in new[name]
            if each[-1] == "!" and each not in before
        )


if __name__ == "__main__":
    os.chdir(tempfile.gettempdir())
    now = current()
    if broken := list(breaks(pinned(), now)):
        raise SystemExit("\n".join(broken))
    lines = (f"{name}: {' '.join(now[name])}" if now[name] else name for name in sorted(now))
    PINNED.write_bytes("".join(f"{line}\n" for line in lines).encode())
