"""Keeping one row for each file in step with the vault, and with the plan laid over it."""

from __future__ import annotations

import hashlib
import json
import sqlite3
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from notewright._engine.call import Call
from notewright._index.database import Tables, checksum, require_intact, with_database
from notewright.errors import Fault
from notewright.plugin._backend import Stat
from notewright_plugins.indexes.listing import fault_of, is_under

Answer = TypeVar("Answer")

_SECOND = 10**9
_WORTH_PROGRESS = 500
_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


@dataclass(frozen=True)
class Cache:
    """`value` gives a file's row. It gets the row's id too, to fill any further `tables`."""

    name: str
    version: str
    value: Callable[[sqlite3.Connection, int, str, bytes], str]
    tables: Tables = Tables()  # noqa: RUF009 - a tuple


@dataclass(frozen=True)
class Reading(Generic[Answer]):
    """`faults` are the files that could not be read. `stats` is empty if the backend has none."""

    answer: Answer
    faults: list[Fault]
    stats: Mapping[str, Stat | None]


def consult(
    call: Call,
    cache: Cache,
    paths: Sequence[str],
    ask: Callable[[sqlite3.Connection], Answer],
    folders: Sequence[str] = ("",),
) -> Reading[Answer]:
    """Make the rows under `folders` those of `paths` as they are now, then `ask`."""
    backend, planned = call.site.backend, call.plan.planned()
    stored = [path for path in paths if path not in planned] if planned else paths
    now = time.time_ns()
    stats = backend.stat(stored) if "stat" in backend.capabilities else {}
    in_cloud = backend.undownloaded(stored)

    def work(database: sqlite3.Connection) -> Reading[Answer]:
        rows = _Rows(call, cache, database)
        known = dict(database.execute("SELECT path, signature FROM files"))
        # A row from before a note went to the cloud would lead callers to read that note.
        known.update(dict.fromkeys(in_cloud))
        stale = [p for p in stored if known.pop(p, None) != hash(stats.get(p)) or not stats.get(p)]
        for path in known:
            if not isinstance(path, str):
                raise sqlite3.DatabaseError("a path is damaged")
            if any(is_under(path, folder) for folder in folders):
                rows.remove(path)
        faults = list(rows.refresh(stale, lambda path: _signature(stats.get(path), now)))
        database.execute("SAVEPOINT stored")
        faults += rows.refresh(
            [p for p in paths if p in planned] if planned else [], lambda _: None
        )
        answer = ask(database)
        database.execute("ROLLBACK TO stored")
        return Reading(answer, faults, stats)

    file = call.site.state_folder / f"index-{cache.name}.sqlite"
    return with_database(file, cache.version, cache.tables, work)


def cached_json(
    call: Call,
    name: str,
    version: str,
    extract: Callable[[str, bytes], Any],
    paths: Sequence[str],
    folders: Sequence[str] = ("",),
) -> Reading[dict[str, Any]]:
    """What `extract` makes of each of `paths`, in their order."""

    def ask(database: sqlite3.Connection) -> dict[str, Any]:
        texts = {}
        for path, text, stored in database.execute("SELECT path, value, checksum FROM files"):
            require_intact(path, text, stored)
            texts[path] = text
        found = [path for path in paths if path in texts]
        # One large document decodes several times faster than many small ones.
        values = json.loads(f"[{','.join(map(texts.pop, found))}]")
        return dict(zip(found, values, strict=True))

    cache = Cache(name, version, lambda _database, _id, path, data: _encode(extract(path, data)))
    return consult(call, cache, paths, ask, folders)


def _signature(stat: Stat | None, now: int) -> int | None:
    """None while a second edit could still get the same times: such a file is read again."""
    if stat is None:
        return None
    tick = 3 * _SECOND if stat.modified_ns % _SECOND == 0 else _SECOND // 10
    is_fresh = stat.modified_ns > now - tick or abs(now - stat.stamp) < tick
    return None if is_fresh else hash(stat)


class _Rows:
    def __init__(self, call: Call, cache: Cache, database: sqlite3.Connection) -> None:
        self._call, self._cache, self._database = call, cache, database

    def remove(self, path: str) -> None:
        self._database.execute("DELETE FROM files WHERE path = ?", (path,))

    def refresh(
        self, paths: Sequence[str], signature: Callable[[str], int | None]
    ) -> Iterator[Fault]:
        execute, unseen = self._database.execute, set(paths)
        (last,) = execute("SELECT coalesce(max(id), 0) FROM files").fetchone()
        digests = dict(execute("SELECT path, digest FROM files")) if paths else {}
        for row, (path, data) in enumerate(self._read(paths), last + 1):
            unseen.remove(path)
            if not isinstance(data, bytes):
                self.remove(path)
                yield fault_of(path, data)
                continue
            digest = hashlib.sha256(data).digest()[:12]
            if digests.get(path) == digest:
                if (settled := signature(path)) is not None:
                    execute("UPDATE files SET signature = ? WHERE path = ?", (settled, path))
                continue
            if path in digests:
                self.remove(path)
            value = self._cache.value(self._database, row, path, data)
            execute(
                "INSERT INTO files VALUES (?, ?, ?, ?, ?, ?)",
                (row, path, signature(path), digest, value, checksum(path, value)),
            )
        for path in sorted(unseen):
            self.remove(path)
            yield Fault("vanished", "vanished while the vault was being read", path=path)

    def _read(self, paths: Sequence[str]) -> Iterator[tuple[str, Any]]:
        progress = self._call.context.progress if len(paths) >= _WORTH_PROGRESS else None
        try:
            for done, found in enumerate(self._call.plan.read_many(paths)):
                if progress and done % 250 == 0:
                    progress("Indexing notes", done, len(paths))
                yield found
        finally:
            if progress:
                progress("Indexing notes", len(paths), len(paths))
