"""The `scripts` gate: text that Obsidian's plugins would run is refused."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from notewright.model import Json
from notewright.plugin import Draft, Finding, Gate, hookimpl
from notewright_plugins.gates.patterns import Hit, search, span_at, without_overlaps

_DESCRIBE_IT = "Templater reads code blocks too, so describe it, or write < % with a space"
_FENCE_IT = "to show it, put it inside a code block with a longer fence"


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
    is_quoted = start != hit.start and text[start] in "`~"
    return None if is_quoted else Hit(hit.rule, hit.start, end)


class Scripts(Gate):
    """Refuses text that a plugin would run. Code that is only shown passes."""

    heuristic = True

    def check(self, draft: Draft) -> Iterable[Finding]:
        hits = (_live(hit, draft) for hit in search("scripts", draft.text))
        for rule, start, end in without_overlaps(filter(None, hits)):
            remedy = _DESCRIBE_IT if "anywhere" in rule.traits else _FENCE_IT
            yield Finding(rule.name, f"{rule.what} could run in Obsidian", remedy, start, end)

    def offending_body(self, options: Mapping[str, Json]) -> str:
        return "- Today is <% tp.date.now() %>\n"


@hookimpl
def notewright_gates() -> Mapping[str, Gate]:
    """Offer this module's gate."""
    return {"scripts": Scripts()}
