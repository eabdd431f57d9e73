"""The index behind recall: the words of each note and passage, and a few facts of each note."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from notewright.errors import LimitError
from notewright.markdown import Note
from notewright.model import as_list, as_text, stem_of
from notewright.plugin import Indexer, require_intact_row
from notewright_plugins.indexes.fts import prepare_to_fill
from notewright_plugins.indexes.sources import read_leniently
from notewright_plugins.recall.passages import key_of, passages_of, texts_to_embed
from notewright_plugins.recall.succession import Claims, Succession, claims_of
from notewright_plugins.recall.terms import distinct_pieces, indexed, is_unspaced, split_plain

#: A passage's row is its note's, shifted by this many bits, plus its number in the note.
PASSAGE_BITS = 24
_NOTES_A_BATCH = 100
_SPELLING_LENGTHS = range(4, 33)
_TOKENIZER = "tokenize = \"porter unicode61 remove_diacritics 0 categories 'L* N* M*'\""
_TABLES = (
    f"CREATE VIRTUAL TABLE notes USING fts5(title, properties, body, {_TOKENIZER})",
    f"CREATE VIRTUAL TABLE passages USING fts5(title, properties, body, {_TOKENIZER})",
    # Words as they were written, since a slip of spelling is not near the word's stem.
    "CREATE TABLE spellings (size INTEGER, word TEXT, PRIMARY KEY (size, word)) WITHOUT ROWID",
    # Its one number changes with any row of `files`.
    "CREATE TABLE revision (id INTEGER PRIMARY KEY, number INTEGER)",
    "CREATE TRIGGER forget AFTER DELETE ON files BEGIN"
    " REPLACE INTO revision VALUES (1, random());"
    " DELETE FROM notes WHERE rowid = old.id;"
    f" DELETE FROM passages WHERE rowid >= old.id << {PASSAGE_BITS}"
    f" AND rowid < (old.id + 1) << {PASSAGE_BITS}; END",
)
_CHECKS = (
    "INSERT INTO notes (notes) VALUES ('integrity-check')",
    "INSERT INTO passages (passages) VALUES ('integrity-check')",
)
_INSERTION = "INSERT INTO {} (rowid, title, properties, body) VALUES (?, ?, ?, ?)"


class _Words(NamedTuple):
    """Each pair is the text of properties, and that of the body. `pieces` are for spellings."""

    title: str
    whole: tuple[str, str]
    passages: list[tuple[str, str]]
    pieces: bytes


class _Facts(NamedTuple):
    """A row's value. `keys` are those of the texts that a model reads, in order."""

    has_text: bool
    passages: int
    keys: Sequence[str]
    claims: Claims | None


@dataclass(eq=False)
class Catalog:
    """What the index knows of its notes, by path. It is replaced, never changed."""

    rows: dict[str, int] = field(default_factory=dict)
    paths: dict[int, str] = field(default_factory=dict)
    keys: dict[str, Sequence[str]] = field(default_factory=dict)
    passages: int = 0
    #: Notes, such as one in UTF-16, of which only the name can be read.
    without_text: list[str] = field(default_factory=list)
    succession: Succession = field(default_factory=Succession)


# The latest catalog by its revision, so that a server does not decode every row for each question.
_latest: dict[int, Catalog] = {}


def catalog_of(database: sqlite3.Connection) -> Catalog:
    """The notes that the index now holds."""
    (revision,) = database.execute("SELECT max(number) FROM revision").fetchone()
    catalog = _latest.get(revision) or _read_catalog(database)
    _latest.clear()
    _latest[revision] = catalog
    return catalog


def _read_catalog(database: sqlite3.Connection) -> Catalog:
    catalog = Catalog()
    claims = {}
    rows = database.execute("SELECT id, path, value, checksum FROM files").fetchall()
    # One large document decodes several times faster than many small ones.
    values = json.loads(f"[{','.join(value for _, _, value, _ in rows)}]")
    for (row, path, value, checksum), decoded in zip(rows, values, strict=True):
        require_intact_row(path, value, checksum)
        facts = _Facts._make(decoded)
        catalog.rows[path] = row
        catalog.paths[row] = path
        catalog.keys[path] = facts.keys
        catalog.passages += facts.passages
        if not facts.has_text:
            catalog.without_text.append(path)
        if facts.claims:
            claims[path] = Claims._make(facts.claims)
    catalog.succession = Succession.among(catalog.rows, claims)
    return catalog


def _extract(path: str, data: bytes) -> tuple[str, _Words]:
    """The note's facts, and its words."""
    note, fault = read_leniently(path, data)
    title = indexed(" ".join([stem_of(path), *_aliases(note)]))
    passages = passages_of(note)
    of_passages = []
    for passage in passages:
        text = indexed(f"{passage.heading or ''}\n{passage.text}")
        of_passages.append((text, "") if passage.start < note.body_start else ("", text))
    whole = indexed(_property_values(note)), indexed(note.body)
    pieces = distinct_pieces(" ".join((title, *whole)))
    keys = [key_of(text) for text in texts_to_embed(note, passages).values()]
    has_text = bool(note.text) or not fault
    facts = _Facts(has_text, len(passages), keys, claims_of(note))
    return json.dumps(facts), _Words(title, whole, of_passages, pieces)


def _store(database: sqlite3.Connection, notes: Iterator[tuple[int, _Words]]) -> None:
    for table in ("notes", "passages"):
        prepare_to_fill(database, table)
    pieces: set[bytes] = set()
    while batch := list(islice(notes, _NOTES_A_BATCH)):
        _insert(database, batch)
        for _, words in batch:
            pieces.update(words.pieces.split())
    spellings = set(split_plain(b" ".join(pieces).decode()))
    database.executemany(
        "INSERT OR IGNORE INTO spellings VALUES (?, ?)",
        sorted((len(word), word) for word in spellings if _can_be_misspelt(word)),
    )
    # Not a trigger: before a statement that has one, FTS5 writes out all that it has gathered.
    database.execute("REPLACE INTO revision VALUES (1, random())")


def _insert(database: sqlite3.Connection, batch: list[tuple[int, _Words]]) -> None:
    """One table after the other, so that each one's words stay in the processor's cache."""
    notes = [(row, words.title, *words.whole) for row, words in batch]
    database.executemany(_INSERTION.format("notes"), notes)
    passages = []
    for row, words in batch:
        for passage, columns in enumerate(words.passages, row << PASSAGE_BITS):
            passages.append((passage, words.title, *columns))
    database.executemany(_INSERTION.format("passages"), passages)


def _aliases(note: Note) -> list[str]:
    with suppress(LimitError):
        return note.markdown.aliases
    return []


def _property_values(note: Note) -> str:
    """Or the frontmatter as it is written, if it is broken."""
    values = note.properties_or_empty.values()
    texts = [as_text(item) for value in values for item in as_list(value)]
    return "\n".join(texts) or note.frontmatter_text


def _can_be_misspelt(word: str) -> bool:
    return len(word) in _SPELLING_LENGTHS and word.isalpha() and not is_unspaced(word)


INDEXER = Indexer("recall", "4", _extract, _store, _TABLES, _CHECKS, parallel=True)
