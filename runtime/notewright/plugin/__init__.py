"""For plugins: a backend, a gate or a merge rule.

Name a module under the entry point group `notewright.backends`, `notewright.gates` or
`notewright.merge_rules`, and give it the hook of the same name:

    @hookimpl
    def notewright_gates():
        return {"no_shouting": NoShouting()}
"""

from notewright._system.durable import sync_file, sync_folder
from notewright.plugin._backend import CAPABILITIES, Backend, Entry, Stat, incapable
from notewright.plugin._gate import Draft, Finding, Gate, VaultView
from notewright.plugin._hooks import hookimpl
from notewright.plugin._merge import Merge, MergeRule
from notewright.plugin._registry import Plugins, entry_points

__all__ = [
    "CAPABILITIES",
    "Backend",
    "Draft",
    "Entry",
    "Finding",
    "Gate",
    "Merge",
    "MergeRule",
    "Plugins",
    "Stat",
    "VaultView",
    "entry_points",
    "hookimpl",
    "incapable",
    "sync_file",
    "sync_folder",
]
