"""Flattening `extends`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from notewright.errors import suggestion
from notewright_generator.spec.fields import Declared
from notewright_generator.spec.load import At
from notewright_generator.spec.shape import surface_keys

_ACCUMULATED = (
    "required",
    "required_input",
    "gates",
    "guidance",
    "grants",
    "migrations",
)
_NOT_INHERITED = ("surface", "base", "write", "examples")
_DEFAULTS = ("default", "default_from")


@dataclass
class Flat:
    """A surface with all that it inherits. Each value still knows the file that it came from.

    `is_whole` is false if a parent is missing, when checks of its meaning would only mislead.
    """

    document: At
    values: dict[str, At] = field(default_factory=dict)
    lists: dict[str, list[At]] = field(default_factory=lambda: {key: [] for key in _ACCUMULATED})
    maps: dict[str, dict[str, At]] = field(
        default_factory=lambda: {"match": {}, "body": {}, "sample": {}}
    )
    fields: dict[str, Declared] = field(default_factory=dict)
    #: The values of each feature's key, from the furthest parent on.
    features: dict[str, list[At]] = field(default_factory=dict)
    is_whole: bool = True

    def __getitem__(self, key: str) -> At:
        return self.values.get(key) or self.document[key]


def flatten(document: At, by_name: Mapping[str, At]) -> Flat:
    """`document` laid over all that it extends. `by_name` has the pack's bases and surfaces."""
    chain = _chain(document, by_name)
    flat = Flat(document, is_whole=chain[-1]["extends"].value is None)
    for layer in reversed(chain):
        _lay(flat, layer)
    return flat


def _chain(document: At, by_name: Mapping[str, At]) -> list[At]:
    """`document` and its forebears, as far as a missing parent or a cycle, which is reported."""
    chain = [document]
    while chain[-1]["extends"].value is not None:
        extends = chain[-1]["extends"]
        parent = by_name.get(extends.value)
        if parent is None:
            extends.fault(f'extends unknown "{extends.value}"{suggestion(extends.value, by_name)}')
            break
        if parent is document:
            names = [layer["extends"].value for layer in chain]
            cycle = " -> ".join([extends.value, *names])
            document["extends"].fault(
                f"extends makes a cycle: {cycle} (move what they share into a base)"
            )
        if any(parent is layer for layer in chain):
            break
        chain.append(parent)
    return chain


def _lay(flat: Flat, layer: At) -> None:
    for key, at in layer.members().items():
        if key not in surface_keys():
            flat.features.setdefault(key, []).append(at)
        elif key in _ACCUMULATED:
            flat.lists[key] += at
        elif key == "body" and isinstance(at.value, str):
            flat.maps[key]["template"] = at
        elif key in flat.maps:
            for name, member in at.members().items():
                if member.value is not None:
                    flat.maps[key][name] = member
        elif key == "fields":
            for name, declared in at.members().items():
                flat.fields[name] = _laid_over(declared, flat.fields.get(name))
        elif key not in _NOT_INHERITED or layer is flat.document:
            flat.values[key] = at


def _laid_over(declared: At, inherited: Declared | None) -> Declared:
    keywords = dict(inherited.keywords) if inherited else {}
    own = declared.members()
    if own.keys() & _DEFAULTS:  # either kind of default replaces both
        for keyword in _DEFAULTS:
            keywords.pop(keyword, None)
    return Declared(declared, keywords | own)
