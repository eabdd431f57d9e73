"""How an operation's input is spelled on the command line."""

from __future__ import annotations

# An input of one of these names is spelled --field-<name>.
RESERVED_FLAGS = frozenset(
    {"vault", "backend", "project", "json", "input", "help", "preview", "execute", "versions"}
    | {"token", "request-id", "quiet", "verbose", "yes"}
)


def flag_of(argument: str) -> str:
    """The flag that gives an argument, such as `--due-date` for `due_date`."""
    name = argument.rstrip("_").replace("_", "-")
    is_taken = argument.endswith("_") or name in RESERVED_FLAGS
    return f"--field-{name}" if is_taken else f"--{name}"
