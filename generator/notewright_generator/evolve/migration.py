"""Planning a migration: the handler, and the transaction that runs it for each pack."""

from __future__ import annotations

import stat
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from notewright._engine.call import Call
from notewright._engine.engine import NO_CONTROLS, Engine
from notewright._engine.transaction import Transaction
from notewright._rules.masking import mask
from notewright._storage.addresses import free_path
from notewright._storage.pins import Controls
from notewright._storage.plan import Plan
from notewright._storage.view import View
from notewright.errors import (
    CollisionError,
    Fault,
    GateError,
    NotewrightError,
    ProtectedError,
    ValidationError,
)
from notewright.model import Operation, Pack, Use, fixed_folder, is_note
from notewright.plugin import hookimpl
from notewright.results import WriteResult
from notewright_generator.evolve.convert import Converter
from notewright_generator.evolve.mentions import find_mentions
from notewright_generator.spec.migrations import Migration

_NO_INPUT = {"type": "object", "properties": {}, "additionalProperties": False}
_PROGRESS_EVERY = 500


@dataclass
class _Attempt:
    """One pack's migration. The rules may refuse some notes; it is then planned without them."""

    migrations: Mapping[str, Migration]
    refused: dict[str, list[Fault]] = field(default_factory=dict)
    #: Each note that the last plan converted, by its old path, with its new one.
    planned: dict[str, str] = field(default_factory=dict)
    vault: View | None = None

    def refuse(self, faults: Sequence[Fault]) -> bool:
        """Leave out the notes that are to blame for `faults`. False if there are none."""
        sources = {new: old for old, new in self.planned.items()} | {p: p for p in self.planned}
        blamed = [(sources[fault.path], fault) for fault in faults if fault.path in sources]
        if not blamed:  # a link that was rewritten, or a folder that was to be made
            blamed = [(path, fault) for fault in faults for path in self._moved_for(fault.path)]
        for path, fault in blamed:
            message = fault.message if fault.path == path else str(fault)
            self.refused.setdefault(path, []).append(Fault(fault.code, message, path=path))
        return bool(blamed)

    def _moved_for(self, path: str | None) -> set[str]:
        if path is None or self.vault is None:
            return set()
        note = self.vault.note(path) if self.vault.kind_of(path) == "file" else None
        if note is None:
            return {old for old, new in self.planned.items() if new.startswith(f"{path}/")}
        linked = (self.vault.resolve(link.target, path) or "" for link in note.markdown.links)
        return {each for each in linked if self.planned.get(each, each) != each}


def migrate(
    engine: Engine, packs: Sequence[tuple[Pack, Mapping[str, Migration]]], controls: Controls
) -> WriteResult[Any]:
    """One transaction over all of `packs`. It is a preview unless told to execute."""
    steps: list[WriteResult[Any]] = []

    def plan(transaction: Transaction) -> None:
        for pack, migrations in packs:
            _run(transaction, pack, _Attempt(migrations))
        steps[:] = transaction.steps

    result = engine.write(replace(controls, execute=bool(controls.execute)), plan)
    data = {
        key: [item for step in steps for item in step.data[key]]
        for key in ("migrated", "left_alone", "mentions")
    }
    return replace(result, data=data)


def _run(transaction: Transaction, pack: Pack, attempt: _Attempt) -> None:
    handler = Use("migration.plan", {"attempt": attempt})
    operation = Operation(
        "migrate", "handler", "", _NO_INPUT, writes=True, handler=handler, preview_first=True
    )
    while True:
        try:
            transaction.run(pack, operation, {}, NO_CONTROLS)
            return
        except (CollisionError, GateError, ProtectedError, ValidationError) as error:
            if not attempt.refuse(error.details):
                raise


