"""What the backends share that reach a vault through another program."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from notewright.errors import ConfigError, ConflictError, Fault, NotewrightError
from notewright.host import expand
from notewright.markdown import fold
from notewright.model import schema_faults
from notewright.plugin import Backend, Entry, Stat, describe_drift
from notewright_plugins.backends.file import FileBackend
from notewright_plugins.backends.outcome import Outcomes, is_listed

TEXT = {"type": "string", "minLength": 1}
COMMAND = {"type": "array", "items": {"type": "string"}, "minItems": 1}
SECONDS = {"type": "number", "exclusiveMinimum": 0, "maximum": 3600}
DEFAULT_SECONDS = 30.0


class BesideFolder(Backend):
    """Names, kinds and times come from the vault's folder on this machine.

    No app or server reports symbolic links or iCloud placeholders, and the rules need both.
    """

    def __init__(self, root: Path, options: Mapping[str, Any]) -> None:
        super().__init__(root, options)
        self.folder = FileBackend(root, {})
        self.seconds: float = options.get("timeout", DEFAULT_SECONDS)
        self.outcomes = Outcomes(self.folder, self.seconds)

    def list_folder(self, folder: str) -> Sequence[Entry]:
        return self.folder.list_folder(folder)

    def stat(self, paths: Sequence[str]) -> Mapping[str, Stat | None]:
        return self.folder.stat(paths)

    def undownloaded(self, paths: Sequence[str]) -> Collection[str]:
        return self.folder.undownloaded(paths)

    def follow(self, path: str) -> str:
        return self.folder.follow(path)

    def mode_of(self, path: str) -> int | None:
        return self.folder.mode_of(path)

    def set_mode(self, path: str, mode: int) -> None:
        self.folder.set_mode(path, mode)

    def remove_empty_folder(self, folder: str) -> None:
        self.folder.remove_empty_folder(folder)

    def sweep(self, folders: Iterable[str]) -> None:
        self.folder.sweep(folders)

    def on_disk(self, path: str) -> bytes | None:
        found = self.folder.read([path])[path]
        if isinstance(found, NotewrightError):
            raise found
        return found

    def require_movable(self, source: str, target: str) -> None:
        if not is_listed(self.folder, source):
            raise drifted(source, b"", None)
        is_respelling = fold(source) == fold(target)
        if is_listed(self.folder, target) if is_respelling else self.stat([target])[target]:
            raise drifted(target, None, b"")


def drifted(path: str, expected: bytes | None, found: bytes | None) -> NotewrightError:
    return ConflictError.one(
        "changed",
        describe_drift(expected, found),
        path=path,
        hint="Nothing was changed. Try again.",
    )


def table(properties: Mapping[str, Any], *required: str) -> dict[str, Any]:
    """The schema of a map with just these keys."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(required),
        "additionalProperties": False,
    }


def require_fit(values: Any, schema: Mapping[str, Any], place: str, hint: str = "") -> None:
    from notewright.model import plain_json

    faults: list[Fault] = []
    plain = plain_json(values, faults)
    if faults := faults or schema_faults(schema, plain, noun="setting"):
        raise ConfigError.of([Fault(f.code, f.message, f.field, place) for f in faults], hint=hint)


def command_for(words: Sequence[str], root: Path) -> list[str]:
    """No shell runs a command, so `~/` is expanded here."""
    expanded = (str(expand(word)) if word.startswith("~/") else word for word in words)
    return [word.replace("{vault}", str(root)) for word in expanded]
