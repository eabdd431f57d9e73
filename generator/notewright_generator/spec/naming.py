"""From the names in a spec to names that are safe in Python, JSON and flags."""

from __future__ import annotations

import keyword
import re
import unicodedata

# Arguments of every write, and a few spare.
RESERVED_ARGUMENTS = frozenset(
    {"vault", "execute", "versions", "token", "request_id", "json", "self", "dry_run", "timeout"}
)
# Of a surface's write or its model; pydantic's own attributes; and types that a model names.
RESERVED_FIELDS = (
    RESERVED_ARGUMENTS
    | {"body", "path", "version", "frontmatter", "edits"}
    | {"construct", "copy", "dict", "from_orm", "parse_file", "parse_obj", "parse_raw"}
    | {"schema", "schema_json", "update_forward_refs", "validate"}
    | {"bool", "float", "int", "list", "str"}
)
# What generated modules import.
_TAKEN_CLASSES = frozenset(
    {
        "Annotated",
        "Any",
        "BaseModel",
        "Config",
        "ConfigDict",
        "Field",
        "Literal",
        "Mapping",
        "NotRequired",
    }
    | {
        "Pack",
        "Path",
        "RawNote",
        "ReadResult",
        "Sequence",
        "Trial",
        "TypedDict",
        "Vault",
        "WriteResult",
    }
    | {"None", "True", "False"}
)
TAKEN_OPERATIONS = frozenset(
    {"datetime", "annotations", "helpers", "models", "trial", "pytest", "load_pack"}
)
PACK_NAME = re.compile(r"[a-z][a-z0-9]{0,39}")


def argument_name(name: str, reserved: frozenset[str] = RESERVED_FIELDS) -> str:
    """`date finished` is `date_finished`; a reserved name or a keyword gains one underscore."""
    normal = unicodedata.normalize("NFKC", name)
    spaced = "".join(char if f"a{char}".isidentifier() else " " for char in normal)
    identifier = "_".join(spaced.split()).strip("_")
    if not identifier.isidentifier():
        identifier = f"field_{identifier or name.encode().hex()[:16]}"
    return f"{identifier}_" if _is_taken(identifier, reserved) else identifier


def _is_taken(identifier: str, reserved: frozenset[str]) -> bool:
    if identifier in reserved or identifier in _TAKEN_CLASSES or keyword.iskeyword(identifier):
        return True
    if identifier.startswith("model_") and reserved is RESERVED_FIELDS:
        from pydantic import BaseModel  # slow to import, and seldom needed

        return hasattr(BaseModel, identifier)
    return False


def class_name(*names: str) -> str:
    """`board_game` is `BoardGame`; a name that generated modules import gains `Note`."""
    words = "_".join(map(argument_name, names)).split("_")
    joined = "".join(word[:1].upper() + word[1:] for word in words)
    return f"{joined}Note" if joined in _TAKEN_CLASSES else joined
