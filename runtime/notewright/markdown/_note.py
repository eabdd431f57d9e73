"""A note's text, split into frontmatter and body without changing a character."""

from __future__ import annotations

import hashlib
import re
from bisect import bisect_right
from functools import cached_property
from typing import TYPE_CHECKING, Any

from notewright import _limits
from notewright.errors import LimitError, UnreadableError

if TYPE_CHECKING:
    from notewright.markdown._scanner import Markdown
    from notewright.markdown._yaml_read import Node

_OPENING = re.compile(r"\ufeff?---[ \t]*\r?\n")
_CLOSING = re.compile(r"^---[ \t]*(?:\r?\n|\Z)", re.MULTILINE)
_BYTE_ORDER_MARKS = (
    (b"\xff\xfe\0\0", "UTF-32"),
    (b"\0\0\xfe\xff", "UTF-32"),
    (b"\xff\xfe", "UTF-16"),
    (b"\xfe\xff", "UTF-16"),
)


def version_of(data: bytes | None) -> str | None:
    return None if data is None else hashlib.sha256(data).hexdigest()[:16]


def decode(data: bytes, path: str) -> str:
    """The text of a file, BOM included. Anything but UTF-8 is refused, never repaired."""
    encoding = next((name for mark, name in _BYTE_ORDER_MARKS if data.startswith(mark)), None)
    if encoding is None and b"\0" in data[:4]:
        encoding = "UTF-16, or binary data"
    line = None
    if encoding is None:
        try:
            return data.decode()
        except UnicodeDecodeError as error:
            line = data.count(b"\n", 0, error.start) + 1
            encoding = "binary data" if b"\0" in data else "Latin-1 or Windows-1252"
    raise UnreadableError.one(
        "encoding",
        f"not UTF-8; it looks like {encoding}",
        path=path,
        line=line,
        hint="Save the file as UTF-8. It has not been changed.",
    )


class Note:
    """An immutable note. Its parts are parsed when they are first asked for."""

    def __init__(self, path: str, text: str) -> None:
        self.path, self.text = path, text
        #: What others have worked out from this note, kept for as long as it is.
        self.readings: dict[object, Any] = {}
        opening = _OPENING.match(text)
        closing = _CLOSING.search(text, opening.end()) if opening else None
        self.block: tuple[int, int] | None = None
        self.body_start = int(text.startswith("\ufeff"))
        if opening and closing:
            self.block = (opening.end(), closing.start())
            self.body_start = closing.end()

    @classmethod
    def from_bytes(cls, path: str, data: bytes) -> Note:
        return cls(path, decode(data, path))

    @property
    def body(self) -> str:
        return self.text[self.body_start :]

    @property
    def frontmatter_text(self) -> str:
        return self.text[self.block[0] : self.block[1]] if self.block else ""

    @property
    def newline(self) -> str:
        first = self.text.find("\n")
        return "\r\n" if first > 0 and self.text[first - 1] == "\r" else "\n"

    @cached_property
    def tree(self) -> Node | None:
        """The frontmatter's map, with places counted from the start of the block."""
        source = self.frontmatter_text
        if not source:
            return None
        from notewright.markdown._yaml_obsidian import parse_frontmatter
        from notewright.markdown._yaml_read import YamlFault

        if len(source) > _limits.FRONTMATTER_CHARACTERS:
            raise LimitError(
                f"{self.path}: frontmatter is over {_limits.FRONTMATTER_CHARACTERS:,} characters"
            )
        try:
            root = parse_frontmatter(source)
        except YamlFault as fault:
            raise self._broken(fault.problem, fault.line + 1) from None
        except LimitError as error:
            raise LimitError(f"{self.path}: {error.message}") from None
        if root is not None and root.kind != "map":
            raise self._broken("it is not a map of properties", 2)
        return root

    @property
    def properties(self) -> dict[str, Any]:
        """Raises `unreadable` where the frontmatter is broken."""
        return {} if self.tree is None else self.tree.value

    @cached_property
    def properties_or_empty(self) -> dict[str, Any]:
        """As Obsidian sees them: broken frontmatter has none."""
        try:
            return self.properties
        except (UnreadableError, LimitError):
            return {}

    @cached_property
    def markdown(self) -> Markdown:
        from notewright.markdown._scanner import Markdown

        return Markdown(self)

    def line_at(self, position: int) -> int:
        """The line of the file, from 1, that holds the character at `position`."""
        return bisect_right(self._line_starts, position)

    def line_of_property(self, key: str) -> int | None:
        if self.block and self.tree and key in self.tree.value:
            return self.line_at(self.block[0] + self.tree.pairs()[key][0].start)
        return None

    def with_body(self, body: str) -> Note:
        head = self.text[: self.body_start]
        if self.block and body and not head.endswith("\n"):
            head += self.newline
        changed = Note(self.path, head + body)
        if changed.block and not self.block:  # an empty block keeps such a body from being one
            return Note(self.path, head + f"---{self.newline}" * 2 + body)
        if "tree" in vars(self):
            changed.tree = self.tree
        return changed

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer("\n", self.text))]

    def _broken(self, problem: str, line: int) -> Exception:
        return UnreadableError.one(
            "yaml",
            f"broken frontmatter: {problem}",
            path=self.path,
            line=line,
            hint="Mend that line by hand; nothing was changed.",
        )
