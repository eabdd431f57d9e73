"""A spec's `examples`, checked and resolved to the cases that conformance tests run."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from notewright.errors import suggestion
from notewright.model import Operation
from notewright_generator.spec.load import At
from notewright_generator.spec.scope import check_inside_vault


@dataclass(frozen=True)
class Step:
    """One call and what it should give. `then_edited` is a note that a person then adds to."""

    operation: str
    input: Mapping[str, Any]
    expect: Mapping[str, Any] = field(default_factory=dict)
    then_edited: str | None = None


@dataclass(frozen=True)
class Case:
    name: str
    steps: Sequence[Step] = ()
    given: Mapping[str, str] = field(default_factory=dict)
    today: str | None = None
    skipped_because: str | None = None


def resolve_case(at: At, name: str, own: str | None, operations: Mapping[str, Operation]) -> Case:
    """`own` is the operation that a call means when it names none."""
    for path, text in at["given"].members().items():
        if not path.startswith(".obsidian/") or ".." in path:
            check_inside_vault(At(path, text.file, text.steps), "given", hidden=True)
    calls = [*at["before"], *([at] if at["expect"].value else [])]
    steps = [_step(call, own, operations) for call in calls]
    return Case(name, list(filter(None, steps)), at["given"].value or {}, at["today"].value)


def resolve_input(values: Mapping[str, At], operation: Operation) -> dict[str, Any]:
    declared = operation.input["properties"]
    arguments = {each.get("x-name", name): name for name, each in declared.items()} | {
        n: n for n in declared
    }
    resolved = {}
    for name, at in values.items():
        if name in arguments:
            resolved[arguments[name]] = at.value
        else:
            at.fault(f"{operation.name} takes no {name}{suggestion(name, declared)}", on_key=True)
    return resolved


def _step(at: At, own: str | None, operations: Mapping[str, Operation]) -> Step | None:
    name = at["call"].value or own or ""
    operation = operations.get(name.replace("-", "_"))
    if operation is None or operation.internal:
        at["call"].fault(f'this pack has no operation "{name}"{suggestion(name, operations)}')
        return None
    given = dict.fromkeys(operation.input.get("required", ())) | resolve_input(
        at["input"].members(), operation
    )
    return Step(operation.name, given, at["expect"].value or {})
