"""The faults of single notes, as `infer` and `migrate` list them beside their results."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from notewright.errors import Fault, NotewrightError
from notewright.model import JsonObject
from notewright.plugin import Plugins


def faults_at(path: str, error: NotewrightError) -> list[Fault]:
    """What `error` says, as faults of the note at `path`."""
    faults = error.details or [Fault(error.code, error.message)]
    return [replace(fault, path=path) for fault in faults]


def listed(faults: Iterable[Fault], plugins: Plugins) -> list[JsonObject]:
    """`faults` in order of path, with any secret that they quote masked."""
    in_order = sorted(faults, key=lambda fault: fault.path or "")
    return [replace(fault, message=plugins.mask(fault.message)).to_json() for fault in in_order]
