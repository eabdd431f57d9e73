"""What new text repeats of the note around it, and which of the old text's asides it needs."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from notewright.errors import ValidationError
from notewright.markdown import Note, Splice, apply_splices, fold, next_line
from notewright_plugins.sections import own_text as sections
from notewright_plugins.sections.asides import Aside, asides_of, label_of
from notewright_plugins.sections.headings import bare, is_alike
from notewright_plugins.sections.own_text import Section

_DEFINED = re.compile(r"^[ \t>]*+(?:[-*+] +)?\[([^\[\]\n]+)\]:", re.MULTILINE)
_USED = re.compile(r"(?<!\[)\[([^\[\]]+)\](?!\()")
_LEADING_BLANK_LINES = re.compile(r"(?:[ \t\r]*+\n)*+")
_FILLED_LINE = re.compile(r"^.*\S", re.MULTILINE)


def trimmed(content: str) -> str:
    """`content` less the blank lines at either end."""
    if not content.strip():
        return ""
    content = content[: next_line(content, len(content.rstrip()))]
    return _LEADING_BLANK_LINES.sub("", content, count=1)


def asides_in(section: Section) -> list[Aside]:
    """The section's inner asides, then its trailing ones."""
    return [*section.inner, *section.trailing]


def identity(note: Note, aside: Aside) -> tuple[str, str]:
    """What two versions of one aside share. A comment has only its words."""
    name = _words(note, aside) if aside.kind == "comment" else aside.name
    return aside.kind, name


def without_heading(note: Note, section: Section, content: str) -> str:
    """`content` less the section's own heading, if it starts with that."""
    if section.heading is None:
        return content
    draft = note.with_body(content)
    start = draft.body_start
    first = next(iter(draft.markdown.headings), None)
    if first and not draft.text[start : first.start].strip():
        own, given = section.heading.text, first.text
        if first.level <= section.heading.level and is_alike(own, given):
            if fold(given) not in (fold(own), bare(own)):
                message = f"the text starts with {given!r}, but the heading is {own!r}"
                raise _refusal(note, "heading", message, "Leave it out, or rename it with edits.")
            start = first.end
    underline = note.text[section.heading.end : section.start].strip()
    below = sections.below_heading(draft, start)
    if underline and draft.text[start:below].strip() == underline:
        start = below
    return trimmed(draft.text[start:]) if start > draft.body_start else content


def without_what_follows(note: Note, section: Section, content: str) -> str:
    """`content` less its last blocks, if they are what comes after the own text in the note."""
    following = _filled_lines(note.text[section.end :])
    if not following:
        return content
    draft = note.with_body(content)
    starts = {aside.start for aside in asides_of(draft)}
    starts.update(heading.start for heading in draft.markdown.headings)
    for start in sorted(starts):
        if draft.text[start : next_line(draft.text, start)].rstrip() == following[0]:
            ending = _filled_lines(draft.text[start:])
            if ending == following[: len(ending)]:
                return trimmed(draft.text[draft.body_start : start])
    return content


def require_new_subsections(note: Note, section: Section, content: str) -> None:
    """Refuse another version of a subsection: the old one stays, so the note would have both."""
    if section.heading is None:
        return
    below = sections.subsections_of(note, section.heading)
    if not below:
        return
    top = min(heading.level for heading in below)
    kept = {heading.text for heading in below if heading.level == top}
    for heading in note.with_body(content).markdown.headings:
        if heading.level == top and heading.text in kept:
            message = f"the text has the subsection {heading.text!r}, and the note's own would stay"
            hint = "Leave it out, and replace that subsection by its own heading."
            raise _refusal(note, "heading", message, hint)


def without_known_definitions(note: Note, content: str, start: int, end: int) -> str:
    """`content` less the definitions that the note has outside this range. None may differ."""
    if "]:" not in content:
        return content
    draft = note.with_body(content)
    known: dict[str, set[str]] = {}
    replaced = set()
    for aside in asides_of(note):
        if start <= aside.start < end:
            replaced.add(_words(note, aside))
        elif aside.kind == "definition":
            known.setdefault(aside.name, set()).add(_words(note, aside))
    used = _labels_used(note.body) | _labels_used(content)
    repeated = []
    for aside in asides_of(draft):
        if aside.kind != "definition" or aside.name not in used or aside.name not in known:
            continue
        if _words(draft, aside) in replaced:  # the note had it twice already
            continue
        if _words(draft, aside) not in known[aside.name]:
            raise _redefined(note, aside)
        repeated.append(aside)
    return _without(draft, repeated) if repeated else content


