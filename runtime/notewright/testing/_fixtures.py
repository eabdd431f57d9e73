"""The pytest plugin that gives generated tests their `trial`."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from notewright.model import Json
    from notewright.testing._trial import Trial

pytest.register_assert_rewrite("notewright.testing._trial", "notewright.testing._contract")


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("notewright")
    group.addoption(
        "--notewright-backend",
        default="file",
        metavar="NAME",
        help="the backend of conformance tests",
    )
    group.addoption(
        "--notewright-options", default="{}", metavar="JSON", help="that backend's options"
    )


@pytest.fixture
def notewright_backend(request: pytest.FixtureRequest) -> tuple[str, Mapping[str, Json]]:
    """The backend's name and options. Override it to run conformance tests on several.

    The machine's own options are never used: they may point at a real vault.
    """
    option = request.config.getoption
    return str(option("--notewright-backend")), json.loads(option("--notewright-options"))


@pytest.fixture
def trial(tmp_path: Path, notewright_backend: tuple[str, Mapping[str, Json]]) -> Iterator[Trial]:
    """A new, empty vault with a fixed clock."""
    from notewright.testing._trial import Trial

    made = Trial(tmp_path, *notewright_backend)
    yield made
    made.close()
