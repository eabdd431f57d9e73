"""The notes that others start from. Nothing links to them, and that is no fault."""

from __future__ import annotations

from collections.abc import Collection

from notewright.markdown import fold
from notewright.model import Pack, is_note, matches_any, parse_template
from notewright.plugin import Notes, ReadCall


def templates_among(call: ReadCall, paths: Collection[str]) -> set[str]:
    """Those in Obsidian's template folders, its daily notes' own, and each surface's."""
    stored = call.notes.stored
    found = set(filter(stored.is_template, paths)) if stored.template_folders else set()
    daily = _daily_template(stored)
    globs = []
    for pack in call.rules.packs:
        globs += _starts(pack)
    # Finding the packs that govern a path is slow, so it is done only where the name fits.
    endings = tuple(fold(glob.rpartition("*")[2]) for glob in globs)
    for path in paths:
        folded = fold(path)
        if folded == daily or (folded.endswith(endings) and _starts_a_surface(call, path)):
            found.add(path)
    return found


def _daily_template(notes: Notes) -> str | None:
    """Its folded path, if the vault has set one."""
    name = notes.app_settings("daily-notes.json").get("template")
    return fold(_as_note(name.strip("/ "))) if isinstance(name, str) else None


def _starts_a_surface(call: ReadCall, path: str) -> bool:
    governors = call.rules.governors(path)
    return any(matches_any(each.relative(path), _starts(each.pack)) for each in governors)


def _starts(pack: Pack) -> list[str]:
    """Each `start_from` as a glob."""
    globs = []
    for surface in pack.surfaces.values():
        if surface.body.start_from:
            pieces = parse_template(surface.body.start_from)
            glob = "".join(piece if isinstance(piece, str) else "*" for piece in pieces)
            globs.append(_as_note(glob))
    return globs


def _as_note(name: str) -> str:
    return name if is_note(name) else f"{name}.md"
