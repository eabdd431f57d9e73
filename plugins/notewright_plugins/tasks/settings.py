"""The Tasks plugin's own settings in a vault."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from typing import Literal

from notewright.model import Json, name_of
from notewright.plugin import Notes

State = Literal["open", "done", "cancelled", "non_task"]

_FILE = "plugins/obsidian-tasks-plugin/data.json"
_STATES: Mapping[str, State] = {"DONE": "done", "CANCELLED": "cancelled", "NON_TASK": "non_task"}
_DEFAULT_STATUSES = {
    "coreStatuses": [{"symbol": " ", "type": "TODO"}, {"symbol": "x", "type": "DONE"}],
    "customStatuses": [
        {"symbol": "/", "type": "IN_PROGRESS"},
        {"symbol": "-", "type": "CANCELLED"},
    ],
}
USUAL_SYMBOLS = {"open": " ", "done": "x", "cancelled": "-"}
_DATES_IN_NAMES = (r"(\d{4})-(\d\d)-(\d\d)", r"(\d{4})(\d\d)(\d\d)")


def _statuses(saved: object = None) -> Iterator[tuple[str, State]]:
    for group, default in _DEFAULT_STATUSES.items():
        listed = saved.get(group) if isinstance(saved, dict) else None
        for status in listed if isinstance(listed, list) else default:
            if isinstance(status, dict) and isinstance(status.get("symbol"), str):
                yield status["symbol"], _STATES.get(str(status.get("type")), "open")


@dataclass(frozen=True)
class TaskSettings:
    """`dated_folders` is where a note's name dates its tasks: None is nowhere, and () anywhere."""

    global_filter: str = ""
    dataview: bool = False
    stamps_created: bool = False
    stamps_done: bool = True
    stamps_cancelled: bool = True
    statuses: Mapping[str, State] = field(default_factory=lambda: dict(_statuses()))
    dated_folders: tuple[str, ...] | None = None

    @staticmethod
    def of(view: Notes) -> TaskSettings:
        """The vault's settings, or the plugin's defaults if it has none."""
        return TaskSettings.from_json(view.app_settings(_FILE))

    @staticmethod
    def from_json(saved: Mapping[str, Json]) -> TaskSettings:
        """From the plugin's `data.json`. A value of the wrong type counts as its default."""
        statuses: dict[str, State] = {}
        for symbol, state in _statuses(saved.get("statusSettings")):
            statuses.setdefault(symbol, state)
        global_filter = saved.get("globalFilter")
        folders = saved.get("filenameAsDateFolders")
        folders = tuple(map(str, folders)) if isinstance(folders, list) else ()
        return TaskSettings(
            global_filter=global_filter if isinstance(global_filter, str) else "",
            dataview=saved.get("taskFormat") == "dataview",
            stamps_created=saved.get("setCreatedDate") is True,
            stamps_done=saved.get("setDoneDate") is not False,
            stamps_cancelled=saved.get("setCancelledDate") is not False,
            statuses=statuses,
            dated_folders=folders if saved.get("useFilenameAsScheduledDate") is True else None,
        )

    def state_of(self, symbol: str) -> State:
        """A symbol that the settings do not list is open, as the plugin has it."""
        return self.statuses.get(symbol, "open")

    def symbol_for(self, state: str) -> str | None:
        """The usual symbol if it still means `state`, else the first that does."""
        usual = USUAL_SYMBOLS[state]
        listed = (each for each in (usual, *self.statuses) if len(each) == 1)
        return next((each for each in listed if self.state_of(each) == state), None)

    def date_in_name(self, path: str) -> str | None:
        """The scheduled date that a note's name gives to those of its tasks that have no dates."""
        folders = self.dated_folders
        if folders is None:
            return None
        if folders and not any(path.startswith(f"{folder}/") for folder in folders):
            return None
        for pattern in _DATES_IN_NAMES:
            found = re.search(pattern, name_of(path))
            if found:
                with suppress(ValueError):
                    return date(*map(int, found.groups())).isoformat()
        return None
