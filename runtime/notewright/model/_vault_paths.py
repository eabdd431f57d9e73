"""Paths inside a vault: names joined by `/`, from its root, which is `""`."""

from __future__ import annotations

import re

from notewright import _limits
from notewright.errors import LimitError, ProtectedError

_ABSOLUTE = re.compile(r"/|~/|[A-Za-z]:/")


def join_path(folder: str, name: str) -> str:
    """The path of `name` in `folder`. Either may be empty."""
    return f"{folder}/{name}" if folder and name else folder or name


def folder_of(path: str) -> str:
    """The folder that holds `path`."""
    return path.rpartition("/")[0]


def name_of(path: str) -> str:
    """The last name of `path`, with its extension."""
    return path.rpartition("/")[2]


def stem_of(path: str) -> str:
    """A note's name as Obsidian shows it, without `.md`."""
    name = name_of(path)
    return name[: -len(".md")] if is_note(name) else name


def is_hidden(path: str) -> bool:
    """Whether a name in `path` starts with a dot. Obsidian sees nothing there."""
    return path.startswith(".") or "/." in path


def is_note(path: str) -> bool:
    """Whether `path` names a Markdown file."""
    return path[-3:].lower() == ".md"


def folders_of(path: str) -> list[str]:
    """The folders that hold `path`, from the root (`""`) down."""
    names = path.split("/")
    return ["/".join(names[:depth]) for depth in range(len(names))]


def safe_parts(path: str) -> list[str]:
    """The names in a caller's path. Raises `protected` if it could lead out of the vault."""
    slashed = path.replace("\\", "/")
    parts = [part for part in slashed.split("/") if part not in ("", ".")]
    climbs = any(part.strip() == ".." for part in parts)
    if _ABSOLUTE.match(slashed) or "\0" in path or climbs:
        raise ProtectedError.one(
            "outside",
            "is absolute, or climbs out of its folder",
            path=path,
            hint="Give the path from the vault's root, such as Folder/Note.md.",
        )
    has_long_name = any(len(part.encode()) > _limits.NAME_BYTES for part in parts)
    if has_long_name or len(path.encode()) > _limits.PATH_BYTES:
        raise LimitError(
            f"a path may have {_limits.PATH_BYTES} bytes, and each name in it {_limits.NAME_BYTES}"
        )
    return parts
