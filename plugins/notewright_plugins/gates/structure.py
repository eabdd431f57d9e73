"""The gates `bullets` and `opening_callout`: the shape of a note's body."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import ClassVar

from notewright.markdown import WIKILINK, Note, covers
from notewright.model import Json, Schema
from notewright.plugin import Draft, Finding, Gate, hookimpl

_LINE = re.compile(r"[^\n]+")
# A list item, what is indented under one, a callout or quotation, a table row, or a footnote.
_STRUCTURE = re.compile(r"[ \t]{0,3}(?:(?:[-*+]|\d{1,9}[.)])(?:[ \t]|\r?$)|[>|]|\[\^)")
_NO_PROSE = re.compile(r"%%[^%]*+%%|(?<!\S)[#^][^\s#]++")
# A few words that head a list, such as "Found:" or "**Found**".
_LABEL = re.compile(r"(?:[^:.\n]{1,40}:|\*\*[^*.\n]{1,40}\*\*:?)[ \t\r]*")
_CALLOUT = re.compile(r" {0,3}>[ \t]*\[!([\w-]+)\]")


def _content_lines(note: Note) -> Iterator[tuple[int, str]]:
    """Each line outside headings and comments, by its start. Code and HTML are blanked."""
    markdown = note.markdown
    headings = [(heading.start, heading.end) for heading in markdown.headings]
    for line in _LINE.finditer(markdown.prose, note.body_start):
        start = line.start()
        if not line[0].strip():
            continue
        if not covers(headings, start) and not covers(markdown.comments, start):
            yield start, line[0]


def _has_prose(line: str) -> bool:
    """Whether any word is left without the line's links, comments, tags and block ids."""
    rest = _NO_PROSE.sub("", WIKILINK.sub("", line))
    return any(character.isalnum() for character in rest)


class Bullets(Gate):
    """Refuses paragraphs. Lists, callouts, tables, headings and code pass."""

    def check(self, draft: Draft) -> Iterator[Finding]:
        is_in_list = False
        lines = [*_content_lines(draft.note), (0, "")]
        for (start, line), (_, following) in pairwise(lines):
            if _STRUCTURE.match(line):
                if not line.lstrip().startswith((">", "|")):
                    is_in_list = True
                continue
            if is_in_list and line.startswith(("  ", "\t")):
                continue
            is_in_list = False
            heads_a_list = _LABEL.fullmatch(line) and _STRUCTURE.match(following)
            if not heads_a_list and _has_prose(line):
                remedy = 'write one point a line, each starting with "- "'
                yield Finding("paragraph", "this is a paragraph", remedy, start, start + len(line))

    def offending_body(self, options: Mapping[str, Json]) -> str:
        return "\nThis is a paragraph of prose.\n"


class OpeningCallout(Gate):
    """Refuses a note whose first line below its headings is not a callout of the given types."""

    options_schema: ClassVar[Schema] = {
        "type": "object",
        "properties": {
            "types": {
                "type": "array",
                "items": {"type": "string"},
                "minItems": 1,
                "description": "The callouts that will do; summary by default.",
            }
        },
        "additionalProperties": False,
    }

    def check(self, draft: Draft) -> Iterator[Finding]:
        types = [each.lower() for each in draft.options.get("types", ["summary"])]
        _, first_line = next(_content_lines(draft.note), (0, ""))
        opening = _CALLOUT.match(first_line)
        if not (opening and opening[1].lower() in types):
            remedy = f'put "> [!{types[0]}]" first, below the title'
            yield Finding("missing", f"it does not open with a {types[0]} callout", remedy)


@hookimpl
def notewright_gates() -> Mapping[str, Gate]:
    """Offer this module's gates."""
    return {"bullets": Bullets(), "opening_callout": OpeningCallout()}
