"""Finding a project's folder in the vault from its CLAUDE.md or AGENTS.md."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from notewright.errors import ConfigError, UnreadableError
from notewright.markdown import decode_text

_NAMES = ("CLAUDE.md", "AGENTS.md")
_ANCESTORS = 3
_ANCHOR = r"(?:~|\.{1,2}|[A-Za-z]:)?[/\\](?![/\\])"
# In quotes a path may have spaces; bare, it ends at a space, a quote or a bracket.
_PATH = re.compile(
    rf"""([`"'])(?P<quoted>{_ANCHOR}[^`"'\n]*+)\1|(?<![\w./\\~-])(?P<bare>{_ANCHOR}[^\s`"')]*+)"""
)
_URL = re.compile(r"://\S++")
_HINT = (
    "Name the project's folder in CLAUDE.md by a path with Obsidian in it, such as "
    "~/Obsidian/Projects/Atlas, or pass --vault DIR."
)


class NoVaultNamed(ConfigError):
    """The project does not use a brain, which is no fault of anyone's."""


@dataclass(frozen=True)
class Instructions:
    """A project's CLAUDE.md or AGENTS.md."""

    path: Path
    text: str

    def resolve(self, spelled: str) -> Path:
        """The real path for one that the text names."""
        return Path(os.path.realpath(self.path.parent / os.path.expanduser(spelled)))


def find_instructions() -> Instructions | None:
    """The first of the two files in the working folder or its three nearest ancestors."""
    here = Path.cwd()
    for folder in (here, *here.parents[:_ANCESTORS]):
        for name in _NAMES:
            path = folder / name
            if os.path.lexists(path):
                return Instructions(path, _text_of(path))
    return None


def _text_of(path: Path) -> str:
    try:
        if not path.is_file():
            raise ConfigError(f"cannot read {path}: it is not a file")
        text = decode_text(path.read_bytes(), str(path))
        return text.removeprefix("\ufeff").replace("\0", " ")
    except OSError as error:
        raise ConfigError(f"cannot read {path}: {error.strerror}") from None
    except UnreadableError as error:
        raise ConfigError(error.message, hint=error.hint) from None


def named_folder() -> tuple[Instructions, Path]:
    """The folder of the first path that has "obsidian" in it. A file stands for its folder."""
    instructions = find_instructions()
    if instructions is None:
        raise NoVaultNamed(
            f"there is no CLAUDE.md or AGENTS.md in {Path.cwd()} or the three folders above it",
            hint=_HINT,
        )
    spellings = next(_vault_paths(instructions.text), None)
    if spellings is None:
        raise NoVaultNamed(f"{instructions.path} names no path with Obsidian in it", hint=_HINT)
    for path in map(instructions.resolve, spellings):
        if os.path.exists(path):
            return instructions, path if path.is_dir() else path.parent
    raise ConfigError(
        f"{instructions.path} names {spellings[-1][:300]}, which does not exist",
        hint="Mend the path, or make the folder: it is never created on the way.",
    )


def _vault_paths(text: str) -> Iterator[list[str]]:
    """Each path as it is written, then less the punctuation that may only follow it."""
    for found in _PATH.finditer(_URL.sub(" ", text)):
        path = found["quoted"] or found["bare"]
        # Obsidian's own settings folder is no place for notes, and `/obsidian-x` is a command.
        is_command = re.fullmatch(r"/[^/\\]*", path) and not os.path.isdir(path)
        if "obsidian" in path.lower().replace("/.obsidian", "") and not is_command:
            yield [path, path.rstrip(".,;:!?*_]>|")]


def slug_of(name: str) -> str:
    """Lower case, with one hyphen for each run of anything but a-z and 0-9."""
    return re.sub("[^a-z0-9]+", "-", name.lower()).strip("-")
