"""The `exclusion` gate: what git, a code host or CI already records gets a link, not a copy."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from notewright.model import Json
from notewright.plugin import Draft, Finding, Gate, hookimpl
from notewright_plugins.gates.patterns import Hit, search, span_at, without_overlaps

_LABEL = r"\[(?:[^\[\]]|\[[^\[\]]*+\](?:\([^()\s]*+\))?)*+\]"
_POINTER = (
    rf"(?m)\[\[[^\[\]\n]++\]\]|{_LABEL}(?:\((?:[^()\n]|\([^()\n]*+\))++\)|\[[^\[\]\n]*+\])"
    r"|<https?://[^\s<>]++>|^ {0,3}\[[^\[\]\n^]++\]: *+\S++"
)
_ADDRESS = r"https?://\S++"
_REMEDY = "it will go stale, so say what was learned, or link to it: [the fix](https://...)"


def _is_in_code_block(hit: Hit, draft: Draft) -> bool:
    code = span_at(draft.note.markdown.code, hit.start)
    if code is None:
        return False
    return draft.text[code[0]] != "`" or draft.text.startswith("```", code[0])


def _restated(hits: Sequence[Hit], draft: Draft) -> Iterator[Hit]:
    """The hits that copy a fact, without those that point to it."""
    pointers = [found.span() for found in re.finditer(_POINTER, draft.text)]
    addresses = [found.span() for found in re.finditer(_ADDRESS, draft.text)]
    for hit in hits:
        if span_at(pointers, hit.end - 1):
            continue
        # A bare address points too, unless the address itself is what was found.
        address = span_at(addresses, hit.start)
        if address and address[0] != hit.start:
            continue
        if "prose" in hit.rule.traits and _is_in_code_block(hit, draft):
            continue
        yield hit


class Exclusion(Gate):
    """Refuses a copy of what git, a code host or CI records. A link to it passes."""

    heuristic = True

    def check(self, draft: Draft) -> Iterable[Finding]:
        hits = list(search("exclusion", draft.text))
        if not hits:
            return
        for rule, start, end in without_overlaps(_restated(hits, draft)):
            yield Finding(rule.name, f"this looks like {rule.what}", _REMEDY, start, end)

    def offending_body(self, options: Mapping[str, Json]) -> str:
        return "- It was fixed in commit 3f9a2c1.\n"


@hookimpl
def notewright_gates() -> Mapping[str, Gate]:
    """Offer this module's gate."""
    return {"exclusion": Exclusion()}
