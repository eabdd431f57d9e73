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
    return path[-7:].lower() == ".canvas"


def cards(path: str, text: str) -> list[Card]:
    try:
        document = json.loads(text.removeprefix("\ufeff").strip() or "{}")
    except (ValueError, RecursionError) as error:
        raise UnreadableError.one(
            "json", "is not valid JSON", path=path, line=getattr(error, "lineno", None)
        ) from None
    nodes = document.get("nodes") if isinstance(document, dict) else None
    linking = {
        (key, node[key])
        for node in (nodes if isinstance(nodes, list) else ())
        if isinstance(node, dict)
        and (key := _LINKING_KEY.get(str(node.get("type"))))
        and isinstance(node.get(key), str)
    }
    found = []
    for member in _MEMBER.finditer(text):
        if member[2] and (pair := (member[1][1:-1], json.loads(member[2]))) in linking:
            value = pair[1].encode(errors="replace").decode()  # JSON can spell half a character
            found.append(Card(value, pair[0] == "text", *member.span(2)))
    return found
