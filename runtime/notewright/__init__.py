"""Write notes into an Obsidian vault by declared rules, harming no byte that a person wrote."""

TYPE_CHECKING = False
if TYPE_CHECKING:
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
    from notewright.results import NoteChange, RawNote, ReadResult, WriteResult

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


if not TYPE_CHECKING:  # hidden from type checkers, which would take any name for valid

    def __getattr__(name: str) -> object:
        # Imported late, so that the command line can tune the collector before anything loads.
        if name in __all__:
            for module in ("errors", "results", "_engine.vault"):
                loaded = __import__(f"{__name__}.{module}", fromlist=[name])
                if name in vars(loaded):
                    globals()[name] = vars(loaded)[name]
                    return globals()[name]
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
