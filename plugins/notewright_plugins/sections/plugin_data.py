"""Where the Excalidraw and Kanban plugins keep their data in a note."""

from __future__ import annotations

import re

from notewright.markdown import Note, Span, covers, line_start, next_line

#: The headings that Excalidraw writes above its drawing. Any other there is a text element's.
EXCALIDRAW_HEADINGS = ("Excalidraw Data", "Text Elements", "Element Links", "Embedded Files")
#: How the comment starts that holds a board's settings.
KANBAN_SETTINGS = re.compile(r"%% *kanban:settings")

_DATA_HEADING = re.compile(r"# Excalidraw Data[ \t\r]*$", re.MULTILINE)
_OLDER_DATA_HEADING = re.compile(r"^##? Text Elements[ \t\r]*$", re.MULTILINE)
_DRAWING = re.compile(r"^##? Drawing[ \t\r]*\n\s*+(?:```(compressed-)?json|\{)", re.MULTILINE)
_DRAWING_END = re.compile(r"```[ \t\r]*(?:\s*+%%[ \t\r]*)?$", re.MULTILINE)
_SCENE = re.compile(r'\s*\{?\s*"type":\s*"excalidraw"')
_ARCHIVE_RULE = re.compile(r"^\*\*\*[ \t\r]*$", re.MULTILINE)
_LANE_MARK = re.compile(r"\s*?^\*\*[^*\n]+\*\*[ \t\r]*$\n?", re.MULTILINE)


def excalidraw_parts(note: Note) -> dict[str, Span]:
    """The lines of the `elements` and of the `drawing`, with the `%%` that hides either."""
    text = note.text
    start = _elements_start(note, _DATA_HEADING)
    drawing = _drawing(note, has_elements=start is not None)
    if start is None and drawing:
        start = _elements_start(note, _OLDER_DATA_HEADING)
    end = drawing[0] if drawing else len(text)
    parts = {}
    if start is not None and start < end:
        parts["elements"] = (start, end)
    if drawing:
        parts["drawing"] = drawing
    return parts


def kanban_archive(note: Note, start: int, end: int) -> Span | None:
    """The `***` and the heading that open a board's archive, if both lie in this range."""
    rules = list(_ARCHIVE_RULE.finditer(note.text, start, end))
    if not (rules and note.markdown.headings):
        return None
    rule, heading = rules[-1], note.markdown.headings[-1]
    if not rule.end() <= heading.start < end:
        return None
    if note.text[rule.end() : heading.start].strip():
        return None
    # The plugin writes that heading in the app's language.
    if heading.text == "Archive" or (_is_board(note) and len(rules) == 1):
        return rule.start(), heading.end
    return None


def after_lane_mark(note: Note, position: int) -> int:
    """Past the `**Complete**` that makes a board's lane tick its cards, if it comes next."""
    mark = _LANE_MARK.match(note.text, position) if _is_board(note) else None
    return mark.end() if mark else position


def _is_board(note: Note) -> bool:
    return "kanban-plugin" in note.frontmatter_text


def _is_drawing(note: Note) -> bool:
    return "excalidraw-plugin" in note.frontmatter_text


def _elements_start(note: Note, heading: re.Pattern[str]) -> int | None:
    for found in heading.finditer(note.text, note.body_start):
        start = _line_start(note, found.start())
        # The plugin also finds its heading where an edit has joined it to the line above.
        if (start == found.start() or _is_drawing(note)) and not covers(note.markdown.code, start):
            return _with_opening(note, start)
    return None


def _drawing(note: Note, *, has_elements: bool) -> Span | None:
    text = note.text
    candidates = list(_DRAWING.finditer(text, note.body_start)) if "# Drawing" in text else []
    if not candidates:
        return None
    found = candidates[-1]
    # Text elements are not escaped, so one of them can make all that follows look like code.
    if not (has_elements or _is_drawing(note)):
        is_scene = found[1] or _SCENE.match(text, found.end())
        if not is_scene or covers(note.markdown.code, found.start()):
            return None
    closing = _DRAWING_END.search(text, found.end())
    end = next_line(text, closing.end()) if closing else len(text)
    return _with_opening(note, found.start()), end


def _with_opening(note: Note, start: int) -> int:
    """Back over the `%%` that hides the data, and the empty heading that the plugin puts first."""
    above, line = _line_above(note, start)
    closes_comment = any(opening < above < end <= start for opening, end in note.markdown.comments)
    ends_in_lone_mark = line.endswith("%%") and line.count("%%") % 2 == 1
    if ends_in_lone_mark and not closes_comment:
        start = above
        above, line = _line_above(note, start)
    return above if line == "#" else start


def _line_above(note: Note, position: int) -> tuple[int, str]:
    """The start and the text of the last line before `position` that is not blank."""
    end = note.body_start + len(note.text[note.body_start : position].rstrip())
    start = _line_start(note, end)
    return start, note.text[start:end]


def _line_start(note: Note, position: int) -> int:
    return max(line_start(note.text, position), note.body_start)
