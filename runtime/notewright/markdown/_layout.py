"""Where a body's code, math, HTML, comments, Markdown links and blocks lie, from pyromark."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeAlias

import pyromark

from notewright.markdown._links import WIKILINK, Link, markdown_link
from notewright.markdown._splice import Span, covers

if TYPE_CHECKING:
    from pyromark.event import Range  # only types, and slow to import

#: A name, or a map from one name to its details. pyromark's own type for it is a union of
#: TypedDicts, which a type checker cannot tell apart by their keys.
_Event: TypeAlias = Any

_OPTIONS = (
    pyromark.Options.ENABLE_TABLES
    | pyromark.Options.ENABLE_MATH
    | pyromark.Options.ENABLE_FOOTNOTES
)
_INLINE = frozenset(("Code", "InlineMath", "DisplayMath", "InlineHtml"))
_SIGNS_OF_MARKUP = ("`", "~~~", "$", "<", "](", "    ", "\t")
_DEEPEST_LINK = 4  # images nest without end, and each label repeats all that it holds
_FENCE = re.compile(r"%%|\$\$")
_ESCAPE = re.compile(r"\\[!-/:-@\[-`{-~]")
_LINK_LABEL = re.compile(r"\[[^\[\]\n]*+\](?=\()")
_IN_DESTINATION = re.compile(rb"\]\([^\s)]*+\Z")
_PRICE_AFTER_SIGN = re.compile(r"\S\$\d")
_MOST_PARSES = 8  # each halves a run of prices
_BLANK_LINE = re.compile(r"\n[ \t\r>]*\n")
_LONGEST_DESTINATION = 255
# 1 for each byte that starts a character.
_LEAD_BYTES = bytes(not 0x80 <= byte < 0xC0 for byte in range(256))
_BYTES_PER_COUNT = 256


@dataclass
class Layout:
    """Every list is in the note's order. `inert` is code, math and HTML, where nothing counts."""

    inert: list[Span] = field(default_factory=list)
    #: Those of `inert` that lie within a paragraph.
    inline: set[Span] = field(default_factory=set)
    code: list[Span] = field(default_factory=list)
    comments: list[Span] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    #: The start, the end and the level of each.
    headings: list[tuple[int, int, int]] = field(default_factory=list)
    items: list[Span] = field(default_factory=list)
    #: The blocks that nothing else holds.
    sections: list[Span] = field(default_factory=list)
    #: The end of each run of text that starts with `#`, by its start. An escape ends a run.
    hash_runs: dict[int, int] = field(default_factory=dict)


_NO_MARKUP = Layout()


def lay_out_markup(text: str, body_start: int) -> Layout:
    """Only the code, math, HTML and links. It parses just the stretch that can hold any."""
    signs = [sign for sign in _SIGNS_OF_MARKUP if text.find(sign, body_start) >= 0]
    if not signs:
        return _NO_MARKUP
    first_sign = min(text.find(sign, body_start) for sign in signs)
    last_sign = max(map(text.rfind, signs))
    gap = "\n\r\n" if "\r" in text else "\n\n"
    # A comment can have opened anywhere above.
    start = body_start if "%%" in text else _fresh_start(text, gap, body_start, first_sign)
    gap_below = text.find(gap, last_sign)
    if gap_below < 0:
        return lay_out(text, start)
    layout = lay_out(text[: gap_below + len(gap)], start)
    is_unclosed = layout.inert and layout.inert[-1][1] > gap_below + 1
    return lay_out(text, start) if is_unclosed else layout


def lay_out(text: str, body_start: int) -> Layout:
    """All of the layout of what follows `body_start`."""
    body = text[body_start:]
    if "$" in body:
        body = _without_false_math(body)
    layout = _Reader(text, _character_offsets(body, body_start)).read(_events(body))
    if "%%" in body or "$$" in body:
        _add_fenced(layout, text, body_start)
    return layout


def definitions(text: str, body_start: int) -> Iterator[Link]:
    """The `[label]: target` lines that lead into the vault."""
    body = text[body_start:]
    offset = _character_offsets(body, body_start)
    for found in pyromark.reference_definitions(body, options=_OPTIONS).values():
        start, end = offset(found["span"]["start"]), offset(found["span"]["end"])
        label = text[start + 1 : text.find("]:", start)]
        link = markdown_link(found["dest"], label, False, start, end)
        if link and not link.target.startswith("[["):
            yield link


def _fresh_start(text: str, gap: str, body_start: int, position: int) -> int:
    """The last unindented line after a blank one, which is read alike whatever came before."""
    while True:
        position = text.rfind(gap, body_start, position)
        if position < 0:
            return body_start
        if not text[position + len(gap)].isspace():
            return position + len(gap)


