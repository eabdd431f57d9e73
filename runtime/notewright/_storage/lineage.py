"""Following notes through the history, to tell each from another that has taken its name.

A new note of the same name, as from the same template, may well have a write's lines.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from notewright._storage.journal import Outline
from notewright._storage.plan import Plan
from notewright.errors import ConflictError


class _Nowhere(NamedTuple):
    """Where one entry's new file came from, or its removed file went. An undo goes back there."""

    entry_id: str
    path: str | None


_Place = str | _Nowhere
_Move = tuple[_Place, _Place]


class Lineage:
    """The history as moves alone, oldest first."""

    def __init__(self, history: Iterable[Outline]) -> None:
        self._moves: list[_Move] = []
        self._spans: dict[str, slice] = {}
        for entry in history:
            start = len(self._moves)
            # An undo is recorded by its net effect, in which a note that comes back is an edit.
            if entry.undoes and all(each in self._spans for each in entry.undoes):
                for undone in entry.undoes:
                    self.take_back(undone)
            else:
                self._moves += _recorded_moves(entry)
            self._spans[entry.id] = slice(start, len(self._moves))

    def take_back(self, entry_id: str) -> None:
        """Go on as if this entry had been undone just now."""
        moves = self._moves[self._spans[entry_id]]
        self._moves += [(target, source) for source, target in reversed(moves)]

    def require_same_notes(self, plan: Plan, entry_id: str, paths: Collection[str]) -> None:
        """Raise `conflict` unless `paths` hold the notes that this entry left there."""
        occupants = self._occupants(entry_id, paths)
        homes = {note: place for place, note in occupants.items()}
        for path in paths:
            home = homes.get(path)
            # If nothing is at its new place, a person may have moved it back.
            if isinstance(home, str) and home != path and plan.read(home) is not None:
                moved = f"has been moved to {home} since that write, and another note has its name"
                hint = "Nothing was changed. Edit the moved note by hand."
                raise ConflictError.one("changed", moved, path=path, hint=hint)
            if occupants.get(path, path) != path:
                replaced = "has been replaced by another note since that write"
                raise ConflictError.one("changed", replaced, path=path, hint="Nothing was changed.")

    def _occupants(self, entry_id: str, paths: Collection[str]) -> dict[_Place, str | None]:
        """The last note to arrive at each place: the one of `paths` that it was, or else None."""
        # A place can have several, since the history does not show what other programs take away.
        arrivals: dict[_Place, list[str | None]] = defaultdict(list)
        for path in paths:
            arrivals[path].append(path)
        for source, target in self._moves[self._spans[entry_id].stop :]:
            note = arrivals[source].pop() if arrivals[source] else None
            arrivals[target].append(note)
        return {place: notes[-1] for place, notes in arrivals.items() if notes}


def _recorded_moves(entry: Outline) -> list[_Move]:
    return [
        (source or _Nowhere(entry.id, target), target or _Nowhere(entry.id, source))
        for source, target in entry.moves
    ]
