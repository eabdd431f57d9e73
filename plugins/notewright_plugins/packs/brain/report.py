"""How a brain's operations read at a terminal."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import Any

from notewright.model import Operation, Pack
from notewright.results import Result, WriteResult
from notewright_plugins.cli.operations import Terminal
from notewright_plugins.cli.output import harmless, outline
from notewright_plugins.cli.session import Session
from notewright_plugins.packs.brain import place

_NEXT = {
    "bootstrap": "set the critical facts",
    "write_decision": "update the project's main docs, if this decision changes them",
}


class IndexAlone(Terminal):
    """For a start-up hook, whose output goes into the agent's context."""

    def render(self, result: Result) -> str:
        return harmless(result.data.get("text", "").strip("\ufeff\r\n"))


class Report(Terminal):
    def run(
        self,
        session: Session,
        pack: Pack,
        operation: Operation,
        given: dict[str, Any],
        extras: Mapping[str, Any],
    ) -> None:
        render = partial(_report, session, pack, operation)
        session.perform(pack, operation, given, lambda result: harmless(render(result)))


def _report(session: Session, pack: Pack, operation: Operation, result: Any) -> str:
    is_write = isinstance(result, WriteResult)
    if is_write and not result.executed:
        return ""  # the diff says it all
    with session.host.looking(pack) as call:
        index, brain = place.index_path(call, call.base), call.locate(place.FOLDER)
        index = str(call.place.root / index)
    paths = [each.path.removeprefix(f"{brain}/") for each in (result.changes if is_write else ())]
    hits, topics = result.data.get("hits", []), result.data.get("synthesize", [])
    suggested = _NEXT.get(operation.name, "nothing") if paths else "nothing"
    if topics:
        suggested = "synthesize topic " + ", ".join(each["topic"] for each in topics)
    backend = session.settings.backend.value.removeprefix("obsidian-")
    lines = [
        *([*outline(hits), ""] if hits else []),
        f"obsidian-brain: {operation.name}",
        f"  index: {index} (mode: {backend})",
        f"  wrote: {', '.join(paths) or 'nothing'}",
        f"  read: {result.data.get('read', 1) if is_write else len(hits)}",
        "",
        f"Suggested next: {suggested}",
    ]
    return "\n".join(lines)
