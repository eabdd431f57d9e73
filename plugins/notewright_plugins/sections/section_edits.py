"""Adding to a section, replacing its own text, and adding a section."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from notewright.errors import UnreadableError, ValidationError, suggestion
from notewright.markdown import (
    Note,
    Splice,
    apply_splices,
    covers,
    line_start,
    next_line,
    with_newlines,
)
from notewright_plugins.sections import own_text as sections
from notewright_plugins.sections import repeats
from notewright_plugins.sections.asides import Aside, Kind, asides_of
from notewright_plugins.sections.exact_edits import spliced
from notewright_plugins.sections.headings import split_last, split_level
from notewright_plugins.sections.own_text import Section

_LIST_ITEM = re.compile(r"[ \t]*(?:[-*+]|\d{1,9}[.)])[ \t]")
_TABLE_RULE = re.compile(r"\|[ :]*-")
_BLOCK_OPENINGS = ("```", "~~~", "<", "%%", "$$")
_HEADING_MARKS = re.compile(r"#{1,6}(?!\S)")
_LINK_LABEL = re.compile(r" *\[(?!\^)")
_CARD_SCHEDULE = "<!--SR:"  # the Spaced Repetition plugin's, for the card just above it
_TABLE_FORMULA = "<!-- TBLFM:"  # the Advanced Tables plugin's, for the table just above it
_DEEPEST_LEVEL = 6


def as_lines(content: str, newline: str) -> str:
    """`content` with the note's line ends, and one at its end."""
    lines = with_newlines(content, newline)
    return lines if not lines or lines.endswith("\n") else lines + newline


def append(note: Note, content: str, section: Section | None = None) -> Note:
    """Add `content` after the own text of the section, or of the note. Only adds characters.

    From its first heading on, it goes after the section's subsections.
    """
    section = section or sections.whole_body(note)
    lines = repeats.without_heading(note, section, as_lines(content, note.newline))
    lines = repeats.without_known_definitions(note, lines, 0, 0)
    if section.heading and sections.subsections_of(note, section.heading):
        draft = note.with_body(lines)
        headings = draft.markdown.headings
        if headings:
            family = sections.with_subsections(note, section.heading)
            lead = sections.own_text(draft, draft.body_start, headings[0].start)
            if lead.start == lead.end:  # a rule or a comment alone belongs with the heading
                return _appended(note, family, repeats.trimmed(lines))
            note = _appended(note, family, draft.text[headings[0].start :])
            lines = repeats.trimmed(draft.text[draft.body_start : headings[0].start])
    return _appended(note, section, lines)


def append_point(note: Note, section: Section, lines: str = "") -> int:
    """Where `lines` would be added: after the own text, and after what cannot be parted from it."""
    position = section.end
    own_kind = _kind_of_aside(note, lines) if section.trailing else None
    is_row = _starts_with_row(lines)
    for aside in section.trailing:
        if aside.kind == "data":
            break
        ends_table = not is_row and note.text.startswith(_TABLE_FORMULA, aside.start)
        # A region is text to a reader, and its owner rewrites what is in it.
        if ends_table or aside.kind in ("region", own_kind):
            position = aside.end
    has_text = section.start < section.end
    if has_text and position == section.end and section.trailing:
        first = section.trailing[0]
        if _ends_last_entry(note, section, first, lines):
            return first.end
    return position


def replace_section(note: Note, section: Section, content: str) -> Note:
    """Replace the own text. What `content` repeats of the note around it is written once."""
    lines = repeats.without_heading(note, section, as_lines(content, note.newline))
    lines = repeats.without_what_follows(note, section, repeats.trimmed(lines))
    if lines == as_lines(note.text[section.start : section.end], note.newline):
        return note
    _require_closed(note, section.start, section.end)
    repeats.require_new_subsections(note, section, lines)
    lines, changes = repeats.settle_trailing(note, section, lines)
    lines = repeats.without_known_definitions(note, lines, section.start, section.limit)
    settled = Note(note.path, apply_splices(note.text, changes)) if changes else note

    rest = settled.text[: section.start] + settled.text[section.end :]
    kept = repeats.still_needed(note, section.inner, note.with_body(lines), rest)
    if kept:
        _require_closed_content(note, lines)
    blocks = [lines, *(aside.source(note) for aside in kept)]
    new_text = note.newline.join(block for block in blocks if block)
    edited = _put(settled, section.start, section.end, new_text)
    repeats.require_definitions(note, edited, rest)
    return edited


