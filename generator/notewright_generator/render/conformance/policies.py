"""The cases of a second write: the surface's policy, and each mode that a caller can choose."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from notewright.model import JsonObject
from notewright_generator.render.conformance.sample import (
    FIRST_TEXT,
    PERSONS_PROPERTY,
    PERSONS_TEXT,
    SECOND_TEXT,
    Sample,
)
from notewright_generator.spec.examples import Case


def policy_cases(sample: Sample) -> Iterator[Case]:
    """Each writes a note, lets a person add to it, and writes again."""
    first = replace(sample.step(), then_edited=sample.path())
    if sample.is_numbered:
        expect = _beside_the_first(sample, sample.path(number=2), FIRST_TEXT)
        yield Case("takes the next number", [first, sample.step(**expect)])
        return

    text = SECOND_TEXT
    if sample.path(sample.body(SECOND_TEXT)) != sample.path():  # the text is part of the name
        text = FIRST_TEXT
    policy = sample.surface.idempotency
    changes = sample.body(text)
    if policy == "skip":
        changes |= {each.field.name: each.second for each in sample.changeable()}
    second = sample.step(changes, **_outcome(sample, policy, text))
    yield Case(f"on a second write follows the policy {policy}", [first, second])

    for mode in _modes(sample):
        changes = _patch(sample) if mode == "patch" else sample.body(text)
        second = sample.step(changes | {"mode": mode}, **_outcome(sample, mode, text))
        yield Case(f"takes the mode {mode}", [first, second])


def _modes(sample: Sample) -> list[str]:
    if any(field.name == "mode" for field in sample.surface.fields):
        return []  # the input of that name is the surface's own
    return list(sample.write.input["properties"].get("mode", {}).get("enum", ()))


def _patch(sample: Sample) -> JsonObject:
    return {sample.surface.body.argument: None, "edits": [{"old": FIRST_TEXT, "new": SECOND_TEXT}]}


def _outcome(sample: Sample, policy: str, text: str) -> JsonObject:
    """What a second write of `text` should give, under a policy or a mode."""
    match policy:
        case "error":
            return {"error": "collision"}
        case "suffix":
            suffix = sample.surface.suffix.replace("{n}", "2")
            path = sample.path().removesuffix(".md") + suffix + ".md"
            return _beside_the_first(sample, path, text)
        case "skip":
            return {"action": "unchanged", **_untouched()}
        case "merge":
            return {"path": sample.path(), **_untouched()}
        case "append":
            return {"action": "updated", **_holding([FIRST_TEXT, PERSONS_TEXT, text])}
        case "replace":
            return {"action": "updated", **_holding(text), "lacks": FIRST_TEXT}
        case _:  # patch
            return {**_holding([SECOND_TEXT, PERSONS_TEXT]), "lacks": FIRST_TEXT}


def _beside_the_first(sample: Sample, path: str, text: str) -> JsonObject:
    first = {sample.path(): _untouched()}
    return {"action": "created", "path": path, "contains": text, "notes": first}


def _untouched() -> JsonObject:
    return {**_holding([FIRST_TEXT, PERSONS_TEXT]), "lacks": SECOND_TEXT}


def _holding(texts: str | list[str]) -> JsonObject:
    """Whatever happens to the body, the person's property stays."""
    return {"contains": texts, "properties": PERSONS_PROPERTY}
