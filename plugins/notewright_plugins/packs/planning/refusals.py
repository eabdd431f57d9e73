"""Gathering the faults of a call, so that one error lists them all."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from notewright.errors import (
    BackendError,
    ConfigError,
    Fault,
    NotewrightError,
    ValidationError,
)


def invalid(code: str, field: str, message: str, hint: str = "") -> NotewrightError:
    """A `validation` error whose message starts with the input that it blames."""
    return ValidationError.one(code, f"{field}: {message}", field=field, hint=hint)


class Refusals:
    """The errors of a call so far. Work goes on until `raise_any`."""

    def __init__(self) -> None:
        self._errors: list[NotewrightError] = []

    def add(self, code: str, field: str, message: str, hint: str = "") -> None:
        """Keep a fault of the input `field`."""
        self._errors.append(invalid(code, field, message, hint))

    @contextmanager
    def of(self, field: str) -> Iterator[None]:
        """Keeps what the block raises, and blames `field` for it if nothing else is blamed."""
        try:
            yield
        except (BackendError, ConfigError):
            raise
        except NotewrightError as error:
            faults = error.details or [Fault(error.code, error.message)]
            error.details = tuple(replace(each, field=each.field or field) for each in faults)
            self._errors.append(error)

    def raise_any(self) -> None:
        """Raise all that was kept as one error: a `validation` one, if their kinds differ."""
        if not self._errors:
            return
        if len(self._errors) == 1:
            raise self._errors[0]
        faults = dict.fromkeys(fault for error in self._errors for fault in error.details)
        hints = dict.fromkeys(error.hint for error in self._errors if error.hint)
        kinds = {type(error) for error in self._errors}
        kind = kinds.pop() if len(kinds) == 1 else ValidationError
        raise kind.of(list(faults), hint=" ".join(hints))
