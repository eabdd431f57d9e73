"""What a gate is: a check on the content of a note that is about to be written."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Protocol

if TYPE_CHECKING:
    from notewright.markdown._note import Note


class VaultView(Protocol):
    """The vault with the plan so far laid over it, read-only."""

    def read(self, path: str) -> bytes | None: ...

    def walk(self, folder: str = "") -> list[str]: ...

    def resolve(self, target: str, source: str) -> str | None: ...


@dataclass(frozen=True)
class Draft:
    """A note as it would be written.

    `before` is its text now, if it exists. `base` is the folder where the governing pack's paths
    start, `options` are the gate's in the spec, and `arguments` are the call's.
    """

    _note: Note
    before: str | None
    base: str
    options: Mapping[str, Any]
    arguments: Mapping[str, Any]
    vault: VaultView

    @property
    def path(self) -> str:
        return self._note.path

    @property
    def text(self) -> str:
        return self._note.text

    @property
    def properties(self) -> Mapping[str, Any]:
        return self._note.properties_or_empty

    @property
    def body(self) -> str:
        return self._note.body

    @property
    def body_start(self) -> int:
        """Where `body` starts in `text`."""
        return self._note.body_start


@dataclass(frozen=True)
class Finding:
    """Something that a gate found in `draft.text[start:end]`. Never quote a secret in it.

    With the action `rewrite`, `replacement` takes that range's place and the caller is warned.
    """

    rule: str
    message: str
    remedy: str = ""
    start: int = 0
    end: int = 0
    action: Literal["refuse", "warn", "rewrite"] = "refuse"
    replacement: str = ""


class Gate(ABC):
    """The runtime drops the findings that the note already had, so report them all."""

    #: JSON Schema of the options that a spec may give.
    options_schema: ClassVar[Mapping[str, Any]] = {"type": "object", "additionalProperties": False}
    #: Whether a refusal's hint shows how the machine's settings can exempt from this gate.
    heuristic: ClassVar[bool] = False
    #: Whether the gate also sees links that a move rewrote.
    guards_links: ClassVar[bool] = False

    @abstractmethod
    def check(self, draft: Draft) -> Iterable[Finding]: ...

    def offending_body(self, options: Mapping[str, Any]) -> str | None:
        """A body that this gate refuses or rewrites, for generated conformance tests."""
        return None

    def _secret_spans(self, text: str) -> Iterable[tuple[int, int]]:
        """The `secrets` gate gives the ranges that diffs and messages must mask."""
        return ()
