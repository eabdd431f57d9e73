"""A gate's patterns, which are data: the YAML file beside its module.

A file has `rules`. Each has a name (`rule`), what it finds in words (`what`), `cues`, and a
`pattern` or a list of alternatives. A pattern is compiled and tried only where the text holds one
of its cues in lower case, so ordinary text costs next to nothing. `traits` mean what the gate says.

In a pattern, `<<name>>` stands for one of the file's `terms`, and a space for its `space`, if it
has one. The group `found` narrows a match. A match of the group `skip` is passed over: consuming
an unclosed tag in that way keeps the search from starting again inside it. Every other repeat is
bounded, or possessive after a fixed start, so that matching takes linear time.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple, NotRequired, TypedDict, cast

import yaml

from notewright.markdown import Span


class Rule(NamedTuple):
    """One of a file's `rules`, with its pattern spelled out."""

    name: str
    what: str
    cues: Sequence[str]
    pattern: str
    traits: Sequence[str]


class Hit(NamedTuple):
    """Where a rule matches a text."""

    rule: Rule
    start: int
    end: int


class _WrittenRule(TypedDict):
    rule: str
    what: str
    cues: list[str]
    pattern: str | list[str]
    traits: NotRequired[list[str]]


class _RuleFile(TypedDict):
    rules: list[_WrittenRule]
    terms: NotRequired[dict[str, str]]
    space: NotRequired[str]


@cache
def rules_of(gate: str) -> list[Rule]:
    """The rules in the file of that gate, in its order."""
    source = Path(__file__).with_name(f"{gate}.yaml").read_bytes()
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    # Every write waits for this, and composing alone is several times as quick as loading.
    file = cast(_RuleFile, _texts(yaml.compose(source, loader)))
    rules = []
    for rule in file["rules"]:
        pattern = _spelled_out(rule["pattern"], file)
        traits = rule.get("traits", ())
        rules.append(Rule(rule["rule"], rule["what"], rule["cues"], pattern, traits))
    return rules


def _spelled_out(pattern: str | list[str], file: _RuleFile) -> str:
    source = pattern if isinstance(pattern, str) else "|".join(pattern)
    for name, term in file.get("terms", {}).items():
        source = source.replace(f"<<{name}>>", f"(?:{term})")
    if "space" in file:
        source = source.replace(" ", f"(?:{file['space']})")
    return source


def _texts(node: yaml.Node | None) -> object:
    """The maps and lists under `node`, with every scalar as text."""
    if isinstance(node, yaml.MappingNode):
        return {key.value: _texts(value) for key, value in node.value}
    if isinstance(node, yaml.SequenceNode):
        return [_texts(item) for item in node.value]
    return node.value if node else None


def search(gate: str, text: str) -> Iterator[Hit]:
    """What the gate's rules match in `text`, rule by rule."""
    if text.startswith("\ufeff"):  # so that the first line starts like any other
        text = "\n" + text[1:]
    lowered = text.lower()
    for rule in rules_of(gate):
        if not any(map(lowered.__contains__, rule.cues)):
            continue
        for match in re.finditer(rule.pattern, text, re.MULTILINE):
            groups = match.groupdict()
            if groups.get("skip") is None:
                start, end = match.span("found") if groups.get("found") else match.span()
                yield Hit(rule, start, end)


def without_overlaps(hits: Iterable[Hit]) -> list[Hit]:
    """In the order of the text. Of two that overlap, the one that starts first stays."""
    kept: list[Hit] = []
    for hit in sorted(hits, key=lambda hit: (hit.start, -hit.end)):
        if not kept or hit.start >= kept[-1].end:
            kept.append(hit)
    return kept


def span_at(spans: Sequence[Span], position: int) -> Span | None:
    """Which of these sorted, separate spans holds `position`."""
    index = bisect_right(spans, position, key=lambda span: span[0]) - 1
    if index >= 0 and position < spans[index][1]:
        return spans[index]
    return None
