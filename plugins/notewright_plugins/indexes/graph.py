"""The vault's links and tags, from the index."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from notewright.errors import Fault, LimitError, UnreadableError
from notewright.markdown import Link, Note, Resolver, decode_text, link_key
from notewright.model import is_note, name_of
from notewright.plugin import ReadCall, Stat
from notewright_plugins.indexes.cached import cached_json
from notewright_plugins.indexes.canvas import Card, cards, is_canvas
from notewright_plugins.indexes.listing import first_few, list_files, unread_notes
from notewright_plugins.indexes.words import count_words


class Source(NamedTuple):
    """A note or a canvas. Its links are columns, which load far faster than a row for each.

    `parts` pairs the index of a link with what follows its `#`. The first `in_properties`
    links are property values. `words` is counted only where no link leads to another file.
    """

    targets: Sequence[str] = ()
    lines: Sequence[int] = ()
    parts: Sequence[tuple[int, str]] = ()
    in_properties: int = 0
    definitions: Sequence[str] = ()
    tags: Sequence[str] = ()
    aliases: Sequence[str] = ()
    words: int | None = None
    fault: tuple[str, str, int | None] | None = None


@dataclass(frozen=True)
class Graph:
    """All files, what each note and canvas links to, and what could not be read."""

    files: list[str]
    sources: Mapping[str, Source]
    resolver: Resolver
    faults: list[Fault]
    stats: Mapping[str, Stat | None]

    def links_to(self, path: str) -> Iterator[tuple[str, list[int]]]:
        """Each file with links that lead to `path`, and their lines."""
        resolve = self.resolver.resolve
        for name, source in self.sources.items():
            links = zip(source.targets, source.lines, strict=True)
            lines = [line for target, line in links if resolve(target, name) == path]
            if lines:
                yield name, lines


def load_graph(call: ReadCall) -> Graph:
    """The vault's graph with the plan laid over it. Warns of what could not be read."""
    listing = list_files(call.notes)
    paths = [path for path in listing.files if is_note(path) or is_canvas(path)]
    reading = cached_json(call, "links", "1", _scan, paths)
    sources = {path: Source._make(row) for path, row in reading.answer.items()}
    faults = listing.faults + reading.faults
    unread = sorted(unread_notes(faults))
    if unread:
        message = f"links were not checked in what could not be read: {first_few(unread)}"
        call.warn("unread", message)
    for path, source in sources.items():
        if source.fault:
            code, message, line = source.fault
            faults.append(Fault(code, message, path=path, line=line))
    files = list(listing.files)
    for fault in listing.faults:
        # A note that waits in the cloud is still there to be linked to.
        if fault.code == "placeholder" and fault.path:
            files.append(fault.path)
    faults.sort(key=lambda fault: fault.path or "")
    return Graph(files, sources, Resolver(files), faults, reading.stats)


def read_leniently(path: str, data: bytes) -> tuple[Note, Fault | None]:
    """The note as Obsidian shows it, even if it is not UTF-8. Never write such a one back."""
    try:
        return Note(path, decode_text(data, path)), None
    except UnreadableError as error:
        text = "" if b"\0" in data else data.decode(errors="replace")
        return Note(path, text), error.as_fault(path)


def _scan(path: str, data: bytes) -> Source:
    note, fault = read_leniently(path, data)
    source = Source()
    try:
        if is_canvas(path):
            source = _canvas_source(note)
        else:
            source = _note_source(note)
            note.markdown.check_frontmatter()
    except (UnreadableError, LimitError) as error:
        fault = fault or error.as_fault(path)
    if fault:
        return source._replace(fault=(fault.code, fault.message, fault.line))
    return source


def _note_source(note: Note) -> Source:
    markdown = note.markdown
    links = markdown.links
    own_name = link_key(name_of(note.path))
    own_keys = ("", own_name, own_name[: -len(".md")])
    is_alone = all(link_key(link.target) in own_keys for link in links)
    return Source(
        targets=[link.target for link in links],
        lines=_lines(note.text, links),
        parts=[(index, link.part) for index, link in enumerate(links) if link.part],
        in_properties=len(markdown.property_links),
        definitions=[link.target for link in markdown.definitions],
        tags=markdown.tags,
        aliases=markdown.aliases,
        words=count_words(note.body) if is_alone else None,
    )


def _canvas_source(canvas: Note) -> Source:
    targets: list[str] = []
    lines, parts = [], []
    for card in cards(canvas.path, canvas.text):
        for target, part in _card_links(canvas.path, card):
            if part and target:
                parts.append((len(targets), part))
            targets.append(target)
            lines.append(canvas.line_at(card.start))
    return Source(targets, lines, parts)


def _card_links(path: str, card: Card) -> list[tuple[str, str | None]]:
    """Each link's target, and what follows its `#`."""
    if not card.is_markdown:
        return [(f"/{card.value}", None)]
    links = Note(path, card.value).markdown.body_links
    return [(link.target, link.part) for link in links]


def _lines(text: str, links: Sequence[Link]) -> list[int]:
    lines = []
    line, position = 1, 0
    for link in links:
        line += text.count("\n", position, link.start)
        position = link.start
        lines.append(line)
    return lines
