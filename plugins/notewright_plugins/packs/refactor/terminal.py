"""What a person sees of a reorganisation: what changed, and what is left to do."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

import click

from notewright.plugin import Presenter
from notewright.results import Result, WriteResult
from notewright_plugins.cli.output import count_and_undo_advice, list_changes


class Report(Presenter):
    """For each operation of the pack, and for `notes move-note`."""

    def render(self, result: Result) -> str | None:
        assert isinstance(result, WriteResult)
        lines = [click.unstyle(list_changes(result))] if result.executed else []
        lines += _left_to_do(result.data)
        if result.id:
            lines.append(count_and_undo_advice(result))
        return "\n".join(lines)


def _left_to_do(data: Any) -> Iterator[str]:
    for path in data.get("both", ()):
        yield f"has both: {path}"
    for each in data.get("conflicts", ()):
        kept, other = (json.dumps(each[side], ensure_ascii=False) for side in ("kept", "other"))
        yield f"conflict: {each['property']} stays {kept}; {other} goes into the text"
    for each in data.get("left_alone", ()):
        yield f"left alone: {each['path']}: {each['reason']}"
    for each in data.get("mentions", ()):
        yield f"by hand: {each['path']}:{each['line']}: {each['name']} ({each['place']})"
