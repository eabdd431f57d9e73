"""Keeping a result within what a client will take, and saying exactly what was left out."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

RESULT_BYTES = 48_000  # Claude Code moves a longer result out of the conversation
_LONGEST_TEXT = 40_000
_SHORTEST_DIFF = 200
_RECORD_MEMBERS = 100  # a map with more is a table, and can be cut like a list
_CUTS_NAMED = 8
# Bytes for any one list and for any one text, tried in turn: lists give way before a note's body.
_ALLOWANCES = (
    *((_LONGEST_TEXT >> halvings, _LONGEST_TEXT) for halvings in range(5)),
    *((2500, _LONGEST_TEXT >> halvings) for halvings in range(1, 8)),
    (0, 100),
)


def as_text(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def size_of(value: Any) -> int:
    return len(as_text(value).encode(errors="replace"))


def items_that_fit(items: list[Any], room: int = _LONGEST_TEXT) -> int:
    """How many of the first items fit in `room` bytes; one at least, if there is one."""
    for count, item in enumerate(items):
        room -= size_of(item) + 1
        if room < 0:
            return max(count, 1)
    return len(items)


def bounded(result: dict[str, Any], text_from: int | None = None) -> dict[str, Any]:
    """`result` itself if it fits. `text_from` is None where the call cannot ask for more text."""
    if not text_from and size_of(result) <= RESULT_BYTES:
        return result
    texts = [] if text_from is None else list(_texts(result.get("data"), "data"))
    paged = max(texts, key=lambda text: text[1])[0] if texts else None
    for list_bytes, text_bytes in _ALLOWANCES:
        diff_bytes = max(_SHORTEST_DIFF, list_bytes // max(1, len(result.get("changes", ()))) - 200)
        cutter = _Cutter(list_bytes, text_bytes, diff_bytes, paged, text_from or 0)
        shorter = _with_notices(cutter.cut(result, ""), cutter.cuts)
        if size_of(shorter) <= RESULT_BYTES:
            return shorter
    return _with_notices({**shorter, "data": {}}, ["data is left out whole"])


@dataclass
class _Cutter:
    """One try at a shorter result. `paged` is the place of the text that `start` applies to."""

    list_bytes: int
    text_bytes: int
    diff_bytes: int
    paged: str | None
    start: int
    cuts: list[str] = field(default_factory=list)

    def cut(self, value: Any, place: str) -> Any:
        if isinstance(value, str):
            return self._marked(value, place)
        if isinstance(value, (list, tuple)):
            items = (self.cut(item, f"{place}[{index}]") for index, item in enumerate(value))
            return self._first(items, len(value), place)
        if not isinstance(value, Mapping):
            return value
        members = (self._member(name, item, place) for name, item in value.items())
        is_table = len(value) > _RECORD_MEMBERS
        return dict(self._first(members, len(value), place) if is_table else members)

    def _first(self, items: Iterator[Any], total: int, place: str) -> list[Any]:
        kept: list[Any] = []
        room, cuts = self.list_bytes, list(self.cuts)
        for item in items:
            room -= size_of(item) + 1
            if room < 0 and kept:  # what was cut inside this item goes with it
                advice = "; pin a preview by its token" * (place == "versions")
                self.cuts = [*cuts, f"{place} has the first {len(kept)} of {total} items{advice}"]
                break
            kept.append(item)
            cuts = list(self.cuts)
        return kept

    def _member(self, name: str, value: Any, parent: str) -> tuple[str, Any]:
        place = f"{parent}.{name}" if parent else name
        if not (isinstance(value, str) and place.startswith("data")):
            return name, self.cut(value, place)
        start = self.start if place == self.paged else 0
        part = _leading(value[start:], self.text_bytes)
        if part == value:
            return name, value
        # Under another name, so that a part is never taken for the whole and written back.
        end = min(start + len(part), len(value))
        more = f" For the next part, repeat the call with text_from {end}."
        self.cuts.insert(
            0,
            f"{place} is left out; {name}_part has characters {min(start, end)} to {end} of "
            f"{len(value)}.{more * (place == self.paged and end < len(value))} "
            "Never write a part back as the whole: edit by exact text",
        )
        return f"{name}_part", part

    def _marked(self, text: str, place: str) -> str:
        is_diff = place.startswith("changes[") and place.endswith(".diff")
        part = _leading(text, self.diff_bytes if is_diff else self.text_bytes)
        if part == text:
            return text
        self.cuts.append("long diffs end early" if is_diff else f"{place} ends early")
        return f"{part}[cut: {len(text) - len(part)} more characters]"


def _leading(text: str, room: int) -> str:
    """The start of `text` that takes `room` bytes as JSON, to a line's end where one is near."""
    part = text[:room]
    while (size := size_of(part)) > room:
        part = part[: len(part) * room // size]
    line_end = part.rfind("\n") + 1
    return part[:line_end] if len(part) // 2 < line_end and len(part) < len(text) else part


def _texts(value: Any, place: str) -> Iterator[tuple[str, int]]:
    """The place and length of each text that is a member of a map."""
    if isinstance(value, Mapping):
        for name, item in value.items():
            if isinstance(item, str):
                yield f"{place}.{name}", len(item)
            yield from _texts(item, f"{place}.{name}")
    elif isinstance(value, (list, tuple)):
        for index, item in enumerate(value):
            yield from _texts(item, f"{place}[{index}]")


def _with_notices(result: dict[str, Any], cuts: list[str]) -> dict[str, Any]:
    distinct = list(dict.fromkeys(cuts))
    notices = [f"cut to fit: {cut}" for cut in distinct[:_CUTS_NAMED]]
    if len(distinct) > _CUTS_NAMED:
        notices.append(f"cut to fit: {len(distinct) - _CUTS_NAMED} more places")
    if error := result.get("error"):
        hint = " ".join(filter(None, [error["hint"], *(f"({each})" for each in notices)]))
        return {**result, "error": {**error, "hint": hint}}
    warnings = [*notices, *result["warnings"]]
    codes = ["cut"] * len(notices) + result.get("warning_codes", [])[: len(result["warnings"])]
    return {**result, "warnings": warnings, "warning_codes": codes} if warnings else result
