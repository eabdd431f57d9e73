"""The audit note.

Whatever it quotes from the vault is code, and notes open through `obsidian://` addresses, so
that no finding becomes a link, a tag or a query.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING
from urllib.parse import quote

from notewright.markdown import Note, Style, entry_lines
from notewright.plugin import ReadCall
from notewright_plugins.packs.health.history import counts_of
from notewright_plugins.packs.health.summary import and_more, counted, summary_rows

if TYPE_CHECKING:
    from notewright_packs.health import (
        AuditDataBrokenAnchorsItemsItem,
        AuditDataBrokenLinksItemsItem,
        AuditDataStaleItemsItem,
        AuditDataStubsItemsItem,
        AuditDataTags,
        AuditDataUnreadableItemsItem,
        AuditInput,
        AuditOutput,
    )

_LONGEST_QUOTE = 300
_MARKS = {True: " ✓", False: " ✗", None: ""}
_WITHHELD = "- (one finding is left out, because a gate of this vault refuses its text)"
_NEXT_STEPS = {
    "orphans": "Link each orphan from a related note, or decide that it stands alone",
    "broken_links": "Mend the broken links, or write the notes that they ask for",
    "broken_anchors": "Point the broken anchors at headings and blocks that exist",
    "stubs": "Expand the stubs, or merge them into other notes",
    "unreadable": "Repair the unreadable files",
}


def audit_note(call: ReadCall, path: str, given: AuditInput, data: AuditOutput) -> Note:
    """The note of these findings. Its properties hold the counts, for the next audit."""
    day = call.now.date().isoformat()
    properties = {"date": day, "type": "vault-audit", "tags": ["vault-health"], **counts_of(data)}
    if call.base:
        properties["folder"] = call.base
    style = Style(bare_dates=True)
    head = "".join(entry_lines(key, value, 0, style) for key, value in properties.items())
    body = "\n\n".join([f"# Vault audit, {day}", *_Report(call, given, data).blocks()])
    return _past_gates(call, Note(path, f"---\n{head}---\n\n{body}\n"))


class _Report:
    def __init__(self, call: ReadCall, given: AuditInput, data: AuditOutput) -> None:
        self._call = call
        self._given = given
        self._data = data
        self._counts = counts_of(data)

    def blocks(self) -> Iterator[str]:
        """The headings, paragraphs and lists below the note's title."""
        yield from ("## Summary", self._table(), self._remarks())
        yield from self._findings()
        if "tags" in self._data:
            yield from self._tags(self._data["tags"])
        steps = [f"- [ ] {step}" for name, step in _NEXT_STEPS.items() if self._counts.get(name)]
        yield from ("## Next Steps", "\n".join(steps) or "Nothing needs doing.")

    def _table(self) -> str:
        rows = [["Metric", "Count", "Change", "Target"], [":--", "--:", "--:", ":--"]]
        for row in summary_rows(self._data):
            rows.append([row.name, row.count, row.change, row.target + _MARKS[row.is_met]])
        if not self._data["previous"]:
            rows = [[name, count, target] for name, count, _, target in rows]
        return "\n".join(f"| {' | '.join(cells)} |" for cells in rows)

    def _remarks(self) -> str:
        remarks = [f"Backend: {self._code(self._data['mode'])}."]
        previous = self._data["previous"]
        if previous:
            remarks.append(f"Changes are since {self._file(previous['path'])}.")
        excluded = self._given.get("exclude")
        if excluded:
            remarks.append(f"Left out: {', '.join(map(self._code, excluded))}.")
        return " ".join(remarks)

    def _findings(self) -> Iterator[str]:
        data = self._data
        lines: Iterable[str]
        if "orphans" in data:
            lines = map(self._file, data["orphans"]["items"])
            yield from self._section("orphans", "Orphan Notes", "Nothing links to these.", lines)
        if "broken_links" in data:
            lines = map(self._broken_link, data["broken_links"]["items"])
            meaning = "These lead to no file."
            yield from self._section("broken_links", "Broken Wikilinks", meaning, lines)
        if "broken_anchors" in data:
            lines = map(self._broken_anchor, data["broken_anchors"]["items"])
            meaning = "The heading or block is missing."
            yield from self._section("broken_anchors", "Broken Anchors", meaning, lines)
        if "stubs" in data:
            lines = map(self._stub, data["stubs"]["items"])
            meaning = f"Under {self._given['stub_words']} words, and no link out."
            yield from self._section("stubs", "Stub Notes", meaning, lines)
        if "stale" in data:
            lines = map(self._stale, data["stale"]["items"])
            meaning = f"Unchanged for over {self._given['stale_days']} days, and no link out."
            yield from self._section("stale", "Stale Notes", meaning, lines)
        if data["unreadable"]["count"]:
            lines = map(self._fault, data["unreadable"]["items"])
            meaning = "Not read, or read only in part."
            yield from self._section("unreadable", "Unreadable Files", meaning, lines)

    def _section(self, check: str, title: str, meaning: str, lines: Iterable[str]) -> Iterator[str]:
        yield f"## {title}"
        if not self._counts[check]:
            yield "None."
            return
        shown = list(lines)
        yield from (meaning, _bullets(shown))
        more = self._counts[check] - len(shown)
        if more:
            yield f"And {more:,} more."

    def _tags(self, tags: AuditDataTags) -> Iterator[str]:
        yield "## Tag Report"
        if not tags["unique"]:
            yield "No tags."
            return
        once = tags["singletons"]
        yield f"{counted(tags['unique'], 'tag')}, of which {once['count']:,} in one note only."
        most_used = [f"{self._tag(tag['name'])}: {tag['count']:,}" for tag in tags["top"]]
        variants = [", ".join(map(self._tag, spellings)) for spellings in tags["variants"]]
        singletons = [self._tag(name) for name in once["items"]]
        lists = {
            "Most used": most_used,
            "Spelled in several ways": variants,
            "Singletons": singletons + and_more(once["count"], singletons),
        }
        for title, lines in lists.items():
            if lines:
                yield from (f"### {title}", _bullets(lines))

    def _broken_link(self, item: AuditDataBrokenLinksItemsItem) -> str:
        line = self._link(item["target"], item)
        return f"{line}; try {self._code(item['suggestion'])}" if item["suggestion"] else line

    def _broken_anchor(self, item: AuditDataBrokenAnchorsItemsItem) -> str:
        return self._link(f"{item['target']}#{item['anchor']}", item)

    def _link(
        self, address: str, item: AuditDataBrokenLinksItemsItem | AuditDataBrokenAnchorsItemsItem
    ) -> str:
        line = f"{self._code(address)} in {self._file(item['source'])}, line {item['line']}"
        return f"{line} (a property)" if item["in_property"] else line

    def _stub(self, item: AuditDataStubsItemsItem) -> str:
        return f"{self._file(item['path'])}: {counted(item['word_count'], 'word')}"

    def _stale(self, item: AuditDataStaleItemsItem) -> str:
        return f"{self._file(item['path'])}: {counted(item['days_since_modified'], 'day')}"

    def _fault(self, item: AuditDataUnreadableItemsItem) -> str:
        line = f", line {item['line']}" if item["line"] else ""
        return f"{self._file(item['path'])}{line}: {self._code(item['reason'])}"

    def _tag(self, name: str) -> str:
        return self._code(f"#{name}")

    def _file(self, path: str) -> str:
        code = self._code(path)
        # With a bracket in its text or a secret in its address, a link would do harm.
        is_plain = code == f"`{path}`" and "[" not in path and "]" not in path
        return f"[{code}](obsidian://open?file={quote(path, safe='')})" if is_plain else code

    def _code(self, text: str) -> str:
        text = re.sub(r"[\0-\x1f\x7f-\x9f\u2028\u2029]", " ", self._call.plugins.mask(text))
        if len(text) > _LONGEST_QUOTE:
            text = f"{text[:_LONGEST_QUOTE]}…"
        # Templater runs its tags even in code, and Dataview runs code that starts with = or $=.
        text = re.sub(r"^\s*\$?=", r"…\g<0>", text.replace("<%", "‹%"))
        longest_run = max(map(len, re.findall("`+", text)), default=0)
        fence = "`" * (longest_run + 1)
        padding = " " if longest_run or not text else ""
        return f"{fence}{padding}{text}{padding}{fence}"


def _bullets(lines: list[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


def _past_gates(call: ReadCall, note: Note) -> Note:
    """`note` without the findings whose quoted text a gate would refuse or rewrite."""
    refused: set[int] = set()
    for finding, _ in call.rules.findings(note):
        if finding.action != "warn" and finding.end:
            first = note.line_at(finding.start)
            last = note.line_at(finding.end - 1)
            refused.update(range(first, last + 1))
    lines = []
    for number, line in enumerate(note.text.split("\n"), 1):
        is_finding = line.startswith("- ") and "`" in line
        lines.append(_WITHHELD if is_finding and number in refused else line)
    return Note(note.path, "\n".join(lines))
