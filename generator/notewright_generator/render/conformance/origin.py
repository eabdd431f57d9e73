"""Where a plugin that a spec names comes from, which decides what its tests can assume."""

from __future__ import annotations

_BUILT_IN_PACKAGE = "notewright_plugins"


def is_in_project(name: str) -> bool:
    """Whether a name such as `garden:NoWeeds` is the project's own code.

    That may be untrusted, so nothing that is generated depends on loading it.
    """
    return ":" in name


def is_built_in(plugin: object) -> bool:
    """Whether notewright ships this plugin."""
    return type(plugin).__module__.partition(".")[0] == _BUILT_IN_PACKAGE
