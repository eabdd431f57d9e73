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
    return ValidationError.one(code, f"{field}: {message}", field=field, hint=hint)


class Refusals:
    def __init__(self) -> None:
        self._errors: list[NotewrightError] = []

    def add(self, code: str, field: str, message: str, hint: str = "") -> None:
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
        """Faults of several kinds make a `validation` error."""
        if len(self._errors) == 1:
            raise self._errors[0]
        if self._errors:
            kinds = {type(error) for error in self._errors}
            faults = list(dict.fromkeys(each for error in self._errors for each in error.details))
            hints = dict.fromkeys(error.hint for error in self._errors if error.hint)
            kind = kinds.pop() if len(kinds) == 1 else ValidationError
            raise kind.of(faults, hint=" ".join(hints))
