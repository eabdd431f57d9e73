"""Making up valid values for conformance tests."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from re import _parser  # type: ignore[attr-defined]  # the only way to a pattern's structure
from typing import Any

from notewright.model import is_blank, tidy, types_of, validator

WORDS = ("alpha", "beta")
_BY_FORMAT = {
    "date": ("2031-01-09", "2031-02-10"),
    "date-time": ("2031-01-09T10:30:00", "2031-02-10T11:45:00"),
    "duration": ("P1D", "P2D"),
    "email": ("alpha@example.com", "beta@example.org"),
    "hostname": ("example.com", "example.org"),
    "ipv4": ("192.0.2.1", "192.0.2.2"),
    "ipv6": ("2001:db8::1", "2001:db8::2"),
    "link": ("[[Alpha]]", "[[Beta]]"),
    "time": ("10:30:00Z", "11:45:00Z"),
    "uuid": tuple(f"00000000-0000-4000-8000-00000000000{n}" for n in (1, 2)),
    **dict.fromkeys(
        ("url", "uri", "uri-reference"), ("https://example.com/a", "https://example.org/b")
    ),
    **dict.fromkeys(("tag", "handle", "regex"), WORDS),
}


def samples(name: str, schema: Any) -> list[Any]:
    """Up to two different values that fit `schema`; none if it is too particular to guess."""
    schema = schema if isinstance(schema, Mapping) else {}
    found: list[Any] = []
    for candidate in _candidates(name, schema):
        value = tidy(candidate, schema, [])
        if not is_blank(value) and value not in found and validator(schema).is_valid(value):
            found.append(value)
    return found[:2]


def _candidates(name: str, schema: Mapping[str, Any]) -> Iterator[Any]:
    yield from schema.get("examples", ())
    yield from schema.get("enum", ())
    yield from (schema[key] for key in ("const",) if key in schema)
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
            inherited = {"vocabulary": schema["vocabulary"]} if "vocabulary" in schema else {}
            items = schema.get("items")
            values = samples(name, {**items, **inherited} if isinstance(items, dict) else inherited)
            yield from ([value] * max(1, schema.get("minItems", 1)) for value in values)
            yield values
        elif kind == "object":
            yield from _maps(schema)
    yield from (schema[key] for key in ("default",) if key in schema)


def _texts(name: str, schema: Mapping[str, Any]) -> Iterator[str]:
    yield from WORDS if "vocabulary" in schema else _BY_FORMAT.get(schema.get("format", ""), ())
    for word in WORDS:
        text = f"{word.title()} {name.strip('_').replace('_', ' ')}"
        yield text.ljust(min(schema.get("minLength", 0), 5000), "a")[
            : schema.get("maxLength")
        ].strip()
    try:
        parsed = _parser.parse(schema.get("pattern", ""))
    except re.error:  # a form that only the validator's own engine knows
        return
    for repeats in (1, 2, max(3, min(schema.get("minLength", 0), 200))):
        yield _matching(parsed, repeats)


def _matching(pattern: Any, repeats: int) -> str:
    """One text that the parsed pattern probably matches; the validator has the last word."""
    text = ""
    for kind, detail in pattern:
        match str(kind):
            case "LITERAL":
                text += chr(detail)
            case "RANGE":
                text += chr(min(detail[0] + repeats, detail[1]))
            case "CATEGORY":
                text += {"CATEGORY_DIGIT": str(repeats % 10), "CATEGORY_SPACE": " "}.get(
                    str(detail), "a"
                )
            case "IN":
                text += "a" if str(detail[0][0]) == "NEGATE" else _matching(detail[:1], repeats)
            case "ANY" | "NOT_LITERAL":
                text += "a"
            case "BRANCH":
                text += _matching(detail[1][(repeats - 1) % len(detail[1])], repeats)
            case "SUBPATTERN":
                text += _matching(detail[-1], repeats)
            case "MAX_REPEAT" | "MIN_REPEAT":
                text += _matching(detail[2], repeats) * min(max(detail[0], repeats), detail[1], 200)
    return text[:5000]


def _numbers(schema: Mapping[str, Any], kind: str) -> Iterator[float]:
    step = schema.get("multipleOf", 1)
    high = schema.get("maximum", schema.get("exclusiveMaximum"))
    low = schema.get(
        "minimum",
        schema.get("exclusiveMinimum", step if high is None else min(step, high - 2 * step)),
    )
    yield from (-(-low // step) * step + step * count for count in range(3))
    if kind == "number" and high is not None:
        yield from (low + (high - low) / 4 * count for count in (1, 2))


def _maps(schema: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    declared = schema.get("properties") or dict.fromkeys(WORDS, schema.get("additionalProperties"))
    values = {key: found for key, each in declared.items() if (found := samples(key, each))}
    optional = [key for key in values if key not in schema.get("required", ())]
    for index in (0, -1):
        keys = [*schema.get("required", ()), *optional[index:][:1]]
        yield {key: values[key][index] for key in keys if key in values}
