"""Keeping one row for each file in step with the vault, and with the plan laid over it."""

from __future__ import annotations

import hashlib
import sqlite3
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from typing import TypeVar

from notewright._index.batches import Batch, of_batch
from notewright._index.database import with_database
from notewright._storage.view import View
from notewright.errors import Fault, NotewrightError
from notewright.plugin import Indexer, IndexReading, Stat
from notewright.plugin._indexer import checksum

Answer = TypeVar("Answer")

_SECOND = 10**9
_WORTH_PROGRESS = 500
_BATCH = 100
_FILES_PER_WORKER = 1500  # fewer are done before it has started

Progress = Callable[[str, int, int], None]
_Signature = Callable[[str], int | None]
_Extract = tuple[str, object]


def consult(
    view: View,
    state_folder: Path,
    progress: Progress,
    indexer: Indexer,
    paths: Sequence[str],
    ask: Callable[[sqlite3.Connection], Answer],
    folders: Sequence[str],
) -> IndexReading[Answer]:
    """Make the rows under `folders` those of `paths` as they are now, then `ask`."""
    backend, planned = view.stored.backend, view.planned()
    stored = [path for path in paths if path not in planned] if planned else paths
    now = time.time_ns()
    stats = backend.stat(stored) if "stat" in backend.capabilities else {}
    in_cloud = backend.undownloaded(stored)

    def work(database: sqlite3.Connection) -> IndexReading[Answer]:
        rows = _Rows(view, progress, indexer, database)
        known = dict(database.execute("SELECT path, signature FROM files"))
        # A row from before a note went to the cloud would lead callers to read that note.
        known.update(dict.fromkeys(in_cloud))
        stale = []
        for path in stored:
            signature, stat = known.pop(path, None), stats.get(path)
            if stat is None or signature != hash(stat):
                stale.append(path)
        for path in known:  # those that are left were not asked for
            if not isinstance(path, str):
                raise sqlite3.DatabaseError("a path is damaged")
            if any(not folder or path.startswith(f"{folder}/") for folder in folders):
                rows.remove(path)
        faults = rows.refresh(stale, lambda path: _signature(stats.get(path), now))
        if len(stored) == len(paths):
            return IndexReading(ask(database), faults, stats)
        database.execute("SAVEPOINT stored")  # what is only planned is never kept
        faults += rows.refresh([path for path in paths if path in planned], lambda _: None)
        answer = ask(database)
        database.execute("ROLLBACK TO stored")
        return IndexReading(answer, faults, stats)

    file = state_folder / f"index-{indexer.name}.sqlite"
    return with_database(file, indexer, work)


def _signature(stat: Stat | None, now: int) -> int | None:
    """None while a second edit could still get the same times: such a file is read again."""
    if stat is None:
        return None
    tick = 3 * _SECOND if stat.modified_ns % _SECOND == 0 else _SECOND // 10
    is_fresh = stat.modified_ns > now - tick or abs(now - stat.stamp) < tick
    return None if is_fresh else hash(stat)


def _digest(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()[:12]


class _Rows:
    def __init__(
        self, view: View, progress: Progress, indexer: Indexer, database: sqlite3.Connection
    ) -> None:
        self._view, self._progress = view, progress
        self._indexer, self._database = indexer, database

    def remove(self, path: str) -> None:
        self._database.execute("DELETE FROM files WHERE path = ?", (path,))

    def refresh(self, paths: Sequence[str], signature: _Signature) -> list[Fault]:
        """Bring these rows up to date. Gives the faults of the files that cannot be read."""
        faults: list[Fault] = []
        if paths:
            changed = self._changed(paths, signature, faults)
            batches = iter(lambda: list(islice(changed, _BATCH)), [])
            with closing(changed), closing(self._extracted(batches, len(paths))) as extracted:
                inserted = self._inserted(extracted, signature)
                first = next(inserted, None)
                if first and self._indexer.store:
                    self._indexer.store(self._database, chain([first], inserted))
                for _ in inserted:  # whatever `store` has left
                    pass
        return faults

    def _changed(
        self, paths: Sequence[str], signature: _Signature, faults: list[Fault]
    ) -> Generator[tuple[str, bytes]]:
        """The files whose bytes are not those of their rows. It settles the rows of all others."""
        execute, unseen = self._database.execute, set(paths)
        digests = dict(execute("SELECT path, digest FROM files"))
        for path, data in self._read(paths):
            unseen.remove(path)
            if not isinstance(data, bytes):
                self.remove(path)
                faults.append(data.as_fault(path))
            elif path not in digests:
                yield path, data
            elif digests[path] != _digest(data):
                self.remove(path)
                yield path, data
            elif (settled := signature(path)) is not None:
                execute("UPDATE files SET signature = ? WHERE path = ?", (settled, path))
        for path in sorted(unseen):
            self.remove(path)
            faults.append(Fault("vanished", "vanished while the vault was being read", path=path))

    def _extracted(
        self, batches: Iterable[Batch], files: int
    ) -> Generator[tuple[Batch, list[_Extract]]]:
        extract = self._indexer.extract
        if self._indexer.parallel and files >= _FILES_PER_WORKER:
            from notewright._index.workers import spread  # slow to import, and seldom needed

            yield from spread(extract, batches, files // _FILES_PER_WORKER)
        else:
            for batch in batches:
                yield batch, of_batch(extract, batch)

    def _inserted(
        self, extracted: Iterable[tuple[Batch, list[_Extract]]], signature: _Signature
    ) -> Iterator[tuple[int, object]]:
        """Adds each file's row, and gives its id with what the indexer is to store."""
        execute = self._database.execute
        (row,) = execute("SELECT coalesce(max(id), 0) FROM files").fetchone()
        for batch, made in extracted:
            for (path, data), (value, share) in zip(batch, made, strict=True):
                row += 1
                execute(
                    "INSERT INTO files VALUES (?, ?, ?, ?, ?, ?)",
                    (row, path, signature(path), _digest(data), value, checksum(path, value)),
                )
                yield row, share

    def _read(self, paths: Sequence[str]) -> Iterator[tuple[str, bytes | NotewrightError]]:
        is_long = len(paths) >= _WORTH_PROGRESS
        try:
            for done, found in enumerate(self._view.read_many(paths)):
                if is_long and done % 250 == 0:
                    self._progress("Indexing notes", done, len(paths))
                yield found
        finally:
            if is_long:
                self._progress("Indexing notes", len(paths), len(paths))
