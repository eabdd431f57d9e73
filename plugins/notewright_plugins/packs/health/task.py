"""The files that `--task-dir` keeps of one run: its state, and its findings."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Any

from notewright.errors import ConfigError
from notewright.markdown import Style, entry_lines, slug

_SLUG_CHARACTERS = 20


class Task:
    """With no `parent` folder, it keeps nothing."""

    def __init__(self, parent: Path | None, vault: Path, now: datetime) -> None:
        self._vault, self._now = vault, now
        self._state = {
            "Status": "running",
            "Phase": "0",
            "Started": now.isoformat(timespec="seconds"),
            "Vault": str(vault),
        }
        self.folder = self._new_folder(parent) if parent else None
        self.update()

    def update(self, **state: str) -> None:
        self._state |= {name.capitalize(): value for name, value in state.items()}
        self._write("state.md", (f"{name}: {value}\n" for name, value in self._state.items()))

    def keep_findings(self, data: Mapping[str, Any]) -> None:
        checked = self._now.isoformat(timespec="seconds")
        findings = {"vault_path": str(self._vault), "checked_at": checked, **data}
        self._write(
            "audit_data.md", (entry_lines(*entry, 0, Style()) for entry in findings.items())
        )
        self.update(phase="1.5", mode=data["mode"])

    def _new_folder(self, parent: Path) -> Path:
        vault = slug(self._vault.name).replace("-", "_")[:_SLUG_CHARACTERS].rstrip("_")
        name = f"{self._now:%Y_%m_%d}_vault-health_{vault}"
        try:
            parent.mkdir(parents=True, exist_ok=True)
            names = (name if number == 1 else f"{name}_v{number}" for number in count(1))
            folder = next(parent / each for each in names if not (parent / each).exists())
            folder.mkdir()
        except OSError as error:
            raise ConfigError(f"cannot make a task folder in {parent}: {error.strerror}") from None
        return folder

    def _write(self, name: str, lines: Iterable[str]) -> None:
        if self.folder:
            (self.folder / name).write_bytes("".join(lines).encode(errors="replace"))
