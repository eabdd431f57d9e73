"""The Python interface: open a vault, run operations, compose them."""

from __future__ import annotations

import os
import weakref
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, overload

from notewright._engine.block import Block
from notewright._engine.engine import Engine
from notewright._engine.settings import Settings
from notewright._storage.pins import Controls
from notewright.errors import ConfigError
from notewright.model._catalog import Pack
from notewright.results import ReadResult, WriteResult


def load_pack(catalog: str | os.PathLike[str]) -> Pack:
    """For generated code: what `Vault.run` takes in place of a pack's name. It is opaque."""
    return Pack.load(catalog)


class Vault:
    """An open vault. Threads can share one."""

    def __init__(self, engine: Engine) -> None:
        """Use `Vault.open`."""
        self._engine = engine
        weakref.finalize(self, engine.close)

    @staticmethod
    def open(
        path: str | os.PathLike[str] | None = None,
        *,
        backend: str | None = None,
        project: str | os.PathLike[str] | None = None,
        pack: str | None = None,
    ) -> Vault:
        """Open the vault at `path`, or this machine's. What is not given comes from the settings.

        With `pack`, the vault is wherever that pack looks for its own, and is sought at each call.
        """
        vault = Vault(Engine(Settings.load(path, backend, project)))
        if pack is None or path is not None or not vault._engine.packs[pack].locate:
            vault._engine.place()
        return vault

    @overload
    def run(
        self,
        pack: Pack,
        operation: str,
        input: Mapping[str, Any],
        *,
        execute: bool | None,
        versions: Mapping[str, str | None] | None,
        token: str | None,
        request_id: str | None,
    ) -> WriteResult[Any]: ...

    @overload
    def run(
        self, pack: Pack, operation: str, input: Mapping[str, Any], *, model: type[Any] | None
    ) -> ReadResult[Any]: ...

    @overload
    def run(
        self,
        pack: str,
        operation: str,
        input: Mapping[str, Any] | None = None,
        *,
        execute: bool | None = None,
        versions: Mapping[str, str | None] | None = None,
        token: str | None = None,
        request_id: str | None = None,
    ) -> Any: ...

    def run(
        self,
        pack: Pack | str,
        operation: str,
        input: Mapping[str, Any] | None = None,
        *,
        execute: bool | None = None,
        versions: Mapping[str, str | None] | None = None,
        token: str | None = None,
        request_id: str | None = None,
        model: type[Any] | None = None,
    ) -> Any:
        """Run an operation by name, as the generated helpers do.

        A write returns a `WriteResult`, and executes at once unless it is preview-first or
        `execute` is false. A read returns a `ReadResult`.
        """
        controls = Controls(execute, versions, token, request_id)
        found_pack, found = self._engine.resolve(pack, operation)
        block = self._open_block()
        result = block.run(found_pack, found, input, controls, model) if block else None
        if result is not None:
            return result
        if found.writes and execute is not False:
            self._require_writable()
        return self._engine.run(found_pack, operation, input, controls, model)

    @contextmanager
    def transaction(
        self,
        *,
        execute: bool | None = None,
        versions: Mapping[str, str | None] | None = None,
        token: str | None = None,
        request_id: str | None = None,
    ) -> Iterator[Transaction]:
        """Plan the block's calls each on top of the last, and commit them at its end.

        A call that is given the transaction joins it from any thread. One that is given the vault
        joins it from the block's own code, and from the tasks that the block starts.

        An exception writes nothing. With `execute=False`, or with a preview-first operation that
        was not given `execute=True`, the whole transaction is a preview.
        """
        if not self._can_begin():
            raise ConfigError("transactions do not nest")
        with self._engine.transaction(Controls(execute, versions, token, request_id)) as current:
            block = Block(self._engine, current)
            handle = Transaction(self, block)
            with block.entered():
                yield handle
            handle._result = block.finish()

    def _open_block(self) -> Block | None:
        return Block.around_caller(self._engine)

    def _can_begin(self) -> bool:
        block = self._open_block()
        return block is None or block.allows_another()

    def _require_writable(self) -> None:
        """A vault always is; a transaction that has ended may not be."""


class Transaction(Vault):
    """What `with vault.transaction()` gives. Helpers take it, or the vault itself."""

    def __init__(self, vault: Vault, block: Block) -> None:
        self._engine, self._owner, self._block = vault._engine, vault, block
        self._result: WriteResult | None = None

    def _open_block(self) -> Block | None:
        return self._block if self._block.is_open else super()._open_block()

    def _can_begin(self) -> bool:
        return not self._block.is_open and super()._can_begin()

    def _require_writable(self) -> None:
        # A thread that comes late must not write for real what belonged to a preview or a failure.
        if self._result is None or not self._result.executed:
            raise ConfigError(
                "this transaction has ended, or is another process's, and takes no writes",
                hint="Wait for its threads and tasks inside the block.",
            )

    @property
    def result(self) -> WriteResult:
        """The whole transaction's changes, once the block has ended."""
        if self._result is None:
            raise ConfigError("a transaction has no result until its block ends without an error")
        return self._result