def settle_trailing(note: Note, section: Section, content: str) -> tuple[str, list[Splice]]:
    """`content` less its versions of the trailing asides, and the changes that they make there."""
    draft = note.with_body(content)
    given = sections.whole_body(draft)
    spare = _may_repeat_trailing(draft, given, note, section)
    used_here = _labels_used(content)
    used_elsewhere = _labels_used(note.text[: section.start] + note.text[section.limit :])
    taken, changes = [], []
    for old in section.trailing:
        new = _version(draft, spare, note, old)
        if new is None:
            continue
        spare.remove(new)
        if old.kind == "region" and new in given.inner:  # the caller put text after it
            changes.append(Splice(old.start, old.end, ""))
            continue
        if old.kind != "rule" and _words(draft, new) != _words(note, old):
            if old.kind == "data" or (old.kind == "definition" and old.name in used_elsewhere):
                raise _redefined(note, old)
            if old.kind == "definition" and old.name not in used_here:
                continue  # `[//]: # (a remark)` is a comment, and each is another
            changes.append(Splice(old.start, old.end, new.source(draft)))
        taken.append(new)
    if taken:
        content = _without(draft, taken)
    return content, changes


def still_needed(note: Note, asides: Sequence[Aside], draft: Note, rest: str) -> list[Aside]:
    """Those of `asides` that outlive their text, when the body of `draft` takes its place.

    They are data, regions, and the definitions that `draft`, `rest` or one of these uses.
    """
    given = {identity(draft, aside) for aside in asides_in(sections.whole_body(draft))}
    missing = [aside for aside in asides if identity(note, aside) not in given]
    kept = {aside for aside in missing if aside.kind in ("data", "region")}
    unread = [draft.body, rest, *(aside.source(note) for aside in kept)]
    while unread:
        used = _labels_used(unread.pop())
        for aside in missing:
            if aside.kind == "definition" and aside.name in used and aside not in kept:
                kept.add(aside)
                unread.append(aside.source(note))
    return [aside for aside in missing if aside in kept]


def require_definitions(before: Note, after: Note, rest: str) -> None:
    """Refuse to lose a definition that `rest` uses, and that lay in a quote or a list."""
    if "]:" not in before.text:
        return
    lost = _labels_defined(before) - _labels_defined(after)
    needed = lost & _labels_used(rest)
    if needed:
        message = f"the section defines [{min(needed)}], which the rest of the note uses"
        raise _refusal(before, "definition", message, "Put that definition in the new text too.")


def _labels_used(text: str) -> set[str]:
    """Every `[label]` and `[^note]`, in code too: a definition is better kept than lost."""
    without_definitions = _DEFINED.sub("", text)
    return set(map(label_of, _USED.findall(without_definitions)))


def _labels_defined(note: Note) -> set[str]:
    return set(map(label_of, _DEFINED.findall(note.markdown.prose)))


def _may_repeat_trailing(draft: Note, given: Section, note: Note, section: Section) -> list[Aside]:
    """The asides of `given` that could be versions of those that trail `section`."""
    spare = asides_in(given)
    for old in section.inner:  # these account for a comment that the content repeats
        new = _version(draft, spare, note, old) if old.kind == "comment" else None
        if new:
            spare.remove(new)
    return [aside for aside in spare if aside.kind != "rule" or aside in given.trailing]


def _version(draft: Note, given: Sequence[Aside], note: Note, old: Aside) -> Aside | None:
    """The one of `given` that stands for `old`; for choice, one with the same words."""
    wanted = identity(note, old)
    versions = [aside for aside in given if identity(draft, aside) == wanted]
    same = [aside for aside in versions if _words(draft, aside) == _words(note, old)]
    return next(iter(same or versions), None)


def _without(draft: Note, asides: Iterable[Aside]) -> str:
    splices = []
    for aside in asides:
        end = aside.end
        is_set_off = draft.text.endswith(("\n\n", "\n\r\n"), 0, aside.start)
        blank_below = _LEADING_BLANK_LINES.match(draft.text, end)
        if is_set_off and blank_below:  # the blank line above it is enough
            end = blank_below.end()
        splices.append(Splice(aside.start, end, ""))
    return trimmed(apply_splices(draft.text, splices)[draft.body_start :])


def _words(note: Note, aside: Aside) -> str:
    return " ".join(aside.source(note).split())


def _filled_lines(text: str) -> list[str]:
    return _FILLED_LINE.findall(text)


def _redefined(note: Note, aside: Aside) -> ValidationError:
    if aside.kind == "data":
        message = f"the text has another version of a plugin's {aside.name}"
        return _refusal(note, "plugin_data", message, "Leave it out: the note keeps its own.")
    message = f"the note already defines [{aside.name}] as something else"
    hint = "Use another label, or change that definition with edits."
    return _refusal(note, "definition", message, hint)


def _refusal(note: Note, code: str, message: str, hint: str) -> ValidationError:
    return ValidationError.one(code, message, path=note.path, hint=hint)
