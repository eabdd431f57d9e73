"""The one scanner: a note's links, tags, headings, list items and blocks, as Obsidian reads them.

pyromark finds the code, math and HTML, where nothing counts, and the Markdown links.
Wikilinks and tags are matched in what is left. Places are character offsets into the note.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import TYPE_CHECKING

from notewright.markdown import _plain_frontmatter as plain_frontmatter
from notewright.markdown._layout import Layout, Span, covers, definitions, lay_out, lay_out_markup
from notewright.markdown._links import (
    WIKILINK,
    Link,
    property_link,
    property_links,
    wiki_link,
    wikilink,
)

if TYPE_CHECKING:
    from notewright.markdown._note import Note
    from notewright.markdown._outline import Block, ListItem

__all__ = ["Heading", "Link", "Markdown", "Tag", "is_tag_name", "wikilink"]

_TAG_NAME = r"[^\s!-,.:-@\[-^`{-~\0\u2000-\u206f\u2e00-\u2e7f]+"
# After white space, what may end some markup, or what may be an escaped character.
_TAG = re.compile(rf"#(?:(?<![^\s\ufeff*_>|=~%\[\])`$]#)|(?<=\\.#))({_TAG_NAME})")
_ATX_MARKS = re.compile(r"^#+[ \t]*|(?<=[ \t])#+$")


@dataclass(frozen=True)
class Heading:
    """`start` is where its first line starts, and `end` where the line after it does."""

    text: str
    level: int
    start: int
    end: int


@dataclass(frozen=True)
class Tag:
    name: str
    start: int


def is_tag_name(name: str) -> bool:
    return re.fullmatch(_TAG_NAME, name) is not None and not name.isdigit()


class Markdown:
    """Each part is worked out when it is first asked for."""

    def __init__(self, note: Note) -> None:
        self._note = note

    def check_frontmatter(self) -> None:
        """Raises as `note.properties` does, but seldom needs to parse."""
        if self._plain_entries is None:
            self._note.properties  # noqa: B018

    @property
    def code(self) -> list[Span]:
        return self._markup.code

    @property
    def comments(self) -> list[Span]:
        """The `%%` comments of several lines. Their links and tags count; their blocks do not."""
        return self._layout.comments

    @cached_property
    def prose(self) -> str:
        """The note with frontmatter, code, math and HTML blanked out, at the same offsets."""
        text, position = self._note.text, self._note.body_start
        pieces = ["\n" * position]
        for start, end in self._wikilinks_and_inert[1]:
            if start >= position:
                pieces += (text[position:start], re.sub(r"[^\n]", "\0", text[start:end]))
                position = end
        return "".join(pieces) + text[position:]

    @cached_property
    def body_links(self) -> list[Link]:
        wikilinks, inert = self._wikilinks_and_inert
        if not self._markup.links:
            return wikilinks
        taken = [(link.start, link.end) for link in wikilinks]
        others = [
            link
            for link in self._markup.links
            if not (covers(taken, link.start) or covers(inert, link.start))
        ]
        return sorted(wikilinks + others, key=attrgetter("start"))

    @cached_property
    def property_links(self) -> list[Link]:
        note = self._note
        if (entries := self._plain_entries) is not None:
            return [link for entry in entries.values() if "[" in entry[2] for link in _links(entry)]
        if not (note.block and note.properties_or_empty and note.tree):
            return []
        return list(property_links(note.tree, "", note.block[0]))

    @property
    def links(self) -> list[Link]:
        return self.property_links + self.body_links

    @property
    def definitions(self) -> list[Link]:
        """Each `[label]: target`. Obsidian follows these, but counts none as a link."""
        text, start = self._note.text, self._note.body_start
        return list(definitions(text, start)) if "]:" in text else []

    @cached_property
    def body_tags(self) -> list[Tag]:
        text, tags = self._note.text, []
        candidates = list(_TAG.finditer(text, self._note.body_start))
        if not candidates:
            return []
        wikilinks, inert = self._wikilinks_and_inert
        taken = [(link.start, link.end) for link in wikilinks]
        for found in candidates:
            start, end = found.span()
            if covers(inert, start) or covers(taken, start):
                continue
            if start > self._note.body_start and not text[start - 1].isspace():
                if not text.endswith(("]]", "==", "~~", "%%"), 0, start):
                    end = min(end, self._layout.hash_runs.get(start, start))
            elif text[end - 1] == "_" and self._closes_emphasis(start):
                end = start + len(found[0].rstrip("_"))
            if (name := text[start + 1 : end]) and not name.isdigit():
                tags.append(Tag(name, start))
        return tags

    @property
    def tags(self) -> list[str]:
        """Names without `#`: those of the `tags` property, then those of the body."""
        names = (name.removeprefix("#") for name in self._listed("tags"))
        return [name for name in names if name and " " not in name] + [
            tag.name for tag in self.body_tags
        ]

    @property
    def aliases(self) -> list[str]:
        return [name for name in self._listed("aliases") if name]

    @cached_property
    def headings(self) -> list[Heading]:
        text, found = self._note.text, []
        for start, end, level in self._layout.headings:
            if not self._is_hidden(start):
                source = text[start:end].strip()
                title = source.rpartition("\n")[0] if "\n" in source else _ATX_MARKS.sub("", source)
                first = max(text.rfind("\n", 0, start) + 1, self._note.body_start)
                below = text.find("\n", end - 1) + 1 or len(text)
                found.append(Heading(title.strip(), level, first, below))
        return found

    @cached_property
    def list_items(self) -> list[ListItem]:
        """Tasks among them; none from code, math, HTML or a comment of several lines."""
        from notewright.markdown._outline import list_items

        return list(list_items(self._note, self._layout.items, self._is_hidden))

    @cached_property
    def blocks(self) -> dict[str, Block]:
        """By id in lower case, as links match them."""
        from notewright.markdown._outline import blocks

        if "^" not in self._note.text:
            return {}
        return blocks(self._note.text, self._layout.sections, self.list_items, self._is_hidden)

    @cached_property
    def _plain_entries(self) -> dict[str, re.Match[str]] | None:
        return plain_frontmatter.plain_entries(self._note.text, *(self._note.block or (0, 0)))

    @cached_property
    def _layout(self) -> Layout:
        return lay_out(self._note.text, self._note.body_start)

    @cached_property
    def _markup(self) -> Layout:
        return lay_out_markup(self._note.text, self._note.body_start)

    @cached_property
    def _wikilinks_and_inert(self) -> tuple[list[Link], list[Span]]:
        """Whichever opens first wins: a backtick in a wikilink starts no code."""
        text, layout = self._note.text, self._markup
        links: list[Link] = []
        inert: list[Span] = []
        waiting = layout.inert[::-1]
        for found in WIKILINK.finditer(text, self._note.body_start):
            start, end = found.span()
            while waiting and waiting[-1][0] <= start:
                inert.append(waiting.pop())
            if inert and start < inert[-1][1]:
                continue
            while waiting and waiting[-1][0] < end and waiting[-1] in layout.inline:
                waiting.pop()
            embed = text[start - 1] == "!" and start > 0 and text[max(start - 2, 0)] != "\\"
            links.append(wiki_link(found[1], embed, start - embed, end))
        return links, inert + waiting[::-1]

    def _closes_emphasis(self, position: int) -> bool:
        """Whether the `_` that ends the tag at `position` was opened earlier on its line."""
        before = self._note.text[max(position - 200, 0) : position].rpartition("\n")[2]
        return re.search(r"(?<!\S)_+[^\s_][^_]*$", before) is not None

    def _is_hidden(self, position: int) -> bool:
        return covers(self._layout.comments, position) or covers(self._layout.inert, position)

    def _listed(self, wanted: str) -> list[str]:
        if (entries := self._plain_entries) is not None:
            return [
                text.strip()
                for key in entries
                if key.lower() == wanted
                for scalar in plain_frontmatter.scalars(entries[key])
                if (text := plain_frontmatter.as_text(scalar[0]))
            ]
        return [
            item.strip()
            for key, value in self._note.properties_or_empty.items()
            if key.lower() == wanted
            for item in (value if isinstance(value, list) else [value])
            if isinstance(item, str)
        ]


def _links(entry: re.Match[str]) -> Iterator[Link]:
    for index, scalar in enumerate(plain_frontmatter.scalars(entry)):
        key = f"{entry[1]}.{index}" if plain_frontmatter.is_list(entry) else entry[1]
        if scalar[0][0] in "\"'" and (link := property_link(scalar[0][1:-1], *scalar.span(), key)):
            yield link
