"""Making up values that fit a schema."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from notewright.model import Json, JsonObject, Schema, is_blank, schema_faults, tidy_input, types_of
from notewright_generator.render.patterns import LONGEST_TEXT, texts_matching

WORDS = ("alpha", "beta")
_ADDRESSES = ("https://example.com/a", "https://example.org/b")
_BY_FORMAT = {
    "date": ("2031-01-09", "2031-02-10"),
    "date-time": ("2031-01-09T10:30:00", "2031-02-10T11:45:00"),
    "duration": ("P1D", "P2D"),
    "email": ("alpha@example.com", "beta@example.org"),
    "handle": WORDS,
    "hostname": ("example.com", "example.org"),
    "ipv4": ("192.0.2.1", "192.0.2.2"),
    "ipv6": ("2001:db8::1", "2001:db8::2"),
    "link": ("[[Alpha]]", "[[Beta]]"),
    "regex": WORDS,
    "tag": WORDS,
    "time": ("10:30:00Z", "11:45:00Z"),
    "uri": _ADDRESSES,
    "uri-reference": _ADDRESSES,
    "url": _ADDRESSES,
    "uuid": ("00000000-0000-4000-8000-000000000001", "00000000-0000-4000-8000-000000000002"),
}


def samples(name: str, schema: object) -> list[Json]:
    """Up to two different values that fit `schema`; none if it is too particular to guess."""
    if not isinstance(schema, Mapping):
        schema = {}
    found: list[Json] = []
    for candidate in _candidates(name, schema):
        value = tidy_input(candidate, schema, [])
        if not (is_blank(value) or value in found or schema_faults(schema, value)):
            found.append(value)
        if len(found) == 2:
            break
    return found


def _candidates(name: str, schema: Schema) -> Iterator[Json]:
    """Guesses, the best first. The validator has the last word."""
    yield from schema.get("examples", ())
    yield from schema.get("enum", ())
    if "const" in schema:
        yield schema["const"]
    for branch in schema.get("anyOf") or schema.get("oneOf") or ():
        yield from samples(name, branch)
    for kind in types_of(schema) or ["string"]:
        if kind == "string":
            yield from _texts(name, schema)
        elif kind in ("integer", "number"):
            yield from _numbers(schema, kind)
        elif kind == "boolean":
            yield from (True, False)
        elif kind == "array":
            yield from _lists(name, schema)
        elif kind == "object":
            yield from _maps(schema)
    if "default" in schema:
        yield schema["default"]


def _texts(name: str, schema: Schema) -> Iterator[str]:
    if "vocabulary" in schema:
        yield from WORDS
    else:
        yield from _BY_FORMAT.get(schema.get("format", ""), ())
    shortest = min(schema.get("minLength", 0), LONGEST_TEXT)
    label = name.strip("_").replace("_", " ")
    for word in WORDS:
        text = f"{word.title()} {label}".ljust(shortest, "a")
        yield text[: schema.get("maxLength")].strip()
    yield from texts_matching(schema.get("pattern", ""), shortest)


def _numbers(schema: Schema, kind: str) -> Iterator[float]:
    step = schema.get("multipleOf", 1)
    high = schema.get("maximum", schema.get("exclusiveMaximum"))
    low = schema.get("minimum", schema.get("exclusiveMinimum"))
    if low is None:
        low = step if high is None else min(step, high - 2 * step)
    first_multiple = -(-low // step) * step  # rounded up
    for count in range(3):
        yield first_multiple + step * count
    if kind == "number" and high is not None:  # the range may hold no whole number
        quarter = (high - low) / 4
        yield from (low + quarter, low + quarter * 2)


def _lists(name: str, schema: Schema) -> Iterator[list[Json]]:
    items = schema.get("items")
    item_schema = dict(items) if isinstance(items, Mapping) else {}
    if "vocabulary" in schema:
        item_schema["vocabulary"] = schema["vocabulary"]
    values = samples(name, item_schema)
    length = max(1, schema.get("minItems", 1))
    for value in values:
        yield [value] * length
    yield values


def _maps(schema: Schema) -> Iterator[JsonObject]:
    """Each has the required keys and one other: first the first of each, then the last."""
    declared = schema.get("properties") or dict.fromkeys(WORDS, schema.get("additionalProperties"))
    choices = {key: samples(key, each) for key, each in declared.items()}
    required = [key for key in schema.get("required", ()) if choices.get(key)]
    optional = [key for key in choices if choices[key] and key not in required]
    yield {key: choices[key][0] for key in required + optional[:1]}
    yield {key: choices[key][-1] for key in required + optional[-1:]}
