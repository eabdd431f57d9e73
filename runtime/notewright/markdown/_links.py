"""How a link is spelled: wikilinks, Markdown links, and either as a property's value."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

if TYPE_CHECKING:
    from notewright.markdown._yaml_read import Node

# It starts with literal text, which the pattern engine finds far faster than a lookbehind.
WIKILINK = re.compile(r"\[\[(?<!\\\[\[)(?!\[)((?:[^\[\]\n]++|\[(?!\[)|\](?!\]))++)\]\]")
_PROPERTY_MARKDOWN_LINK = re.compile(
    r"\[([^\[\]]*)\]\((?:<([^<>]+)>|((?:[^\s()]|\([^\s()]*\))+))\)"
)
_BAD_ESCAPE = re.compile(r"%(?![0-9A-Fa-f]{2})")


class Link(NamedTuple):
    """A link or an embed. `key` names the property that holds it; `part` follows the `#`."""

    target: str
    part: str | None
    text: str | None
    embed: bool
    wiki: bool
    start: int
    end: int
    key: str | None = None


def wikilink(value: object) -> Link | None:
    """The link that `value` is, whole."""
    text = value.strip() if isinstance(value, str) else ""
    found = WIKILINK.fullmatch(text.removeprefix("!"))
    return wiki_link(found[1], text[0] == "!", 0, 0) if found else None


def wiki_link(inner: str, embed: bool, start: int, end: int, key: str | None = None) -> Link:
    """The link that has `inner` between its brackets."""
    if inner.isascii() and not ("|" in inner or "#" in inner or "\\" in inner):
        return Link(inner.strip(), None, None, embed, True, start, end, key)
    pipe = inner.find("|")
    address, text = (inner[:pipe], inner[pipe + 1 :].strip()) if pipe > 0 else (inner, None)
    target, mark, part = _tidy(address.removesuffix("\\")).partition("#")
    return Link(target.strip(), part if mark else None, text, embed, True, start, end, key)


def markdown_link(
    url: str, text: str, embed: bool, start: int, end: int, key: str | None = None
) -> Link | None:
    """None if `url` leads out of the vault, or cannot be decoded."""
    if not url or (":" in url and not url.startswith(("./", "../"))) or _BAD_ESCAPE.search(url):
        return None
    try:
        target, mark, part = _tidy(unquote(url, errors="strict")).partition("#")
    except UnicodeDecodeError:
        return None
    return Link(target, part if mark else None, text, embed, False, start, end, key)


def property_links(node: Node, key: str, base: int) -> Iterator[Link]:
    """The values under `node` that are links, whole. Each spans its YAML scalar."""
    if node.kind == "map":
        for name, value in zip(node.children[::2], node.children[1::2], strict=True):
            if value.children or value.text.startswith("["):
                yield from property_links(value, f"{key}.{name.text}" if key else name.text, base)
    elif node.kind == "list":
        for index, item in enumerate(node.children):
            if item.children or item.text.startswith("["):
                yield from property_links(item, f"{key}.{index}", base)
    elif link := property_link(node.text, base + node.start, base + node.end, key):
        yield link


def property_link(value: str, start: int, end: int, key: str) -> Link | None:
    if found := WIKILINK.fullmatch(value):
        return wiki_link(found[1], False, start, end, key)
    found = _PROPERTY_MARKDOWN_LINK.fullmatch(value)
    return markdown_link(found[2] or found[3], found[1], False, start, end, key) if found else None


def _tidy(target: str) -> str:
    if target.isascii():
        return target.strip()
    return unicodedata.normalize("NFC", target.replace("\xa0", " ").strip())
