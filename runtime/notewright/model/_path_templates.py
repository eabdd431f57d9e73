"""Path templates, both ways: from fields to a path, and from a path back to fields."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from notewright.errors import Fault, ProtectedError, ValidationError
from notewright.markdown import _names as names
from notewright.model._moment import moment_pattern, parse_moment
from notewright.model._template import Slot, as_text, parse_template, slots_of

if TYPE_CHECKING:
    from notewright.model._catalog import Field, Surface

_NAME_BYTES = 240  # leaves room for a suffix within the 255 that disks allow
_LEAVES_VAULT = re.compile(
    r"(?:^|[/\\])(?:\.\.|\.obsidian|\.git)[/\\]|^(?:~|[A-Za-z]:)?[/\\][^/\\\s]+[/\\]", re.IGNORECASE
)


def path_fields(surface: Surface) -> list[Field]:
    used = {slot.name for template in surface.paths for slot in slots_of(template)}
    return [field for field in surface.fields if field.name in used]


def slot_text(slot: Slot, values: Mapping[str, Any]) -> str:
    """What a placeholder puts into a path. Only a date's format can add a folder."""
    text = as_text(slot.value(values))
    if _LEAVES_VAULT.search(text):
        raise ProtectedError.one(
            "outside", f"{slot.name} is a path, and must be a name", field=slot.name
        )
    if "/" in text and re.fullmatch(moment_pattern(slot.layout), text, re.IGNORECASE):
        return "/".join(map(names.file_name, text.split("/")))
    return names.file_name(text)


def template_for(surface: Surface, values: Mapping[str, Any]) -> str:
    """The first path template whose fields are all there."""
    for template in surface.paths:
        missing = [slot.name for slot in slots_of(template) if slot.value(values) is None]
        if not missing:
            return template
    faults = [Fault("required", f"{name} is required", name) for name in dict.fromkeys(missing)]
    raise ValidationError.of(faults)


def render_path(surface: Surface, values: Mapping[str, Any]) -> str:
    segments: list[list[tuple[str, bool]]] = [[]]
    for part in parse_template(template_for(surface, values)):
        is_slot = isinstance(part, Slot)
        first, *rest = (slot_text(part, values) if isinstance(part, Slot) else part).split("/")
        segments[-1].append((first, is_slot))
        segments += ([(piece, is_slot)] for piece in rest)
    return "/".join(names.avoid_device_name(_fitted(pieces).rstrip(". ")) for pieces in segments)


def _fitted(pieces: list[tuple[str, bool]]) -> str:
    name = "".join(text for text, _ in pieces)
    if len(name.encode()) <= _NAME_BYTES:
        return name
    room = _NAME_BYTES - sum(len(text.encode()) for text, is_slot in pieces if not is_slot)
    share = room // max(1, sum(is_slot for _, is_slot in pieces))
    return "".join(names.shorten(text, share) if is_slot else text for text, is_slot in pieces)


def fixed_folder(template: str) -> str:
    """The folder under which all of a template's paths lie."""
    first = parse_template(template)[0]
    return first.rpartition("/")[0] if isinstance(first, str) else ""


def match_path(surface: Surface, path: str) -> dict[str, Any] | None:
    """The fields as `path` spells them, or None if it is no path of this surface."""
    return _matcher_of(surface).match(path)


class _Matcher:
    """One write asks about one path many times over, so the last answer is kept."""

    def __init__(self, surface: Surface) -> None:
        self._surface = surface
        self._fields = {field.name: field for field in surface.fields}
        self._starts = [names.fold(fixed_folder(template)) for template in surface.paths]
        self._last: tuple[str, dict[str, Any] | None] = ("", None)

    def match(self, path: str) -> dict[str, Any] | None:
        last = self._last
        if last[0] != path:
            last = self._last = (path, self._read(path))
        return None if last[1] is None else dict(last[1])

    def _read(self, path: str) -> dict[str, Any] | None:
        surface, folded = self._surface, names.fold(path)
        for template, start in zip(surface.paths, self._starts, strict=True):
            if not folded.startswith(start):
                continue
            slots = slots_of(template)
            patterns = tuple(_slot_pattern(slot, self._fields.get(slot.name)) for slot in slots)
            suffix = surface.suffix if surface.idempotency == "suffix" else ""
            pattern = _compiled(template, patterns, suffix)
            if found := pattern.fullmatch(unicodedata.normalize("NFC", path)):
                values = _read_back(zip(slots, found.groups(), strict=True), self._fields)
                if values is not None:
                    return values
        return None


_matcher_of = lru_cache(maxsize=512)(_Matcher)


def _slot_pattern(slot: Slot, field: Field | None) -> str:
    schema = field.schema if field and not slot.members else {}
    if schema.get("type") == "integer":
        return r"-?\d+"
    if slot.layout:
        return moment_pattern(slot.layout)
    return r"\d{4}-\d\d-\d\d" if schema.get("format") == "date" else r"[^/]+?"


@lru_cache(maxsize=512)
def _compiled(template: str, patterns: tuple[str, ...], suffix: str) -> re.Pattern[str]:
    remaining = iter(patterns)
    stem = "".join(
        re.escape(part) if isinstance(part, str) else f"({next(remaining)})"
        for part in parse_template(template.removesuffix(".md"))
    )
    numbered = re.escape(suffix).replace(re.escape("{n}"), r"\d+")
    # `??` leaves a number to a name that could end in one.
    return re.compile(rf"{stem}(?:{numbered})??\.md", re.IGNORECASE)


def _read_back(
    found: Iterable[tuple[Slot, str]], fields: Mapping[str, Field]
) -> dict[str, Any] | None:
    values: dict[str, Any] = {}
    dated: dict[str, list[tuple[str, str]]] = {}
    seen: dict[Slot, str] = {}
    for slot, text in found:
        if names.fold(seen.setdefault(slot, text)) != names.fold(text):
            return None
        field = fields.get(slot.name)
        if field is None or slot.members:
            continue
        if field.schema.get("type") == "integer":
            values[slot.name] = int(text)
        elif field.is_date:
            dated.setdefault(slot.name, []).append((text, slot.layout or "YYYY-MM-DD"))
        elif slot.name not in values or not slot.filters:
            spelled = {names.slug(e): e for e in field.schema.get("enum", ()) if isinstance(e, str)}
            if spelled and not field.stored and names.slug(text) not in spelled:
                return None
            values[slot.name] = spelled.get(names.slug(text), text) if spelled else text
    for name, pieces in dated.items():
        texts, layouts = zip(*pieces, strict=True)
        if moment := parse_moment("/".join(texts), "/".join(layouts)):
            has_time = fields[name].schema.get("format") == "date-time"
            values[name] = moment.isoformat() if has_time else moment.date().isoformat()
    return values
