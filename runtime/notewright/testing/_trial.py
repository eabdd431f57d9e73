"""Calling a helper on a scratch vault, and checking what is then on the disk."""

from __future__ import annotations

import inspect
import json
from collections.abc import Callable, Mapping
from datetime import date, datetime
from pathlib import Path
from typing import Any

import pytest

from notewright._engine.engine import Engine
from notewright._engine.settings import Settings
from notewright._engine.vault import Vault
from notewright.errors import NotewrightError
from notewright.markdown._note import Note
from notewright.markdown._properties import set_properties
from notewright.model._template import is_blank
from notewright.results import RawNote
from notewright.testing._fixed import CLOCK, FOLDER, PERSONS_PROPERTY, PERSONS_TEXT

_ABOUT_THE_NOTE = ("properties", "text", "body", "contains", "lacks")


class Trial:
    """Notes are set up and checked on the disk itself, whichever backend makes the calls."""

    def __init__(
        self, folder: Path, backend: str = "file", options: Mapping[str, Any] | None = None
    ) -> None:
        self.root = folder / FOLDER
        (self.root / ".obsidian").mkdir(parents=True)
        settings = Settings.isolated(
            self.root, folder / "state", backend, backends={backend: options or {}}
        )
        self._engine = Engine(settings)
        self._engine.clock = lambda: CLOCK
        self.vault = Vault(self._engine)

    def set_today(self, day: str) -> None:
        self._engine.clock = lambda: datetime.combine(date.fromisoformat(day), CLOCK.time())

    def given(self, notes: Mapping[str, str]) -> None:
        for path, text in notes.items():
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            (self.root / path).write_bytes(text.encode())

    def edit_as_a_person(self, path: str) -> None:
        """Add a property that no spec declares, and a section of prose."""
        note = set_properties(self._note(path), PERSONS_PROPERTY)
        self.given({path: f"{note.text}\n## By hand\n\n{PERSONS_TEXT}\n"})

    def call(self, helper: Callable[..., Any], given: Mapping[str, Any], **expect: Any) -> None:
        """Execute `helper`. `expect` takes the keys of an example's `expect` in a spec."""
        before = self._files()
        controls = {"execute": True} if "execute" in inspect.signature(helper).parameters else {}
        try:
            result = helper(self.vault, **given, **controls)
        except NotewrightError as error:
            assert self._files() == before, "a refused call changed the vault"
            self._check_refusal(error, expect)
            return
        assert "error" not in expect, f"expected the error {expect['error']}, and got {result}"
        self._check_result(result, expect)
        if own := {key: expect[key] for key in _ABOUT_THE_NOTE if key in expect}:
            self._check_note(result.path, own)
        for path, expected in expect.get("notes", {}).items():
            self._check_note(path, expected)
        if "schema" in expect:
            schemas = Path(inspect.getfile(helper)).with_name("schemas")
            self._check_schema(result.path, schemas / f"{expect['schema']}.json")

    def close(self) -> None:
        self._engine.close()

    def _check_refusal(self, error: NotewrightError, expect: Mapping[str, Any]) -> None:
        codes = [fault.code for fault in error.details]
        if "capability" in codes:
            pytest.skip(f"declared by the backend: {error.message}")
        if error.code != expect.get("error", "gate" if "gate" in expect else None):
            raise error
        if "gate" in expect:
            assert any(code.startswith(f"{expect['gate']}.") for code in codes), error.message
        if "field" in expect:
            assert expect["field"] in [
                (fault.field or "").partition("[")[0] for fault in error.details
            ]

    def _check_result(self, result: Any, expect: Mapping[str, Any]) -> None:
        found = result.to_json()
        for key in ("path", "action"):
            if key in expect:
                assert found.get(key) == expect[key]
        warnings = "\n".join(result.warnings)
        assert expect.get("warning", "") in warnings
        if "gate" in expect:
            assert f"[{expect['gate']}." in warnings, "the gate let it pass"
        if "data" in expect:
            assert _holds(found["data"], expect["data"]), f"{found['data']} lacks {expect['data']}"
        if expect.get("typed"):
            notes = result.data if isinstance(result.data, list) else [result.data]
            assert not any(isinstance(note, RawNote) for note in notes), warnings

    def _check_note(self, path: str, expect: Mapping[str, Any]) -> None:
        if "text" in expect and expect["text"] is None:
            assert not (self.root / path).exists()
            return
        note = self._note(path)
        assert note.text == expect.get("text", note.text)
        assert note.body == expect.get("body", note.body)
        wanted = expect.get("properties", {})
        assert {key: note.properties.get(key) for key in wanted} == wanted
        for key, present in (("contains", True), ("lacks", False)):
            texts = expect.get(key, [])
            for text in [texts] if isinstance(texts, str) else texts:
                assert (text in note.text) is present, (
                    f"{path} {'lacks' if present else 'has'} {text!r}"
                )

    def _check_schema(self, path: str, schema: Path) -> None:
        """With another validator than the runtime's, so that they check each other."""
        import jsonschema

        properties = {
            key: value
            for key, value in self._note(path).properties.items()
            if value == [] or not is_blank(value)
        }
        checker = jsonschema.FormatChecker(["date"])
        jsonschema.validate(properties, json.loads(schema.read_bytes()), format_checker=checker)

    def _note(self, path: str) -> Note:
        return Note.from_bytes(path, (self.root / path).read_bytes())

    def _files(self) -> dict[Path, bytes]:
        return {
            path: path.read_bytes()
            for path in self.root.rglob("*")
            if path.is_file() and ".notewright" not in path.parts
        }


def _holds(found: Any, part: Any) -> bool:
    """Whether `found` has all of `part`: maps may have more keys, and lists more items."""
    if isinstance(part, dict):
        return isinstance(found, dict) and all(
            _holds(found.get(key), item) for key, item in part.items()
        )
    if isinstance(part, list) and part:
        return isinstance(found, list) and all(
            any(_holds(each, item) for each in found) for item in part
        )
    return bool(found == part)
