"""One exception class for each error code."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any, ClassVar, Self

__all__ = [
    "AmbiguousError",
    "BackendError",
    "CollisionError",
    "ConfigError",
    "ConflictError",
    "Fault",
    "GateError",
    "LimitError",
    "NotFoundError",
    "NotewrightError",
    "ProtectedError",
    "SpecError",
    "UnreadableError",
    "ValidationError",
    "nearest",
    "suggestion",
]

_FAULTS_IN_MESSAGE = 5
_NAMES_SUGGESTED = 20


@dataclass(frozen=True)
class Fault:
    """One thing that is wrong with a call, a note or a spec."""

    code: str
    message: str
    field: str | None = None
    path: str | None = None
    line: int | None = None
    column: int | None = None

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.path, self.line, self.column) if part)
        return f"{place}: {self.message}" if place else self.message

    def to_json(self) -> dict[str, Any]:
        """Its members, less those that it lacks."""
        return {name: value for name, value in vars(self).items() if value is not None}


class NotewrightError(Exception):
    """A call was refused or failed. `details` lists all of its faults."""

    code: ClassVar[str] = "error"

    def __init__(self, message: str, *, hint: str = "", details: Iterable[Fault] = ()) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint
        self.details = tuple(details)

    @classmethod
    def of(cls, faults: Sequence[Fault], *, hint: str = "") -> Self:
        """One error for several faults. Its message names the first few."""
        message = "; ".join(str(fault) for fault in faults[:_FAULTS_IN_MESSAGE])
        if len(faults) > _FAULTS_IN_MESSAGE:
            message += f"; and {len(faults) - _FAULTS_IN_MESSAGE} more"
        return cls(message, hint=hint, details=faults)

    @classmethod
    def one(
        cls,
        code: str,
        message: str,
        *,
        field: str | None = None,
        path: str | None = None,
        line: int | None = None,
        hint: str = "",
    ) -> Self:
        """The error for a single fault."""
        return cls.of([Fault(code, message, field, path, line)], hint=hint)

    def as_fault(self, path: str) -> Fault:
        """This error as what is wrong with the file at `path`."""
        if self.details:
            first = self.details[0]
            return Fault(first.code, first.message, path=path, line=first.line)
        return Fault(self.code, self.message.removeprefix(path).lstrip(": "), path=path)

    def __str__(self) -> str:
        return f"{self.message}\n{self.hint}" if self.hint else self.message

    def to_json(self) -> dict[str, Any]:
        """The object that `--json` prints and that MCP tools return."""
        details = [fault.to_json() for fault in self.details]
        error = {"code": self.code, "message": self.message, "hint": self.hint, "details": details}
        return {"ok": False, "error": error}


class ValidationError(NotewrightError):
    """The input, or the note that it would make, does not fit the schema."""

    code = "validation"


class CollisionError(NotewrightError):
    """The path holds a note that this write may not touch."""

    code = "collision"


class ConflictError(NotewrightError):
    """A note is no longer as it was when it was read or previewed."""

    code = "conflict"


class GateError(NotewrightError):
    """A gate refused the note's content."""

    code = "gate"


class ProtectedError(NotewrightError):
    """The path is outside the vault, protected, immutable or not writable."""

    code = "protected"


class NotFoundError(NotewrightError):
    """No such note, heading, text, pack or operation."""

    code = "not_found"


class AmbiguousError(NotewrightError):
    """An address fits more than one thing; `details` lists them."""

    code = "ambiguous"


class UnreadableError(NotewrightError):
    """A note cannot be read, or cannot be edited exactly."""

    code = "unreadable"


class LimitError(NotewrightError):
    """A stated limit was exceeded."""

    code = "limit"


class ConfigError(NotewrightError):
    """Settings, a plugin or a catalog are missing or wrong."""

    code = "config"


class BackendError(NotewrightError):
    """Reading or writing failed, or the backend cannot do what the operation needs."""

    code = "backend"


class SpecError(NotewrightError):
    """A spec is wrong; each fault has a file, a line and a column."""

    code = "spec"


def reword(error: NotewrightError, change: Callable[[str], str]) -> None:
    """Pass every text of `error` through `change`, in place."""
    error.message, error.hint = change(error.message), change(error.hint)
    error.args = (error.message,)
    error.details = tuple(
        replace(
            fault,
            message=change(fault.message),
            field=fault.field and change(fault.field),
            path=fault.path and change(fault.path),
        )
        for fault in error.details
    )


def nearest(word: str, known: Iterable[str], count: int = 1) -> list[str]:
    """The `count` known words that are most like `word`, if any are like it."""
    return get_close_matches(word[:200], sorted(known), n=count, cutoff=0.6)


def suggestion(word: str, known: Iterable[str]) -> str:
    """` (did you mean x?)`, else ` (one of: ...)`, to follow a message about an unknown word."""
    names = sorted(known)
    if close := nearest(word, names):
        return f" (did you mean {close[0]}?)"
    if len(names) > _NAMES_SUGGESTED:
        names = [*names[:_NAMES_SUGGESTED], "..."]
    return f" (one of: {', '.join(names)})" if names else ""
