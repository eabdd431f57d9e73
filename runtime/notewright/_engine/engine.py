"""What a `Vault` holds: its settings, plugins and sites, and the transactions on them."""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from notewright._engine.batch import refusal
from notewright._engine.call import Call, Context, Request
from notewright._engine.own_code import import_own
from notewright._engine.packs import Packs
from notewright._engine.settings import Settings, project_that_generates, vault_root
from notewright._engine.site import Site
from notewright._engine.transaction import Transaction
from notewright._index.cache import Progress
from notewright._storage import pins
from notewright._storage.pins import NO_CONTROLS, Controls
from notewright._storage.undo import Merging
from notewright._system.real_path import real_path
from notewright.errors import ConfigError, Fault, NotewrightError, ValidationError
from notewright.model import Json, Pack, Schema, closed_object, plain_json, schema_faults
from notewright.plugin import Plugins
from notewright.results import ReadResult, Result, WriteResult

if TYPE_CHECKING:
    from notewright import Vault

PREVIEW = Controls(execute=False)


class Engine:
    """`vault_of` makes the `Vault` that a handler gets."""

    def __init__(self, settings: Settings, vault_of: Callable[[Engine, Call], Vault]) -> None:
        self.settings = settings
        self.plugins = Plugins(self._import_own)
        self.caller = "script"
        self.clock: Callable[[], datetime] = datetime.now
        self.progress: Progress | None = None
        self._vault_of = vault_of
        self._sites: dict[Path, Site] = {}
        self._places: dict[Path, tuple[Site, str]] = {}
        self._opening = threading.Lock()

    @cached_property
    def packs(self) -> Packs:
        """The packs that can be called by name. Asking opens no backend."""
        chosen = self.settings.vault
        root = vault_root(real_path(chosen.value)) if chosen else None
        return Packs(self.settings, self.settings.projects(root))

    def place(self, pack: Pack | None = None) -> tuple[Site, str]:
        """The vault for a call of `pack`, and the folder in it where that pack's paths start."""
        folder = self._folder(pack)
        with self._opening:
            if folder not in self._places:
                self._places[folder] = self._open(folder)
            return self._places[folder]

    @contextmanager
    def transaction(self, controls: Controls) -> Iterator[Transaction]:
        """Holds the vault's lock from the first operation on. Call `finish` to commit."""
        context = Context(
            settings=self.settings,
            plugins=self.plugins,
            now=pins.time_of(controls.token) or self.clock().replace(microsecond=0),
            caller=self.caller,
            progress=self.progress,
            place_of=self.place,
            vault_of=lambda call: self._vault_of(self, call),
        )
        transaction = Transaction(context, controls)
        try:
            yield transaction
        finally:
            transaction.turn.release()

    def run(self, request: Request) -> Result:
        """One operation as a transaction of its own."""
        operation, controls = request.operation, request.controls
        if operation.writes:
            step = replace(request, controls=NO_CONTROLS)
            decided = pins.decided(
                controls, preview_first=operation.is_preview_first(request.given)
            )
            return self.write(decided, lambda transaction: transaction.run(step), single=True)
        if controls != NO_CONTROLS:
            message = "only reads: it takes no execute, versions, token or request_id"
            raise ValidationError.one("unknown", f"{operation.name} {message}")
        with self.transaction(PREVIEW) as reading:
            return reading.run(request)

    def batch(self, steps: Sequence[Request], controls: Controls) -> WriteResult[Json]:
        """Several writes as one. A refusal lists the faults of them all."""

        def plan(transaction: Transaction) -> None:
            errors: dict[int, NotewrightError] = {}
            for index, step in enumerate(steps):
                try:
                    transaction.run(step)
                except NotewrightError as error:
                    errors[index] = error
            if errors:
                raise refusal(errors)

        preview_first = any(step.operation.is_preview_first(step.given) for step in steps)
        return self.write(pins.decided(controls, preview_first=preview_first), plan, single=False)

    def history(self, limit: int, packs: Sequence[Pack] = ()) -> ReadResult[Json]:
        """Of the first vault that any of `packs` has."""
        _require_fit("limit", limit, {"type": "integer", "minimum": 0, "maximum": sys.maxsize})
        site = self.homes(packs)[0]
        with self.transaction(PREVIEW) as reading:
            reading.join(site)
        return ReadResult({"entries": site.journal.history(limit)})

    def undo(
        self,
        entry_ids: Sequence[str],
        controls: Controls = NO_CONTROLS,
        packs: Sequence[Pack] = (),
        merging: Merging | None = None,
    ) -> WriteResult[Json]:
        """Writes of one vault, newest first. With `merging` it is preview-first."""
        _require_fit("ids", list(entry_ids), {"minItems": 1})
        site = self.home_of(entry_ids[0], packs)
        decided = pins.decided(controls, preview_first=merging is not None)
        return self.write(decided, lambda each: each.undo(site, entry_ids, merging), single=True)

    def write(
        self, controls: Controls, plan: Callable[[Transaction], object], *, single: bool
    ) -> WriteResult[Json]:
        """Commit or preview what `plan` plans. It runs again if an editor's save comes between."""
        with self.transaction(controls) as transaction:
            plan(transaction)
            return transaction.finish(single=single, plan_again=plan)

    def close(self) -> None:
        """Release every vault. A later call opens it again."""
        self._places.clear()
        while self._sites:
            self._sites.popitem()[1].close()

    def home_of(self, entry_id: str, packs: Sequence[Pack]) -> Site:
        """Whichever vault of `packs` has that write, in its history or waiting; else the first."""
        _require_fit("id", entry_id, {"type": "string"})
        homes = self.homes(packs)
        holders = (
            each for each in homes if each.journal.find(entry_id) or each.queue.find(entry_id)
        )
        return next(holders, homes[0])

    def homes(self, packs: Sequence[Pack]) -> list[Site]:
        """Where writes of `packs` may be: the settings' vault, then those that packs have found."""
        finders: list[Pack | None] = [pack for pack in packs if pack.locate]
        if not finders or len(finders) < len(packs):
            finders.insert(0, None)
        sites = []
        for pack in finders:
            with suppress(ConfigError):
                sites.append(self.place(pack)[0])
        return sites or [self.place(finders[0])[0]]  # whose error says how to set a vault

    def _folder(self, pack: Pack | None) -> Path:
        chosen = self.settings.vault_for(pack)
        if chosen:
            return Path(chosen.value)
        if pack and pack.locate:
            return Path(self.plugins.vault_finder(pack.locate, pack)())
        raise ConfigError(
            "no vault is set",
            hint="Pass --vault DIR, set NOTEWRIGHT_VAULT, or put "
            f'vault = "..." in {self.settings.machine.path}.',
        )

    def _open(self, folder: Path) -> tuple[Site, str]:
        real = real_path(folder)
        if not os.path.isdir(real):
            raise ConfigError(
                f"the vault {folder} is not a folder",
                hint="A vault is never created on the way: make the folder first.",
            )
        root = vault_root(real)
        if root not in self._sites:
            self._sites[root] = Site(root, self.settings, self.plugins, folder)
        return self._sites[root], "/".join(real.relative_to(root).parts)

    def _import_own(self, module: str, pack: Pack | None) -> ModuleType:
        """With no generated pack to go by, as at `generate`, the project is the settings' own."""
        project = self.settings.project
        if pack and pack.folder:
            project = project_that_generates(pack.folder.parent, self.settings.projects(None))
        return import_own(self.settings, project, module)


def _require_fit(name: str, value: object, schema: Schema) -> None:
    """Or the journal would be blamed for a value that SQLite cannot take."""
    faults: list[Fault] = []
    given = plain_json({name: value}, faults)
    if faults := faults or schema_faults(closed_object({name: schema}), given):
        raise ValidationError.of(faults)
