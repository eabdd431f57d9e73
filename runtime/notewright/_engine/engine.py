"""What Python, the command line and the MCP server all call."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from notewright._engine.batch import refusal, resolve_steps
from notewright._engine.call import Call, Context
from notewright._engine.packs import Packs
from notewright._engine.settings import GIVEN, Settings, vault_root
from notewright._engine.site import Site
from notewright._engine.transaction import Transaction, is_preview_first
from notewright._storage.pins import Controls
from notewright._storage.plan import Plan
from notewright._system.real_path import real_path
from notewright.errors import ConfigError, NotewrightError, ValidationError
from notewright.model._catalog import Operation, Pack
from notewright.plugin._registry import Plugins
from notewright.results import ReadResult, WriteResult

NO_CONTROLS = Controls()
_PREVIEW = Controls(execute=False)


class Engine:
    """`caller` is who is asking: `human`, `script`, or an MCP client's name."""

    def __init__(self, settings: Settings, caller: str = "script") -> None:
        self.settings, self.caller = settings, caller
        self.plugins = Plugins()
        self.clock: Callable[[], datetime] = datetime.now
        self.progress: Callable[[str, int, int], None] | None = None
        self._sites: dict[Path, Site] = {}
        self._places: dict[Path, tuple[Site, str]] = {}
        self._opening = threading.Lock()

    @cached_property
    def packs(self) -> Packs:
        """The packs that can be called by name. Asking opens no backend."""
        settings, chosen = self.settings, self.settings.vault
        root = vault_root(Path(chosen.value).resolve()) if chosen else None
        return Packs(settings, [*filter(None, [settings.project]), *settings.bound_projects(root)])

    def place(self, pack: Pack | None = None) -> tuple[Site, str]:
        """The vault for a call of `pack`, and the folder in it where that pack's paths start."""
        folder = self._folder(pack)
        with self._opening:
            if folder not in self._places:
                real = real_path(folder)
                if not real.is_dir():
                    raise ConfigError(
                        f"the vault {folder} is not a folder",
                        hint="A vault is never created on the way: make the folder first.",
                    )
                root = vault_root(real)
                if root not in self._sites:
                    self._sites[root] = Site(root, self.settings, self.plugins, folder)
                self._places[folder] = self._sites[root], "/".join(real.relative_to(root).parts)
            return self._places[folder]

    def resolve(self, pack: Pack | str, operation: str) -> tuple[Pack, Operation]:
        found = pack if isinstance(pack, Pack) else self.packs[pack]
        return found, found.operation(operation)

    @contextmanager
    def transaction(self, controls: Controls) -> Iterator[Transaction]:
        """Holds the vault's lock from the first operation on. Call `finish` to commit."""
        transaction = Transaction(self, controls)
        try:
            yield transaction
        finally:
            transaction.turn.release()

    def write(
        self, controls: Controls, plan: Callable[[Transaction], object], *, single: bool = True
    ) -> WriteResult[Any]:
        """Commit or preview what `plan` plans. It runs again if an editor's save comes between."""
        with self.transaction(controls) as transaction:
            plan(transaction)
            return transaction.finish(single=single, plan_again=plan)

    def run(
        self,
        pack: Pack | str,
        name: str,
        given: Mapping[str, Any] | None = None,
        controls: Controls = NO_CONTROLS,
        model: Any = None,
    ) -> WriteResult[Any] | ReadResult[Any]:
        pack, operation = self.resolve(pack, name)
        if not operation.writes:
            if controls != NO_CONTROLS:
                message = f"{name} only reads: it takes no execute, versions, token or request_id"
                raise ValidationError.one("unknown", message)
            with self.transaction(_PREVIEW) as reading:
                read: ReadResult[Any] = reading.run(pack, operation, given, NO_CONTROLS, model)
                return read
        return self.write(
            _decided(controls, is_preview_first(operation, given)),
            lambda transaction: transaction.run(pack, operation, given, NO_CONTROLS),
        )

    def batch(self, document: Any, controls: Controls = NO_CONTROLS) -> WriteResult[Any]:
        """Run `{"operations": [{"pack", "operation", "input"}]}`, or that list alone, as one."""
        steps = self.batch_steps(document)
        preview_first = any(is_preview_first(operation, given) for _, operation, given in steps)

        def plan(transaction: Transaction) -> None:
            errors: dict[int, NotewrightError] = {}
            for index, (pack, operation, given) in enumerate(steps):
                try:
                    transaction.run(pack, operation, given, NO_CONTROLS)
                except NotewrightError as error:
                    errors[index] = error
            if errors:
                raise refusal(errors)

        return self.write(_decided(controls, preview_first), plan, single=False)

    def batch_steps(self, document: Any) -> list[tuple[Pack, Operation, Any]]:
        return resolve_steps(document, self.resolve)

    def homes(self, packs: Sequence[Pack]) -> list[Pack | None]:
        """Where writes of `packs` may be: None for the settings' vault, then each pack that has
        found its own. If there is no vault at all, the first, whose error says how to set one."""
        own: list[Pack | None] = [pack for pack in packs if pack.locate]
        homes, existing = own if own and len(own) == len(packs) else [None, *own], []
        for home in homes:
            with suppress(ConfigError):
                self.place(home)
                existing.append(home)
        return existing or homes[:1]

    def home_of(self, entry_id: str, packs: Sequence[Pack]) -> Pack | None:
        homes = self.homes(packs)
        return next(
            (each for each in homes if self.place(each)[0].journal.find(entry_id)), homes[0]
        )

    def history(self, limit: int = 20, pack: Pack | None = None) -> ReadResult[Any]:
        site, _ = self.place(pack)
        with self.transaction(_PREVIEW) as reading:
            reading.join(site)
        return ReadResult({"entries": site.journal.history(limit)})

    def undo(
        self, entry_id: str, controls: Controls = NO_CONTROLS, pack: Pack | None = None
    ) -> WriteResult[Any]:
        return self.write(
            _decided(controls, preview_first=False),
            lambda transaction: transaction.undo(self.place(pack)[0], entry_id),
        )

    @contextmanager
    def looking(self, pack: Pack | str, name: str) -> Iterator[Call]:
        """A call that only looks at the vault, for commands that are no pack's operation."""
        pack, operation = self.resolve(pack, name)
        site, base = self.place(pack)
        context = Context(self.settings, self.plugins, self.clock(), self.caller, site)
        with self.transaction(_PREVIEW) as reading:
            plan = Plan(reading.join(site))
            yield Call(replace(context, progress=self.progress), pack, operation, plan, base)

    def close(self) -> None:
        self._places.clear()
        while self._sites:
            self._sites.popitem()[1].close()

    def _folder(self, pack: Pack | None) -> Path:
        chosen = self.settings.vault
        if pack and pack.locate and not (chosen and chosen.source == GIVEN):
            return Path(self.plugins.find("handlers", pack.locate)())
        if chosen is None:
            raise ConfigError(
                "no vault is set",
                hint="Pass --vault DIR, set NOTEWRIGHT_VAULT, or put "
                f'vault = "..." in {self.settings.machine.path}.',
            )
        return Path(chosen.value)


def _decided(controls: Controls, preview_first: bool) -> Controls:
    return (
        controls if controls.execute is not None else replace(controls, execute=not preview_first)
    )
