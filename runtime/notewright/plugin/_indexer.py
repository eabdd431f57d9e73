"""What an indexer is: the rows that stand for a file, in a cache that the runtime keeps in step."""

from __future__ import annotations

import sqlite3
import zlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from notewright.errors import Fault
from notewright.plugin._backend import Stat

_Answer = TypeVar("_Answer")


@dataclass(frozen=True)
class Indexer:
    """An SQLite file with the table `files (id, path, value, checksum)`, and any of its own.

    A file's `value` is made again only when its bytes or `version` change, so `version` must cover
    all else that it depends on.
    """

    name: str
    version: str
    #: From a file's path and bytes: its `value`, and what `store` is to keep of it.
    extract: Callable[[str, bytes], tuple[str, Any]]
    #: Fills any further tables with that, going once through each new row's id and its share.
    #: It is called only if there is such a row.
    store: Callable[[sqlite3.Connection, Iterator[tuple[int, Any]]], None] | None = None
    #: SQL that makes those tables, with triggers that follow a deletion from `files`.
    tables: tuple[str, ...] = ()
    #: SQL that fails if they are damaged.
    checks: tuple[str, ...] = ()
    #: Whether `extract` may also run in other processes, which import it by its name.
    parallel: bool = False


@dataclass(frozen=True)
class IndexReading(Generic[_Answer]):
    """What `call.consult` gives: the `answer` of its `ask`, and what it saw of the files.

    `faults` are the files that could not be read. `stats` is empty if the backend has none.
    """

    answer: _Answer
    faults: list[Fault]
    stats: Mapping[str, Stat | None]


def checksum(path: str, value: str) -> int:
    """Of a row of `files`. SQLite does not notice a changed byte in a value."""
    return zlib.crc32(str.encode(path + value))


def require_intact_row(path: str, value: str, stored_checksum: int) -> None:
    """Have the index rebuilt unless this row of `files` is as it was written."""
    if checksum(path, value) != stored_checksum:
        raise sqlite3.DatabaseError("a row is damaged")
