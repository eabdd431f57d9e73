"""Input that arrives as a file: JSON or YAML, with or without a BOM or CRLF."""

from __future__ import annotations

import json
from typing import Any

from notewright import _limits
from notewright.errors import Fault, LimitError, UnreadableError, ValidationError
from notewright.markdown._note import decode


def parse_document(data: bytes, name: str) -> Any:
    if len(data) > _limits.INPUT_BYTES:
        raise LimitError(f"{name} is over {_limits.INPUT_BYTES // 2**20} MiB")
    try:
        # PowerShell's `>` writes UTF-16. Input is never written back, so it can be converted.
        is_utf16 = data.startswith((b"\xff\xfe", b"\xfe\xff"))
        text = data.decode("utf-16") if is_utf16 else decode(data, name).removeprefix("\ufeff")
    except (UnreadableError, UnicodeDecodeError) as error:
        message = error.message if isinstance(error, UnreadableError) else f"{name}: {error}"
        raise ValidationError(message, hint="Save the input as UTF-8.") from None
    return parse_text(text, name)


def parse_text(text: str, name: str) -> Any:
    try:
        return json.loads(text, object_pairs_hook=lambda pairs: _without_repeats(pairs, name))
    except RecursionError:
        raise LimitError(f"{name} is nested more than {_limits.NESTING} levels deep") from None
    except ValueError as error:
        from notewright.markdown._yaml_read import YamlFault, load_yaml

        try:
            return load_yaml(text)
        except YamlFault as fault:
            message, line = f"not JSON or YAML: {fault.problem}", fault.line
            if text.lstrip().startswith(("{", "[")) and isinstance(error, json.JSONDecodeError):
                message, line = f"not JSON: {error.msg}", error.lineno
            faults = [Fault("syntax", message, path=name, line=line)]
            raise ValidationError.of(faults) from None


def _without_repeats(pairs: list[tuple[str, Any]], name: str) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for key, value in pairs:
        if key in values:
            raise ValidationError.one("syntax", f"{key} appears twice", field=key, path=name)
        values[key] = value
    return values