def replace_body(note: Note, body: str, outdated: Sequence[re.Pattern[str]] = ()) -> Note:
    """Replace all of the body but for plugins' data, its last comments, and definitions in use.

    The first of those comments that each of `outdated` matches goes too.
    """
    old = sections.whole_body(note)
    draft = note.with_body(body)
    asides = repeats.asides_in(old)
    if not asides:
        return draft
    given = repeats.asides_in(sections.whole_body(draft))
    written = {repeats.identity(draft, aside) for aside in given}
    comments = _last_comments(note, old, outdated)
    comments = [aside for aside in comments if repeats.identity(note, aside) not in written]
    commented = "".join(aside.source(note) for aside in comments)
    kept = {*comments, *repeats.still_needed(note, asides, draft, commented)}
    if not kept:
        return draft
    _require_closed_content(note, body)

    new_data = {aside.name: aside for aside in given if aside.kind == "data"}
    position = len(draft.text)
    splices = []
    for aside in reversed(asides):  # each stays above the data that it was above
        if aside.kind == "data" and aside.name in new_data:
            position = new_data[aside.name].start
        elif aside in kept:
            splices.append(Splice(position, position, _set_off(note, aside, draft, position)))
    return Note(note.path, apply_splices(draft.text, reversed(splices)))


def add_section(
    note: Note, address: str, level: int = 0, *, adds_parents: bool = True
) -> tuple[Note, Section]:
    """Add the heading at the end of the note, or for `Tue#Log` at the end of `Tue`.

    Its level is the address's, else `level`, else 2, and always below its parent's.
    Without `adds_parents`, `Tue#Log` is one heading in a note that has no `Tue`.
    """
    given_level, title = split_level(" ".join(address.split()))
    if not title.strip("#"):
        raise ValidationError.one("heading", "the heading has no text", field="heading")
    level = given_level or level or 2
    above, child = _split_parent(title)
    parent = sections.find_section(note, above) if above else None
    reads_as_title = child[0].isalnum() and not child.isdigit()  # unlike the 12 of `Issue#12`
    if above and parent is None and adds_parents and reads_as_title:
        note, parent = add_section(note, above)
    place = sections.whole_body(note)
    if parent and parent.heading:
        if parent.heading.level == _DEEPEST_LEVEL:
            raise ValidationError.one(
                "heading", f"no heading can be added under {above!r}", field="heading"
            )
        place = sections.with_subsections(note, parent.heading)
        title = child
        level = max(level, parent.heading.level + 1)

    line = f"{'#' * level} {title}{note.newline}"
    position = append_point(note, place, line)
    extended = _appended(note, place, line)
    for heading in sections.headings_of(extended):
        if heading.start >= position and extended.text.startswith(line, heading.start):
            # Blank lines below it were the note's last, and stay so.
            added = sections.section_under(extended, heading)
            return extended, replace(added, start=heading.end, end=heading.end)
    raise _left_open(note, position)


def missing_section_warning(note: Note, address: str) -> str:
    """What to tell a caller whose heading has to be added."""
    _, title = split_level(address)
    above, child = _split_parent(title)
    if above and sections.find_section(note, above):
        return f"{note.path} had no heading {child!r} under {above!r}; it was added"
    close = suggestion(address, (heading.text for heading in sections.headings_of(note)))
    return f"{note.path} had no heading {address!r}{close}; it was added at the end"


def _last_comments(note: Note, body: Section, outdated: Sequence[re.Pattern[str]]) -> list[Aside]:
    """The comments that trail the body, less the first that each of `outdated` matches."""
    comments = [aside for aside in body.trailing if aside.kind == "comment"]
    for pattern in outdated:
        for comment in comments:
            if pattern.fullmatch(comment.source(note).strip()):
                comments.remove(comment)
                break
    return comments


def _split_parent(title: str) -> tuple[str, str]:
    """`Tue` and `Log` for `Tue#Log`. `Chores #home` and `C# notes` have no parent."""
    above, child = split_last(title)
    is_evenly_spaced = above.endswith(" ") == child.startswith(" ")
    if above.strip("# ") and child.strip() and is_evenly_spaced:
        return above.strip(), child.strip()
    return "", title


def _appended(note: Note, section: Section, lines: str) -> Note:
    if not lines.strip():
        return note
    text, newline = note.text, note.newline
    position = append_point(note, section, lines)
    _require_closed(note, section.start, position)
    if position > section.start:
        last_line = text[max(section.start, line_start(text, position - 1)) : position]
        if not _continues(last_line, lines):
            lines = newline + lines
    return _put(note, position, position, lines)


