"""One task line. Every edit is a splice, so the rest of the line keeps its bytes."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from notewright_plugins.tasks import fields
from notewright_plugins.tasks.fields import FIELDS, Token

_START = re.compile(r"([\s>]*+)([-*+]|[0-9]++[.)]) ++\[(.)\]\s*+")
_BLOCK_ID = re.compile(r"(?<= )\^([A-Za-z0-9-]++)\Z")
_TAG = re.compile(r'(?<!\S)#[^\s!@#$%^&*(),.?":{}|<>]++')
# The plugin takes one tag off the end in each of its rounds, and then gives up.
_ROUNDS = 21
_ORDER = {name: index for index, name in enumerate(FIELDS)}


@dataclass(frozen=True)
class TaskLine:
    """`text` is the line without its end. The body is what lies between checkbox and block id.

    `values` holds the fields that the plugin reads, by the names of `FIELDS`.
    """

    text: str
    dataview: bool
    indent: str
    marker: str
    symbol: str
    body_start: int
    body_end: int
    tokens: tuple[Token, ...]
    values: Mapping[str, str]
    block_id: str | None

    @staticmethod
    def parse(text: str, *, dataview: bool = False) -> TaskLine | None:
        """None if `text` is no list item with a checkbox."""
        head = _START.match(text)
        if head is None:
            return None
        start = head.end()
        end = _trimmed(text, start, len(text))
        block = _BLOCK_ID.search(text, start + 1, end) if "^" in text else None
        end = _trimmed(text, start, block.start()) if block else end
        tokens = _tokens(text, start, end, dataview)
        values = {token.name: token.value for token in reversed(tokens)}  # the leftmost wins
        block_id = block[1] if block else None
        indent, marker, symbol = head.groups()
        return TaskLine(
            text, dataview, indent, marker, symbol, start, end, tokens, values, block_id
        )

    @staticmethod
    def of(text: str, *, dataview: bool = False) -> TaskLine:
        """For text that is known to be a task line."""
        line = TaskLine.parse(text, dataview=dataview)
        if line is None:
            raise ValueError(f"not a task line: {text!r}")
        return line

    @property
    def description_end(self) -> int:
        """Where the text before the first field ends."""
        end = self.tokens[0].start if self.tokens else self.body_end
        return _trimmed(self.text, self.body_start, end)

    @cached_property
    def description(self) -> str:
        """The text before the first field, then the tags that stand among the fields."""
        starts = [self.body_start, *(token.end for token in self.tokens)]
        ends = [*(token.start for token in self.tokens), self.body_end]
        pieces = (self.text[start:end].strip() for start, end in zip(starts, ends, strict=True))
        return " ".join(filter(None, pieces))

    @property
    def hidden_fields(self) -> list[str]:
        """As they are spelled. The plugin does not read them, since other text follows them."""
        text, end = self.text, self.description_end
        openings = fields.openings(text, self.body_start, end, dataview=self.dataview)
        tokens = (fields.token_at(each, end, dataview=self.dataview) for each in openings)
        return [text[token.start : token.end] for token in tokens if token]

    @property
    def tags(self) -> list[str]:
        """Each with its `#`."""
        return _TAG.findall(self.description)

    @property
    def depends_on(self) -> list[str]:
        """The ids of the tasks that block this one."""
        return self.values.get("depends_on", "").replace(",", " ").split()

    def with_symbol(self, symbol: str) -> TaskLine:
        """The line with `symbol` in its checkbox."""
        position = self.text.index("[") + 1
        return self.spliced(position, position + 1, symbol)

    def with_prefix(self, prefix: str) -> TaskLine:
        """`prefix` is all that goes before the checkbox."""
        return self.spliced(0, self.text.index("["), prefix)

    def with_field(self, name: str, value: str | None) -> TaskLine:
        """Change a field where it stands, add it in the plugin's order, or (None) remove it."""
        own = [token for token in self.tokens if token.name == name]
        if value is None:
            if not own:
                return self
            shorter = self.without(own[-1].start, own[-1].end)
            return shorter.with_field(name, None)  # the line may repeat the field
        if own:
            text = fields.spelled_value(name, value, dataview=self.dataview)
            return self.spliced(own[0].value_start, own[0].value_end, text)
        later = (token.start for token in self.tokens if _ORDER[token.name] > _ORDER[name])
        position = _trimmed(self.text, self.body_start, next(later, self.body_end))
        return self.inserted(position, fields.spelled(name, value, dataview=self.dataview))

    def with_block_id(self, block_id: str) -> TaskLine:
        """For a line that has none."""
        return self.inserted(self.body_end, f" ^{block_id}")

    def inserted(self, position: int, words: str) -> TaskLine:
        """Add `words`, which start with their own space, and keep them apart from what follows."""
        if position == self.body_start and self.text[position - 1].isspace():
            words = words.lstrip()
        following = self.text[position : position + 1]
        if following.strip():
            words += " "
        return self.spliced(position, position, words)

    def without(self, start: int, end: int) -> TaskLine:
        """Remove a part of the body, and the space that set it apart."""
        if start == self.body_start:
            end = _trimmed_from(self.text, end) if end < self.body_end else end
        elif not self.text[end : end + 1].strip():
            start = _trimmed(self.text, self.body_start, start)
        return self.spliced(start, end, "")

    def spliced(self, start: int, end: int, text: str) -> TaskLine:
        """The line with `text` in the place of this range, read again."""
        return TaskLine.of(self.text[:start] + text + self.text[end:], dataview=self.dataview)


def _trimmed(text: str, start: int, end: int) -> int:
    while end > start and text[end - 1].isspace():
        end -= 1
    return end


def _trimmed_from(text: str, start: int) -> int:
    return len(text) - len(text[start:].lstrip())


def _tokens(text: str, start: int, end: int, dataview: bool) -> tuple[Token, ...]:
    """Takes fields and tags off the end. Any other text hides all that is to its left."""
    openings = fields.openings(text, start, end, dataview=dataview)
    tokens: list[Token] = []
    tags = 0
    while openings and tags < _ROUNDS and len(tokens) < _ROUNDS * len(FIELDS):
        if openings[-1].start() >= end:  # it was part of a tag
            openings.pop()
            continue
        token = fields.token_at(openings[-1], end, dataview=dataview)
        if token and token.end == end:
            tokens.append(token)
            end = _trimmed(text, start, token.start)
            continue
        mark = text.rfind("#", start, end)
        if mark < 0 or not _TAG.fullmatch(text, mark, end):
            break
        tags += 1
        end = _trimmed(text, start, mark)
    return tuple(reversed(tokens))
