"""`lint --fix`: mending the findings that need no decision, in one transaction."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from notewright.errors import Fault, LimitError, UnreadableError
from notewright.host import Controls, Host
from notewright.markdown import Note
from notewright.model import Pack
from notewright.plugin import Claim, Governor, ReadCall, WriteCall
from notewright.results import WriteResult
from notewright_plugins.cli import output
from notewright_plugins.cli.commands.lint_report import report_data
from notewright_plugins.cli.session import Session
from notewright_plugins.linting import Report, check_notes
from notewright_plugins.surfaces.drift import mended

_MENDABLE = ("stale_value", "required")
_NO_PACK = Pack({"pack": "host"})


def fix(session: Session, report: Report) -> Report:
    """Preview or write the mending of `report`. Gives the findings that the vault then has."""
    host = session.host
    paths = sorted({str(each.path) for each in report.findings if each.code in _MENDABLE})
    earlier = Report()
    with output.prints_to_stderr(), host.looking() as call:
        by_pack = _by_pack(host, call, paths)
        check_notes(call, paths, earlier)
    to_check_again = set(earlier.findings)
    others = [fault for fault in report.findings if fault not in to_check_again]
    left = replace(report, findings=others)

    def check_again(call: WriteCall) -> None:
        again = Report()
        check_notes(call, paths, again)
        left.findings = others + again.findings

    def run(controls: Controls) -> WriteResult[Any]:
        steps = [(pack, partial(_mend, paths=some)) for pack, some in by_pack.items()]
        result = host.write("lint", [*steps, (_NO_PACK, check_again)], controls)
        return replace(result, data=report_data(left, host.plugins))

    result = session.write(run, render=_summary)
    return left if result.executed else report


def _by_pack(host: Host, call: ReadCall, paths: Sequence[str]) -> Mapping[Pack, list[str]]:
    """A note is mended by its own pack where that can be called, so that its lists keep up."""
    by_pack: dict[Pack, list[str]] = {}
    for path in paths:
        note = call.notes.note(path)
        for governor, _ in call.rules.surfaces(note)[:1] if note else ():
            pack = governor.pack if _is_at_home(host, call, governor) else _NO_PACK
            by_pack.setdefault(pack, []).append(path)
    return by_pack


def _is_at_home(host: Host, call: ReadCall, governor: Governor) -> bool:
    if governor.pack.locate:
        return False
    place, base = host.place(governor.pack)
    return (place.root, base) == (call.place.root, governor.base)


def _mend(call: WriteCall, paths: Sequence[str]) -> None:
    for path in paths:
        old = call.notes.note(path)
        if old is None or call.rules.why_protected(path):
            continue
        surfaces = call.rules.surfaces(old)
        if any(surface.immutable for _, surface in surfaces):
            continue
        note = old
        for governor, surface in surfaces:
            note = _safely_mended(call, Claim(governor, surface, note, call.notes))
        if note.text != old.text:
            own = (surface for governor, surface in surfaces if governor.pack is call.pack)
            call.plan.put(note, surface=next(own, None))


def _safely_mended(call: WriteCall, claim: Claim) -> Note:
    """The note as it is, if mending would break a rule or could not be exact."""

    def faults_of(note: Note) -> set[tuple[str, str]]:
        faults: list[Fault] = []
        for governor, surface in call.rules.surfaces(note):
            faults += call.rules.faults(governor, surface, note)
        faults += [fault for found, fault in call.rules.findings(note) if found.action != "warn"]
        return {(fault.code, fault.message) for fault in faults}

    with suppress(UnreadableError, LimitError):
        note = mended(call, claim)
        if note.text != claim.note.text and faults_of(note) <= faults_of(claim.note):
            return note
    return claim.note


def _summary(result: WriteResult[Any]) -> str:
    if not result.changes:
        return "Nothing can be mended without a decision."
    if not result.executed:
        return f"{len(result.changes):,} to mend."
    return output.count_and_undo_advice(result)
