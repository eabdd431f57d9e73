"""Where a plugin that a spec names comes from, which decides what its tests can assume."""

from __future__ import annotations

_BUILT_IN_PACKAGE = "notewright_plugins"


def is_built_in(plugin: object) -> bool:
    """Whether notewright ships this plugin."""
    return type(plugin).__module__.partition(".")[0] == _BUILT_IN_PACKAGE
