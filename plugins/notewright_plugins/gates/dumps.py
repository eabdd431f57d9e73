"""The `dumps` gate: a note holds the conclusion, not the code or the log that led to it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby

from notewright.markdown import Note, Span, line_start, next_line
from notewright.model import Json
from notewright.plugin import Draft, Finding, Gate, hookimpl
from notewright_plugins.gates.patterns import search, span_at

_MOST_LINES = {"code": 40, "log": 20, "transcript": 12}
# How many lines apart two lines of one dump can be: a stack trace quotes source, a turn runs on.
_WIDEST_GAP = {"code": 3, "log": 3, "transcript": 12}
_MOST_BLOCK_CHARACTERS = 4000
_MOST_OPENING_CHARACTERS = 200
_REMEDY = "keep the conclusion and the few lines that matter, and link to the rest"


def _fenced_blocks(note: Note) -> list[Span]:
    """Indented text is as often prose as code, so it is judged by its lines instead."""
    text = note.text

    def is_underline(start: int) -> bool:  # of a heading, in pasted plain text
        above = text[line_start(text, max(0, start - 1)) : start]
        return text.startswith(("~~~~~", "`````"), start) and bool(above.strip("> \t\r\n"))

    blocks = []
    for start, end in note.markdown.code:
        if not text.startswith(("```", "~~~"), start):
            continue
        has_several_lines = text.find("\n", start, end) >= 0
        if has_several_lines and not is_underline(start):
            blocks.append((start, end))
    return blocks


def _long_blocks(note: Note, blocks: Sequence[Span]) -> Iterator[Finding]:
    most = _MOST_LINES["code"]
    for start, end in blocks:
        block = note.text[start:end].rstrip()
        if block.lstrip("`~ ").startswith("mermaid"):
            continue  # people read it as a picture
        lines = block.count("\n") - 1
        # Its first lines stand for it, so that mending an old block is not a new finding.
        opening = min(next_line(block, next_line(block, 0)), _MOST_OPENING_CHARACTERS)
        if lines > most:
            message = f"this code block has {lines} lines, and {most} is the most"
        elif len(block) > _MOST_BLOCK_CHARACTERS:
            message = f"this code is over {_MOST_BLOCK_CHARACTERS:,} characters long"
        else:
            continue
        yield Finding("code", message, _REMEDY, start, start + opening)


def _long_runs(note: Note, blocks: Sequence[Span]) -> Iterator[Finding]:
    for rule, hits in groupby(search("dumps", note.text), key=lambda hit: hit.rule):
        starts = {note.line_at(hit.start): hit.start for hit in hits}
        runs: list[list[int]] = []
        for line, start in starts.items():
            if rule.name == "code" and span_at(blocks, start):
                continue
            if not runs or line - runs[-1][-1] > _WIDEST_GAP[rule.name]:
                runs.append([])
            runs[-1].append(line)
        most = _MOST_LINES[rule.name]
        for run in runs:
            if len(run) > most:
                message = f"{len(run)} lines here look like {rule.what}, and {most} is the most"
                start = starts[run[0]]
                yield Finding(rule.name, message, _REMEDY, start, next_line(note.text, start))


class Dumps(Gate):
    """Refuses a long code block, and a long run of code, log or transcript lines."""

    heuristic = True

    def check(self, draft: Draft) -> Iterable[Finding]:
        text = draft.text
        if text.count("\n") < min(_MOST_LINES.values()) and len(text) <= _MOST_BLOCK_CHARACTERS:
            return []
        blocks = _fenced_blocks(draft.note)
        return [*_long_blocks(draft.note, blocks), *_long_runs(draft.note, blocks)]

    def offending_body(self, options: Mapping[str, Json]) -> str:
        return "```\n" + "x\n" * (_MOST_LINES["code"] + 1) + "```\n"


@hookimpl
def notewright_gates() -> Mapping[str, Gate]:
    """Offer this module's gate."""
    return {"dumps": Dumps()}
