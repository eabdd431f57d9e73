"""Following notes through the history, to tell each from another that has taken its name.

A new note of the same name, as from the same template, may well have a write's lines.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from itertools import chain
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
#: A note is known by the path at which the write left it.
_Note = str
_SOME_OTHER_NOTE: _Note = ""


class Lineage:
    """The history as moves alone, oldest first."""

    def __init__(self, history: Iterable[Outline]) -> None:
        self._moves: list[_Move] = []
        self._spans: dict[str, slice] = {}
        self._last_move_at: dict[_Place, int] = {}
        for entry in history:
            start = len(self._moves)
            self._add(self._moves_of(entry))
            self._spans[entry.id] = slice(start, len(self._moves))

    def take_back(self, entry_id: str) -> None:
        """Go on as if this entry had been undone just now."""
        self._add(self._reverse_of(entry_id))

    def require_same_notes(self, plan: Plan, entry_id: str, paths: Collection[str]) -> None:
        """Raise `conflict` unless `paths` hold the notes that this entry left there."""
        since = self._spans[entry_id].stop
        disturbed = [path for path in paths if self._last_move_at.get(path, -1) >= since]
        if not disturbed:
            return
        note_at = _last_arrivals(disturbed, self._moves[since:])
        place_of = {note: place for place, note in note_at.items()}
        for path in disturbed:
            place = place_of.get(path)
            # If nothing is at its new place, a person may have moved it back.
            if isinstance(place, str) and place != path and plan.read(place) is not None:
                fault = f"has been moved to {place} since that write, and another note has its name"
            elif note_at.get(path, path) != path:
                fault = "has been replaced by another note since that write"
            else:
                continue
            hint = (
                "Nothing was changed. Take the write out by hand. If this is the same note, "
                f"and as the write left it, run: notewright undo {entry_id}"
            )
            raise ConflictError.one("changed", fault, path=path, hint=hint)

    def _add(self, moves: Iterable[_Move]) -> None:
        for source, target in moves:
            self._last_move_at[source] = self._last_move_at[target] = len(self._moves)
            self._moves.append((source, target))

    def _reverse_of(self, entry_id: str) -> list[_Move]:
        return [(target, source) for source, target in reversed(self._moves[self._spans[entry_id]])]

    def _moves_of(self, entry: Outline) -> list[_Move]:
        """An undo is recorded by its net effect, in which a note that comes back may be an edit.

        So its moves are those of its writes, reversed, as far as the history still has them.
        """
        recorded: list[_Move] = [
            (source or _Nowhere(entry.id, target), target or _Nowhere(entry.id, source))
            for source, target in entry.moves
        ]
        known = [each for each in entry.undoes if each in self._spans]
        replayed = [move for each in known for move in self._reverse_of(each)]
        covered = set(chain(*replayed))
        rest = [move for move in recorded if covered.isdisjoint(move)]
        return _without_unmade_removals(replayed, recorded) + rest


def _without_unmade_removals(replayed: list[_Move], recorded: list[_Move]) -> list[_Move]:
    """A merge may keep a note that its write created, such as an overflow note."""
    mentions = Counter(chain(*replayed, *recorded))
    return [
        (source, target)
        for source, target in replayed
        if not isinstance(target, _Nowhere) or mentions[source] > 1
    ]


def _last_arrivals(notes: Iterable[_Note], moves: Iterable[_Move]) -> dict[_Place, _Note]:
    """Which note is at each place after `moves`."""
    # A place can have several, since the history does not show what other programs take away.
    arrivals: dict[_Place, list[_Note]] = defaultdict(list)
    for note in notes:
        arrivals[note].append(note)
    for source, target in moves:
        moved = arrivals[source].pop() if arrivals[source] else _SOME_OTHER_NOTE
        arrivals[target].append(moved)
    return {place: here[-1] for place, here in arrivals.items() if here}
