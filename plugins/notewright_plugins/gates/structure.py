"""The gates `bullets` and `opening_callout`: the shape of a note's body."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any, ClassVar

from notewright.markdown import WIKILINK, Note, covers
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
        if line[0].strip() and not (covers(headings, start) or covers(markdown.comments, start)):
            yield start, line[0]


class Bullets(Gate):
    def check(self, draft: Draft) -> Iterator[Finding]:
        is_in_list = False
        lines = [*_content_lines(draft.note), (0, "")]
        for (start, line), (_, following) in pairwise(lines):
            if _STRUCTURE.match(line):
                is_in_list |= line.lstrip()[0] not in ">|"
            elif not (is_in_list and line.startswith(("  ", "\t"))):
                is_in_list = False
                if _LABEL.fullmatch(line) and _STRUCTURE.match(following):
                    continue
                if any(char.isalnum() for char in _NO_PROSE.sub("", WIKILINK.sub("", line))):
                    remedy = 'write one point a line, each starting with "- "'
                    end = start + len(line)
                    yield Finding("paragraph", "this is a paragraph", remedy, start, end)

    def offending_body(self, options: Mapping[str, Any]) -> str:
        return "\nThis is a paragraph of prose.\n"


class OpeningCallout(Gate):
    options_schema: ClassVar[Mapping[str, Any]] = {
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
        opening = _CALLOUT.match(next(_content_lines(draft.note), (0, ""))[1])
        if not (opening and opening[1].lower() in types):
            remedy = f'put "> [!{types[0]}]" first, below the title'
            yield Finding("missing", f"it does not open with a {types[0]} callout", remedy)


@hookimpl
def notewright_gates() -> Mapping[str, Gate]:
    return {"bullets": Bullets(), "opening_callout": OpeningCallout()}
