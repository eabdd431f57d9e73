"""What changed between two versions of a pack, and whom that breaks."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from notewright.markdown import Style, inline
from notewright.model import (
    Field,
    Operation,
    Pack,
    Surface,
    as_list,
    as_text,
    loosely,
    match_path,
    render_path,
    slots_of,
    types_of,
)
from notewright_generator.evolve.convert import mapped
from notewright_generator.evolve.narrowing import allowed_values, narrowings, takes
from notewright_generator.render.samples import samples
from notewright_generator.spec.migrations import Migration

_NO_STEPS = Migration()


@dataclass(frozen=True)
class Break:
    """`subject` is an operation or a surface. `step` is the kind of migration step that covers
    the break, if the spec has one; `advice` says what would mend it.
    """

    breaks: Literal["callers", "notes"]
    subject: str
    message: str
    step: str | None = None
    advice: str = ""


def find_breaks(old: Pack, new: Pack | None, migrations: Mapping[str, Migration]) -> list[Break]:
    if new is None:
        return [Break("callers", old.name, "the pack is gone")]
    changes = {
        name: _SurfaceChange(surface, new.surfaces[name], migrations.get(name, _NO_STEPS))
        for name, surface in old.surfaces.items()
        if name in new.surfaces
    }
    found = [each for change in changes.values() for each in change.breaks()]
    for name, operation in old.operations.items():
        if name in new.operations:
            change = changes.get(operation.surface or "")
            found += _operation_breaks(operation, new.operations[name], change)
        else:
            found.append(Break("callers", name, "the helper is gone"))
    if list(old.marker) != list(new.marker) and new.marker:
        found.append(Break("notes", new.name, f"the marker is now {', '.join(new.marker)}"))
    return found


class _SurfaceChange:
    def __init__(self, old: Surface, new: Surface, migration: Migration) -> None:
        self.old, self.new, self.migration = old, new, migration
        by_key = {field.key: field for field in new.fields}
        by_name = {field.name: field for field in new.fields}
        #: What each old field has become, by its name.
        self.heirs = {
            field.name: by_key.get(migration.renames.get(field.key, field.key))
            or by_name.get(field.name)
            for field in old.fields
        }

    def breaks(self) -> Iterator[Break]:
        yield from self._path_breaks()
        yield from self._match_breaks()
        for field in self.old.fields:
            yield from self._field_breaks(field, self.heirs[field.name])
        for field in self.new.fields:
            if field.stored and field.required and not self._was_always_there(field):
                step = "fill" if field.key in self.migration.fills else None
                advice = _step("fill", {"property": field.key, "value": "VALUE"})
                yield self._break(f"{field.key} is now required", step, advice)
        if self.old.idempotency != self.new.idempotency:
            policies = f"{self.old.idempotency} to {self.new.idempotency}"
            yield Break("callers", self.new.name, f"idempotency changed from {policies}")

    def step_for_values(self, old: Field, new: Field) -> str | None:
        """The step that makes each of `old`'s values one of `new`'s, as far as can be known."""
        before, after, step = old.schema, new.schema, None
        if types_of(after) == ["array"]:
            if types_of(before) == ["array"]:
                before = before.get("items", {})
            elif new.key in self.migration.wraps:
                step = "wrap"
            else:
                return None
            after = after.get("items", {})
            if not any(narrowings(before, after)):
                return step
        values = self.migration.values.get(new.key)
        results = [mapped(value, values or {}) for value in allowed_values(before) or ()]
        is_covered = values and all(each is None or takes(after, each) for each in results)
        return "map" if is_covered else None

    def _break(self, message: str, step: str | None, advice: str) -> Break:
        return Break("notes", self.new.name, message, step, "" if step else advice)

    def _was_always_there(self, field: Field) -> bool:
        olds = (old for old in self.old.fields if self.heirs[old.name] is field)
        return field.key in self.old.match or any(old.stored and old.required for old in olds)

    def _field_breaks(self, old: Field, new: Field | None) -> Iterator[Break]:
        if new is None:
            if old.stored and not old.is_argument:
                yield Break("callers", self.new.name, f"reads no longer return {old.name}")
            return
        if old.stored and new.stored and old.key != new.key:
            step = "rename" if self.migration.renames.get(old.key) == new.key else None
            advice = _step("rename", {"from": old.key, "to": new.key})
            yield self._break(f"{old.key} is now stored as {new.key}", step, advice)
        for reason in narrowings(old.schema, new.schema):
            needs_list = types_of(new.schema) == ["array"] != types_of(old.schema)
            advice = _step("map", {"property": new.key, "values": {"OLD": "NEW"}})
            if needs_list and new.key not in self.migration.wraps:
                advice = _step("wrap", new.key)
            yield self._break(f"{new.key} {reason}", self.step_for_values(old, new), advice)

    def _match_breaks(self) -> Iterator[Break]:
        steps = self.migration
        for key, wanted in self.new.match.items():
            was = next((k for k in self.old.match if steps.renames.get(k, k) == key), None)
            held = as_list(self.old.match.get(was or key))
            if was == key and _holds(held, wanted):
                continue
            step, advice = None, _step("fill", key)
            if held:
                advice = _step("map", {"property": key, "values": {as_text(held[0]): wanted}})
                if _holds([mapped(each, steps.values.get(key, {})) for each in held], wanted):
                    step = "rename" if _holds(held, wanted) else "map"
            elif key in steps.fills:
                step = "fill"
            yield self._break(f"a note must now have {key}: {as_text(wanted)}", step, advice)

    def _path_breaks(self) -> Iterator[Break]:
        """Compared by the paths that the same values get, so a renamed field is no new path."""
        former = replace(self.new, paths=self.migration.old_paths)
        values = {f.name: value for f in self.old.fields for value in _telling_sample(f)}
        inherited = {heir.name: values[n] for n, heir in self.heirs.items() if heir and n in values}
        own = {f.name: value for f in self.new.fields for value in _telling_sample(f)}
        renderings = [_rendered(self.new, path, own | inherited) for path in self.new.paths]
        for number, template in enumerate(self.old.paths):
            path = _rendered(self.old, template, values)
            # A new first template takes the writes that used to find the older notes.
            if path in (renderings if number else renderings[:1]):
                continue
            is_moved = template in former.paths or match_path(former, path) is not None
            message = f"notes at {template} now belong at {self.new.paths[0]}"
            advice = _step("move", {"from": template})
            yield self._break(message, "move" if is_moved else None, advice)


def _telling_sample(field: Field) -> Sequence[Any]:
    """At most one value. A text has capitals and many words, so that every filter shows."""
    if field.schema.get("type", "string") == "string" and not field.is_date:
        return [f"The {field.name} of It " + "And More " * 12]
    return samples(field.name, field.schema)[:1]


def _rendered(surface: Surface, template: str, values: Mapping[str, Any]) -> str:
    """The template itself where a placeholder has no sample."""
    values = {"today": "2031-01-09", "now": "2031-01-09T10:30:00", **values}
    if any(slot.value(values) is None for slot in slots_of(template)):
        return template
    return render_path(replace(surface, paths=[template]), values)


def _holds(held: Sequence[Any], wanted: Any) -> bool:
    return {*map(loosely, as_list(wanted))} <= {*map(loosely, held)}


def _step(kind: str, settings: Any) -> str:
    return f"add to migrations: - {kind}: {inline(settings, Style())}"


def _operation_breaks(
    old: Operation, new: Operation, change: _SurfaceChange | None
) -> Iterator[Break]:
    before, after = old.input["properties"], new.input["properties"]
    fields = {field.name: field for field in change.old.fields} if change else {}
    successors = {}
    for name, schema in before.items():
        heir = change.heirs.get(name) if change else None
        successor = heir.name if heir else name
        if successor not in after:
            yield _lost_argument(old, name, change)
            continue
        successors[successor] = name
        if successor != name:
            is_declared = change is not None and fields[name].key in change.migration.renames
            step = "rename" if is_declared else None
            yield Break("callers", old.name, f"the argument {name} is now {successor}", step)
        wanted = after[successor]
        if types_of(wanted) == ["array"] != types_of(schema):  # one value is taken for a list
            wanted = wanted.get("items", {})
        for reason in narrowings(schema, wanted):
            step = change.step_for_values(fields[name], heir) if change and heir else None
            yield Break("callers", old.name, f"{successor} {reason}", step)
    for name in new.input.get("required", ()):
        if successors.get(name) not in old.input.get("required", ()):
            yield Break("callers", old.name, f"{name} is now required", None, "give it a default")
    if (
        new.preview_first
        and new.preview_first != old.preview_first
        and old.preview_first is not True
    ):
        yield Break("callers", old.name, "now only previews, unless it is told to execute")
    if old.output:  # what it returns now must be something that it could return before
        for name in _lost_outputs(old.output, new.output or {}):
            yield Break("callers", old.name, f"may no longer return {name} as it did")


def _lost_argument(old: Operation, name: str, change: _SurfaceChange | None) -> Break:
    message = f"the argument {name} is gone"
    if change is None:
        return Break("callers", old.name, message)
    if old.kind == "read" and change.heirs.get(name):  # a read takes the fields of the path
        return Break("callers", old.name, message, "move" if change.migration.old_paths else None)
    lost = [field.key for field in change.old.fields if field.name == name and field.stored]
    added = [f.key for f in change.new.fields if f.stored and f not in change.heirs.values()]
    if not (lost and added):
        return Break("callers", old.name, message)
    step = _step("rename", {"from": lost[0], "to": added[0] if len(added) == 1 else "NEW"})
    return Break("callers", old.name, message, None, f"if it was renamed, {step}")


def _lost_outputs(old: Mapping[str, Any], new: Mapping[str, Any]) -> list[str]:
    before, after = old.get("properties", {}), new.get("properties", {})
    optional = set(old.get("required", ())) - set(new.get("required", ()))
    return [
        name
        for name, schema in before.items()
        if name not in after or name in optional or types_of(schema) != types_of(after[name])
    ]
