"""Flattening `extends`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from notewright.errors import suggestion
from notewright_generator.spec.fields import Declared
from notewright_generator.spec.load import At

_ACCUMULATED = (
    "required",
    "required_input",
    "gates",
    "guidance",
    "grants",
    "migrations",
    "listed_in",
)
_NOT_INHERITED = ("surface", "base", "write", "examples")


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
    is_whole: bool = True

    def __getitem__(self, key: str) -> At:
        return self.values.get(key) or self.document[key]


def flatten(document: At, by_name: Mapping[str, At]) -> Flat:
    flat, chain = Flat(document), [document]
    while (extends := chain[-1]["extends"]).value is not None:
        parent = by_name.get(extends.value)
        if parent is None:
            extends.fault(f'extends unknown "{extends.value}"{suggestion(extends.value, by_name)}')
        elif any(parent is each for each in chain):
            if parent is document:
                cycle = " -> ".join([extends.value, *(each["extends"].value for each in chain)])
                document["extends"].fault(
                    f"extends makes a cycle: {cycle} (move what they share into a base)"
                )
        else:
            chain.append(parent)
            continue
        flat.is_whole = False
        break
    for layer in reversed(chain):
        _lay(flat, layer)
    return flat


def _lay(flat: Flat, layer: At) -> None:
    for key, at in layer.members().items():
        if key in _ACCUMULATED:
            flat.lists[key] += at
        elif key == "body" and isinstance(at.value, str):
            flat.maps[key]["template"] = at
        elif key in flat.maps:
            flat.maps[key] |= {
                name: each for name, each in at.members().items() if each.value is not None
            }
        elif key == "fields":
            for name, declared in at.members().items():
                inherited = flat.fields[name].keywords if name in flat.fields else {}
                if declared.members().keys() & {"default", "default_from"}:
                    inherited = {
                        k: v for k, v in inherited.items() if k not in ("default", "default_from")
                    }
                flat.fields[name] = Declared(declared, {**inherited, **declared.members()})
        elif key not in _NOT_INHERITED or layer is flat.document:
            flat.values[key] = at
