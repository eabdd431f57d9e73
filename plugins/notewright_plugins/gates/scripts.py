"""The `scripts` gate: text that Obsidian's plugins would run is refused."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from notewright.plugin import Draft, Finding, Gate, hookimpl
from notewright_plugins.gates.patterns import Hit, search, span_at, without_overlaps


def _live(hit: Hit, draft: Draft) -> Hit | None:
    """The hit, with all of its code; or None where it is only shown."""
    traits, text = hit.rule.traits, draft.text
    if "anywhere" in traits or hit.start < draft.body_start:
        return hit
    code = span_at(draft.note.markdown.code, hit.start)
    if code is None:
        return hit
    start, end = code
    opening = text[start : start + 40].lstrip("`~ ")
    if opening.startswith("ad-"):  # the Admonition plugin renders such a block as Markdown
        return hit
    if "block" not in traits and "span" not in traits:
        return None
    # Obsidian and CommonMark differ on what indentation makes code, so only a fence quotes.
    return Hit(hit.rule, hit.start, end) if start == hit.start or text[start] not in "`~" else None


class Scripts(Gate):
    heuristic = True

    def check(self, draft: Draft) -> Iterable[Finding]:
        hits = (_live(hit, draft) for hit in search("scripts", draft.text))
        for rule, start, end in without_overlaps(filter(None, hits)):
            remedy = (
                "Templater reads code blocks too, so describe it, or write < % with a space"
                if "anywhere" in rule.traits
                else "to show it, put it inside a code block with a longer fence"
            )
            yield Finding(rule.name, f"{rule.what} could run in Obsidian", remedy, start, end)

    def offending_body(self, options: Mapping[str, Any]) -> str:
        return "- Today is <% tp.date.now() %>\n"


@hookimpl
def notewright_gates() -> Mapping[str, Gate]:
    return {"scripts": Scripts()}