def _kind_of_aside(note: Note, lines: str) -> Kind | None:
    """For `lines` that are nothing but asides, the kind of the first."""
    entry = sections.whole_body(note.with_body(lines))
    if entry.start < entry.end or not entry.trailing or _ends_open(lines):
        return None
    return entry.trailing[0].kind


def _ends_last_entry(note: Note, section: Section, aside: Aside, lines: str) -> bool:
    """Whether the first trailing aside ends an entry, as the like of it ends `lines`."""
    is_attached = aside.start == section.end
    if is_attached and note.text.startswith(_CARD_SCHEDULE, aside.start):
        return True
    if aside.kind != "rule" and not (aside.kind == "comment" and is_attached):
        return False
    entry = sections.whole_body(note.with_body(lines))
    return entry.start < entry.end and [each.kind for each in entry.trailing] == [aside.kind]


def _continues(last_line: str, lines: str) -> bool:
    """Whether `lines` carry on a list or a table, which a blank line would break in two."""
    if _LIST_ITEM.match(lines):
        return bool(_LIST_ITEM.match(last_line)) or last_line.startswith(("  ", "\t"))
    return _starts_with_row(lines) and last_line.startswith("|")


def _starts_with_row(lines: str) -> bool:
    """Whether `lines` start with a table's row, and not with the header of a new table."""
    _, _, later_lines = lines.partition("\n")
    return lines.startswith("|") and not _TABLE_RULE.match(later_lines)


def _put(note: Note, start: int, end: int, lines: str) -> Note:
    """Splice in whole lines, so that the headings and asides below them read as they did."""
    text, newline = note.text, note.newline
    if lines and start > note.body_start and text[start - 1] != "\n":
        lines = newline + lines
    below = text[end : next_line(text, end)]
    touches = bool(lines and below.strip()) and not _HEADING_MARKS.match(below)
    was_set_off = not text[line_start(text, end - 1) : end].strip("\r\n")
    if touches and (was_set_off or _LINK_LABEL.match(below)):
        choices = [lines + newline]
    else:  # a blank line only if it is needed, as it is between HTML and a heading
        choices = [lines, lines + newline]
    needs_check = end < len(text) and (touches or _may_open_block(lines))
    for choice in choices:
        edited = spliced(note, start, end, choice)
        if not needs_check or _landmarks(note, end) <= _landmarks(edited, 0):
            return edited
    raise _never_closed(note)


def _landmarks(note: Note, start: int) -> set[tuple[str, int]]:
    """The headings and asides from `start` on, by their distance from the note's end."""
    places = [("heading", heading.start) for heading in note.markdown.headings]
    places += [(aside.kind, aside.start) for aside in asides_of(note)]
    return {(kind, len(note.text) - place) for kind, place in places if place >= start}


def _set_off(note: Note, aside: Aside, draft: Note, position: int) -> str:
    """An aside of `note`, with the blank line that it needs at `position` in `draft`."""
    source = aside.source(note)
    if position < len(draft.text):
        return as_lines(source, note.newline) + note.newline
    above = note.text[note.body_start : aside.start]
    follows_elements = aside.name == "drawing" and any(
        each.kind == "data" and each.end == aside.start for each in asides_of(note)
    )
    if follows_elements:
        return source
    blank_lines = above[len(above.rstrip()) :].partition("\n")[2]
    return (blank_lines or note.newline) + source


def _may_open_block(text: str) -> bool:
    return any(opening in text for opening in _BLOCK_OPENINGS)


def _ends_open(text: str) -> bool:
    """Whether a line that is added to `text` would be code, HTML or part of a comment."""
    if not _may_open_block(text):
        return False
    probe = Note("", f"\n{text}\n\nx\n")
    position = len(probe.text) - len("x\n")
    if probe.markdown.prose[position] != "x":
        return True
    return "%%" in text and covers(probe.markdown.comments, position)


def _require_closed(note: Note, start: int, end: int) -> None:
    if _ends_open(note.text[start:end]):
        raise _left_open(note, end)


def _require_closed_content(note: Note, content: str) -> None:
    if _ends_open(content):
        raise _never_closed(note)


def _left_open(note: Note, position: int) -> UnreadableError:
    message = "a code block or a comment is still open here, and would hide what follows it"
    return UnreadableError.one(
        "unclosed",
        message,
        path=note.path,
        line=note.line_at(position - 1),
        hint="Close the code block or the comment first.",
    )


def _never_closed(note: Note) -> ValidationError:
    message = "the text opens a code block or a comment and never closes it"
    return ValidationError.one("unclosed", message, path=note.path)
