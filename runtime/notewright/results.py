"""What a call returns."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar

if TYPE_CHECKING:
    import typing_extensions

    DataT = typing_extensions.TypeVar("DataT", covariant=True, default=Mapping[str, Any])
else:
    DataT = TypeVar("DataT", covariant=True)

Action = Literal["created", "updated", "unchanged", "moved", "removed"]


@dataclass(frozen=True)
class NoteChange:
    """What a write does to one note. `source` is where a moved note came from."""

    path: str
    action: Action
    source: str | None = None
    _diff: Callable[[], str] = field(default=str, repr=False, compare=False)

    @property
    def diff(self) -> str:
        """A unified diff with secrets masked, made when it is asked for."""
        return self._diff()

    def __reduce__(self) -> tuple[Any, ...]:
        return NoteChange, (self.path, self.action, self.source, self.diff.__str__)

    def to_json(self) -> dict[str, Any]:
        moved = {"source": self.source} if self.source else {}
        return {"path": self.path, "action": self.action, **moved, "diff": self.diff}


@dataclass(frozen=True)
class WriteResult(Generic[DataT]):
    """A write that was executed or previewed.

    `id` names an executed write in the history. `versions` and `token` of a preview pin what
    was shown; after an execute, `versions` holds the new hashes.
    """

    executed: bool
    id: str | None
    path: str | None
    action: Action
    changes: tuple[NoteChange, ...]
    versions: Mapping[str, str | None]
    token: str | None
    warnings: tuple[str, ...]
    data: DataT
    ok: Literal[True] = True

    def to_json(self) -> dict[str, Any]:
        """The object that `--json` prints and that MCP tools return."""
        return {
            "ok": True,
            "executed": self.executed,
            "id": self.id,
            "path": self.path,
            "action": self.action,
            "changes": [change.to_json() for change in self.changes],
            "versions": dict(self.versions),
            **({"token": self.token} if self.token else {}),
            "warnings": list(self.warnings),
            "data": self.data,
        }


@dataclass(frozen=True)
class RawNote:
    """A note that does not fit its surface, as it is stored. The result's warnings say why."""

    path: str
    version: str
    frontmatter: Mapping[str, Any]
    body: str


@dataclass(frozen=True)
class ReadResult(Generic[DataT]):
    """What a read found."""

    data: DataT
    warnings: tuple[str, ...] = ()
    ok: Literal[True] = True

    def to_json(self) -> dict[str, Any]:
        """The object that `--json` prints and that MCP tools return."""
        return {"ok": True, "data": _plain(self.data), "warnings": list(self.warnings)}


def _plain(data: Any) -> Any:
    if isinstance(data, list):
        return [_plain(item) for item in data]
    if isinstance(data, RawNote):
        return dict(vars(data))
    if hasattr(data, "model_dump"):
        return data.model_dump(mode="json", by_alias=True, exclude_none=True)
    return data
