"""Loading a spec file, keeping the position of everything in it."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from notewright.errors import Fault, LimitError, UnreadableError
from notewright.markdown import Node, YamlFault, decode, parse_yaml

_LARGEST_SPEC = 2**20
Step = str | int


@dataclass
class SpecFile:
    """`faults` is shared by all the files of a run, so that one run reports everything."""

    name: str
    source: str
    root: Node | None
    faults: list[Fault] = field(repr=False)

    def report(self, position: int, message: str, code: str = "spec") -> None:
        line = self.source.count("\n", 0, position) + 1
        column = position - self.source.rfind("\n", 0, position)
        self.faults.append(Fault(code, message, path=self.name, line=line, column=column))


@dataclass(frozen=True)
class At:
    """A value of a spec, and where it stands."""

    value: Any
    file: SpecFile
    steps: tuple[Step, ...] = ()

    def __getitem__(self, step: Step) -> At:
        """The member at `step`. One that is missing has the value None and its parent's place."""
        try:
            return At(self.value[step], self.file, (*self.steps, step))
        except (KeyError, IndexError, TypeError):
            return At(None, self.file, (*self.steps, step))

    def members(self) -> dict[str, At]:
        return {key: self[key] for key in self.value} if isinstance(self.value, dict) else {}

    def __iter__(self) -> Iterator[At]:
        """The items of a list; a single value counts as a list of one."""
        if isinstance(self.value, list):
            return (self[i] for i, item in enumerate(self.value) if item is not None)
        return iter([] if self.value is None else [self])

    def listed(self) -> list[Any]:
        return [item.value for item in self]

    def fault(self, message: str, *, needle: str = "", on_key: bool = False) -> None:
        """Report at this value, at `needle` within it, or at its key."""
        node, key = self.file.root, None
        for step in self.steps:
            if node and node.kind == "map" and step in node.value:
                key, node = node.pairs()[str(step)]
            elif node and node.kind == "list" and isinstance(step, int):
                key, node = None, node.children[step]
            else:
                on_key = True
                break
        place = key if key and node and (on_key or node.is_block) else node
        start = place.start if place else 0
        found = self.file.source.find(needle, start, place.end) if needle and place else -1
        self.file.report(found + needle.startswith("{") if found >= 0 else start, message)


def load_file(path: Path, faults: list[Fault]) -> At | None:
    """None if the file cannot be read as YAML; that has then been reported."""
    file = SpecFile(shown_path(path), "", None, faults)
    line, column = 1, 1
    try:
        if path.stat().st_size > _LARGEST_SPEC:
            raise LimitError("a spec file may have 1 MiB")
        file.source = decode(path.read_bytes(), "").removeprefix("\ufeff")
        file.root = parse_yaml(file.source)
        return At(file.root and _unshared(file.root.value), file)
    except YamlFault as fault:
        line, column, message = fault.line, fault.column, f"not YAML: {fault.problem}"
        text = "".join(file.source.split("\n")[line - 1 : line])
        if "\t" in text[:column]:
            message += " (indent with spaces, not tabs)"
        elif "{" in text:
            message += " (put quotes around a template that starts with { or is inside [ ] or { })"
    except UnreadableError as error:
        line, message = error.details[0].line or 1, error.details[0].message
    except (LimitError, OSError) as error:
        message = error.message if isinstance(error, LimitError) else str(error.strerror)
    faults.append(Fault("spec", message, path=file.name, line=line, column=column))
    return None


def shown_path(path: Path) -> str:
    """As an editor or a terminal can open it from the working folder."""
    try:
        return (
            Path(os.path.relpath(path)).as_posix() if path.is_relative_to(Path.cwd()) else str(path)
        )
    except ValueError:
        return str(path)


def _unshared(value: Any) -> Any:
    """A copy in which YAML aliases no longer share one object."""
    if isinstance(value, dict):
        return {key: _unshared(item) for key, item in value.items()}
    return [_unshared(item) for item in value] if isinstance(value, list) else value
