"""One operation being planned: all that a handler or a surface's writer gets."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any

from notewright._engine.arguments import checked_arguments
from notewright.errors import ConfigError
from notewright.model._vault_paths import join, safe_parts
from notewright.plugin._backend import incapable

if TYPE_CHECKING:
    from notewright._engine.settings import Settings
    from notewright._engine.site import Site
    from notewright._rules.governance import Governance, Governor
    from notewright._rules.spellings import Spellings
    from notewright._storage.plan import Plan
    from notewright.model._catalog import Operation, Pack, Surface
    from notewright.plugin._registry import Plugins


@dataclass(frozen=True)
class Context:
    """What the calls of one transaction share. Without a `site`, `no_vault` says why."""

    settings: Settings
    plugins: Plugins
    now: datetime
    caller: str
    site: Site | None
    no_vault: ConfigError | None = None
    #: Whether the caller pinned the notes with `versions` or a token.
    pinned: bool = False
    #: Told of long work: what is being done, how much is done, and the total.
    progress: Callable[[str, int, int], None] | None = None
    #: Whether the caller asked for this call to be executed, not previewed.
    executes: bool = False


class Call:
    """A handler takes a call, adds changes to `call.plan`, and returns the result's `data`."""

    def __init__(
        self, context: Context, pack: Pack, operation: Operation, plan: Plan | None, base: str
    ) -> None:
        self.context, self.pack, self.operation, self._plan = context, pack, operation, plan
        #: The folder where the pack's paths start; `""` is the vault's root.
        self.base = base
        self.arguments: dict[str, Any] = {}
        self.warnings: list[str] = []
        #: The result's `path`. If no handler sets it, the first changed note.
        self.subject: str | None = None
        #: The surface of each note that a surface's writer planned.
        self.written: dict[str, Surface] = {}
        #: The class that a Python helper wants a surface's notes as.
        self.model: Any = None

    @property
    def site(self) -> Site:
        """Raises `config` where an operation that can run without a vault has none."""
        if self.context.site is None:
            raise self.context.no_vault or ConfigError("no vault is open")
        return self.context.site

    @property
    def plan(self) -> Plan:
        if self._plan is None:
            raise self.context.no_vault or ConfigError("no vault is open")
        return self._plan

    @property
    def options(self) -> Mapping[str, Any]:
        """What the spec gives this operation's handler."""
        return self.operation.handler.options if self.operation.handler else {}

    @cached_property
    def governance(self) -> Governance:
        from notewright._rules.governance import Governance

        return Governance(self)

    @property
    def governor(self) -> Governor:
        """The called pack at its base."""
        from notewright._rules.governance import Governor

        return Governor(self.pack, self.base, self.relative)

    @cached_property
    def spellings(self) -> Spellings:
        from notewright._rules.spellings import Spellings

        return Spellings(self)

    @cached_property
    def template_values(self) -> dict[str, Any]:
        """What every template can use, besides its own fields."""
        now = self.context.now
        return {
            "today": now.date().isoformat(),
            "now": now.isoformat(timespec="seconds"),
            "caller": self.context.caller,
            "folder": os.path.basename(self.base) or self.site.root.name,
        }

    def warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)

    def locate(self, path: str, *, hidden: bool = False) -> str:
        """The vault's path for one of the pack's own."""
        return self.plan.locate(join(self.base, "/".join(safe_parts(path))), hidden=hidden)

    def relative(self, path: str) -> str:
        """The pack's own path for one of the vault's that lies under `base`, or is linked there."""
        return self.spellings.own_path(self.pack, self.base, path)

    def perform(self, given: Mapping[str, Any] | None) -> Any:
        """Check the input, then plan or read. Returns the result's `data`."""
        operation = self.operation
        if operation.needs and (missing := set(operation.needs) - self.site.backend.capabilities):
            raise incapable(missing)
        self.arguments = checked_arguments(self, given)
        if operation.handler:
            return self.context.plugins.find("handlers", operation.handler.name)(self)
        surface = self.pack.surfaces[operation.surface or ""]
        if operation.kind == "write":
            from notewright_plugins.surfaces.write import write_surface

            return write_surface(self, surface)
        from notewright_plugins.surfaces.read import list_surface, read_surface

        return (read_surface if operation.kind == "read" else list_surface)(self, surface)

    def delegate(self, operation: str, given: Mapping[str, Any]) -> Call:
        """Plan another operation of this pack into the same plan."""
        inner = Call(
            self.context, self.pack, self.pack.all_operations[operation], self.plan, self.base
        )
        inner.warnings, inner.written = self.warnings, self.written
        inner.perform(given)
        return inner
