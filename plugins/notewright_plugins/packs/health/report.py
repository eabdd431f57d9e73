"""The audit note.

Whatever it quotes from the vault is code, and notes open through `obsidian://` addresses, so
that no finding becomes a link, a tag or a query.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any
from urllib.parse import quote

from notewright.markdown import Note, Style, entry_lines
from notewright.plugin import ReadCall
from notewright_plugins.packs.health.history import METRICS, counts_of

_LONGEST_QUOTE = 300
_SHARE_TARGETS = {"orphans": 5, "stubs": 10}
_ZERO_TARGETS = ("broken_links", "broken_anchors", "unreadable")
_WITHHELD = "- (one finding is left out, because a gate of this vault refuses its text)"
_NEXT_STEPS = {
    "orphans": "Link each orphan from a related note, or decide that it stands alone",
    "broken_links": "Mend the broken links, or write the notes that they ask for",
    "broken_anchors": "Point the broken anchors at headings and blocks that exist",
    "stubs": "Expand the stubs, or merge them into other notes",
    "unreadable": "Repair the unreadable files",
}


def audit_note(call: ReadCall, path: str, data: Mapping[str, Any]) -> Note:
    day = call.now.date().isoformat()
    properties = {"date": day, "type": "vault-audit", "tags": ["vault-health"], **counts_of(data)}
    if call.base:
        properties["folder"] = call.base
    style = Style(bare_dates=True)
    head = "".join(entry_lines(key, value, 0, style) for key, value in properties.items())
    body = "\n\n".join([f"# Vault audit, {day}", *_Report(call, data).blocks()])
    return _past_gates(call, Note(path, f"---\n{head}---\n\n{body}\n"))


def summary_rows(data: Mapping[str, Any]) -> Iterator[tuple[str, str, str, str, bool | None]]:
    """Each metric's name, count, change and target, and whether it meets that target."""
    changes = (data["previous"] or {}).get("changes", {})
    for name, count in counts_of(data).items():
        change = f"{changes[name]:+,}" if changes.get(name) else "same" * (name in changes)
        shown, target, is_met = f"{count:,}", "", None
        if name in _SHARE_TARGETS:
            share = 100 * count / max(data["total_notes"], 1)
            shown, target = f"{shown} ({share:.1f}%)", f"under {_SHARE_TARGETS[name]}%"
            is_met = share < _SHARE_TARGETS[name]
        elif name in _ZERO_TARGETS:
            target, is_met = "0", count == 0
        yield METRICS[name], shown, change, target, is_met


class _Report:
    def __init__(self, call: ReadCall, data: Mapping[str, Any]) -> None:
        self._call, self._data = call, data

    def blocks(self) -> Iterator[str]:
        words, days = self._call.given["stub_words"], self._call.given["stale_days"]
        yield from self._summary()
        yield from self._section("orphans", "Orphan Notes", "Nothing links to these.", self._file)
        yield from self._section(
            "broken_links", "Broken Wikilinks", "These lead to no file.", self._link
        )
        yield from self._section(
            "broken_anchors", "Broken Anchors", "The heading or block is missing.", self._link
        )
        yield from self._section(
            "stubs",
            "Stub Notes",
            f"Under {words} words, and no link out.",
            lambda item: f"{self._file(item['path'])}: {counted(item['word_count'], 'word')}",
        )
        yield from self._section(
            "stale",
            "Stale Notes",
            f"Unchanged for over {days} days, and no link out.",
            lambda item: (
                f"{self._file(item['path'])}: {counted(item['days_since_modified'], 'day')}"
            ),
        )
        if self._data["unreadable"]["count"]:
            yield from self._section(
                "unreadable", "Unreadable Files", "Not read, or read only in part.", self._fault
            )
        if "tags" in self._data:
            yield from self._tags(self._data["tags"])
        counts = counts_of(self._data)
        steps = [f"- [ ] {step}" for name, step in _NEXT_STEPS.items() if counts.get(name)]
        yield from ("## Next Steps", "\n".join(steps) or "Nothing needs doing.")

    def _summary(self) -> Iterator[str]:
        previous, excluded = self._data["previous"], self._call.given.get("exclude")
        yield "## Summary"
        rows = [("Metric", "Count", "Change", "Target"), (":--", "--:", "--:", ":--")]
        for name, count, change, target, is_met in summary_rows(self._data):
            rows.append((name, count, change, target + {True: " ✓", False: " ✗", None: ""}[is_met]))
        columns = (0, 1, 2, 3) if previous else (0, 1, 3)
        yield "\n".join(f"| {' | '.join(row[column] for column in columns)} |" for row in rows)
        remarks = [f"Backend: {self._code(self._data['mode'])}."]
        if previous:
            remarks.append(f"Changes are since {self._file(previous['path'])}.")
        if excluded:
            remarks.append(f"Left out: {', '.join(map(self._code, excluded))}.")
        yield " ".join(remarks)

    def _section(
        self, check: str, title: str, meaning: str, line: Callable[[Any], str]
    ) -> Iterator[str]:
        if (found := self._data.get(check)) is None:
            return
        yield f"## {title}"
        if not found["count"]:
            yield "None."
            return
        yield meaning
        yield "\n".join(f"- {line(item)}" for item in found["items"])
        if more := found["count"] - len(found["items"]):
            yield f"And {more:,} more."

    def _tags(self, tags: Mapping[str, Any]) -> Iterator[str]:
        once = tags["singletons"]
        yield "## Tag Report"
        if not tags["unique"]:
            yield "No tags."
            return
        yield f"{counted(tags['unique'], 'tag')}, of which {once['count']:,} in one note only."
        more = once["count"] - len(once["items"])
        lists = {
            "Most used": [f"{self._tag(t['name'])}: {t['count']:,}" for t in tags["top"]],
            "Spelled in several ways": [", ".join(map(self._tag, g)) for g in tags["variants"]],
            "Singletons": [*map(self._tag, once["items"]), *[f"and {more:,} more"] * (more > 0)],
        }
        for title, lines in lists.items():
            if lines:
                yield from (f"### {title}", "\n".join(f"- {line}" for line in lines))

    def _link(self, item: Mapping[str, Any]) -> str:
        address = item["target"] + (f"#{item['anchor']}" if "anchor" in item else "")
        line = f"{self._code(address)} in {self._file(item['source'])}, line {item['line']}"
        place = " (a property)" if item["in_property"] else ""
        advice = f"; try {self._code(item['suggestion'])}" if item.get("suggestion") else ""
        return f"{line}{place}{advice}"

    def _fault(self, item: Mapping[str, Any]) -> str:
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
        text = text[:_LONGEST_QUOTE] + "…" * (len(text) > _LONGEST_QUOTE)
        # Templater runs its tags even in code, and Dataview runs code that starts with = or $=.
        text = re.sub(r"^\s*\$?=", r"…\g<0>", text.replace("<%", "‹%"))
        fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
        padding = " " * (len(fence) > 1 or not text)
        return f"{fence}{padding}{text}{padding}{fence}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _past_gates(call: ReadCall, note: Note) -> Note:
    """`note` without the findings whose quoted text a gate would refuse or rewrite."""
    refused = {
        number
        for finding, _ in call.rules.findings(note)
        if finding.action != "warn" and finding.end
        for number in range(note.line_at(finding.start), note.line_at(finding.end - 1) + 1)
    }
    lines = [
        _WITHHELD if number in refused and line.startswith("- ") and "`" in line else line
        for number, line in enumerate(note.text.split("\n"), 1)
    ]
    return Note(note.path, "\n".join(lines))