def plan_migration(call: Call) -> dict[str, Any]:
    attempt: _Attempt = call.options["attempt"]
    attempt.planned, attempt.vault = {}, call.plan.below
    converters = [
        Converter(call.pack.surfaces[name], migration, call.template_values)
        for name, migration in attempt.migrations.items()
    ]
    planner = _Planner(call, converters)
    left = [fault for faults in attempt.refused.values() for fault in faults]
    for path in _notes(call):
        try:
            if path not in attempt.refused and (destination := planner.plan_note(path)):
                attempt.planned[path] = destination
        except NotewrightError as error:
            faults = error.details or [Fault(error.code, error.message)]
            left += (replace(fault, path=path) for fault in faults)
    if moves := {old: new for old, new in attempt.planned.items() if old != new}:
        call.context.plugins.find("handlers", "graph.move_notes")(call, moves)
    left.sort(key=lambda fault: fault.path or "")
    return {
        "migrated": [
            {"pack": call.pack.name, "surface": name, "notes": count}
            for name, count in planner.counts.items()
        ],
        "left_alone": [
            replace(fault, message=mask(call.context.plugins, fault.message)).to_json()
            for fault in left
        ],
        "mentions": _mentions(call, converters),
    }


def _notes(call: Call) -> Iterator[str]:
    is_template, progress = call.plan.stored.is_template, call.context.progress
    paths = [path for path in call.plan.walk(call.base) if is_note(path) and not is_template(path)]
    for done, path in enumerate(paths, 1):
        yield path
        if progress and (done % _PROGRESS_EVERY == 0 or done == len(paths)):
            progress("converting", done, len(paths))


class _Planner:
    def __init__(self, call: Call, converters: Sequence[Converter]) -> None:
        self._call, self._converters = call, converters
        # The paths that moves will take, laid over the vault before anything has moved.
        taken = Plan(call.plan.below)
        self._taken = Call(call.context, call.pack, call.operation, taken, call.base)
        self.counts = {converter.surface.name: 0 for converter in converters}

    def plan_note(self, path: str) -> str | None:
        """Plan all of a note's edits, or raise and plan none. If it changes: its path to be."""
        relative = self._call.relative(path)
        reaching = [each for each in self._converters if each.reaches(relative)]
        note = original = self._call.plan.note(path) if reaching else None
        if note is None or original is None:
            return None
        changers, targets = [], {}
        for converter in reaching:
            if converted := converter.convert(note, relative):
                if converted.target:
                    targets[converted.target] = converter
                if converted.target or converted.note.text != note.text:
                    changers.append(converter.surface)
                note = converted.note
        if len(targets) > 1:
            raise CollisionError(f"its surfaces would move it to {' and to '.join(targets)}")
        if note.text != original.text and self._is_read_only(path):
            raise ProtectedError("is a read-only file")
        destination = self._reserve(path, *targets.popitem()) if targets else path
        if note.text != original.text:
            is_granted = any(surface.immutable for surface in changers)
            self._call.plan.put(note, "granted" if is_granted else "edit")
        elif destination == path:
            return None
        for surface in changers:
            self.counts[surface.name] += 1
        return destination

    def _is_read_only(self, path: str) -> bool:
        """The commit would find out too late, and fail for all the notes."""
        try:
            return not (self._call.site.root / path).stat().st_mode & stat.S_IWUSR
        except OSError:
            return False

    def _reserve(self, path: str, target: str, converter: Converter) -> str:
        taken, surface = self._taken, converter.surface
        located = taken.locate(target)
        if located == path:
            return path
        if surface.idempotency == "suffix":
            located = free_path(taken, located, surface.suffix)
        if taken.plan.kind_of(located):
            raise CollisionError(f"its new path, {located}, is another note's")
        if taken.plan.stored.is_template(located):
            raise ProtectedError(f"its new path, {located}, is in a template folder")
        taken.plan.put_bytes(located, b"")
        return located


def _mentions(call: Call, converters: Sequence[Converter]) -> list[dict[str, Any]]:
    keys = {old for each in converters for old in each.migration.renames}
    folders = {
        folder
        for each in converters
        for folder in map(fixed_folder, each.migration.old_paths)
        if folder and not any(path.startswith(f"{folder}/") for path in each.surface.paths)
    }
    return [asdict(each) for each in find_mentions(call.plan.below, sorted(keys), sorted(folders))]


@hookimpl
def notewright_handlers() -> Mapping[str, Any]:
    return {"migration.plan": plan_migration}
