"""YAML 1.2 values and their exact places, from libyaml's events.

libyaml is used for its speed and its marks. Its scalars are given the meaning of the 1.2 core
schema here, as in Obsidian: `no`, `12:30` and dates are text.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator
from typing import Any, Literal, TypeAlias

import yaml

from notewright import _limits
from notewright.errors import LimitError
from notewright.markdown._json import Json, JsonObject
from notewright.markdown._splice import Span

#: One of libyaml's events. Its stubs make every mark optional, though a parser always sets them.
_Event: TypeAlias = Any

_CONSTANTS: dict[str, bool | None] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_NUMBER = re.compile(
    r"(?P<decimal>[-+]?[0-9]+)|(?P<based>0o[0-7]+|0x[0-9a-fA-F]+)"
    r"|[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?"
)
_LONGEST_NUMBER = 100
_CHARACTERS_PER_VALUE = 256  # a long text that an alias repeats counts as many values
# YAML 1.1 breaks lines at these, and 1.2 does not.
_OLD_BREAK = re.compile("[\x85\u2028\u2029]")
_LAST_PRIVATE_CHARACTER = 0x10FFFD
_Parser = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


class YamlFault(ValueError):
    """Text that is not YAML. `line` and `column` count from 1."""

    def __init__(self, problem: str, line: int, column: int = 1) -> None:
        super().__init__(problem)
        self.problem = problem
        self.line = line
        self.column = column


class StandIns:
    """Private characters that libyaml is shown in the place of those that it would misread."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._by_original: dict[str, str] = {}
        self._next = _LAST_PRIVATE_CHARACTER

    def of(self, original: str) -> str:
        """The stand-in for one character."""
        if original not in self._by_original:
            taken = set(self._source)
            while chr(self._next) in taken:
                self._next -= 1
            self._by_original[original] = chr(self._next)
            self._next -= 1
        return self._by_original[original]

    def restored(self, text: str, style: str | None) -> str:
        """A scalar's own text. Between double quotes, a hidden backslash starts an escape."""
        if style == '"' and "\\" in self._by_original:
            escape = self._by_original["\\"] + "u(....)"
            halves = re.sub(escape, lambda found: chr(int(found[1], 16)), text)
            text = halves.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        for original, stand_in in self._by_original.items():
            text = text.replace(stand_in, original)
        return text


class Node:
    """A YAML value, and the characters from `start` up to `end` that spell it.

    A map's `children` alternate key and value. `text` is a scalar's, before it is given a type.
    """

    __slots__ = ("_flow", "_size", "_style", "children", "end", "kind", "start", "text", "value")

    def __init__(
        self, kind: Literal["scalar", "list", "map", "alias"], start: int, end: int, value: Json
    ) -> None:
        self.kind = kind
        self.start = start
        self.end = end
        self.value = value
        self.children: list[Node] = []
        self.text = ""
        self._flow = False  # whether it is written in brackets or braces
        self._style = ""  # a scalar's quote mark, or its `|` or `>`
        self._size = 1  # how many values it holds, with each alias expanded

    @property
    def is_block(self) -> bool:
        """Whether it is a list or a map that is laid out by indentation."""
        return self.kind in ("list", "map") and not self._flow

    def pairs(self) -> dict[str, tuple[Node, Node]]:
        """A map's key node and value node, by the key's text."""
        keys, values = self.children[::2], self.children[1::2]
        return {key.text: (key, value) for key, value in zip(keys, values, strict=True)}

    def spelled(self) -> Json:
        """The value with numbers and booleans as they were typed: `01234`, not 1234."""
        if self.kind == "list":
            return [child.spelled() for child in self.children]
        if self.kind == "map":
            return {key: value.spelled() for key, (_, value) in self.pairs().items()}
        return self.text if self.kind == "scalar" and self.value is not None else self.value


def plain_value(text: str) -> Json:
    """What an unquoted scalar means."""
    if text in _CONSTANTS:
        return _CONSTANTS[text]
    number = _NUMBER.fullmatch(text) if len(text) <= _LONGEST_NUMBER else None
    if number is None:
        return text
    if number.lastgroup is None:
        return float(text) if math.isfinite(float(text)) else text  # JSON has no infinity
    return int(text, 10 if number.lastgroup == "decimal" else 0)


def parse_yaml(source: str) -> Node | None:
    """The one document in `source`, or None where there are only comments and blank lines."""
    stand_ins = StandIns(source)
    shown = _OLD_BREAK.sub(lambda found: stand_ins.of(found[0]), source)
    return parse_shown(source, shown, stand_ins)


def scalar_spans(source: str) -> Iterator[Span]:
    """Where each scalar starts and ends, as far as `source` is YAML."""
    next_event: Callable[[], _Event] = _Parser(source).get_event
    depth = 0
    try:
        for event in iter(next_event, None):
            if isinstance(event, yaml.ScalarEvent) and event.start_mark and event.end_mark:
                yield event.start_mark.index, event.end_mark.index
            elif isinstance(event, yaml.CollectionStartEvent):
                depth += 1
            elif isinstance(event, yaml.CollectionEndEvent):
                depth -= 1
            if depth > _limits.NESTING:
                return
    except yaml.YAMLError:
        return


