"""The hidden name under which a file waits while we make sure that nobody needs it.

The name says which note the file stood for, and what the write expected and brought. So after a
crash the file can be judged without the journal.
"""

from __future__ import annotations

import hashlib
import os
import re
from dataclasses import dataclass, field

from notewright.markdown import shorten

_NAME = re.compile(r"\.notewright-(\w{8})-(\w{12})-(\w{12})-(.+)\.aside", re.DOTALL)
_STEM_BYTES = 80  # some encrypted disks allow only 143 in a name


@dataclass(frozen=True)
class Aside:
    """`note` is the note's `short_name`; `old` and `new` are digests."""

    note: str
    old: str
    new: str
    id: str = field(default_factory=lambda: os.urandom(4).hex())

    @classmethod
    def named(cls, name: str) -> Aside | None:
        """The reverse of `name`; None for any other file."""
        found = _NAME.fullmatch(name)
        return cls(note=found[4], old=found[2], new=found[3], id=found[1]) if found else None

    @property
    def name(self) -> str:
        """The file's name while it waits."""
        return f".notewright-{self.id}-{self.old}-{self.new}-{self.note}.aside"

    @property
    def name_as_copy(self) -> str:
        """The name under which it is kept for a person to see."""
        stem, extension = os.path.splitext(self.note)
        return f"{stem} (conflict {self.id}){extension}"


def digest(data: bytes | None) -> str:
    """Twelve characters that stand for `data`, or for no file."""
    return "0" * 12 if data is None else hashlib.sha256(data).hexdigest()[:12]


def short_name(name: str) -> str:
    """A note's name as it fits into that of an aside. Nearly always that is the name itself."""
    if len(os.fsencode(name)) <= _STEM_BYTES:
        return name
    stem, extension = os.path.splitext(os.fsencode(name).decode(errors="ignore"))
    return os.fsdecode((shorten(stem, _STEM_BYTES) + extension[:8]).encode())
