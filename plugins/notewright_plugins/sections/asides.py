"""Asides: the lines of a body that stand beside its text.

They are footnotes, link definitions, comments, rules and other plugins' data.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import TYPE_CHECKING, Literal

from notewright.markdown import covers, fold, line_start, next_line
from notewright_plugins.sections import plugin_data

if TYPE_CHECKING:
    from notewright.markdown import Note

#: A region runs from a comment such as `%% Begin Waypoint %%` to the one that ends it.
Kind = Literal["definition", "comment", "rule", "region", "data"]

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


@dataclass(frozen=True)
class Aside:
    """Whole lines. `name` is a definition's label (`^1`), or what a region or data is called."""

    kind: Kind
    start: int
    end: int
    name: str = ""

    def source(self, note: Note) -> str:
        return note.text[self.start : self.end]


def asides_of(note: Note) -> list[Aside]:
    """In order, and apart. Regions and a board's archive come only from `asides_between`."""
    if asides_of not in note.readings:
        note.readings[asides_of] = list(_scan(note))
    found: list[Aside] = note.readings[asides_of]
    return found


def asides_between(note: Note, start: int, end: int) -> list[Aside]:
    """Those that start in the range. A region or an archive is one, if the range has all of it."""
    every, by_start = asides_of(note), attrgetter("start")
    first, last = bisect_left(every, start, key=by_start), bisect_left(every, end, key=by_start)
    found = every[first:last]
    if found and (archive := plugin_data.kanban_archive(note, start, end)):
        above = [aside for aside in found if aside.end <= archive[0]]
        below = trailing(note, [aside for aside in found if aside.start >= archive[1]], end)
        cards = note.text[archive[0] : below[0].start if below else end].rstrip()
        cards_end = next_line(note.text, archive[0] + len(cards))
        found = [*above, Aside("data", archive[0], cards_end, "archive"), *below]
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
        index = bisect_left(headings, position + 1, key=attrgetter("start"))
        if index and position < headings[index - 1].end:
            continue
        limit = min(headings[index].start, end) if index < len(headings) else end
        opens_block = position == reached or _opens_block(note, position, index)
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


def _with_regions(note: Note, asides: Sequence[Aside]) -> list[Aside]:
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
        name = (_ENDS if closes else _BEGINS).sub("", words, count=1).strip(" :_-")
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
