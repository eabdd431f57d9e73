"""The places in a canvas that can link: file cards, text cards and groups' backgrounds."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass

from notewright.errors import UnreadableError

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_MEMBER = re.compile(rf"({_STRING})(?:\s*+:\s*+({_STRING}))?")
_LINKING_KEY = {"file": "file", "text": "text", "group": "background"}


@dataclass(frozen=True)
class Card:
    """`value` is Markdown or a vault path; its JSON string runs from `start` to `end`."""

    value: str
    is_markdown: bool
    start: int
    end: int


def is_canvas(path: str) -> bool:
    """Whether `path` names a canvas."""
    return path[-7:].lower() == ".canvas"


def cards(path: str, text: str) -> list[Card]:
    """Those of the canvas at `path`, in the order of its text. Bad JSON is `unreadable`."""
    linking = _linking_members(_parsed(path, text))
    found = []
    for member in _MEMBER.finditer(text):
        if not member[2]:
            continue
        key = member[1][1:-1]
        value = json.loads(member[2])
        if (key, value) in linking:
            value = value.encode(errors="replace").decode()  # JSON can spell half a character
            found.append(Card(value, key == "text", *member.span(2)))
    return found


def _parsed(path: str, text: str) -> object:
    try:
        return json.loads(text.removeprefix("\ufeff").strip() or "{}")
    except (ValueError, RecursionError) as error:
        line = getattr(error, "lineno", None)
        raise UnreadableError.one("json", "is not valid JSON", path=path, line=line) from None


def _linking_members(document: object) -> set[tuple[str, str]]:
    """For each node that can link, the key and the value by which it does."""
    nodes = document.get("nodes") if isinstance(document, dict) else None
    if not isinstance(nodes, list):
        return set()
    members = set()
    for node in nodes:
        if not isinstance(node, dict):
            continue
        key = _LINKING_KEY.get(str(node.get("type")))
        if key and isinstance(node.get(key), str):
            members.add((key, node[key]))
    return members
