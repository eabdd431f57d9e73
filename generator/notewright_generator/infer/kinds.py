"""Sorting notes into kinds: by a property such as `type`, and the rest by folder."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from notewright.markdown import Note, name_fault
from notewright.model import as_list, folders_of, is_blank, loosely
from notewright_generator.infer.survey import folder_of, usual_keys
from notewright_generator.infer.words import misspellings

BY_FOLDER = "folder"
_KIND_PROPERTIES = ("categories", "category", "type", "kind", "fileclass", "note_type")
_MOST_KINDS = 200
_Key = TypeVar("_Key")


@dataclass(frozen=True)
class Kind:
    """Notes that have `value` in the property `key`, or else all those under `folder`.

    A kind that `only_checks` is a net under the others: it holds each note of their folders, so
    that one whose `key` is missing or misspelt is still noticed.
    """

    label: str
    notes: Sequence[Note]
    folder: str = ""
    key: str | None = None
    value: str | None = None
    only_checks: bool = False


def grouped(notes: Iterable[Note], key: Callable[[Note], _Key]) -> dict[_Key, list[Note]]:
    groups: dict[_Key, list[Note]] = defaultdict(list)
    for note in notes:
        groups[key(note)].append(note)
    return dict(groups)


def can_be_named(folder: str) -> bool:
    """Whether a spec's path, which must be legal on every system, can hold this folder."""
    return not (folder.startswith("~") or any(map(name_fault, filter(None, folder.split("/")))))


def kind_property(notes: Sequence[Note]) -> str | None:
    """The property by which this vault tells its kinds apart, if there is one."""
    counts = Counter(
        key for note in notes for key in note.properties if key.lower() in _KIND_PROPERTIES
    )
    described = sum(1 for note in notes if note.properties)
    folders = grouped(notes, folder_of).values()
    for key in sorted(counts, key=lambda k: (-counts[k], _KIND_PROPERTIES.index(k.lower()))):
        values = len(_by_value(notes, key))
        splits = [groups for each in folders if len(groups := _by_value(each, key)) > 1]
        # Folders that each have values of their own are the kinds, and the values mere sorts.
        is_local = len(splits) > 1 and sum(map(len, splits)) == len(set().union(*splits))
        says_nothing = values == 1 and len({folder_of(n) for n in notes if key in n.properties}) > 1
        is_usual = counts[key] * 2 >= described and not (is_local or says_nothing)
        if 0 < values <= _MOST_KINDS and (is_usual or any(map(_tells_apart, splits))):
            return key
    return None


def find_kinds(notes: Sequence[Note], key: str | None) -> list[Kind]:
    kinds = list(_kinds_by_value(notes, key)) if key else []
    # A surface for a whole folder would claim the other kinds' notes there as well.
    shared = {folder_of(note) for kind in kinds for note in kind.notes}
    claimed = {note.path for kind in kinds for note in kind.notes}
    by_folder = grouped(notes, folder_of)
    if key:
        kinds += _net(key, [by_folder[folder] for folder in sorted(shared)], claimed)
    rest = {folder: found for folder, found in by_folder.items() if folder not in shared}
    above_shared = {each for folder in shared for each in folders_of(f"{folder}/")}
    return [*kinds, *_kinds_by_folder("", rest, above_shared)]


def _texts(note: Note, key: str) -> list[str]:
    values = as_list(note.properties.get(key))
    return [value for value in values if isinstance(value, str) and not is_blank(value)]


def _by_value(notes: Iterable[Note], key: str) -> dict[str, list[Note]]:
    groups: dict[str, list[Note]] = defaultdict(list)
    for note in notes:
        for value in dict.fromkeys(map(loosely, _texts(note, key))):
            groups[value].append(note)
    return groups


def _tells_apart(groups: dict[str, list[Note]]) -> bool:
    """Whether notes with different values have different properties, unlike those of a status."""
    large = sorted(groups.values(), key=len, reverse=True)
    shapes = [usual_keys(group) for group in large if len(group) * 20 >= len(large[0])]
    return any(not _are_alike(shapes[0], shape) for shape in shapes[1:])


def _are_alike(left: set[str], right: set[str]) -> bool:
    return len(left & right) * 5 >= len(left | right) * 3


def _kinds_by_value(notes: Sequence[Note], key: str) -> Iterator[Kind]:
    groups = _by_value(notes, key)
    slips = misspellings({value: len(group) for value, group in groups.items()})
    for loose, group in sorted(groups.items()):
        if loose in slips and _are_alike(usual_keys(group), usual_keys(groups[slips[loose]][:50])):
            continue
        spellings = Counter(v for note in group for v in _texts(note, key) if loosely(v) == loose)
        value = spellings.most_common(1)[0][0]
        label = value.strip("[]# ").partition("|")[0].rpartition("/")[2]
        yield Kind(label, group, key=key, value=value)


def _net(key: str, folders: Sequence[Sequence[Note]], claimed: set[str]) -> list[Kind]:
    def strays(notes: Sequence[Note]) -> int:
        return sum(note.path not in claimed for note in notes)

    notes = [note for each in folders if strays(each) * 20 <= len(each) for note in each]
    return [Kind("any note", notes, key=key, only_checks=True)] if strays(notes) else []


def _kinds_by_folder(
    folder: str, found: dict[str, list[Note]], above_shared: set[str]
) -> Iterator[Kind]:
    """`found` are the notes in `folder` and below it. Alike subfolders make one kind."""
    label = folder.rpartition("/")[2] or "note"
    notes = [note for each in found.values() for note in each]
    own = found.get(folder, [])
    if folder and folder not in above_shared and len(found) > 1 and _is_one_kind(found, notes):
        yield Kind(label, notes, folder)
        return
    is_described = bool(usual_keys(own))
    if (is_described and (folder or len(own) > 1)) or (folder and len(own) > 1):
        yield Kind(label, own, folder)
    depth = len(folder.split("/")) if folder else 0
    children: dict[str, dict[str, list[Note]]] = defaultdict(dict)
    for below, each in found.items():
        if below != folder:
            children["/".join(below.split("/")[: depth + 1])][below] = each
    for child in sorted(children):
        yield from _kinds_by_folder(child, children[child], above_shared)


def _is_one_kind(found: dict[str, list[Note]], notes: Sequence[Note]) -> bool:
    usual = usual_keys(notes)
    unlike = sum(len(each) for each in found.values() if not _are_alike(usual_keys(each), usual))
    return unlike * 20 <= len(notes)
