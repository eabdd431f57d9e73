"""Giving a link a new target, and leaving the rest of it as it was typed."""

from __future__ import annotations

import json
import re
from urllib.parse import quote

from notewright.markdown import Link, Splice, Style, inline, parse_frontmatter

_BREAKS_WIKILINK = re.compile(r"[#|\n]|\[\[|\]\]|^\[|\]$")
_WIKI_TARGET = re.compile(r"!?\[\[\s*+((?:[^#|\\\]]|\\(?![|\]])|\](?!\]))*+)")
_DESTINATION = re.compile(r"[\s>]*+(<?)")
_IN_ANGLES = re.compile(r"(?:[^#>\\%]|\\.|%(?!23))*+")
_ENCODED_LETTER = re.compile(r"%[C-Fc-f]")


def can_spell(link: Link, target: str) -> bool:
    if link.wiki:
        return not _BREAKS_WIKILINK.search(target)
    return "#" not in target and (":" not in target or target.startswith(("./", "../")))


def retarget(text: str, link: Link, target: str) -> Splice | None:
    """None for a YAML alias, which follows its anchor."""
    source = text[link.start : link.end]
    if link.key is not None and source.startswith("*"):
        return None
    splice = _in_link(source, link, target) if link.key is None else _in_yaml(source, link, target)
    return Splice(link.start + splice.start, link.start + splice.end, splice.text)


def _in_link(source: str, link: Link, target: str) -> Splice:
    if link.wiki and (found := _WIKI_TARGET.match(source)):
        return Splice(found.start(1), found.start(1) + len(found[1].rstrip()), target)
    after_label = link.embed + len(link.text or "") + 3
    opening = _DESTINATION.match(source, after_label)
    start, in_angles = (opening.end(), bool(opening[1])) if opening else (after_label, False)
    angled = _IN_ANGLES.match(source, start) if in_angles else None
    end = angled.end() if angled else _end_of_bare_target(source, start)
    if _ENCODED_LETTER.search(source, start, end):
        target = re.sub(r"[^\0-\x7f]+|%", lambda found: quote(found[0]), target)
    else:
        target = target.replace("%", "%25")
    unsafe = (r"[<>\\]" if in_angles else r"[\s()<>\\]") + r"|&(?=\w+;)"  # as in &amp;
    return Splice(start, end, re.sub(unsafe, lambda found: quote(found[0]), target))


def _end_of_bare_target(source: str, start: int) -> int:
    depth = 0
    for found in re.compile(r"\\.|%23|[ \t\r\n#()]").finditer(source, start):
        depth += {"(": 1, ")": -1}.get(found[0], 0)
        if depth < 0 or found[0][0] not in "\\()":
            return found.start()
    return len(source)


def _in_yaml(source: str, link: Link, target: str) -> Splice:
    scalar = parse_frontmatter(source)
    value = scalar.text if scalar else ""
    inner = _in_link(value, link, target)
    mark = source[-1] if source[-1] in "'\"" else ""
    if (place := source.find(value)) >= 0:
        escaped = {
            "'": inner.text.replace("'", "''"),
            '"': json.dumps(inner.text, ensure_ascii=False)[1:-1],
        }
        return Splice(place + inner.start, place + inner.end, escaped.get(mark, inner.text))
    changed = value[: inner.start] + inner.text + value[inner.end :]
    return Splice(source.find(mark), len(source), inline(changed, Style(), quote=mark))
