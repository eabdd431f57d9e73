"""The vault's links and tags, from the index."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from notewright.errors import Fault, LimitError, UnreadableError
from notewright.markdown import Note, Resolver, decode, link_key
from notewright.model import is_note
from notewright.plugin import ReadCall, Stat
from notewright_plugins.indexes.cached import cached_json
from notewright_plugins.indexes.canvas import cards, is_canvas
from notewright_plugins.indexes.listing import first_few, list_files, unread_notes
from notewright_plugins.indexes.words import count_words

if TYPE_CHECKING:
    from notewright.markdown import Link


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
            if lines := [line for target, line in links if resolve(target, name) == path]:
                yield name, lines


def load_graph(call: ReadCall) -> Graph:
    listing = list_files(call.notes)
    paths = [path for path in listing.files if is_note(path) or is_canvas(path)]
    reading = cached_json(call, "links", "1", _scan, paths)
    sources = {path: Source._make(row) for path, row in reading.answer.items()}
    faults = listing.faults + reading.faults
    if unread := sorted(unread_notes(faults)):
        call.warn(
            "unread", f"links were not checked in what could not be read: {first_few(unread)}"
        )
    for path, source in sources.items():
        if source.fault:
            faults.append(Fault(source.fault[0], source.fault[1], path=path, line=source.fault[2]))
    # A note that waits in the cloud is still there to be linked to.
    files = listing.files + [f.path for f in listing.faults if f.code == "placeholder" and f.path]
    faults.sort(key=lambda fault: fault.path or "")
    return Graph(files, sources, Resolver(files), faults, reading.stats)


def read_leniently(path: str, data: bytes) -> tuple[Note, Fault | None]:
    """The note as Obsidian shows it, even if it is not UTF-8. Never write such a one back."""
    try:
        return Note(path, decode(data, path)), None
    except UnreadableError as error:
        text = "" if b"\0" in data else data.decode(errors="replace")
        return Note(path, text), error.as_fault(path)


def _scan(path: str, data: bytes) -> Any:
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
    return source._replace(fault=(fault.code, fault.message, fault.line)) if fault else source


def _note_source(note: Note) -> Source:
    markdown = note.markdown
    links, own_name = markdown.links, link_key(note.path.rpartition("/")[2])
    is_alone = all(link_key(link.target) in ("", own_name, own_name[:-3]) for link in links)
    return Source(
        [link.target for link in links],
        _lines(note.text, links),
        [(index, link.part) for index, link in enumerate(links) if link.part],
        len(markdown.property_links),
        [link.target for link in markdown.definitions],
        markdown.tags,
        markdown.aliases,
        count_words(note.body) if is_alone else None,
    )


def _canvas_source(canvas: Note) -> Source:
    targets: list[str] = []
    lines, parts = [], []
    for card in cards(canvas.path, canvas.text):
        found: list[tuple[str, str | None]] = [(f"/{card.value}", None)]
        if card.is_markdown:
            found = [(x.target, x.part) for x in Note(canvas.path, card.value).markdown.body_links]
        for target, part in found:
            if part and target:
                parts.append((len(targets), part))
            targets.append(target)
            lines.append(canvas.line_at(card.start))
    return Source(targets, lines, parts)


def _lines(text: str, links: Sequence[Link]) -> list[int]:
    lines, line, position = [], 1, 0
    for link in links:
        line += text.count("\n", position, link.start)
        position = link.start
        lines.append(line)
    return lines
