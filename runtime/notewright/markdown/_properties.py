"""Setting and removing properties by splicing, checked by parsing the result again."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any

from notewright.errors import UnreadableError
from notewright.markdown import _yaml_write as yaml_write
from notewright.markdown._note import Note
from notewright.markdown._splice import Splice, apply_splices, line_start, next_line
from notewright.markdown._yaml_read import Node
from notewright.markdown._yaml_write import Style

_DASH = re.compile(r"^( *)-(?=\s)", re.MULTILINE)
_COLON = re.compile(r"[ \t]*:")
_ANCHOR = re.compile(r"&\S+[ \t]+")
_COMMENT = re.compile(r"[ \t]+#[^\r\n]*")


class _Inexact(Exception):
    """The edit cannot be made without touching something else."""


def same_value(left: Any, right: Any) -> bool:
    """Equality that tells `true` from 1."""
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(same_value, left, right))
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(same_value(left[k], right[k]) for k in left)
    return bool(left == right) and isinstance(left, bool) == isinstance(right, bool)


def set_properties(note: Note, updates: Mapping[str, Any], dates: Collection[str] = ()) -> Note:
    """`note` with `updates` applied; None removes a key. Keys in `dates` get unquoted dates."""
    wanted = dict(note.properties)
    for key, value in updates.items():
        if value is None:
            wanted.pop(key, None)
        else:
            wanted[key] = value
    if same_value(wanted, note.properties):
        return note
    try:
        framed = note if note.block else _with_empty_block(note)
        editor = _Editor(framed.frontmatter_text, dates)
        return _checked(framed, list(editor.root(framed.tree, wanted, _style_of(framed))), wanted)
    except _Inexact as reason:
        raise _refusal(note, updates, reason) from None


def rename_property(note: Note, old: str, new: str) -> Note:
    """`note` with only the key's own characters changed; its value and place stay."""
    if note.tree is None or old not in note.properties:
        return note
    key = note.tree.pairs()[old][0]
    spelled = yaml_write.inline(new, _style_of(note), in_flow=note.tree.flow, quote=key.style)
    wanted = {new if name == old else name: value for name, value in note.properties.items()}
    try:
        return _checked(note, [Splice(key.start, key.end, spelled)], wanted)
    except _Inexact as reason:
        raise _refusal(note, [old], reason) from None


def _checked(note: Note, splices: list[Splice], wanted: dict[str, Any]) -> Note:
    start, end = note.block or (0, 0)
    try:
        block = apply_splices(note.frontmatter_text, splices)
        edited = Note(note.path, note.text[:start] + block + note.text[end:])
        if same_value(edited.properties, wanted) and edited.body == note.body:
            return edited
    except (UnreadableError, ValueError):
        pass
    raise _Inexact("other properties would change, as when an alias refers to this one")


def _refusal(note: Note, keys: Collection[str], reason: _Inexact) -> Exception:
    line = next(filter(None, map(note.line_of_property, keys)), None)
    message = f"cannot change {', '.join(keys)} exactly: {reason}"
    return UnreadableError.one(
        "inexact",
        message,
        path=note.path,
        line=line,
        hint="Make this change by hand; nothing was changed.",
    )


def _with_empty_block(note: Note) -> Note:
    if re.match(r"---[ \t]*\r(?!\n)", note.body):
        raise _Inexact("its lines end in a lone carriage return")
    return Note(note.path, note.text[: note.body_start] + f"---{note.newline}" * 2 + note.body)


def _style_of(note: Note) -> Style:
    root, source = note.tree, note.frontmatter_text
    if root is None:
        return Style(note.newline)
    if root.flow:
        return Style(note.newline, json=all(key.style == '"' for key in root.children[::2]))
    for key, value in root.pairs().values():
        if value.kind == "list" and value.children:
            dash = None if value.flow else _DASH.search(source, key.end)
            indent = len(dash[1]) - _column(source, key.start) if dash else 2
            return Style(note.newline, flow_lists=value.flow, list_indent=indent)
    return Style(note.newline)


