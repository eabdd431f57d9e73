"""Where a body's code, math, HTML, comments, Markdown links and blocks lie, from pyromark."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import pyromark

from notewright.markdown._links import WIKILINK, Link, markdown_link

Span = tuple[int, int]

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


@dataclass
class Layout:
    """Every list is in the note's order. `inert` is code, math and HTML, where nothing counts."""

    inert: list[Span] = field(default_factory=list)
    inline: set[Span] = field(default_factory=set)
    code: list[Span] = field(default_factory=list)
    comments: list[Span] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    headings: list[tuple[int, int, int]] = field(default_factory=list)
    items: list[Span] = field(default_factory=list)
    #: The blocks that nothing else holds.
    sections: list[Span] = field(default_factory=list)
    #: The end of each run of text that starts with `#`, by its start. An escape ends a run.
    hash_runs: dict[int, int] = field(default_factory=dict)


_NO_MARKUP = Layout()


def covers(spans: Sequence[Span], position: int) -> bool:
    """Whether `position` lies in one of `spans`, which are sorted and apart."""
    index = bisect_right(spans, (position + 1,))
    return index > 0 and position < spans[index - 1][1]


def lay_out_markup(text: str, body_start: int) -> Layout:
    """Only the code, math, HTML and links. It parses just the stretch that can hold any."""
    signs = [sign for sign in _SIGNS_OF_MARKUP if text.find(sign, body_start) >= 0]
    if not signs:
        return _NO_MARKUP
    start = min(text.find(sign, body_start) for sign in signs)
    # An unindented line after a blank one is read alike whatever came before.
    gap = "\n\r\n" if "\r" in text else "\n\n"
    while (start := text.rfind(gap, body_start, start)) >= 0 and text[start + len(gap)].isspace():
        pass
    start = start + len(gap) if start >= 0 and "%%" not in text else body_start
    blank = text.find(gap, max(map(text.rfind, signs)))
    end = blank + len(gap) if blank >= 0 else len(text)
    layout = lay_out(text[:end], start)
    is_unclosed = blank >= 0 and layout.inert and layout.inert[-1][1] > end - len(gap) + 1
    return lay_out(text, start) if is_unclosed else layout


def lay_out(text: str, body_start: int) -> Layout:
    layout, body = Layout(), text[body_start:]
    if "$" in body:
        body = _without_false_math(body)
    offset = _character_offsets(body, body_start)
    events = _events(body)
    depth, last = 0, {"end": 0}
    opened: list[tuple[Any, Any]] = []
    for event, span in events:
        if type(event) is str:
            pass
        elif "Text" in event:
            if "#" in event["Text"]:
                _add_hash_runs(layout, text, offset(span["start"]), offset(span["end"]))
        elif "End" in event:
            depth -= 1
            if event["End"] in ("Link", "Image"):
                detail, opening = opened.pop()
                if detail["link_type"] == "Inline" and len(opened) < _DEEPEST_LINK:
                    label_end = span["start"] if last is opening else last["end"]
                    places = map(offset, (span["start"], label_end, span["end"]))
                    layout.links += _inline_link(text, detail["dest_url"], *places)
        elif "Start" in event:
            kind, detail = event["Start"], event
            if type(kind) is not str:
                kind, detail = kind.popitem()
            if depth == 0:
                layout.sections.append((offset(span["start"]), offset(span["end"])))
            depth += 1
            if kind == "Item":
                layout.items.append((offset(span["start"]), offset(span["end"])))
            elif kind == "Heading" and depth == 1:
                layout.headings.append((*layout.sections[-1], int(detail["level"][1])))
            elif kind in ("Link", "Image"):
                opened.append((detail, span))
            elif kind in ("CodeBlock", "HtmlBlock"):
                _add_inert(layout, text, kind, (offset(span["start"]), offset(span["end"])))
        elif (kind := next(iter(event))) in _INLINE:
            _add_inert(layout, text, kind, (offset(span["start"]), offset(span["end"])))
        last = span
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


def _events(body: str) -> Any:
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
    for event, span in _events(data.decode()):
        start, end = span["start"], span["end"]
        is_false = type(event) is dict and "InlineMath" in event and data[end : end + 1].isdigit()
        # A letter in a link's destination would change where it leads.
        if is_false and not _IN_DESTINATION.search(data, max(start - 255, 0), start):
            yield start


def _add_hash_runs(layout: Layout, text: str, start: int, end: int) -> None:
    if text[start - 1 : start] == "\\":  # pyromark leaves out the backslash that starts a run
        start -= 1
    starts = [start, *(escape.end() for escape in _ESCAPE.finditer(text, start, end))]
    for position in starts:
        if text.startswith("#", position):
            layout.hash_runs[position] = end


def _add_inert(layout: Layout, text: str, kind: str, span: Span) -> None:
    if kind == "InlineMath" and text[span[1] : span[1] + 1].isdigit():
        return  # two prices, as in $5-$10
    layout.inert.append(span)
    if kind in _INLINE:
        layout.inline.add(span)
    if kind in ("Code", "CodeBlock"):
        layout.code.append(span)


def _inline_link(text: str, url: str, start: int, label_end: int, end: int) -> list[Link]:
    embed = text[start] == "!"
    label = text[start + 1 + embed : text.find("](", label_end)]
    link = markdown_link(url, label, embed, start, end)
    return [link] if link else []


def _add_fenced(layout: Layout, text: str, body_start: int) -> None:
    """Blocks between `%%` or `$$`, which Obsidian lets run across blank lines and lists."""
    marks = [m for m in _FENCE.finditer(text, body_start) if not covers(layout.inert, m.start())]
    following: dict[str, int] = {}
    closers = {}
    for mark in reversed(marks):
        closers[mark.start()] = following.get(mark[0])
        following[mark[0]] = mark.end()
    math, position = [], 0
    for mark in marks:
        start, end = mark.start(), closers[mark.start()]
        if start < position:
            continue
        if _starts_line(text, start, body_start):
            if mark[0] == "%%":
                position = end or len(text)
                if text.find("\n", start, position) >= 0:
                    layout.comments.append((start, position))
            elif end:
                position = end
                math.append((start, end))
        elif end and mark[0] == "%%" and not _BLANK_LINE.search(text, start, end):
            position = end
    if math:
        layout.inert = sorted(math + [each for each in layout.inert if not covers(math, each[0])])


def _starts_line(text: str, position: int, body_start: int) -> bool:
    while position > body_start and text[position - 1] in " \t>":
        position -= 1
    return position == body_start or text[position - 1] == "\n"


def _character_offsets(body: str, base: int) -> Callable[[int], int]:
    """Turns pyromark's UTF-8 offsets into offsets of the note's text."""
    if body.isascii():
        return base.__add__
    data, step = body.encode(), 256
    leads = data.translate(_LEAD_BYTES)
    counts = [base]
    for start in range(0, len(data), step):
        counts.append(counts[-1] + leads.count(1, start, start + step))
    return lambda byte: counts[byte // step] + leads.count(1, byte - byte % step, byte)


# 1 for each byte that starts a character.
_LEAD_BYTES = bytes(not 0x80 <= byte < 0xC0 for byte in range(256))
