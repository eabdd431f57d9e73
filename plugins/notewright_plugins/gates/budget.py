"""The `budget` gate: limits on a note's tokens, and on the lines that a caller supplies."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

from notewright.markdown import Note
from notewright.plugin import Draft, Finding, Gate, hookimpl

_LIMIT = {"type": "integer", "minimum": 1}


def estimate_tokens(text: str) -> int:
    """The larger of bytes / 4 and words / 0.7, so that no script is counted short."""
    return math.ceil(max(len(text.encode()) / 4, len(text.split()) * 10 / 7))


def titled_callout(note: Note, title: str) -> tuple[int, int] | None:
    """The range of the first callout whose title starts with `title`."""
    opening = rf"^>[ \t]*\[![\w-]+\][+-]?[ \t\"*]*{re.escape(title)}.*\n?(?:>.*\n?)*"
    found = re.search(opening, note.markdown.prose, re.MULTILINE | re.IGNORECASE)
    return found.span() if found else None


def _lines(text: str) -> int:
    return sum(bool(line.strip()) for line in text.splitlines())


class Budget(Gate):
    yields_to_upkeep = True
    options_schema: ClassVar[Mapping[str, Any]] = {
        "type": "object",
        "properties": {
            "tokens": {**_LIMIT, "description": "For the whole note."},
            "callouts": {
                "type": "object",
                "additionalProperties": _LIMIT,
                "description": "Tokens for the callout of each title.",
            },
            "lines": {
                "type": "object",
                "additionalProperties": _LIMIT,
                "description": "Lines for each input. Other edits may add the largest of these.",
            },
        },
        "minProperties": 1,
        "additionalProperties": False,
    }

    def check(self, draft: Draft) -> Iterator[Finding]:
        before = Note(draft.path, draft.before or "")
        if limit := draft.options.get("tokens"):
            yield from _over("tokens", "the note", draft.text, before.text, limit)
        for title, limit in draft.options.get("callouts", {}).items():
            now, then = (
                note.text[slice(*(titled_callout(note, title) or (0, 0)))]
                for note in (draft.note, before)
            )
            yield from _over("callout", f'the callout "{title}"', now, then, limit)
        limits = draft.options.get("lines", {})
        counts = {
            name: (_lines(text), limit)
            for name, limit in limits.items()
            if isinstance(text := draft.arguments.get(name), str)
        }
        if limits and not counts and draft.before is not None:
            counts["this edit"] = _lines(draft.body) - _lines(before.body), max(limits.values())
        for name, (count, limit) in counts.items():
            if count > limit:
                message = f"{name} has {count} lines, and may have {limit}"
                remedy = "keep what will be needed again, or split it into several notes"
                yield Finding("lines", message, remedy, draft.body_start, len(draft.text))

    def offending_body(self, options: Mapping[str, Any]) -> str | None:
        limit = options.get("lines", {}).get("body") or options.get("tokens")
        return "- One more.\n" * (limit + 1) if limit else None


def _over(rule: str, what: str, text: str, before: str, limit: int) -> Iterator[Finding]:
    if (tokens := estimate_tokens(text)) > limit:
        message = f"{what} has about {tokens} tokens, over its budget of {limit}"
        # A note that was too long must still take new lines; its callout may only shrink.
        was_over = estimate_tokens(before) > (limit if rule == "tokens" else tokens - 1)
        remedy = "shorten it, or move the detail to a note that it links to"
        # With the note as its range, a change that keeps the count the same is still reported.
        end = len(text) if rule == "tokens" else 0
        yield Finding(rule, message, remedy, 0, end, "warn" if was_over else "refuse")


@hookimpl
def notewright_gates() -> Mapping[str, Gate]:
    return {"budget": Budget()}
