"""Lists that arrive as one text, as they do from a command line or a careless agent."""

from __future__ import annotations

import json


def list_from_text(text: str) -> list[str]:
    """The items of a JSON list of texts. Any other text is one item, commas and all."""
    if not text.strip():
        return []
    try:
        items = json.loads(text)
    except (ValueError, RecursionError):
        return [text]
    if isinstance(items, list) and all(map(_is_storable_text, items)):
        return items
    return [text]


def tags_from_text(text: str) -> list[str]:
    """`oak, ash`, `#oak #ash` or `["oak", "ash"]` as two tags. `oak tree` stays one text."""
    text = text.strip()
    if text.startswith("[") and text.endswith("]") and not text.startswith("[["):
        text = text[1:-1]
        pieces = [piece.strip(" \t\r\n\"'") for piece in _json_items_or_pieces(text)]
    else:
        pieces = text.split(",")
    tags = []
    for piece in pieces:
        words = piece.split()
        if not all(word.startswith("#") for word in words):
            words = [piece.strip()]
        tags += [word.removeprefix("#") for word in words]
    return tags


def _json_items_or_pieces(inside: str) -> list[str]:
    bracketed = f"[{inside}]"
    items = list_from_text(bracketed)
    return inside.split(",") if items == [bracketed] else items


def _is_storable_text(item: object) -> bool:
    """An escape can spell what no note can hold, such as half a character."""
    if not isinstance(item, str) or "\0" in item:
        return False
    return item.encode(errors="replace").decode() == item
