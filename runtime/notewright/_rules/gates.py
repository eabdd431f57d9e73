"""Running gates on a note, and keeping only what the change itself brings."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal

from notewright.errors import ConfigError, Fault, NotewrightError
from notewright.markdown._note import Note
from notewright.markdown._splice import Splice, apply_splices, shared_start
from notewright.plugin._gate import Draft, Finding

if TYPE_CHECKING:
    from notewright._engine.call import Call
    from notewright._storage.view import View
    from notewright.model._catalog import Use

# Past this many findings of one gate in one note, the rest are counted, not listed.
_MOST_REFUSALS = 100
_MOST_WARNINGS = 20


@dataclass(frozen=True)
class WideRewrite(Finding):
    """A rewrite that reaches past what was found, as a fence does around a paragraph.

    Whether the finding is new still depends only on its own range.
    """

    action: Literal["refuse", "warn", "rewrite"] = "rewrite"
    splice: Splice = field(kw_only=True)


@dataclass(frozen=True)
class Guard:
    """A gate that holds for a note. `baseline` is that note as the same gate knew it before."""

    use: Use
    base: str
    baseline: Note | None


def findings_of(
    call: Call, use: Use, base: str, note: Note, view: View, before: Note | None = None
) -> list[Finding]:
    """All that one gate finds in `note`, less what the machine's settings exempt."""
    gate = call.context.plugins.gate(use.name)
    draft = Draft(note, before.text if before else None, base, use.options, call.arguments, view)
    try:
        found = list(gate.check(draft))
    except NotewrightError:
        raise
    except Exception as error:
        raise ConfigError(
            f"the gate {use.name} failed: {type(error).__name__}: {error}",
            hint="Nothing was written. Mend the package that provides it.",
        ) from error
    return [f for f in found if not call.context.settings.is_exempt(use.name, f.rule, note.path)]


def as_fault(gate: str, finding: Finding, note: Note) -> Fault:
    message = f"{finding.message}; {finding.remedy}" if finding.remedy else finding.message
    line = note.line_at(finding.start) if finding.end else None
    return Fault(f"{gate}.{finding.rule}", message, path=note.path, line=line)


def run_gates(call: Call, note: Note, guards: Sequence[Guard]) -> tuple[Note, list[Fault]]:
    """The note after any rewrites, and the refusals. Warnings go to the call."""
    refusals = []
    for guard in guards:
        found = sorted(_new_findings(call, note, guard), key=lambda each: each.start)
        refused = [finding for finding in found if finding.action == "refuse"]
        allowed = [finding for finding in found if finding.action != "refuse"]
        refusals += _listed(guard.use.name, refused, note, _MOST_REFUSALS)
        for fault in _listed(guard.use.name, allowed, note, _MOST_WARNINGS):
            call.warn(f"{fault} [{fault.code}]")
        if rewrites := _rewrites(allowed):
            rewritten = Note(note.path, apply_splices(note.text, rewrites))
            if rewritten.properties_or_empty.keys() != note.properties_or_empty.keys():
                message = "a property holds text that this gate cannot rewrite there; reword it"
                refusals.append(Fault(f"{guard.use.name}.property", message, path=note.path))
            else:
                note = rewritten
    return note, refusals


def exemption_hint(call: Call, refusals: Iterable[Fault]) -> str:
    """The settings that would let all of these refusals by, as far as they are guesses."""
    tables = {}
    for fault in refusals:
        gate, _, rule = fault.code.partition(".")
        if call.context.plugins.gate(gate).heuristic and rule != "property":
            # At the root, the note's own name: `**` would exempt the whole vault.
            folder = (fault.path or "").rpartition("/")[0] or fault.path
            tables[gate, rule, folder] = (
                f'\n[[exempt]]\ngate = "{gate}"\nrule = "{rule}"\nfolder = "{folder}"'
            )
    opening = f"For a false alarm, a person can add to {call.context.settings.machine.path}:"
    return opening + "".join(list(tables.values())[:_MOST_WARNINGS]) if tables else ""


def _listed(gate: str, findings: Sequence[Finding], note: Note, most: int) -> list[Fault]:
    faults = [as_fault(gate, finding, note) for finding in findings[:most]]
    if rest := findings[most:]:
        summary = f"and {len(rest):,} more from here on"
        faults.append(replace(as_fault(gate, rest[0], note), message=summary))
    return faults


def _rewrites(findings: Iterable[Finding]) -> list[Splice]:
    """Of rewrites that overlap, the first."""
    splices: list[Splice] = []
    for finding in findings:
        splice = (
            finding.splice
            if isinstance(finding, WideRewrite)
            else Splice(finding.start, finding.end, finding.replacement)
        )
        if finding.action == "rewrite" and (not splices or splice.start >= splices[-1].end):
            splices.append(splice)
    return splices


def _new_findings(call: Call, note: Note, guard: Guard) -> list[Finding]:
    old = guard.baseline
    found = findings_of(call, guard.use, guard.base, note, call.plan, old)
    if old is None or not found:
        return found
    had = Counter(
        (_evidence(finding, old), finding.action == "warn")
        for finding in findings_of(call, guard.use, guard.base, old, call.plan.below)
    )
    # Of two equal findings the old one is the one in text that did not change.
    head = shared_start(old.body, note.body) + note.body_start
    tail = len(note.text) - shared_start(old.text[::-1], note.text[::-1])
    new = []
    for finding in sorted(found, key=lambda each: each.end > head and each.start < tail):
        # What only drew a warning, such as a quoted example, excuses nothing worse.
        evidence = _evidence(finding, note)
        excuse = evidence, finding.action == "warn" and had[evidence, True] > 0
        if had[excuse] > 0:
            had[excuse] -= 1
        else:
            new.append(finding)
    return new


def _evidence(finding: Finding, note: Note) -> tuple[str, str]:
    return finding.rule, note.text[finding.start : finding.end].strip() or finding.message