class _Reader:
    """Turns pyromark's events into a layout. `offset` gives a byte's place in `text`."""

    def __init__(self, text: str, offset: Callable[[int], int]) -> None:
        self.text = text
        self.offset = offset
        self.layout = Layout()
        self.open_links: list[tuple[_Event, Range]] = []

    def read(self, events: Iterable[tuple[_Event, Range]]) -> Layout:
        depth = 0
        previous: Range = {"start": 0, "end": 0}
        for event, place in events:
            if type(event) is str:  # a line break or a rule
                pass
            elif "Text" in event:
                if "#" in event["Text"]:
                    self.add_hash_runs(*self.span(place))
            elif "End" in event:
                depth -= 1
                if event["End"] in ("Link", "Image"):
                    self.close_link(place, previous)
            elif "Start" in event:
                self.open(event["Start"], place, depth)
                depth += 1
            else:
                kind = next(iter(event))
                if kind in _INLINE:
                    self.add_inert(kind, self.span(place))
            previous = place
        return self.layout

    def span(self, place: Range) -> Span:
        return self.offset(place["start"]), self.offset(place["end"])

    def open(self, tag: _Event, place: Range, depth: int) -> None:
        kind = tag if type(tag) is str else next(iter(tag))
        if depth == 0:
            self.layout.sections.append(self.span(place))
        if kind == "Item":
            self.layout.items.append(self.span(place))
        elif kind == "Heading" and depth == 0:
            level = int(tag[kind]["level"].removeprefix("H"))
            self.layout.headings.append((*self.span(place), level))
        elif kind in ("Link", "Image"):
            self.open_links.append((tag[kind], place))
        elif kind in ("CodeBlock", "HtmlBlock"):
            self.add_inert(kind, self.span(place))

    def close_link(self, place: Range, previous: Range) -> None:
        details, opening = self.open_links.pop()
        if details["link_type"] != "Inline" or len(self.open_links) >= _DEEPEST_LINK:
            return
        start, end = self.span(place)
        has_label = previous is not opening
        last_of_label = self.offset(previous["end"]) if has_label else start
        embed = self.text[start] == "!"
        label_start = start + len("![" if embed else "[")
        label = self.text[label_start : self.text.find("](", last_of_label)]
        link = markdown_link(details["dest_url"], label, embed, start, end)
        if link:
            self.layout.links.append(link)

    def add_hash_runs(self, start: int, end: int) -> None:
        text = self.text
        if text[start - 1 : start] == "\\":  # pyromark leaves out the backslash that starts a run
            start -= 1
        after_escapes = [escape.end() for escape in _ESCAPE.finditer(text, start, end)]
        for position in (start, *after_escapes):
            if text.startswith("#", position):
                self.layout.hash_runs[position] = end

    def add_inert(self, kind: str, span: Span) -> None:
        end = span[1]
        if kind == "InlineMath" and self.text[end : end + 1].isdigit():
            return  # two prices, as in $5-$10
        self.layout.inert.append(span)
        if kind in _INLINE:
            self.layout.inline.add(span)
        if kind in ("Code", "CodeBlock"):
            self.layout.code.append(span)


def _events(body: str) -> Iterable[tuple[_Event, Range]]:
    return pyromark.events_with_range(body, options=_OPTIONS, merge_text=True)


def _without_false_math(body: str) -> str:
    """`body` with a letter for each `$` that opens math for pyromark, and not for Obsidian.

    Such math would swallow the links between two prices.
    """
    body = WIKILINK.sub(lambda link: link[0].replace("$", "S"), body)
    body = _LINK_LABEL.sub(_without_lone_dollar, body)
    if not _PRICE_AFTER_SIGN.search(body):
        return body
    data = bytearray(body.encode())
    for _ in range(_MOST_PARSES):
        openings = list(_openings_closed_by_a_price(bytes(data)))
        if not openings:
            break
        for position in openings:
            data[position] = ord("S")
    return data.decode()


def _without_lone_dollar(label: re.Match[str]) -> str:
    """Math that opens in a link's label must close there."""
    return label[0].replace("$", "S") if label[0].count("$") == 1 else label[0]


def _openings_closed_by_a_price(data: bytes) -> Iterator[int]:
    for event, place in _events(data.decode()):
        start, end = place["start"], place["end"]
        is_math = type(event) is dict and "InlineMath" in event
        if not (is_math and data[end : end + 1].isdigit()):
            continue
        # A letter in a link's destination would change where it leads.
        if not _IN_DESTINATION.search(data, max(start - _LONGEST_DESTINATION, 0), start):
            yield start


def _add_fenced(layout: Layout, text: str, body_start: int) -> None:
    """Blocks between `%%` or `$$`, which Obsidian lets run across blank lines and lists."""
    math = []
    reached = 0
    for fence, start, end in _fences(text, body_start, layout.inert):
        if start < reached:
            continue
        if not _starts_line(text, start, body_start):
            # Within a line, a comment ends with its paragraph.
            if fence == "%%" and end and not _BLANK_LINE.search(text, start, end):
                reached = end
        elif fence == "%%":
            reached = end or len(text)
            if text.find("\n", start, reached) >= 0:
                layout.comments.append((start, reached))
        elif end:
            reached = end
            math.append((start, end))
    if math:
        outside_math = [span for span in layout.inert if not covers(math, span[0])]
        layout.inert = sorted(math + outside_math)


def _fences(text: str, body_start: int, inert: list[Span]) -> list[tuple[str, int, int | None]]:
    """Each `%%` or `$$` that counts, its start, and the end of the next one like it."""
    fences = []
    next_end: dict[str, int] = {}
    for mark in reversed(list(_FENCE.finditer(text, body_start))):
        if not covers(inert, mark.start()):
            fences.append((mark[0], mark.start(), next_end.get(mark[0])))
            next_end[mark[0]] = mark.end()
    return fences[::-1]


def _starts_line(text: str, position: int, body_start: int) -> bool:
    while position > body_start and text[position - 1] in " \t>":
        position -= 1
    return position == body_start or text[position - 1] == "\n"


def _character_offsets(body: str, base: int) -> Callable[[int], int]:
    """Turns pyromark's UTF-8 offsets into offsets of the note's text, where `body` is at `base`."""
    if body.isascii():
        return base.__add__
    leads = body.encode().translate(_LEAD_BYTES)
    counts = [base]
    for start in range(0, len(leads), _BYTES_PER_COUNT):
        counts.append(counts[-1] + leads.count(1, start, start + _BYTES_PER_COUNT))

    def offset(byte: int) -> int:
        counted, rest = divmod(byte, _BYTES_PER_COUNT)
        return counts[counted] + leads.count(1, byte - rest, byte)

    return offset
