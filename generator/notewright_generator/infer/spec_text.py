"""A draft as the text of a spec, with comments that give the evidence."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from notewright.markdown import Style, flow_entry, inline
from notewright.model import slots_of
from notewright_generator.infer.drafts import Draft
from notewright_generator.infer.fields import FieldDraft
from notewright_generator.infer.layout import literal
from notewright_generator.spec.shape import SPEC_FORMAT

_STYLE = Style()
_WIDTH = 100


def pack_text(name: str, header: str, protected: list[str]) -> str:
    lines = [header, f"pack: {_value(name)}", f"format: {SPEC_FORMAT}"]
    lines.append("description: The kinds of note that this vault already had.")
    lines += [f"protected: {_value(protected)}"] if protected else []
    return "\n".join(lines) + "\n"


def surface_text(draft: Draft, header: str) -> str:
    return "\n".join([header, *_surface_lines(draft)]) + "\n"


def _surface_lines(draft: Draft) -> Iterator[str]:
    kind = draft.kind
    yield _comment(f"{draft.origin}. It is yours to edit.")
    yield f"surface: {_value(draft.name)}"
    noun = draft.name.replace("_", " ").removesuffix(" note")
    description = f"{'An' if noun[0] in 'aeiou' else 'A'} {noun} note."
    yield f"description: {_value('Any note.' if kind.only_checks else description)}"
    if len(draft.paths) == 1:
        yield f"path: {_value(draft.paths[0])}"
    else:
        yield "path:  # a new note takes the first whose fields it has"
        yield from (f"  - {_value(path)}" for path in draft.paths)
    if kind.value is not None:
        yield f"match: {_value({kind.key: kind.value})}"
    yield "fields:"
    # What names a note comes first, in the helper as well.
    ordered = sorted(draft.fields.items(), key=lambda each: "stored" not in each[1].keywords)
    for name, field in ordered:
        yield from _field_lines(name, field)
    named = [{slot.name for slot in slots_of(path)} for path in draft.paths]
    required = [n for n, field in ordered if field.required or all(n in each for each in named)]
    if required:
        yield f"required: {_value(required)}"
    if template := draft.template:
        line = f"body: {_value({'start_from': literal(template.note.path)})}"
        yield line if template.is_plain else _comment(f"{line}  (only Obsidian can fill it in)")
    if kind.only_checks:
        yield "idempotency: error"
        yield "write: false"
        return
    if draft.is_periodic:
        yield "idempotency: append  # a second write adds to the note's text"
    else:
        yield "idempotency: error  # never touches an existing note; `merge` would update it"
    yield "gates: [secrets]"


def _field_lines(name: str, field: FieldDraft) -> Iterator[str]:
    is_renamed = name != field.key and "stored" not in field.keywords
    keywords = {**field.keywords, **({"key": field.key} if is_renamed else {})}
    remark = f"  {_comment(field.remark)}" if field.remark else ""
    line = f"  {flow_entry(name, keywords, _STYLE)}"
    if len(line) <= _WIDTH:
        yield line + remark
        return
    yield f"  {_value(name)}:{remark}"
    yield from (f"    {key}: {_value(value)}" for key, value in keywords.items())


def _value(value: Any) -> str:
    return inline(value, _STYLE)


def _comment(text: str) -> str:
    """A note's text must not end the comment, and go on as part of the spec."""
    return "# " + "".join(char if char.isprintable() else " " for char in text)
