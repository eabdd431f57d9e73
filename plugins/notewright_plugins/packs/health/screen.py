"""An audit's findings and summary, as lines for a terminal."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import click

from notewright_plugins.cli.output import harmless
from notewright_plugins.packs.health.history import METRICS, counts_of
from notewright_plugins.packs.health.summary import and_more, counted, summary_rows

if TYPE_CHECKING:
    from notewright_packs.health import (
        AuditDataBrokenAnchorsItemsItem,
        AuditDataBrokenLinksItemsItem,
        AuditDataStaleItemsItem,
        AuditDataStubsItemsItem,
        AuditDataTags,
        AuditDataUnreadableItemsItem,
        AuditOutput,
    )

_COLOURS = {True: "green", False: "red", None: None}


def screen_lines(data: AuditOutput) -> Iterator[str]:
    """Each list that is not empty, then the summary, which so stays in sight."""
    counts = counts_of(data)
    for metric, lines in _lists(data):
        count = counts[metric]
        if count:
            shown = list(lines)
            yield from _headed(f"{METRICS[metric]} ({count:,})", shown + and_more(count, shown))
    tags = data.get("tags")
    if tags and tags["unique"]:
        yield from _headed(f"Tags ({tags['unique']:,})", _tag_lines(tags))
    yield from _table(data)


def _lists(data: AuditOutput) -> Iterator[tuple[str, Iterable[str]]]:
    if "orphans" in data:
        yield "orphans", data["orphans"]["items"]
    if "broken_links" in data:
        yield "broken_links", map(_broken_link, data["broken_links"]["items"])
    if "broken_anchors" in data:
        yield "broken_anchors", map(_broken_anchor, data["broken_anchors"]["items"])
    if "stubs" in data:
        yield "stubs", map(_stub, data["stubs"]["items"])
    if "stale" in data:
        yield "stale", map(_stale, data["stale"]["items"])
    yield "unreadable", map(_fault, data["unreadable"]["items"])


def _broken_link(item: AuditDataBrokenLinksItemsItem) -> str:
    line = _link(item["target"], item)
    return f"{line}; try {item['suggestion']}" if item["suggestion"] else line


def _broken_anchor(item: AuditDataBrokenAnchorsItemsItem) -> str:
    return _link(f"{item['target']}#{item['anchor']}", item)


def _link(
    address: str, item: AuditDataBrokenLinksItemsItem | AuditDataBrokenAnchorsItemsItem
) -> str:
    line = f"{_place(item['source'], item['line'])}: [[{address}]]"
    return f"{line} in a property" if item["in_property"] else line


def _stub(item: AuditDataStubsItemsItem) -> str:
    return f"{item['path']}: {counted(item['word_count'], 'word')}"


def _stale(item: AuditDataStaleItemsItem) -> str:
    return f"{item['path']}: {counted(item['days_since_modified'], 'day')}"


def _fault(item: AuditDataUnreadableItemsItem) -> str:
    return f"{_place(item['path'], item['line'])}: {item['reason']}"


def _place(path: str, line: int | None) -> str:
    return f"{path}:{line}" if line else path


def _tag_lines(tags: AuditDataTags) -> list[str]:
    lists = {
        "most used": [f"#{tag['name']} ({tag['count']:,})" for tag in tags["top"]],
        "used once": [f"#{name}" for name in tags["singletons"]["items"]],
        "variants": ["#" + " ~ #".join(spellings) for spellings in tags["variants"]],
    }
    return [f"{label}: {', '.join(items)}" for label, items in lists.items() if items]


def _headed(title: str, lines: list[str]) -> Iterator[str]:
    yield click.style(title, bold=True)
    for line in lines:
        yield f"  {harmless(line)}"
    yield ""


def _table(data: AuditOutput) -> Iterator[str]:
    previous = data["previous"]
    since = f", since {previous['path']}" if previous else ""
    yield click.style("Summary", bold=True) + harmless(f" (backend: {data['mode']}{since})")
    for row in summary_rows(data):
        cells = [f"{row.name:<15}", click.style(f"{row.count:>14}", fg=_COLOURS[row.is_met])]
        if previous:
            cells.append(f"{row.change:>6}")
        if row.target:
            cells.append(f"target {row.target}")
        yield "  " + "  ".join(cells).rstrip()
