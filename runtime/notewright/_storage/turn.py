"""Taking turns at a vault's lock within one process.

A transaction block keeps the lock between its calls, so that what it has read stays true. But the
block may be awaiting the very task, or joining the very thread, that wants the lock next. So a
block that stands still gives the lock up, and plans again when it ends.
"""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from notewright import _limits
from notewright._system.lock import held_too_long
from notewright.errors import ConflictError
from notewright.plugin._backend import Backend

_STANDSTILL_SECONDS = 3.0
_LOOK_AGAIN_SECONDS = 0.05


@dataclass
class _Queue:
    lock: threading.Lock = field(default_factory=threading.Lock)
    holder: Turn | None = None


_queues: dict[Path, _Queue] = {}
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_queues.clear)


class Turn:
    """One transaction's hold on a vault's lock."""

    def __init__(self) -> None:
        #: Whether another writer was let in, so that the plan may be out of date.
        self.was_given_up = False
        self._held: ExitStack | None = None
        self._guard = threading.RLock()
        self._home_thread = threading.get_ident()
        self._working_thread: int | None = self._home_thread
        self._idle_since = 0.0
        self._belongs_to_caller: Callable[[], bool] = lambda: False

    def take(self, backend: Backend) -> None:
        """Wait for the lock, unless this turn has it."""
        if self._held is not None:
            return
        queue = _queues.setdefault(backend.root, _Queue())
        with ExitStack() as held:
            _wait_in(queue, backend.root)
            held.callback(queue.lock.release)
            queue.holder = self
            held.callback(setattr, queue, "holder", None)
            held.enter_context(backend.lock())
            self._held = held.pop_all()
        self.was_given_up = False

    def release(self) -> None:
        """Let the next writer in."""
        with self._guard:
            held, self._held = self._held, None
            if held is not None:
                held.close()

    def open_block(self, belongs_to_caller: Callable[[], bool]) -> None:
        """From now on the caller's own code runs, but for the spells of `working`."""
        self._belongs_to_caller = belongs_to_caller
        self._working_thread = None

    @contextmanager
    def working(self) -> Iterator[None]:
        """One call of a block. Those from several threads run one after another."""
        with self._guard:
            earlier, self._working_thread = self._working_thread, threading.get_ident()
            try:
                yield
            finally:
                self._working_thread, self._idle_since = earlier, time.monotonic()

    def make_way(self) -> None:
        """Give up the lock if the thread that asks could otherwise wait for it for ever."""
        asker = threading.get_ident()
        if self._working_thread == asker or self._belongs_to_caller():
            raise ConflictError(
                "this thread already has a transaction open on this vault",
                hint="Make the call through the Vault that opened the transaction.",
            )
        if not self._guard.acquire(blocking=False):
            return
        try:
            stands_still = time.monotonic() - self._idle_since > _STANDSTILL_SECONDS
            is_stuck = stands_still or self._home_thread == asker
            if self._held is not None and self._working_thread is None and is_stuck:
                self.was_given_up = True
                self.release()
        finally:
            self._guard.release()


def _wait_in(queue: _Queue, root: Path) -> None:
    deadline = time.monotonic() + _limits.LOCK_SECONDS
    patience = 0.0
    while not queue.lock.acquire(timeout=patience):
        holder = queue.holder
        if holder is not None:
            holder.make_way()
        if time.monotonic() > deadline:
            raise held_too_long(root)
        patience = _LOOK_AGAIN_SECONDS
