"""The cases of each field's merge rule.

What a built-in rule should give is said here, and never asked of the rule, so a broken one fails.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from notewright.model import Field, Json, JsonObject, as_list, types_of
from notewright.plugin import Merge, Plugins, is_own_code
from notewright_generator.render.conformance.sample import Changeable, Sample
from notewright_generator.render.reference import MERGING_POLICIES
from notewright_generator.spec.examples import Case

# A text field with only these keywords takes a blank.
_UNCONSTRAINED = {"type", "description", "default", "x-name"}
_ADDRESS = re.compile(r"\w+://(?:www\.)?(?P<host>[^/:?#]+)")


@dataclass(frozen=True)
class _Write:
    """A later write's changes to the input, and what the field should then hold."""

    changes: JsonObject
    held: Json


def merge_cases(sample: Sample, plugins: Plugins) -> Iterator[Case]:
    """For each field that can change: a write of its first value, then those that merge."""
    if sample.surface.idempotency not in MERGING_POLICIES or sample.is_numbered:
        return
    for each in sample.changeable():
        field = each.field
        steps = [sample.step({field.name: each.first})]
        if is_own_code(field.merge.name):
            # Nothing is known of the rule, except that it must leave a valid note in its place.
            expect = {"path": sample.path(), "schema": sample.surface.name}
            steps.append(sample.step({field.name: each.second}, **expect))
        else:
            for write in _later_writes(sample, each, plugins):
                properties = {field.key: _with_constant_items(field, write.held)}
                steps.append(sample.step(write.changes, properties=properties))
        yield Case(f"merges {field.name} by {field.merge.name}", steps)


def _later_writes(sample: Sample, each: Changeable, plugins: Plugins) -> list[_Write]:
    field, first, second = each.field, each.first, each.second
    again = {field.name: second}
    match field.merge.name:
        case "replace" if field.always:
            return [_Write(again, _joined(second, list(field.always)))]
        case "replace":
            return [_Write(again, second)]
        case "keep":
            return [_Write(again, first)]
        case "non_empty" if _takes_a_blank(field):
            return [_Write({field.name: ""}, first), _Write(again, second)]
        case "non_empty":
            return [_Write(again, second)]
        case "union" if isinstance(first, list):
            return [_Write(again, _joined(first, second))]
        case "union":
            return [_Write(again, first | second)]
        case "max":
            larger = max(first, second)
            return [_Write(again, larger), _Write({field.name: first}, larger)]
        case "corroborate":
            return _corroborations(sample, each)
        case _:
            return [_Write(again, _asked_of_the_rule(sample, each, plugins))]


def _corroborations(sample: Sample, each: Changeable) -> list[_Write]:
    """The same claim leaves the confidence, a new host raises it, and a new claim restarts it."""
    name, options = each.field.name, each.field.merge.options
    claim, sources = options["claim"], options["sources"]
    is_read_back = claim in sample.surface.schema["properties"]
    if claim not in sample.input or not is_read_back:  # there is no claim to compare
        return [_Write({name: each.second}, each.second)]

    writes = [_Write({name: each.second}, each.first)]
    others = {other.field.name: other.second for other in sample.changeable()}
    if sources in others and _hosts(others[sources]) - _hosts(sample.input.get(sources)):
        raised = each.first + 1 if each.first < options["limit"] else each.first
        writes.append(_Write({name: each.first, sources: others[sources]}, raised))
    if claim in others:
        fresh = each.second if writes[-1].held == each.first else each.first
        writes.append(_Write({name: fresh, claim: others[claim]}, fresh))
    return writes


def _hosts(sources: Json) -> set[str]:
    hosts = set()
    for source in as_list(sources):
        if address := _ADDRESS.match(str(source).lower()):
            hosts.add(address["host"])
    return hosts


def _asked_of_the_rule(sample: Sample, each: Changeable, plugins: Plugins) -> Json:
    """Only another package's rule knows what it does. Its test shows when that changes."""
    field = each.field
    merge = Merge(
        field=field.name,
        old=each.first,
        new=each.second,
        default=None,
        stored=sample.values({field.name: each.first}),
        given={**sample.input, field.name: each.second},
        options=field.merge.options,
        warn=lambda _: None,
    )
    merged = plugins.merge_rule(field.merge.name).merge(merge)
    return each.first if merged is None else merged


def _takes_a_blank(field: Field) -> bool:
    return types_of(field.schema) == ["string"] and field.schema.keys() <= _UNCONSTRAINED


def _joined(first: list[Json], second: list[Json]) -> list[Json]:
    return first + [item for item in second if item not in first]


def _with_constant_items(field: Field, held: Json) -> Json:
    """A new note's list starts with the field's `always` items."""
    if not isinstance(held, list):
        return held
    return [item for item in field.always if item not in held] + held
