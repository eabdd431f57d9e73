"""The conformance cases that follow from a surface's rules.

Expected values are worked out here and written into the tests, so a runtime that drifts fails them.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from notewright.model import (
    Field,
    Listing,
    Operation,
    Surface,
    path_fields,
    render_path,
    render_text,
    tidy,
    types_of,
    with_defaults,
)
from notewright.plugin import Merge, Plugins
from notewright.testing._fixed import CLOCK, FOLDER, PERSONS_PROPERTY, PERSONS_TEXT
from notewright_generator.render.samples import WORDS, samples
from notewright_generator.spec.examples import Case, Step
from notewright_generator.spec.packs import PackSpec

_CONTEXT = {
    "today": CLOCK.date().isoformat(),
    "now": CLOCK.isoformat(),
    "caller": "script",
    "folder": FOLDER,
}
_FIRST, _SECOND = "- First text.", "- Second text."


class SurfaceCases:
    def __init__(
        self, pack: PackSpec, surface: Surface, write: Operation, plugins: Plugins
    ) -> None:
        self.pack, self.surface, self.write, self.plugins = pack, surface, write, plugins
        self.inputs = [field for field in surface.fields if field.is_argument]
        chosen = tidy(dict(pack.samples[surface.name]), write.input, [])
        self.values = {field.name: samples(field.name, field.schema) for field in self.inputs}
        self.values |= {
            name: [value, *self.values.get(name, ())[1:]] for name, value in chosen.items()
        }
        self.required = list(write.input.get("required", ()))
        body = surface.body.argument
        self.opening = f"{chosen[body].rstrip()}\n" if body in chosen else ""
        # A default that is made from other fields needs one of them.
        wanted = [
            *self.required,
            *chosen,
            *(f.name for f in path_fields(surface) if not (f.required or f.default_from)),
        ]
        self.sample = {name: self.values[name][0] for name in wanted if self.values.get(name)}
        self.sample[body] = self.opening + _FIRST
        for field in self.inputs:
            if (
                field.required
                and field.name not in self._filled(self.sample)
                and self.values[field.name]
            ):
                self.sample[field.name] = self.values[field.name][0]

    def all(self) -> Iterator[Case]:
        name = self.surface.name
        needed = [
            f.name for f in self.inputs if f.required and f.name not in self._filled(self.sample)
        ]
        if needed:
            yield Case(
                name,
                skipped_because=f"no value could be made up for {needed[0]}: give it `examples`",
            )
            return
        kinds = self._creation, self._policy, self._merge_rules, self._gates, self._upkeep
        for case in (case for kind in kinds for case in kind()):
            yield replace(case, name=f"{name} {case.name}", given={**self._vault(), **case.given})

    def _filled(self, given: Mapping[str, Any], number: int = 1) -> dict[str, Any]:
        numbers = {field.name: number for field in self.surface.fields if field.sequence}
        return with_defaults(
            self.surface,
            {**numbers, **given, "body": given.get(self.surface.body.argument)},
            _CONTEXT,
        )

    def _path(self, given: Mapping[str, Any], number: int = 1) -> str:
        return render_path(self.surface, self._filled(given, number))

    def _vault(self) -> dict[str, str]:
        """The notes that a write needs: vocabularies, the vault's own template, listing notes."""
        notes = {}
        for field in self.inputs:
            if vocabulary := self.pack.settings["vocabularies"].get(field.schema.get("vocabulary")):
                values = (
                    value if isinstance(value, list) else [value]
                    for value in self.values[field.name]
                )
                words = dict.fromkeys([*WORDS, *(word for value in values for word in value)])
                source = vocabulary.sources[0]
                listed = ", ".join(f"`{word}`" for word in words)
                notes[source["path"]] = f"{source.get('about', 'Words')}: {listed}\n"
        if template := render_text(self.surface.body.start_from or "", self._filled(self.sample)):
            notes[template.removesuffix(".md") + ".md"] = "- From the template, on {{date}}.\n"
        for listing in self.surface.listed_in:
            if listing.if_missing != "create":
                notes.setdefault(self._listing_path(listing), f"{PERSONS_TEXT}\n")
        return {
            path: text for path, text in notes.items() if path not in self.pack.sample_vault.given
        }

    def _listing_path(self, listing: Listing) -> str:
        return render_path(replace(self.surface, paths=[listing.note]), self._filled(self.sample))

    def _upkeep(self) -> Iterator[Case]:
        path = self._path(self.sample)
        name = path.rpartition("/")[2].removesuffix(".md")
        if listings := self.surface.listed_in:
            notes = {self._listing_path(each): {"contains": name} for each in listings}
            yield Case("is listed", [self._step({}, notes=notes)])
        if (rule := self.surface.supersede) and self._is_numbered:
            keys = {field.name: field.key for field in self.surface.fields}
            fixed = {keys[name]: value for name, value in rule.set.items() if value != "{link}"}
            second = self._step({rule.by: name}, notes={path: {"properties": fixed}})
            yield Case("supersedes an older one", [self._step({}), second])

    def _step(self, changes: Mapping[str, Any], **expect: Any) -> Step:
        return Step(self.write.name, {**self.sample, **changes}, expect)

    def _creation(self) -> Iterator[Case]:
        path, filled = self._path(self.sample), self._filled(self.sample)
        properties = {
            field.key: filled[field.name]
            for field in self.surface.fields
            if field.stored and field.name in filled and not self._may_gain_items(field)
        }
        name = self.surface.name
        yield Case(
            "is written at its path and reads back",
            [
                self._step(
                    {},
                    action="created",
                    path=path,
                    properties=properties,
                    contains=_FIRST,
                    schema=name,
                ),
                Step(f"read_{name}", {"path": path}, {"typed": True, "data": {"path": path}}),
                Step(f"list_{name}", {}, {"typed": True, "data": [{"path": path}]}),
            ],
        )
        for required in self.required:
            yield Case(
                f"requires {required}",
                [self._step({required: None}, error="validation", field=required)],
            )
        if self.surface.match and self.surface.idempotency != "suffix" and not self._is_numbered:
            step = self._step({}, error="collision")
            yield Case("leaves another kind of note alone", [step], {path: "Something else.\n"})

    def _may_gain_items(self, field: Field) -> bool:
        return bool(field.computed) or (
            self.surface.body.start_from is not None and field.merge.name == "union"
        )

    @property
    def _is_numbered(self) -> bool:
        return any(field.sequence for field in self.surface.fields)

    def _policy(self) -> Iterator[Case]:
        surface, path = self.surface, self._path(self.sample)
        again = {surface.body.argument: self.opening + _SECOND}
        if self._path({**self.sample, **again}) != path:  # the text is part of the name
            again = {}
        second = _SECOND if again else _FIRST
        numbered = path.removesuffix(".md") + surface.suffix.replace("{n}", "2") + ".md"
        kept: dict[str, Any] = {"contains": [_FIRST, PERSONS_TEXT], "properties": PERSONS_PROPERTY}
        untouched = {**kept, "lacks": _SECOND}
        outcomes: dict[str, dict[str, Any]] = {
            "error": {"error": "collision"},
            "suffix": {
                "action": "created",
                "path": numbered,
                "contains": second,
                "notes": {path: untouched},
            },
            "skip": {"action": "unchanged", **untouched},
            "merge": {"path": path, **untouched},
            "append": {"action": "updated", **kept, "contains": [_FIRST, PERSONS_TEXT, second]},
            "replace": {"action": "updated", **kept, "contains": second, "lacks": _FIRST},
        }
        first = replace(self._step({}), then_edited=path)
        if self._is_numbered:
            next_path = self._path(self.sample, 2)
            yield Case(
                "takes the next number",
                [
                    first,
                    self._step({}, **{**outcomes["suffix"], "path": next_path, "contains": _FIRST}),
                ],
            )
            return
        changed = self._other_values() if surface.idempotency == "skip" else {}
        yield Case(
            f"on a second write follows the policy {surface.idempotency}",
            [first, self._step(again | changed, **outcomes[surface.idempotency])],
        )
        is_own_mode = any(field.name == "mode" for field in surface.fields)
        for mode in (
            () if is_own_mode else self.write.input["properties"].get("mode", {}).get("enum", ())
        ):
            patch = {surface.body.argument: None, "edits": [{"old": _FIRST, "new": _SECOND}]}
            expect = outcomes.get(
                mode, {**kept, "contains": [_SECOND, PERSONS_TEXT], "lacks": _FIRST}
            )
            changes = {**(patch if mode == "patch" else again), "mode": mode}
            yield Case(f"takes the mode {mode}", [first, self._step(changes, **expect)])

    def _mergeable(self) -> Iterator[tuple[Field, Any, Any]]:
        """Each field that a second write can change, with two values for it."""
        path = self._path(self.sample)
        for field in self.inputs:
            values = self.values[field.name]
            is_free = field.stored and field.key not in self.surface.match and len(values) == 2
            if is_free and all(
                self._path({**self.sample, field.name: value}) == path for value in values
            ):
                yield field, values[0], values[1]

    def _other_values(self) -> dict[str, Any]:
        return {field.name: second for field, _, second in self._mergeable()}

    def _merge_rules(self) -> Iterator[Case]:
        if self.surface.idempotency not in ("append", "merge", "replace") or self._is_numbered:
            return
        for field, first, second in self._mergeable():
            steps = [self._step({field.name: first})]
            for value, expected in self._merges(field, first, second):
                if isinstance(expected, list):
                    expected = [*(item for item in field.always if item not in expected), *expected]
                steps.append(self._step({field.name: value}, properties={field.key: expected}))
            yield Case(f"merges {field.name} by {field.merge.name}", steps)

    def _merges(self, field: Field, first: Any, second: Any) -> list[tuple[Any, Any]]:
        """What to write after `first`, and what the note should then hold."""
        match field.merge.name:
            case "replace":
                return (
                    [(second, second)] if not field.always else [(second, [*second, *field.always])]
                )
            case "keep":
                return [(second, first)]
            case "non_empty":
                is_plain_text = types_of(field.schema) == ["string"] and field.schema.keys() <= {
                    "type",
                    "description",
                    "default",
                    "x-name",
                }
                return [*[("", first)] * is_plain_text, (second, second)]
            case "union" if isinstance(first, list):
                return [(second, first + [item for item in second if item not in first])]
            case "union":
                return [(second, first | second)]
            case "max":
                return [(second, max(first, second)), (first, max(first, second))]
        stored, given = (
            self._filled({**self.sample, field.name: first}),
            {**self.sample, field.name: second},
        )
        merge = Merge(
            field.name, first, second, None, stored, given, field.merge.options, lambda _: None
        )
        merged = self.plugins.merge_rule(field.merge.name).merge(merge)
        return [(second, first if merged is None else merged)]

    def _gates(self) -> Iterator[Case]:
        for gate in self.surface.gates:
            if body := self.plugins.gate(gate.name).offending_body(gate.options):
                step = self._step({self.surface.body.argument: self.opening + body}, gate=gate.name)
                yield Case(f"is guarded by {gate.name}", [step])
