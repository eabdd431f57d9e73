"""The one template language of paths, defaults and bodies: `{name:format|filter}`.

It has no expressions, so a spec cannot run code and a value is never read as a template.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Any

from notewright.markdown import _names as names
from notewright.model._moment import format_moment

_PIECE = re.compile(r"\{\{|\}\}|\{([^{}\n]*)\}|[{}]")
_BULLET = re.compile(r"\s*(?:[-*+]|\d+[.)])\s")
_TABLE_ROW = re.compile(r"[ \t>]*\|")
_TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[-|: \t>]+")
_ESCAPE_OR_PIPE = re.compile(r"\\.|\|")


class TemplateFault(ValueError):
    pass


@dataclass(frozen=True)
class Slot:
    """One placeholder. `members` step into an object, as in `{payload.title}`."""

    name: str
    members: tuple[str, ...] = ()
    layout: str = ""
    filters: tuple[str, ...] = ()

    def __str__(self) -> str:
        address = ".".join((self.name, *self.members)) + (f":{self.layout}" if self.layout else "")
        return "{" + "|".join((address, *self.filters)) + "}"

    def value(self, values: Mapping[str, Any]) -> Any:
        """The formatted, filtered value, or None where it is absent."""
        value = values.get(self.name)
        for member in self.members:
            value = value.get(member) if isinstance(value, dict) else None
        if is_blank(value):
            return None
        if self.layout:
            value = _formatted(value, self.layout)
        for each in self.filters:
            name, _, argument = each.partition(":")
            value = FILTERS[name](value, *([int(argument)] if argument else []))
        return None if is_blank(value) else value


def is_blank(value: Any) -> bool:
    """A blank property counts as absent."""
    if isinstance(value, str):
        return not value.strip()
    if isinstance(value, list):
        return all(item is None for item in value)
    return value is None or value == {}


def as_text(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(as_text(item) for item in value)
    if isinstance(value, dict):
        return f"```json\n{json.dumps(value, ensure_ascii=False, indent=2)}\n```"
    return value if isinstance(value, str) else json.dumps(value)


def as_link(value: Any) -> Any:
    if isinstance(value, list):
        return [as_link(item) for item in value]
    text = as_text(value).strip()
    return text if text.startswith("[[") and text.endswith("]]") else f"[[{text}]]"


def _unlinked(value: Any) -> Any:
    if isinstance(value, list):
        return [_unlinked(item) for item in value]
    found = re.fullmatch(r"\[\[([^|#]*).*\]\]", as_text(value), re.DOTALL)
    return found[1].rpartition("/")[2] if found else value


def _bullets(value: Any) -> str:
    items = map(as_text, value) if isinstance(value, list) else as_text(value).splitlines()
    lines = (item.replace("\n", "\n  ") for item in items if item.strip())
    return "\n".join(line if _BULLET.match(line) else f"- {line}" for line in lines)


def _words(value: Any, count: int = 8) -> str:
    return "" if isinstance(value, dict) else " ".join(as_text(value).split()[:count])


def _cut(value: Any, length: int = 80) -> str:
    return as_text(value)[:length].rstrip("- ")


FILTERS: dict[str, Callable[..., Any]] = {
    "slug": lambda value: names.slug(as_text(value)),
    "lower": lambda value: as_text(value).lower(),
    "line": lambda value: " ".join(as_text(value).split()),
    "words": _words,
    "cut": _cut,
    "link": as_link,
    "unlink": _unlinked,
    "bullets": _bullets,
    "quote": lambda value: "\n".join(f"> {line}".rstrip() for line in as_text(value).splitlines()),
}
FILTERS_WITH_NUMBER = ("words", "cut")


def _formatted(value: Any, layout: str) -> Any:
    if isinstance(value, int):
        return str(value).zfill(len(layout))
    try:
        return format_moment(datetime.fromisoformat(as_text(value)), layout)
    except ValueError:  # an old note's property can hold anything
        return value


@lru_cache(maxsize=1024)
def parse_template(template: str) -> tuple[str | Slot, ...]:
    parts: list[str | Slot] = []
    position = 0
    for found in _PIECE.finditer(template):
        parts.append(template[position : found.start()])
        position = found.end()
        if found[0] in ("{{", "}}"):
            parts.append(found[0][0])
        elif found[1] is None or not found[1].strip():
            raise TemplateFault(f"a stray {found[0]} (write {{{{ and }}}} for braces)")
        else:
            address, *filters = (piece.strip() for piece in found[1].split("|"))
            dotted, _, layout = address.partition(":")
            name, *members = dotted.strip().split(".")
            parts.append(Slot(name, tuple(members), layout, tuple(filters)))
    return tuple(part for part in (*parts, template[position:]) if part != "")


def slots_of(template: str) -> list[Slot]:
    return [part for part in parse_template(template) if isinstance(part, Slot)]


def render_text(
    template: str, values: Mapping[str, Any], spell: Callable[[Any], str] = as_text
) -> str | None:
    """The filled template, or None if any of its values is absent."""
    pieces = []
    for part in parse_template(template):
        if isinstance(part, str):
            pieces.append(part)
        elif (value := part.value(values)) is not None:
            pieces.append(spell(value))
        else:
            return None
    return "".join(pieces)


def render_first(templates: Iterable[str], values: Mapping[str, Any]) -> Any:
    """The first template that can be filled. A lone placeholder keeps its value's type."""
    for template in templates:
        match parse_template(template):
            case (Slot() as slot,):
                value = slot.value(values)
            case _:
                value = render_text(template, values)
        if value is not None:
            return value
    return None


def _as_cell(value: Any) -> str:
    """`value` as text that neither ends a table's cell nor leaves its row."""
    text = re.sub(r"\r\n?|\n", "<br>", as_text(value).strip("\r\n"))
    text = _ESCAPE_OR_PIPE.sub(lambda found: "\\|" if found[0] == "|" else found[0], text)
    # A last backslash would escape the pipe that ends the cell.
    return f"{text} " if text.endswith("\\") else text


def _body_lines(paragraph: str, values: Mapping[str, Any]) -> Iterator[str | None]:
    lines = paragraph.split("\n")
    # A row may lack its outer pipes, and is then known by the rule under the table's header.
    rules = (number for number, line in enumerate(lines) if _TABLE_RULE.fullmatch(line))
    header = next(rules, len(lines) + 1) - 1
    for number, line in enumerate(lines):
        has_cells = any(isinstance(part, str) and "|" in part for part in parse_template(line))
        if _TABLE_ROW.match(line) or (number >= header and has_cells):
            yield render_text(line, values, _as_cell)
        else:
            yield _body_line(line, values)


def _body_line(line: str, values: Mapping[str, Any]) -> str | None:
    text, bullet = render_text(line, values), _BULLET.match(line)
    if text and bullet:  # a value of several lines stays inside its list item
        return re.sub(r"\n(?=[^\r\n])", "\n" + " " * len(bullet[0]), text)
    return text


def render_body(template: str, values: Mapping[str, Any]) -> str:
    """Fill a body. A line with an absent value is left out; so is a paragraph with only such."""
    paragraphs = []
    for paragraph in re.split(r"\n{2,}", template.strip("\n")):
        slots = slots_of(paragraph)
        if not slots or any(slot.value(values) is not None for slot in slots):
            lines = _body_lines(paragraph, values)
            paragraphs.append("\n".join(line for line in lines if line is not None))
    ended = [text if text.endswith("\n") else text + "\n" for text in paragraphs if text]
    return "\n".join(ended)
