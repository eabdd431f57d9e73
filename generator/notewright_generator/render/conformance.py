"""A pack's conformance tests: its rules and its examples, as pytest functions."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

from notewright.markdown import same_value
from notewright.plugin import Plugins
from notewright_generator.render.cases import SurfaceCases
from notewright_generator.render.helpers import import_line
from notewright_generator.render.text import INDENT, NOTICE, Source, bracketed, literal
from notewright_generator.spec.examples import Case, Step
from notewright_generator.spec.packs import PackSpec

_ABOUT = '"""Run these against another backend with `pytest --notewright-backend NAME`."""'


def render_tests(pack: PackSpec, plugins: Plugins) -> str:
    constants: dict[str, Any] = {}
    cases: list[tuple[Case, str | None]] = []
    writers = {each.surface: each for each in pack.public_operations if each.kind == "write"}
    for surface in pack.surfaces:
        if surface.name in writers:
            made = SurfaceCases(pack, surface, writers[surface.name], plugins)
            constants[f"_{surface.name.upper()}"] = made.sample
            cases += ((case, f"_{surface.name.upper()}") for case in made.all())
    cases += ((case, None) for case in pack.examples)
    start = pack.sample_vault
    names: set[str] = set()
    functions = [
        _function(_unique(case.name, names), case, start, sample, constants)
        for case, sample in cases
    ]
    called = sorted(
        {step.operation for case, _ in cases if case.steps for step in (*start.steps, *case.steps)}
    )
    imports = [
        *["import pytest"] * any(case.skipped_because for case, _ in cases),
        *["from notewright.testing import Trial"] * bool(cases),
        *[import_line(".", called)] * bool(called),
    ]
    values = "\n".join(
        f"{name} = {literal(value, 0, len(name) + 3)}" for name, value in constants.items()
    )
    head = "\n\n".join(filter(None, [f"# {NOTICE}\n{_ABOUT}", *imports, values]))
    return "\n\n\n".join([head, *functions]) + "\n"


def _unique(title: str, taken: set[str]) -> str:
    name = stem = "test_" + "_".join(re.findall(r"[a-z0-9]+", title.lower().replace("'", "")))
    number = 1
    while name in taken:
        number += 1
        name = f"{stem}_{number}"
    taken.add(name)
    return name


def _function(
    name: str, case: Case, start: Case, sample: str | None, constants: Mapping[str, Any]
) -> str:
    if case.skipped_because:
        lines = [f"pytest.skip({literal(case.skipped_because)})"]
    else:
        given = {**start.given, **case.given}
        lines = [
            *[f"trial.set_today({literal(case.today)})"] * bool(case.today),
            *[bracketed("trial.given(", [literal(given, 2)], ")", 1)] * bool(given),
            *(line for step in start.steps for line in _lines(step, None, constants)),
            *(line for step in case.steps for line in _lines(step, sample, constants)),
        ]
    return f"def {name}(trial: Trial) -> None:" + "".join(f"\n{INDENT}{line}" for line in lines)


def _lines(step: Step, sample: str | None, constants: Mapping[str, Any]) -> Iterator[str]:
    given = literal(step.input, 2)
    if sample and step.input.keys() >= (usual := constants[sample]).keys():
        changes = {
            key: value for key, value in step.input.items() if not same_value(usual.get(key), value)
        }
        items = [
            f"{literal(key)}: {literal(value, 3, len(key) + 4)}" for key, value in changes.items()
        ]
        given = bracketed("{", [f"**{sample}", *items], "}", 2) if changes else sample
    expected = [f"{key}={literal(value, 2, len(key) + 1)}" for key, value in step.expect.items()]
    yield bracketed("trial.call(", [Source(step.operation), given, *expected], ")", 1)
    if step.then_edited:
        yield f"trial.edit_as_a_person({literal(step.then_edited)})"
