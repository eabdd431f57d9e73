"""The write-ahead journal and history of one vault, kept in the user's state folder."""

from __future__ import annotations

import json
import sqlite3
import time
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from notewright._storage import packing
from notewright._storage.journal_file import JournalFile
from notewright._storage.plan import Change
from notewright.model import JsonObject

_RETENTION = {"keep": 1000, "days": 90, "megabytes": 256}
_TABLES_BY_SEQ = ("changes", "seals", "callers", "entries")
_WEIGH_EVERY = 32
_LARGE_ENTRY_BYTES = 2**20


@dataclass(frozen=True)
class Record:
    """One transaction. `folders` are those that it makes; `reply` answers a retry."""

    id: str
    label: str
    changes: Sequence[Change]
    folders: Sequence[str] = ()
    undoes: Sequence[str] = ()
    request_id: str | None = None
    reply: JsonObject | None = None
    #: Of the files that it removes, so that they come back as private as they were.
    modes: Mapping[str, int] = field(default_factory=dict)
    caller: str | None = None

    def checksum(self) -> int:
        """SQLite does not notice a changed byte in a value, and an undo would write it."""
        places = [(change.path, change.source) for change in self.changes]
        crc = zlib.crc32(json.dumps([places, self.folders, self.modes, self.reply]).encode())
        for change in self.changes:
            for data in (change.before, change.after):
                crc = zlib.crc32(b"none" if data is None else data, crc)
        return crc


class Outline(NamedTuple):
    """An entry without its texts. A new file moves from None, and a removed one to None."""

    id: str
    undoes: Sequence[str]
    moves: Sequence[tuple[str | None, str | None]]


class Journal:
    """Only the holder of the vault's lock writes, so only the newest entry can be unfinished."""

    def __init__(self, path: Path, retention: Mapping[str, int] | None = None) -> None:
        self.path = path
        self._file = JournalFile(path)
        self._retention = _RETENTION | dict(retention or {})

    def begin(self, record: Record, *, done: bool = False) -> None:
        """Record the old and new bytes, durably, before any note is touched.

        An entry that is `done` at once is never packed, and stays until it is dropped.
        """
        reply = None if record.reply is None else json.dumps(record.reply)
        texts = sum(len(c.before or b"") + len(c.after or b"") for c in record.changes)
        entry = {
            "id": record.id,
            "time": time.time(),
            "done": done or not record.changes,
            "label": record.label,
            "folders": json.dumps(record.folders),
            "undoes": " ".join(record.undoes) or None,
            "request_id": record.request_id,
            "reply": reply,
            "size": texts + len(reply or ""),
            "modes": json.dumps(record.modes),
        }
        seal = (record.id, record.checksum())
        with self._file.writing(durably=True) as database:
            seq = database.execute(
                "INSERT INTO entries VALUES (NULL, :id, :time, :done, :label, :folders, :undoes,"
                " :request_id, :reply, :size, :modes)",
                entry,
            ).lastrowid
            database.executemany(
                "INSERT INTO changes VALUES (?, ?, ?, ?, ?)",
                ((seq, c.path, c.before, c.after, c.source) for c in record.changes),
            )
            database.execute("INSERT OR REPLACE INTO seals VALUES (?, ?, ?)", (seq, *seal))
            caller = (seq, record.id, record.caller)
            database.execute("INSERT OR REPLACE INTO callers VALUES (?, ?, ?)", caller)

    def finish(self, *, durably: bool) -> None:
        """Mark the newest entry done, pack it, and forget what retention no longer covers."""
        with self._file.writing(durably=durably) as database:
            seq, size = database.execute(
                "SELECT seq, size FROM entries ORDER BY seq DESC LIMIT 1"
            ).fetchone()
            if size >= packing.WORTH_PACKING_BYTES:
                size -= packing.pack(database, seq)
            database.execute("UPDATE entries SET done = 1, size = ? WHERE seq = ?", (size, seq))
            last_forgotten = seq - self._retention["keep"]
            is_weighed = seq % _WEIGH_EVERY == 0 or size > _LARGE_ENTRY_BYTES
            if is_weighed:
                last_forgotten = max(last_forgotten, self._last_too_old_or_large(database, seq))
            if last_forgotten > 0:
                _forget(database, last_forgotten)
        if is_weighed:
            self._file.shrink()

    def discard(self) -> None:
        """Forget the newest entry, which was rolled back."""
        with self._file.writing(durably=True) as database:
            (seq,) = database.execute("SELECT max(seq) FROM entries").fetchone()
            for table in _TABLES_BY_SEQ:
                database.execute(f"DELETE FROM {table} WHERE seq = ?", (seq,))

    def drop(self, entry_id: str) -> None:
        """Forget an entry that was begun as `done`."""
        with self._file.writing(durably=True) as database:
            its_seq = "SELECT seq FROM entries WHERE id = ?"
            for table in _TABLES_BY_SEQ:
                database.execute(f"DELETE FROM {table} WHERE seq IN ({its_seq})", (entry_id,))

    def unfinished(self) -> Record | None:
        """The entry that a writer began and never finished."""
        return self._record("seq = (SELECT max(seq) FROM entries) AND NOT done")

    def find(self, entry_id: str) -> Record | None:
        """A finished entry."""
        return self._record("id = ? AND done", entry_id)

    def reply_to(self, request_id: str) -> JsonObject | None:
        """What the finished write with this id answered, if there was one."""
        record = self._record("request_id = ? AND done", request_id)
        return record.reply if record else None

    def undone_by(self, entry_id: str) -> str | None:
        """The undo of this entry, unless that has been undone in turn."""
        if not self._file.exists():
            return None
        with self._file.reading() as database:
            return _undone_by(database, entry_id)

    def outlines(self) -> list[Outline]:
        """How files came, moved and went in each finished entry, oldest first."""
        if not self._file.exists():
            return []
        with self._file.reading() as database:
            rows = database.execute("SELECT seq, id, undoes FROM entries WHERE done ORDER BY seq")
            return [
                Outline(_text(entry_id), _ids(undoes), _moves(database, seq))
                for seq, entry_id, undoes in rows.fetchall()
            ]

    def history(self, limit: int) -> list[JsonObject]:
        """Finished transactions that changed something, newest first."""
        if not self._file.exists():
            return []
        with self._file.reading() as database:
            rows = database.execute(
                "SELECT seq, id, time, label, caller, undoes"
                " FROM entries LEFT JOIN callers USING (seq, id) WHERE done AND EXISTS"
                " (SELECT 1 FROM changes WHERE changes.seq = entries.seq)"
                " ORDER BY seq DESC LIMIT ?",
                (limit or -1,),
            ).fetchall()
            undone = {each for row in rows for each in _ids(row[-1])}
            return [
                {
                    "id": _text(entry_id),
                    "time": time.strftime("%Y-%m-%dT%H:%M:%S", time.localtime(seconds)),
                    "operation": _text(label),
                    "caller": caller and _text(caller),
                    "changes": _actions(database, seq),
                    "undoes": next(iter(_ids(undoes)), None),
                    "undone_by": _undone_by(database, entry_id) if entry_id in undone else None,
                }
                for seq, entry_id, seconds, label, caller, undoes in rows
            ]

    def close(self) -> None:
        """Release the file."""
        self._file.close()

    def _last_too_old_or_large(self, database: sqlite3.Connection, newest: int) -> int:
        """The latest entry that the limits on age and size do not cover, or 0."""
        oldest_time = time.time() - self._retention["days"] * 86400
        room = self._retention["megabytes"] * 2**20
        total, first_time = database.execute("SELECT sum(size), min(time) FROM entries").fetchone()
        if total <= room and first_time >= oldest_time:
            return 0
        rows = database.execute("SELECT seq, size, time FROM entries ORDER BY seq DESC")
        for seq, size, seconds in rows.fetchall():
            room -= size
            if seq != newest and (room < 0 or seconds < oldest_time):
                return int(seq)
        return 0

    def _record(self, condition: str, *values: str) -> Record | None:
        if not self._file.exists():
            return None
        with self._file.reading() as database:
            row = database.execute(
                "SELECT seq, id, label, folders, modes, reply, crc, undoes, request_id, caller"
                " FROM entries LEFT JOIN seals USING (seq, id) LEFT JOIN callers USING (seq, id)"
                f" WHERE {condition}",
                values,
            ).fetchone()
            if row is None:
                return None
            seq, entry_id, label, folders, modes, reply, crc, undoes, request_id, caller = row
            record = Record(
                _text(entry_id),
                _text(label),
                _changes(database, seq),
                json.loads(folders),
                undoes=_ids(undoes),
                request_id=request_id,
                reply=None if reply is None else json.loads(reply),
                modes=json.loads(modes),
                caller=caller,
            )
            if crc is not None and crc != record.checksum():
                raise ValueError("an entry is not what was written")
            return record