def parse_shown(source: str, shown: str, stand_ins: StandIns) -> Node | None:
    """As `parse_yaml`, where libyaml reads `shown`: `source` with some characters exchanged."""
    try:
        return _Composer(source, _Parser(shown).get_event, stand_ins).document()
    except yaml.MarkedYAMLError as error:
        if "nesting depth" in (error.problem or ""):  # libyaml's own limit, found looking ahead
            raise _too_deep() from None
        raise _explained(error, source) from None
    except yaml.reader.ReaderError as error:
        line = shown.encode()[: error.position].count(b"\n") + 1
        raise YamlFault("control characters are not allowed", line) from None


def _explained(error: yaml.MarkedYAMLError, source: str) -> YamlFault:
    """libyaml's error, at the place to mend and with its likely cause."""
    # An unclosed bracket or quote is found at the end, but is mended where it opens.
    is_unclosed = error.context_mark and re.search("flow|quoted|simple key", error.context or "")
    mark = error.context_mark if is_unclosed else error.problem_mark
    problem = error.problem or "invalid YAML"
    if mark and source.startswith("```", mark.index):
        problem = "this is a Markdown code fence; remove it"
    elif "\xa0" in source:
        problem += " (there is a no-break space in it, which YAML does not take for a space)"
    if mark is None:
        return YamlFault(problem, 1)
    return YamlFault(problem, mark.line + 1, mark.column + 1)


def _too_deep() -> LimitError:
    return LimitError(f"YAML is nested more than {_limits.NESTING} levels deep")


def load_yaml(source: str) -> Json:
    """The value of a YAML 1.2 document, in which `no` and dates are text. Raises `YamlFault`."""
    node = parse_yaml(source.removeprefix("\ufeff"))
    return None if node is None else node.value


class _Composer:
    """Builds nodes from libyaml's events."""

    def __init__(self, source: str, next_event: Callable[[], _Event], stand_ins: StandIns) -> None:
        self.source = source
        self.next_event = next_event
        self.stand_ins = stand_ins
        self.anchors: dict[str, Node] = {}

    def document(self) -> Node | None:
        self.next_event()  # the stream starts
        if type(self.next_event()) is yaml.StreamEndEvent:
            return None
        root = self.node(self.next_event(), 0)
        self.next_event()  # the document ends
        event = self.next_event()
        if type(event) is not yaml.StreamEndEvent:
            raise YamlFault("a second document begins", event.start_mark.line + 1)
        return root

    def node(self, event: _Event, depth: int) -> Node:
        kind = type(event)
        if kind is yaml.ScalarEvent:
            node = self.scalar(event)
        elif kind is yaml.AliasEvent:
            return self.alias(event)
        else:
            node = self.collection(event, depth)
        if event.anchor:
            self.anchors[event.anchor] = node
        return node

    def scalar(self, event: _Event) -> Node:
        text = event.value
        if not text.isascii():
            text = self.stand_ins.restored(text, event.style)
        is_text = event.style or event.tag in ("tag:yaml.org,2002:str", "!")
        start, end = event.start_mark.index, event.end_mark.index
        node = Node("scalar", start, end, text if is_text else plain_value(text))
        node.text = text
        if event.style:
            node._style = event.style
            if event.style in "|>":  # its end mark lies past the blank lines that follow it
                node.end = start + len(self.source[start:end].rstrip(" \t\r\n"))
        return node

    def alias(self, event: _Event) -> Node:
        target = self.anchors.get(event.anchor)
        if target is None:
            raise YamlFault(f"the alias *{event.anchor} has no anchor", event.start_mark.line + 1)
        node = Node("alias", event.start_mark.index, event.end_mark.index, target.value)
        node.text = target.text
        node._size = target._size + len(target.text) // _CHARACTERS_PER_VALUE
        return node

    def collection(self, opening: _Event, depth: int) -> Node:
        if depth >= _limits.NESTING:
            raise _too_deep()
        is_map = type(opening) is yaml.MappingStartEvent
        closing: _Event = yaml.MappingEndEvent if is_map else yaml.SequenceEndEvent
        node = Node("map" if is_map else "list", opening.start_mark.index, 0, None)
        node._flow = bool(opening.flow_style)
        event: _Event
        while type(event := self.next_event()) is not closing:
            child = self.node(event, depth + 1)
            node.children.append(child)
            node._size += child._size
            if node._size > _limits.YAML_NODES:
                raise LimitError(f"YAML expands to more than {_limits.YAML_NODES:,} values")
        # A block's end mark lies at the next key, past that key's comments.
        node.end = event.end_mark.index if node._flow else node.children[-1].end
        node.value = self.mapping(node) if is_map else [child.value for child in node.children]
        return node

    def mapping(self, node: Node) -> JsonObject:
        values: JsonObject = {}
        for key, value in zip(node.children[::2], node.children[1::2], strict=True):
            if key.kind in ("list", "map"):  # as in a template's {{date}}
                key.text = self.source[key.start : key.end]
            if key.text in values:
                line = self.source.count("\n", 0, key.start) + 1
                raise YamlFault(f"the key {key.text!r} appears twice", line)
            values[key.text] = value.value
        return values
