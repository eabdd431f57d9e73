"""A batch's input, and the one error that lists the faults of all its operations."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace

from notewright._engine.call import Request
from notewright.errors import Fault, NotewrightError, ValidationError
from notewright.model._catalog import Operation, Pack
from notewright.model._tidy import plain_json, tidy_input
from notewright.model._validate import schema_faults

_STEP = {
    "type": "object",
    "properties": {
        "pack": {"type": "string"},
        "operation": {"type": "string"},
        "input": {"type": "object"},
    },
    "required": ["pack", "operation"],
    "additionalProperties": False,
}
BATCH_SCHEMA = {
    "type": "object",
    "properties": {"operations": {"type": "array", "items": _STEP, "minItems": 1}},
    "required": ["operations"],
    "additionalProperties": False,
}


def resolve_steps(
    document: object, resolve: Callable[[str, str], tuple[Pack, Operation]]
) -> list[Request]:
    """The writes of `{"operations": [{"pack", "operation", "input"}]}`, or of that list alone."""
    is_wrapped = isinstance(document, Mapping) and "operations" in document
    faults: list[Fault] = []
    batch = plain_json(document if is_wrapped else {"operations": document}, faults)
    batch = tidy_input(batch, BATCH_SCHEMA, faults)
    if faults := faults or schema_faults(BATCH_SCHEMA, batch):
        raise ValidationError.of(faults, hint='A batch lists {"pack", "operation", "input"}.')
    steps, errors = [], {}
    for index, step in enumerate(batch["operations"]):
        try:
            pack, operation = resolve(step["pack"], step["operation"])
            if not operation.writes:
                raise ValidationError(f"{operation.name} only reads; a batch holds writes")
            steps.append(Request(pack, operation, step.get("input")))
        except NotewrightError as error:
            errors[index] = error
    if errors:
        raise refusal(errors)
    return steps


def refusal(errors: Mapping[int, NotewrightError]) -> NotewrightError:
    """The first error, with those later faults that cannot be its consequence."""
    first = errors[min(errors)]
    faults = []
    for index, error in errors.items():
        for fault in error.details or [Fault(error.code, error.message)]:
            if error is first or (error.code == first.code and _is_in_the_input(fault)):
                field = fault.field and f"operations[{index}].{fault.field}"
                message = f"operation {index + 1}: {fault.message}"
                faults.append(replace(fault, message=message, field=field))
    return type(first).of(faults, hint=first.hint)


def _is_in_the_input(fault: Fault) -> bool:
    return fault.path is None and fault.code != "vocabulary"
