"""What a task's description holds besides its words: links, a size, and the goal that it serves.

Run 10 km [[Health]] #M ↑ [[2031#^run-a-marathon]]
"""

from __future__ import annotations

import re
from dataclasses import dataclass

from notewright.markdown import Link, property_link
from notewright_plugins.tasks.fields import signifier_in
from notewright_plugins.tasks.line import TaskLine

WEIGHTS = {None: 1, "S": 1, "M": 3, "L": 8}
_WIKILINK = r"\[\[[^\[\]\n]++\]\]"
# Only those that stay in the vault: a link to the web is part of the words.
_MARKDOWN_LINK = r"\[[^\[\]\n]*+\]\((?:<[^<>:\n]++>|(?:[^\s():]|\([^\s():]*+\))++)\)"
_LINK = f"(?:{_WIKILINK}|{_MARKDOWN_LINK})"
_ANY_LINK = re.compile(_LINK)
_SIZE = re.compile(r"(?<!\S)#([SML])(?![\w/-])")
_TO_BLOCK = r"\[(?:\[|[^\[\]]*+\]\()[^\[\]#]*+#(?:\^|%5[Ee])"
_PARENT = re.compile(f"↑ ?(?={_TO_BLOCK})({_LINK})")
_INLINE_FIELD = r"\[[^\[\]:]++::[^\[\]]*+\]|\([^():]++::[^()]*+\)"
_COMMENT = r"%%[^%]*+%%|<!--[^<>]*>"
_MARK = rf"(?:↑ ?|!)?{_LINK}|#[^\s#.,!?:]++|(?P<field>{_INLINE_FIELD})|{_COMMENT}"
# A mark, or else one word, with whatever spaces its links hold.
_PART = re.compile(rf"(?P<mark>{_MARK})(?!\S)|(?:{_LINK}|\S)++")
_LINE_BREAK = re.compile("[\n\r\x0b\x0c\x85\u2028\u2029]")
_BLOCK_ID = re.compile(r"(?<!\S)\^[A-Za-z0-9-]++\s*+\Z")


@dataclass(frozen=True)
class Description:
    """`text` is without the links and tags that follow it; `links` are all that the task has."""

    text: str
    links: list[str]
    tags: list[str]
    size: str | None
    parent: str | None


def describe(line: TaskLine, global_filter: str) -> Description:
    """Take a task's description apart."""
    whole = line.description
    start, end = _words(line, global_filter)
    parent = _PARENT.search(whole)
    goal = _read_link(parent[1]) if parent else None
    links = map(_read_link, _ANY_LINK.findall(_PARENT.sub("", whole)))
    marks = _PART.finditer(line.text, end, line.description_end)
    words = [line.text[start:end], *(mark[0] for mark in marks if mark["field"])]
    return Description(
        text=" ".join(words) if start < end else whole,
        links=[link.target for link in links if link and link.target],
        tags=[tag[1:] for tag in line.tags if tag != global_filter and not _SIZE.fullmatch(tag)],
        size=size_of(whole),
        parent=f"{goal.target}#{goal.part}" if goal else None,
    )


def _read_link(text: str) -> Link | None:
    return property_link(text, 0, len(text), "")


def size_of(text: str) -> str | None:
    """`S`, `M` or `L`, by the first such tag in `text`."""
    found = _SIZE.search(text)
    return found[1] if found else None


def text_fault(text: str) -> str | None:
    """Why `text` would not stay text on a task's line."""
    if not text.strip():
        return "is blank"
    if _LINE_BREAK.search(text):
        return "holds a line break, and a task is one line"
    if TaskLine.parse(text):
        return "starts with a checkbox; give only the words"
    signifier = signifier_in(_ANY_LINK.sub("", text))
    if signifier:
        return f"holds {signifier}, which starts a field; give the field as an input of its own"
    if _BLOCK_ID.search(text):
        return "ends in what would be a block id"
    if _PARENT.search(text):
        return "names a parent goal; give it as parent"
    if text.count("%%") % 2 or text.rfind("<!--") > text.rfind("-->"):
        return "opens a comment, which would hide what follows"
    return None


def with_text(line: TaskLine, text: str, global_filter: str) -> TaskLine:
    """What follows the words (links, tags, comments) stays, unless `text` brings it itself."""
    start, end = _words(line, global_filter)
    if start > line.body_start:  # the filter is there already
        text = text.removeprefix(f"{global_filter} ")
    size = size_of(text) or size_of(line.description)
    brought = {part[0] for part in _PART.finditer(text)} | {*_ANY_LINK.findall(text)}
    for part in reversed(list(_PART.finditer(line.text, end, line.body_end))):
        is_other_size = _SIZE.fullmatch(part[0]) and _SIZE.search(text)
        if part["mark"] and (part[0] in brought or is_other_size):
            line = line.without(*part.span())
    line = line.spliced(start, end, text) if start < end else line.inserted(start, f" {text}")
    if size:
        line = with_size(line, size)
    return with_filter(line, global_filter)


def with_filter(line: TaskLine, global_filter: str) -> TaskLine:
    """`line` with the global filter, without which the plugin would not see it."""
    if global_filter in line.text[line.body_start :]:
        return line
    return line.inserted(line.body_start, f" {global_filter}")


def with_size(line: TaskLine, size: str | None) -> TaskLine:
    """`line` with this size, before any parent goal. None removes every size."""
    old = _SIZE.search(line.text, line.body_start, line.body_end)
    if size is None:
        return with_size(line.without(*old.span()), None) if old else line
    if old:
        return line.spliced(*old.span(1), size)
    parent = _PARENT.search(line.text, line.body_start, line.description_end)
    end = len(line.text[: parent.start()].rstrip()) if parent else line.description_end
    return line.inserted(max(end, line.body_start), f" #{size}")


def with_parent(line: TaskLine, link: str | None) -> TaskLine:
    """`line` with this link to its parent goal. None removes the link."""
    old = _PARENT.search(line.text, line.body_start, line.body_end)
    if link is None:
        return line.without(*old.span()) if old else line
    if old:
        return line.spliced(*old.span(1), link)
    return line.inserted(line.description_end, f" ↑ {link}")


def _words(line: TaskLine, global_filter: str) -> tuple[int, int]:
    """Where the task's own words are: after a leading global filter, before links and tags."""
    start, limit = line.body_start, line.description_end
    if global_filter and line.text.startswith(f"{global_filter} ", start, limit):
        start = limit - len(line.text[start + len(global_filter) : limit].lstrip())
    ends = [part.end() for part in _PART.finditer(line.text, start, limit) if not part["mark"]]
    return start, ends[-1] if ends else start
