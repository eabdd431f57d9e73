"""The lines of a listing: making one, telling ours from a person's, putting one in or out."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from notewright.markdown import Link, Note, line_start, next_line
from notewright.model import Json, as_text, parse_template
from notewright_plugins.sections import own_text as sections
from notewright_plugins.sections import section_edits
from notewright_plugins.sections.exact_edits import spliced
from notewright_plugins.sections.headings import is_alike, split_level

#: How the line starts by which a listing leads to its overflow note. The link follows.
EARLIER = "- Earlier: "

_BULLET = re.compile(r"^[-*+][ \t]", re.MULTILINE)
_OPENER = re.compile(r"%%|<!--|\[\[")
_WIKILINK = re.compile(r"!?\[\[(?:[^\[\]|\n]*\|)?([^\[\]\n]*)\]\]")
_MARKDOWN_LINK = re.compile(r"!?\[([^\[\]\n]*)\]\([^()\n]*\)")


@dataclass(frozen=True)
class Item:
    """A list item of one line that has a link: `text` is `note.text[start:end]` less its end."""

    text: str
    link: Link
    link_source: str
    start: int
    end: int


def entry_text(template: str, link: str, values: Mapping[str, Json], clip: int | None) -> str:
    """An absent value takes the text between it and the placeholder before it away with it."""
    pieces: list[str] = []
    pending = ""
    for part in parse_template(template):
        if isinstance(part, str):
            pending += part
            continue
        if part.name == "link":
            pieces += (pending, link)
        else:
            value = part.value(values)
            if value is not None:
                pieces += (pending, _one_line(as_text(value), clip))
        if pieces:  # else it is the bullet, which stays
            pending = ""
    return ("".join(pieces) + pending).rstrip()


def _one_line(text: str, clip: int | None) -> str:
    """An entry links to its own note alone, and opens no comment that it does not close."""
    plain = _WIKILINK.sub(r"\1", text)
    plain = _MARKDOWN_LINK.sub(r"\1", plain)
    words = _OPENER.sub(" ", plain).split()
    line = " ".join(words).removeprefix("- ")
    if clip is None or len(line) <= clip:
        return line
    cut = line[:clip].rpartition(" ")[0] or line[: clip - 1]
    if cut.count("`") % 2:  # the cut fell inside code
        cut = cut.replace("`", "")
    return cut.rstrip(",;:") + "…"


def find_section(note: Note, names: Sequence[str]) -> sections.Section | None:
    """The first heading of one of these names. A repeated one is no reason to refuse a note."""
    headings = sections.headings_of(note)
    for name in names:
        title = split_level(name)[1]
        found = [heading for heading in headings if is_alike(heading.text, title)]
        if found:
            untagged_first = sorted(found, key=lambda heading: "#" in heading.text)
            return sections.section_under(note, untagged_first[0])
    return None


def items(note: Note, section: sections.Section | None = None) -> Iterator[Item]:
    """In order. An item that someone has continued on the next line is passed over."""
    section = section or sections.whole_body(note)
    text = note.text
    reached = section.start
    for link in note.markdown.body_links:
        if reached <= link.start and section.shows(link.start):
            start = max(line_start(text, link.start), note.body_start)
            reached = next_line(text, link.start)
            if _BULLET.match(text[start:reached]) and not _is_continued(text, reached, section.end):
                source = text[link.start : link.end]
                yield Item(text[start:reached].rstrip(), link, source, start, reached)


def _is_continued(text: str, position: int, last: int) -> bool:
    while position < last:
        line = text[position : next_line(text, position)]
        if line.strip():
            follows_at_once = bool(text[line_start(text, position - 1) : position].strip())
            return line[0] in " \t" or (follows_at_once and not _BULLET.match(line))
        position += len(line)
    return False


def with_line(note: Note, names: Sequence[str], line: str, *, first: bool) -> Note:
    """`note` with `line` first or last in a section, which is added if it is missing."""
    section = find_section(note, names)
    if section is None:
        note, section = section_edits.add_section(note, names[0], adds_parents=False)
    if first:
        for bullet in _BULLET.finditer(note.markdown.prose, section.start, section.end):
            if section.shows(bullet.start()):
                return spliced(note, bullet.start(), bullet.start(), line + note.newline)
    return section_edits.append(note, line, section)


def without(note: Note, item: Item) -> Note:
    """`note` less the item's line."""
    return spliced(note, item.start, item.end, "")


def reworded(note: Note, item: Item, text: str) -> Note:
    """`note` with `text` in the place of the item's."""
    return spliced(note, item.start, item.start + len(item.text), text)
