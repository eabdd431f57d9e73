"""Loading only the plugin that a call needs."""

from __future__ import annotations

import threading
from importlib import import_module
from typing import TYPE_CHECKING, Any, cast

import pluggy

from notewright.errors import ConfigError, suggestion
from notewright.plugin import _hooks
from notewright.plugin._installed import Kind, entry_points, noun_for, require_one_offer

if TYPE_CHECKING:
    from notewright.plugin._gate import Gate
    from notewright.plugin._merge import MergeRule

__all__ = ["Plugins", "entry_points"]


class Plugins:
    def __init__(self) -> None:
        self._manager = pluggy.PluginManager("notewright")
        self._manager.add_hookspecs(_hooks)
        self._found: dict[tuple[Kind, str], Any] = {}
        self._loading = threading.RLock()

    def gate(self, name: str) -> Gate:
        return cast("Gate", self.find("gates", name))

    def merge_rule(self, name: str) -> MergeRule:
        return cast("MergeRule", self.find("merge_rules", name))

    def find(self, kind: Kind, name: str) -> Any:
        if (kind, name) not in self._found:
            with self._loading:
                self._found[kind, name] = self._load(kind, name)
        return self._found[kind, name]

    def _load(self, kind: Kind, name: str) -> Any:
        noun, installed = noun_for(kind), entry_points(kind)
        entry_name = name.partition(".")[0]
        require_one_offer(kind, entry_name)
        target = installed.get(entry_name)
        if target is None:
            raise ConfigError(f'unknown {noun} "{name}"{suggestion(name, installed)}')
        try:
            module, _, attribute = target.partition(":")
            plugin = (
                getattr(import_module(module), attribute) if attribute else import_module(module)
            )
            if not self._manager.is_registered(plugin):
                self._manager.register(plugin, target)
            others = self._manager.get_plugins() - {plugin}
            answers = self._manager.subset_hook_caller(f"notewright_{kind}", others)()
            offered = {key: thing for answer in answers for key, thing in answer.items()}
        except Exception as error:
            raise ConfigError(
                f'the {noun} "{name}" failed to load from {target}: {error!r}',
                hint="Mend or uninstall the package that provides it.",
            ) from error
        if name not in offered:
            raise ConfigError(f'unknown {noun} "{name}"{suggestion(name, offered)}')
        return offered[name]
