"""A shortcut for the scanner through frontmatter of the commonest shapes.

Parsing YAML would be a third of the time that indexing a vault takes. A block that holds only
one-line values and lists of them is certainly valid, and its texts can be read off as they stand.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

_QUOTED = r"""  "[^"\\\r\n]*+" | '[^'\r\n]*+'  """
_SCALAR = rf"{_QUOTED} | \w(?:[^\s:]++ | :(?=\S) | \ ++(?=[^\s\#]))*+"
_FLOW_SCALAR = rf"{_QUOTED} | \w[\w/.-]*+(?:\ ++[\w/.]++)*+"
_END = r"\ *+\r?\n"
_ENTRY = re.compile(
    rf"""(\w[\w-]{{0,99}}+(?:\ [\w-]{{1,99}}+){{0,5}}+):
    (   \ ++(?:{_SCALAR}){_END}
      | \ ++\[(?:(?:{_FLOW_SCALAR})(?:,\ *+(?:{_FLOW_SCALAR}))*+)?\]{_END}
      | {_END}(?:(\ *+)-\ ++(?:{_SCALAR}){_END}(?:\3-\ ++(?:{_SCALAR}){_END})*+)?
    )""",
    re.VERBOSE,
)
_BLOCK_VALUE = re.compile(_SCALAR, re.VERBOSE)
_FLOW_VALUE = re.compile(_FLOW_SCALAR, re.VERBOSE)
_LONGEST_BLOCK = 10_000


def plain_entries(text: str, start: int, end: int) -> dict[str, re.Match[str]] | None:
    """Each entry of the block from `start` to `end`, by key; None if it takes a YAML parser."""
    if end - start > _LONGEST_BLOCK:
        return None
    if not text[start:end].replace("\r\n", "").replace("\n", "").isprintable():
        return None
    entries = {}
    while start < end:
        entry = _ENTRY.match(text, start, end)
        if entry is None or entry[1] in entries:
            return None
        entries[entry[1]], start = entry, entry.end()
    return entries


def is_list(entry: re.Match[str]) -> bool:
    return entry[3] is not None or _is_flow(entry)


def scalars(entry: re.Match[str]) -> Iterator[re.Match[str]]:
    """The entry's value, or each item of its list, with any quotes."""
    pattern = _FLOW_VALUE if _is_flow(entry) else _BLOCK_VALUE
    return pattern.finditer(entry.string, *entry.span(2))


def as_text(scalar: str) -> str | None:
    """None for a number, a boolean or null."""
    if scalar[0] in "\"'":
        return scalar[1:-1]
    if scalar[0].isdigit() or scalar.lower() in ("true", "false", "null"):
        from notewright.markdown._yaml_read import plain_value

        return scalar if isinstance(plain_value(scalar), str) else None
    return scalar


def _is_flow(entry: re.Match[str]) -> bool:
    return entry[2].lstrip(" ")[0] == "["
