"""The hooks. Each returns things by name, and has an entry point group of its own."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pluggy

if TYPE_CHECKING:
    from notewright.plugin._backend import Backend
    from notewright.plugin._gate import Gate
    from notewright.plugin._merge import MergeRule

hookimpl = pluggy.HookimplMarker("notewright")
_hookspec = pluggy.HookspecMarker("notewright")


@_hookspec
def notewright_backends() -> Mapping[str, Callable[[Path, Mapping[str, Any]], Backend]]:
    """Backend classes, or functions of the vault's root and the options that return a backend."""
    raise NotImplementedError


@_hookspec
def notewright_gates() -> Mapping[str, Gate]:
    """Gates that a spec can name."""
    raise NotImplementedError


@_hookspec
def notewright_merge_rules() -> Mapping[str, MergeRule]:
    """Merge rules that a spec can name."""
    raise NotImplementedError


@_hookspec
def notewright_handlers() -> Mapping[str, Any]:
    """Private: code that a spec names as `<entry point>.<name>`."""
    raise NotImplementedError


@_hookspec
def notewright_commands() -> Mapping[str, Any]:
    """Private: click commands of the command line."""
    raise NotImplementedError
