"""Asides: the lines of a body that stand beside its text.

They are footnotes, link definitions, comments, rules and other plugins' data.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Literal
from weakref import WeakKeyDictionary

from notewright.markdown import Note, covers, fold, line_start, next_line
from notewright_plugins.sections import plugin_data

#: A region runs from a comment such as `%% Begin Waypoint %%` to the one that ends it.
Kind = Literal["definition", "comment", "rule", "region", "data"]

#: A horizontal rule, with its line end.
RULE = re.compile(r" ?([-*_])(?:[ \t]*+\1){2,}+[ \t\r]*+(?:\n|\Z)")

_CANDIDATE = re.compile(r"\n(?: {0,3}\[[^\[\]\n]++\]:| ?(?:%%|<!--|([-*_])[ \t]*+\1[ \t]*+\1))")
_FOOTNOTE = re.compile(
    r"""
    [ ]*\[(\^[^\[\]\n]++)\]:.*+\n?
    (?:
        (?:[ \t\r]*+\n)*+ (?:[ ]{2}|[ ]?\t) (?![ ]?\[\^[^\]\n]++\]:) [ \t]*+\S.*+\n?  # indented
      | (?![ ]{0,3}(?:                      # or run on, unless the line opens another block
            \[[^\]\n]++\]: | %% | <!-- | ``` | ~~~ | > | (?:[-*+]|\d+[.)])[ \t] | [-*_]{3}
        )) [ ]?\S.*+\n?
    )*+
    """,
    re.VERBOSE,
)
_LINK_DEFINITION = re.compile(
    r"""
    [ ]*\[([^\[\]\n]++)\]: [ \t]*+(?:\r?\n[ \t]*+)? (<[^<>\n]*+>|\[\[[^\]\n]++\]\]|\S++)
    (?: [ \t]*+(?:\r?\n[ \t]*+)? (?:".*"|'.*'|\(.*\)) )?  # a title
    [ \t\r]*+(?:\n|\Z)
    """,
    re.VERBOSE,
)
_HTML_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_ONLY_COMMENTS = re.compile(r"(?:[ \t]*+(?>%%.*?%%|<!--.*?-->))*+[ \t\r]*+(?:\n|\Z)")
_BEGINS = re.compile(r"^(?:begin|start)(?![a-z])|(?<![a-z])(?:begin|start)$")
_ENDS = re.compile(r"^/|^(?:end|stop)(?![a-z])|(?<![a-z])(?:end|stop)$")
_LONGEST_MARKER = 200
_START = attrgetter("start")


@dataclass(frozen=True)
class Aside:
    """Whole lines that are no part of the text.

    `name` is a definition's label (`^1`), or what a region or data is called.
    """

    kind: Kind
    start: int
    end: int
    name: str = ""

    def source(self, note: Note) -> str:
        """Its lines, from the note that it was found in."""
        return note.text[self.start : self.end]


# One edit asks for a note's asides many times. They are kept for as long as the note is.
_scanned: WeakKeyDictionary[Note, list[Aside]] = WeakKeyDictionary()


def asides_of(note: Note) -> list[Aside]:
    """The note's asides, in order and apart. Only `asides_between` gives regions and archives."""
    if note not in _scanned:
        _scanned[note] = list(_scan(note))
    return _scanned[note]


def asides_between(note: Note, start: int, end: int) -> list[Aside]:
    """Those that start in the range. A region or an archive is one, if the range has all of it."""
    every = asides_of(note)
    first = bisect_left(every, start, key=_START)
    last = bisect_left(every, end, key=_START)
    found = every[first:last]
    if found:  # an archive opens with a rule
        found = _with_archive(note, found, start, end)
    return _with_regions(note, found)


def trailing(note: Note, asides: Sequence[Aside], end: int) -> list[Aside]:
    """Those of `asides` that no text follows before `end`."""
    count = len(asides)
    while count and not note.text[asides[count - 1].end : end].strip():
        count -= 1
        end = asides[count].start
    return list(asides[count:])


def label_of(text: str) -> str:
    """A footnote's or a link's label, as Markdown compares them."""
    return " ".join(fold(text).split())


def _scan(note: Note) -> Iterator[Aside]:
    position = note.body_start
    for name, (start, end) in plugin_data.excalidraw_parts(note).items():
        yield from _scan_range(note, position, start)
        yield Aside("data", start, end, name)
        position = end
    yield from _scan_range(note, position, len(note.text))


def _scan_range(note: Note, start: int, end: int) -> Iterator[Aside]:
    reached = start
    # A pattern that starts with a line end is searched for many times faster than one with `^`.
    for candidate in _CANDIDATE.finditer("\n" + note.text[start:end]):
        position = start + candidate.start()
        if position < reached or covers(note.markdown.code, position):
            continue
        headings = note.markdown.headings
        above = bisect_left(headings, position + 1, key=_START)
        if above and position < headings[above - 1].end:  # it is a heading's underline
            continue
        limit = min(headings[above].start, end) if above < len(headings) else end
        opens_block = position == reached or _opens_block(note, position, above)
        aside = _aside_at(note, position, limit, opens_block=opens_block)
        if aside:
            reached = aside.end
            yield aside


def _opens_block(note: Note, position: int, headings_above: int) -> bool:
    """Whether the line at `position` carries on no paragraph."""
    if headings_above and note.markdown.headings[headings_above - 1].end == position:
        return True
    above = note.text[line_start(note.text, position - 1) : position].strip()
    return above in ("", "```", "~~~")


def _aside_at(note: Note, start: int, limit: int, *, opens_block: bool) -> Aside | None:
    text = note.text
    if covers(note.markdown.comments, start) and covers(note.markdown.comments, start - 1):
        return None
    if rule := RULE.match(text, start, limit):
        return Aside("rule", start, rule.end())
    if footnote := _FOOTNOTE.match(text, start, limit):
        return Aside("definition", start, footnote.end(), label_of(footnote[1]))
    if link := _LINK_DEFINITION.match(text, start, limit):
        # Inside a paragraph, `[Ann]: yes` is a line of a transcript.
        if opens_block or "://" in link[2]:
            return Aside("definition", start, link.end(), label_of(link[1]))
        return None
    end = _comment_end(note, start, limit)
    if end is None:
        return None
    if plugin_data.KANBAN_SETTINGS.match(text, start):
        return Aside("data", start, end, "settings")
    return Aside("comment", start, end)


def _comment_end(note: Note, start: int, limit: int) -> int | None:
    """The end of the lines at `start`, if they hold comments and nothing else."""
    text, comments = note.text, note.markdown.comments
    position = start + 1 if text[start] == " " else start
    index = bisect_left(comments, (position,))
    if index < len(comments) and comments[index][0] == position:
        position = min(comments[index][1], limit)
    elif html := _HTML_COMMENT.match(text, position, limit):
        position = html.end()
    if position == limit:
        return position
    rest = _ONLY_COMMENTS.match(text, position, limit)
    return min(next_line(text, position), limit) if rest else None


def _with_archive(note: Note, asides: list[Aside], start: int, end: int) -> list[Aside]:
    """`asides`, with one for a board's archive in the place of those that lie in it."""
    opening = plugin_data.kanban_archive(note, start, end)
    if opening is None:
        return asides
    archive_start, cards_start = opening
    above = [aside for aside in asides if aside.end <= archive_start]
    among_cards = [aside for aside in asides if aside.start >= cards_start]
    below = trailing(note, among_cards, end)
    limit = below[0].start if below else end
    archive = note.text[archive_start:limit].rstrip()
    archive_end = next_line(note.text, archive_start + len(archive))
    return [*above, Aside("data", archive_start, archive_end, "archive"), *below]


def _with_regions(note: Note, asides: Sequence[Aside]) -> list[Aside]:
    """`asides`, with one region in the place of two matching comments and all between them."""
    found: list[Aside] = []
    opened: dict[str, Aside] = {}
    for aside in asides:
        found.append(aside)
        if aside.kind == "data":  # it stays a thing of its own
            opened.clear()
        if aside.kind != "comment" or aside.end - aside.start > _LONGEST_MARKER:
            continue
        words = fold(aside.source(note)).strip("%<!-> \t\r\n")
        closes = _ENDS.search(words) is not None
        keyword = _ENDS if closes else _BEGINS
        name = keyword.sub("", words, count=1).strip(" :_-")
        if not closes:
            opened[name] = aside
        elif name in opened:
            start = opened.pop(name).start
            while found and found[-1].start >= start:
                found.pop()
            if found:  # two regions may overlap
                start = max(start, found[-1].end)
            found.append(Aside("region", start, aside.end, name))
    return found
