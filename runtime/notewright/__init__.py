"""Write notes into an Obsidian vault by declared rules, harming no byte that a person wrote."""

from notewright._engine.vault import Transaction, Vault, load_pack
from notewright.errors import (
    AmbiguousError,
    BackendError,
    CollisionError,
    ConfigError,
    ConflictError,
    Fault,
    GateError,
    LimitError,
    NotewrightError,
    NotFoundError,
    ProtectedError,
    SpecError,
    UnreadableError,
    ValidationError,
)
from notewright.results import NoteChange, Notice, RawNote, ReadResult, WriteResult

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
    "NoteChange",
    "NotewrightError",
    "Notice",
    "ProtectedError",
    "RawNote",
    "ReadResult",
    "SpecError",
    "Transaction",
    "UnreadableError",
    "ValidationError",
    "Vault",
    "WriteResult",
    "load_pack",
]
