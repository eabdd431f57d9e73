"""Storing the versions of a large note as small differences from one of them.

A row of `changes` holds each version as bytes or, once packed, as the id of a row of `deltas`.
A delta needs its base and nothing else, so old entries can be dropped in any order.
"""

from __future__ import annotations

import sqlite3
from dataclasses import dataclass

TABLES = """
CREATE TABLE IF NOT EXISTS bases (id INTEGER PRIMARY KEY, path TEXT NOT NULL, data BLOB NOT NULL);
CREATE INDEX IF NOT EXISTS bases_of_note ON bases (path);
CREATE TABLE IF NOT EXISTS deltas (
    id INTEGER PRIMARY KEY, seq INTEGER NOT NULL, base INTEGER NOT NULL, data BLOB NOT NULL
);
CREATE INDEX IF NOT EXISTS deltas_of_entry ON deltas (seq);
CREATE INDEX IF NOT EXISTS deltas_of_base ON deltas (base);
"""
WORTH_PACKING_BYTES = 4096


@dataclass(frozen=True)
class _Base:
    """`allowance` is how many more bytes of deltas would cost less than a new base."""

    id: int
    text: bytes
    allowance: int


def pack(database: sqlite3.Connection, seq: int) -> int:
    """Pack the large versions of a finished entry, and return the bytes that this saves."""
    # A removal stays as it is: release 0.1.0 refuses to undo what is packed only if it can see
    # that the note does not hold `after`.
    rows = database.execute(
        "SELECT rowid FROM changes WHERE seq = ? AND typeof(after) = 'blob'"
        " AND coalesce(length(before), 0) + length(after) >= ?",
        (seq, WORTH_PACKING_BYTES),
    ).fetchall()
    return sum(_pack_change(database, seq, row) for (row,) in rows)


def unpack(database: sqlite3.Connection, stored: bytes | int | None) -> bytes | None:
    """The bytes that a `before` or an `after` stands for."""
    if not isinstance(stored, int):
        return stored
    delta, base = database.execute(
        "SELECT deltas.data, bases.data FROM deltas JOIN bases ON bases.id = base"
        " WHERE deltas.id = ?",
        (stored,),
    ).fetchone()
    return _expanded(delta, _expanded(base))


def forget(database: sqlite3.Connection, last_seq: int) -> None:
    """Drop the deltas of entries up to `last_seq`, and the bases that only they needed."""
    used = database.execute("SELECT DISTINCT base FROM deltas WHERE seq <= ?", (last_seq,))
    bases = used.fetchall()
    if bases:
        database.execute("DELETE FROM deltas WHERE seq <= ?", (last_seq,))
        database.executemany(
            "DELETE FROM bases WHERE id = ?"
            " AND NOT EXISTS (SELECT 1 FROM deltas WHERE base = bases.id)",
            bases,
        )


def _pack_change(database: sqlite3.Connection, seq: int, row: int) -> int:
    path, before, after = database.execute(
        "SELECT path, before, after FROM changes WHERE rowid = ?", (row,)
    ).fetchone()
    versions = [version for version in (before, after) if version is not None]
    saved = sum(map(len, versions))

    base = _latest_base(database, path)
    deltas = [_compressed(version, base.text) for version in versions] if base else []
    if base is None or sum(map(len, deltas)) > base.allowance:
        base = _new_base(database, path, max(versions, key=len))
        saved -= base.allowance
        deltas = [_compressed(version, base.text) for version in versions]

    ids = []
    for delta in deltas:
        added = database.execute("INSERT INTO deltas VALUES (NULL, ?, ?, ?)", (seq, base.id, delta))
        ids.append(added.lastrowid)
        saved -= len(delta)
    database.execute(
        "UPDATE changes SET before = ?, after = ? WHERE rowid = ?",
        (None if before is None else ids[0], ids[-1], row),
    )
    return saved


def _latest_base(database: sqlite3.Connection, path: str) -> _Base | None:
    row = database.execute(
        "SELECT id, data, (SELECT total(length(data)) FROM deltas WHERE base = bases.id)"
        " FROM bases WHERE path = ? ORDER BY id DESC LIMIT 1",
        (path,),
    ).fetchone()
    if row is None:
        return None
    base_id, data, spent = row
    return _Base(base_id, _expanded(data), allowance=len(data) - int(spent))


def _new_base(database: sqlite3.Connection, path: str, text: bytes) -> _Base:
    data = _compressed(text)
    added = database.execute("INSERT INTO bases VALUES (NULL, ?, ?)", (path, data))
    return _Base(added.lastrowid or 0, text, allowance=len(data))


def _compressed(text: bytes, base: bytes = b"") -> bytes:
    import zstandard  # most commands never need it

    known = zstandard.ZstdCompressionDict(base, zstandard.DICT_TYPE_RAWCONTENT)
    return zstandard.ZstdCompressor(dict_data=known, write_checksum=True).compress(text)


def _expanded(data: bytes, base: bytes = b"") -> bytes:
    import zstandard

    known = zstandard.ZstdCompressionDict(base, zstandard.DICT_TYPE_RAWCONTENT)
    try:
        # As a stream, which does not trust the size that a damaged header claims.
        return zstandard.ZstdDecompressor(dict_data=known).decompressobj().decompress(data)
    except zstandard.ZstdError as error:
        raise ValueError(str(error)) from error
