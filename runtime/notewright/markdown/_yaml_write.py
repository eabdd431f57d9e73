"""Spelling new values so that YAML 1.1 and 1.2 read them alike."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from typing import Any

_KEYWORDS = frozenset(("y", "n", "yes", "no", "on", "off", "true", "false", "null"))
_PLAIN_START = re.compile(r"[^\W_]|[/($]|_[^\W\d]")
_NUMBER_OR_TIME = re.compile(
    r"[\d_.:]+(?:[eE][-+]?\d+)?|0[xob][\da-fA-F_]+|\d{4}-\d\d?-\d\d?(?:[Tt ]+\d.*)?"
)
_BREAKS_PLAIN = re.compile(r": | #|[:\s]$")
_BREAKS_FLOW = re.compile(r"[,\[\]{}:?]")
_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:T\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[-+]\d\d:\d\d)?)?")
_NEEDS_ESCAPE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


@dataclass(frozen=True)
class Style:
    """A note's habits, which new text follows."""

    newline: str = "\n"
    flow_lists: bool = False
    list_indent: int = 2
    json: bool = False
    bare_dates: bool = False


def is_date(text: object) -> bool:
    return isinstance(text, str) and _DATE.fullmatch(text) is not None


def inline(value: Any, style: Style, *, in_flow: bool = False, quote: str = "") -> str:
    """`value` on one line. `quote` is the quote mark of the value that it replaces."""
    if isinstance(value, str):
        return _string(value, style, in_flow, quote)
    if isinstance(value, list):
        return "[" + ", ".join(inline(item, style, in_flow=True) for item in value) + "]"
    if isinstance(value, dict):
        return "{" + ", ".join(flow_entry(key, item, style) for key, item in value.items()) + "}"
    if isinstance(value, float):  # YAML 1.1 reads 1e+20 as text, and 1.0e+20 as a number
        return re.sub(r"^(-?\d+)e", r"\1.0e", repr(value))
    return json.dumps(value)


def flow_entry(key: str, value: Any, style: Style) -> str:
    return f"{_key(key, style, in_flow=True)}: {inline(value, style, in_flow=True)}"


def takes_lines(value: Any, style: Style) -> bool:
    """Whether `value` is written on lines of its own below its key."""
    return bool(value) and (
        isinstance(value, dict) or (isinstance(value, list) and not style.flow_lists)
    )


def entry_lines(key: str, value: Any, indent: int, style: Style) -> str:
    head = f"{' ' * indent}{_key(key, style, in_flow=False)}:"
    if takes_lines(value, style):
        return head + style.newline + value_lines(value, indent, style)
    return f"{head} {inline(value, style)}{style.newline}"


def value_lines(value: Any, key_indent: int, style: Style) -> str:
    if isinstance(value, dict):
        return "".join(entry_lines(key, item, key_indent + 2, style) for key, item in value.items())
    return "".join(item_lines(item, key_indent + style.list_indent, style) for item in value)


def item_lines(item: Any, indent: int, style: Style) -> str:
    if isinstance(item, dict) and item:
        return f"{' ' * indent}- {value_lines(item, indent, style)[indent + 2 :]}"
    return f"{' ' * indent}- {inline(item, style)}{style.newline}"


def _key(key: str, style: Style, *, in_flow: bool) -> str:
    # No parser in use reads a lone y or n as a boolean, and people do name properties so.
    plain = key in ("y", "n", "Y", "N") or _is_plain(key, in_flow)
    return key if plain and not style.json else _double_quoted(key)


def _string(text: str, style: Style, in_flow: bool, quote: str) -> str:
    if quote == "'" and text.isprintable():
        return "'" + text.replace("'", "''") + "'"
    if style.json or quote == '"':
        return _double_quoted(text)
    bare_date = style.bare_dates and is_date(text) and not (in_flow and ":" in text)
    return text if bare_date or _is_plain(text, in_flow) else _double_quoted(text)


def _is_plain(text: str, in_flow: bool) -> bool:
    return bool(
        _PLAIN_START.match(text)
        and text.isprintable()
        and text.lower() not in _KEYWORDS
        and not _NUMBER_OR_TIME.fullmatch(text)
        and not _BREAKS_PLAIN.search(text)
        and not (in_flow and _BREAKS_FLOW.search(text))
    )


def _double_quoted(text: str) -> str:
    quoted = json.dumps(text, ensure_ascii=False)
    return _NEEDS_ESCAPE.sub(lambda found: f"\\u{ord(found[0]):04x}", quoted)
