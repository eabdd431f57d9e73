"""The `distinct_title` gate: a new note whose name is nearly a neighbour's should extend that."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from difflib import SequenceMatcher
from typing import Any, ClassVar

from notewright.errors import NotewrightError
from notewright.markdown import Note, shared_start, slug
from notewright.model import is_note, join, loosely
from notewright.plugin import Draft, Finding, Gate, Notes, hookimpl

_SMALL_WORDS = re.compile("an?|and|are|as|at|by|for|from|how|in|is|of|on|our|the|to|use|using|with")
_NUMBERING = re.compile(r"^(?:\d{4}-\d\d-\d\d|0\d+|\d{4})-(?=.)")
_SHORTEST_ABBREVIATION, _SHORTEST_MISSPELLING, _ALIKE_IN_SPELLING = 4, 6, 0.85


def title_words(path: str) -> list[str]:
    words = _NUMBERING.sub("", slug(path.rpartition("/")[2][:-3])).split("-")
    # A letter at the end is a label, as in "plan a".
    telling = [
        w for i, w in enumerate(words, 1) if i == len(words) or not _SMALL_WORDS.fullmatch(w)
    ]
    return list(dict.fromkeys(telling))


def _root(word: str) -> str:
    return re.sub(r"(?<=\w{3})(?:ing|ies|ed|es|[esy])$", "", word)


def _same_word(left: str, right: str) -> bool:
    if _root(left) == _root(right):
        return True
    shorter, shared = min(len(left), len(right)), shared_start(left, right)
    if shared == shorter >= _SHORTEST_ABBREVIATION:
        return True
    # A different start is seldom a slip: think of "encoding" and "decoding".
    return (
        shorter >= _SHORTEST_MISSPELLING
        and shared >= 2
        and SequenceMatcher(None, left, right).ratio() >= _ALIKE_IN_SPELLING
    )


def are_alike(left: list[str], right: list[str]) -> bool:
    """Whether most words are the same but for order, ending or a slip, and all numbers are."""
    numbers = [{w for w in words if any(map(str.isdigit, w))} for words in (left, right)]
    if numbers[0] != numbers[1]:
        return False
    shorter, longer = sorted((left, right), key=len)
    shared = sum(any(_same_word(word, other) for other in longer) for word in shorter)
    overlap = shared / (len(left) + len(right) - shared)
    return "".join(left) == "".join(right) or overlap >= (2 / 3 if shared == len(shorter) else 0.75)


class DistinctTitle(Gate):
    options_schema: ClassVar[Mapping[str, Any]] = {
        "type": "object",
        "properties": {
            "unless": {
                "type": "string",
                "format": "field",
                "description": "A boolean input by which the caller confirms that it is distinct.",
            },
            "ignore": {"type": "object", "description": "Properties of notes that do not count."},
            "remedy": {"type": "string", "description": "What to do with the other note."},
        },
        "additionalProperties": False,
    }

    def check(self, draft: Draft) -> Iterator[Finding]:
        view, switch = draft.vault, draft.options.get("unless", "")
        if draft.before and "title" in draft.arguments and "mode" not in draft.arguments:
            yield from _overwritten(draft, Note(draft.path, draft.before))
        is_new = draft.before is None and view.stored.read(draft.path) is None
        if not is_new or draft.arguments.get(switch):
            return
        remedy = draft.options.get("remedy", "extend that note")
        remedy += f", or confirm with {switch} that this is something else" * bool(switch)
        folder, own = draft.path.rpartition("/")[0], title_words(draft.path)
        for name, kind in sorted(view.list_folder(folder)):
            path = join(folder, name)
            is_neighbour = kind == "file" and is_note(name) and path != draft.path
            if (
                is_neighbour
                and are_alike(own, title_words(path))
                and not _ignored(draft, view, path)
            ):
                yield Finding("similar", f"its title is nearly that of {path}", remedy)


def _overwritten(draft: Draft, old: Note) -> Iterator[Finding]:
    """A caller who names no mode may not know that the title is taken."""
    kept = {"", *map(str.strip, draft.body.splitlines())}
    if lost := sum(line.strip() not in kept for line in old.body.splitlines()):
        message = f"a note had this title already, and this replaces {lost} of its lines"
        yield Finding("same", message, "undo brings them back", action="warn")


def _ignored(draft: Draft, view: Notes, path: str) -> bool:
    held: Mapping[str, Any] = {}
    with suppress(NotewrightError):
        held = note.properties if (note := view.note(path)) else {}
    ignored = draft.options.get("ignore", {})
    return any(loosely(held.get(key)) == loosely(value) for key, value in ignored.items())


@hookimpl
def notewright_gates() -> Mapping[str, Gate]:
    return {"distinct_title": DistinctTitle()}
