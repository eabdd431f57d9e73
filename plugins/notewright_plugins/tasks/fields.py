"""A task's fields, and how each of the plugin's two formats spells them."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cache

PRIORITIES = {"highest": "🔺", "high": "⏫", "medium": "🔼", "low": "🔽", "lowest": "⏬"}

_ID = "[A-Za-z0-9_-]++"
_SELECTOR = "\ufe0f"  # keyboards put it after an emoji, unseen
_DATE = "[0-9]{4}-[0-9]{2}-[0-9]{2}"


@dataclass(frozen=True)
class Field:
    """Of its `emojis` the first is written, and all are read. `key` is its Dataview name."""

    name: str
    emojis: str
    key: str
    pattern: str


#: In the order that the plugin writes them.
FIELDS = {
    each.name: each
    for each in (
        Field("id", "🆔", "id", _ID),
        Field("depends_on", "⛔", "dependsOn", f"{_ID}(?: *+, *+{_ID})*+"),
        Field("priority", "".join(PRIORITIES.values()), "priority", "|".join(PRIORITIES)),
        Field("recurrence", "🔁", "repeat", "[A-Za-z0-9,!]++(?: ++[A-Za-z0-9,!]++)*+"),
        Field("on_completion", "🏁", "onCompletion", "[A-Za-z]++"),
        Field("created", "➕", "created", _DATE),
        Field("start", "🛫", "start", _DATE),
        Field("scheduled", "⏳⌛", "scheduled", _DATE),
        Field("due", "📅📆🗓", "due", _DATE),
        Field("cancelled", "❌", "cancelled", _DATE),
        Field("done", "✅", "completion", _DATE),
    )
}
_BY_EMOJI = {emoji: field for field in FIELDS.values() for emoji in field.emojis}
_BY_KEY = {field.key: field for field in FIELDS.values()}
_PRIORITY_OF = {emoji: name for name, emoji in PRIORITIES.items()}
_EMOJI = f"[{''.join(_BY_EMOJI)}]"
_KEY = rf"[\[(] *+({'|'.join(_BY_KEY)})::"


@dataclass(frozen=True)
class Token:
    """A field on a line. It spans `start` to `end`, and its value `value_start` to `value_end`."""

    name: str
    value: str
    start: int
    end: int
    value_start: int
    value_end: int


_compiled = cache(re.compile)


def signifier_in(text: str) -> str | None:
    """What either format could take for the start of a field."""
    found = _compiled(f"{_EMOJI}|{_KEY}").search(text)
    return found[0] if found else None


def openings(text: str, start: int, end: int, *, dataview: bool) -> list[re.Match[str]]:
    """Each place where a field could start."""
    return list(_compiled(_KEY if dataview else _EMOJI).finditer(text, start, end))


def token_at(opening: re.Match[str], end: int, *, dataview: bool) -> Token | None:
    """The field that starts at `opening`, and runs no further than `end`."""
    text, start = opening.string, opening.start()
    if dataview:
        field = _BY_KEY[opening[1]]
        closing = r"\]" if text[start] == "[" else r"\)"
        pattern = f" *+({field.pattern}) *+{closing}(?: *+,)?"
    elif opening[0] in _PRIORITY_OF:
        value_end = start + 1
        has_selector = text.startswith(_SELECTOR, value_end, end)
        token_end = value_end + 1 if has_selector else value_end
        return Token("priority", _PRIORITY_OF[opening[0]], start, token_end, start, value_end)
    else:
        field = _BY_EMOJI[opening[0]]
        pattern = f"{_SELECTOR}? *+({field.pattern})"
    found = _compiled(pattern).match(text, opening.end(), end)
    return Token(field.name, found[1], start, found.end(), *found.span(1)) if found else None


def spelled_value(name: str, value: str, *, dataview: bool) -> str:
    """What stands on the line for a field's value."""
    return PRIORITIES[value] if name == "priority" and not dataview else value


def spelled(name: str, value: str, *, dataview: bool) -> str:
    """A field as the plugin writes it, with the space that goes before it."""
    if dataview:
        return f"  [{FIELDS[name].key}:: {value}]"
    return f" {PRIORITIES[value]}" if name == "priority" else f" {FIELDS[name].emojis[0]} {value}"