def _changes(database: sqlite3.Connection, seq: int) -> list[Change]:
    rows = database.execute(
        "SELECT path, before, after, source FROM changes WHERE seq = ? ORDER BY rowid", (seq,)
    ).fetchall()
    changes = []
    for path, before, after, source in rows:
        old, new = packing.unpack(database, before), packing.unpack(database, after)
        changes.append(Change(_text(path), old, new, source))
    return changes


def _actions(database: sqlite3.Connection, seq: int) -> list[dict[str, str]]:
    """What an entry did to each note, without loading any text."""
    rows = database.execute(
        "SELECT path, nullif(before IS NULL, 1), nullif(after IS NULL, 1), source"
        " FROM changes WHERE seq = ? ORDER BY rowid",
        (seq,),
    )
    return [{"path": _text(row[0]), "action": Change(*row).action} for row in rows]


def _moves(database: sqlite3.Connection, seq: int) -> list[tuple[str | None, str | None]]:
    rows = database.execute(
        "SELECT source, path, after IS NULL FROM changes"
        " WHERE seq = ? AND (source IS NOT NULL OR before IS NULL OR after IS NULL)",
        (seq,),
    )
    return [
        (_text(path), None) if is_removed else (source and _text(source), _text(path))
        for source, path, is_removed in rows
    ]


def _ids(undoes: object) -> list[str]:
    """The writes that an entry took back, newest first."""
    return [] if undoes is None else _text(undoes).split()


def _undone_by(database: sqlite3.Connection, entry_id: str) -> str | None:
    rows = database.execute("SELECT id FROM entries WHERE instr(undoes, ?) AND done", (entry_id,))
    for (undo,) in rows.fetchall():
        if not _undone_by(database, undo):
            return _text(undo)
    return None


def _forget(database: sqlite3.Connection, last_seq: int) -> None:
    packing.forget(database, last_seq)
    for table in _TABLES_BY_SEQ:
        database.execute(f"DELETE FROM {table} WHERE seq <= ?", (last_seq,))


def _text(value: object) -> str:
    """A column of text. In a damaged file it can hold anything."""
    if not isinstance(value, str):
        raise TypeError("a column of text holds something else")
    return value