def _column(source: str, position: int) -> int:
    return position - line_start(source, position)


def _alignment(old: list[Any], new: list[Any]) -> Iterator[tuple[int | None, int | None]]:
    """Pairs of indexes that turn `old` into `new`; None on one side removes or inserts."""
    from difflib import SequenceMatcher

    left, right = ([json.dumps(item, sort_keys=True) for item in side] for side in (old, new))
    for _, i, i_end, j, j_end in SequenceMatcher(None, left, right).get_opcodes():
        for step in range(max(i_end - i, j_end - j)):
            yield (i + step if i + step < i_end else None, j + step if j + step < j_end else None)


class _Editor:
    """Yields the smallest splices that give a YAML block its new values."""

    def __init__(self, source: str, dates: Collection[str]) -> None:
        self.source, self.dates = source, dates

    def root(self, node: Node | None, wanted: dict[str, Any], style: Style) -> Iterator[Splice]:
        end = len(self.source)
        if node is None:
            yield Splice(end, end, self.new_entries(wanted, 0, style))
        elif node.flow:
            yield from self.flow(node, wanted, style)
        else:
            yield from self.block_map(node, wanted, style, end)

    def styled(self, key: str, style: Style) -> Style:
        return replace(style, bare_dates=True) if key in self.dates else style

    def new_entries(self, entries: dict[str, Any], indent: int, style: Style) -> str:
        return "".join(
            yaml_write.entry_lines(key, value, indent, self.styled(key, style))
            for key, value in entries.items()
        )

    def block_map(
        self, node: Node, wanted: dict[str, Any], style: Style, end: int
    ) -> Iterator[Splice]:
        pairs = node.pairs()
        for name, (key, value) in pairs.items():
            if name not in wanted:
                start = line_start(self.source, key.start)
                yield Splice(start, next_line(self.source, max(key.end, value.end - 1)), "")
            elif not same_value(value.value, wanted[name]):
                yield from self.entry(key, value, wanted[name], self.styled(name, style))
        added = {name: value for name, value in wanted.items() if name not in pairs}
        line = self.source[line_start(self.source, node.children[0].start) :]
        yield Splice(end, end, self.new_entries(added, len(line) - len(line.lstrip(" ")), style))

    def entry(self, key: Node, old: Node, new: Any, style: Style) -> Iterator[Splice]:
        colon = _COLON.match(self.source, key.end)
        if colon is None:
            raise _Inexact("its key is written in the explicit `? key` form")
        below_key = next_line(self.source, colon.end())
        below_value = next_line(self.source, max(colon.end(), old.end - 1))
        if old.is_block and new and type(new) is type(old.value):
            if old.kind == "map":
                yield from self.block_map(old, new, style, below_value)
            else:
                yield from self.block_list(old, new, style, below_key)
            return
        keeps_form = old.flow and old.children and type(new) is type(old.value)
        if yaml_write.takes_lines(new, style) and not keeps_form:
            after_colon = ""
            lines = yaml_write.value_lines(new, _column(self.source, key.start), style)
        elif old.is_block or old.start == old.end:
            after_colon, lines = " " + yaml_write.inline(new, style), ""
        else:
            yield from self.in_place(old, new, style, in_flow=False)
            return
        if old.is_block or old.start >= below_key:
            first = line_start(self.source, old.children[0].start if old.children else old.start)
            yield Splice(colon.end(), colon.end(), after_colon)
            yield Splice(max(first, below_key), below_value, lines)
        else:
            yield Splice(colon.end(), max(colon.end(), old.end), after_colon + self.header(old))
            yield Splice(below_value, below_value, lines)

    def header(self, node: Node) -> str:
        """The comment after a block scalar's `|` or `>`, which outlives the value."""
        if node.style not in ("|", ">"):
            return ""
        comment = _COMMENT.search(self.source, node.start, next_line(self.source, node.start))
        return comment[0] if comment else ""

    def in_place(self, old: Node, new: Any, style: Style, *, in_flow: bool) -> Iterator[Splice]:
        if same_value(old.value, new):
            return
        if old.flow and old.children and new and type(new) is type(old.value):
            yield from self.flow(old, new, style)
            return
        if not old.style and yaml_write.is_date(old.value):
            style = replace(style, bare_dates=True)
        text = yaml_write.inline(new, style, in_flow=in_flow, quote=old.style) + self.header(old)
        anchor = _ANCHOR.match(self.source, old.start, old.end)
        yield Splice(anchor.end() if anchor else old.start, old.end, text)

    def block_list(self, node: Node, new: list[Any], style: Style, start: int) -> Iterator[Splice]:
        spans, indent = [], 0
        for item in node.children:
            dash = _DASH.search(self.source, start)
            if dash is None:
                raise _Inexact("its list does not start on a line of its own")
            start, indent = next_line(self.source, max(dash.end(), item.end - 1)), len(dash[1])
            spans.append((dash.start(), start))
        if all(yaml_write.is_date(item.value) and not item.style for item in node.children):
            style = replace(style, bare_dates=True)
        position = spans[0][0]
        for i, j in _alignment(node.value, new):
            lines = "" if j is None else yaml_write.item_lines(new[j], indent, style)
            if i is None:
                yield Splice(position, position, lines)
                continue
            item, position = node.children[i], spans[i][1]
            if j is not None and same_value(item.value, new[j]):
                continue
            if j is None or item.is_block or item.start == item.end:
                yield Splice(*spans[i], lines)
            else:
                yield from self.in_place(item, new[j], style, in_flow=False)

    def flow(self, node: Node, new: Any, style: Style) -> Iterator[Splice]:
        """Edit `[...]` or `{...}`, keeping the text of the entries that stay."""
        if not node.children:
            yield Splice(node.start, node.end, yaml_write.inline(new, style))
            return
        step = 2 if node.kind == "map" else 1
        firsts, lasts = node.children[::step], node.children[step - 1 :: step]
        gaps = [self.source[a.end : b.start] for a, b in zip(lasts, firsts[1:], strict=False)]
        opening = self.source[node.start : firsts[0].start]
        usual_gap = ", "
        if "\n" in (gaps[-1] if gaps else opening):
            usual_gap = "," + style.newline + " " * _column(self.source, firsts[-1].start)
        elif gaps:
            usual_gap = gaps[-1]
        pieces: list[str] = []
        for index, text in self.flow_entries(node, new, style):
            gap = gaps[index - 1] if index else usual_gap
            if text is not None and pieces:
                pieces.append(gap)
            elif "#" in gap:
                raise _Inexact("a comment between its items would be lost")
            if text is not None:
                pieces.append(text)
        yield Splice(firsts[0].start, lasts[-1].end, "".join(pieces))

    def flow_entries(
        self, node: Node, new: Any, style: Style
    ) -> Iterator[tuple[int | None, str | None]]:
        """Each entry's old index (None if new) and its text (None if removed)."""
        if node.kind == "list":
            for i, j in _alignment(node.value, new):
                if j is None:
                    yield i, None
                elif i is None:
                    yield None, yaml_write.inline(new[j], style, in_flow=True)
                else:
                    yield i, self.edited(node.children[i].start, node.children[i], new[j], style)
            return
        for index, (name, (key, value)) in enumerate(node.pairs().items()):
            yield index, self.edited(key.start, value, new[name], style) if name in new else None
        for name, item in new.items():
            if name not in node.value:
                yield None, yaml_write.flow_entry(name, item, self.styled(name, style))

    def edited(self, start: int, old: Node, new: Any, style: Style) -> str:
        splices = self.in_place(old, new, style, in_flow=True)
        shifted = (Splice(s.start - start, s.end - start, s.text) for s in splices)
        return apply_splices(self.source[start : old.end], shifted)
