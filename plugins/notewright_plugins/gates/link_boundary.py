"""The gates `link_boundary` and `min_links`: a folder's notes as a closed, connected graph."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, ClassVar

from notewright.errors import NotewrightError
from notewright.markdown import WIKILINK, Link, Note, fold, wiki_link
from notewright.model import is_note, join, matches_any
from notewright.plugin import Draft, Finding, Gate, Notes, hookimpl

_FOLDER = {"type": "string", "description": "From where the pack's paths start."}
_EXTENSION = re.compile(r"\.(?:base|canvas|pdf|png|jpe?g|gif|svg|webp|mp[34]|wav|webm|mov)$")
_NAMES_SUGGESTED = 5


class _Enclosure:
    """The folder that a gate's options name, in the vault as the draft sees it."""

    def __init__(self, draft: Draft) -> None:
        self.view = draft.vault
        self.name = self.view.locate(join(draft.base, draft.options.get("folder", "")))
        self._prefix = fold(f"{self.name}/") if self.name else ""

    def holds(self, path: str) -> bool:
        return fold(path).startswith(self._prefix)

    def crosses(self, link: Link, source: str, view: Notes) -> bool:
        if found := view.resolve(link.target, source):
            return self.holds(found) != self.holds(source)
        return self.holds(source) and not self._could_hold(link.target, source)

    def _could_hold(self, target: str, source: str) -> bool:
        """Whether a link to a note that is yet to be written may mean one inside."""
        folder = fold(target.rpartition("/")[0])
        if target.startswith(("./", "../")):
            return self.holds(posixpath.normpath(f"{posixpath.dirname(source)}/{target}"))
        if not folder or self.holds(target.removeprefix("/")):
            return not _EXTENSION.search(fold(target))
        return any(each.endswith(f"/{folder}") for each in self._folders)

    @cached_property
    def _folders(self) -> set[str]:
        held = {path.rpartition("/")[0] for path in self.view.walk(self.name)}
        entries = self.view.list_folder(self.name)  # an empty folder counts too
        held |= {join(self.name, name) for name, kind in entries if kind == "folder"}
        return {f"/{fold(each)}" for each in (self.name, *held)}


def _vacated(view: Notes) -> list[str]:
    return [path for path, data in view.planned().items() if data is None]


def _links(note: Note) -> list[Link]:
    return [link for link in (*note.markdown.links, *note.markdown.definitions) if link.target]


class LinkBoundary(Gate):
    guards_links = True
    guards_inward_links = True
    options_schema: ClassVar[Mapping[str, Any]] = {
        "type": "object",
        "properties": {
            "folder": _FOLDER,
            "strip_when": {
                "type": "string",
                "format": "field",
                "description": "A boolean input that turns such links into code instead.",
            },
        },
        "additionalProperties": False,
    }

    def check(self, draft: Draft) -> Iterator[Finding]:
        enclosure, note = _Enclosure(draft), draft.note
        view = enclosure.view
        if view.stored.read(note.path) is None:
            yield from self._links_to_moved(enclosure, note.path)
            if draft.before is None and enclosure.holds(note.path):
                yield from self._namesakes(enclosure, note.path)
        crossing = [link for link in _links(note) if enclosure.crosses(link, note.path, view)]
        strips = draft.arguments.get(draft.options.get("strip_when", ""))
        if not (crossing or strips):
            return
        if _vacated(view) and self._only_respelled(enclosure, draft, len(crossing)):
            return
        is_inside = enclosure.holds(note.path)
        rule, way = ("outward", "out of") if is_inside else ("inward", "into")
        if strips:
            for link in self._strippable(enclosure, note, crossing):
                message = f"the link to {link.target} led {way} {enclosure.name}/, and is now code"
                yield Finding(rule, message, "", link.start, link.end, "rewrite", _as_code(link))
            crossing = [link for link in crossing if link.key and not link.wiki]
        for link in crossing:
            message = f"the link to {link.target} leads {way} {enclosure.name}/, which is closed"
            yield Finding(rule, message, self._remedy(enclosure, draft, link), link.start, link.end)

    def _only_respelled(self, enclosure: _Enclosure, draft: Draft, count: int) -> bool:
        """A link that already crossed does not stop its target from being renamed."""
        old = Note(draft.path, draft.before or "")
        stored = enclosure.view.stored
        if not count or len(_links(old)) != len(_links(draft.note)):
            return False
        return all(
            enclosure.crosses(was, old.path, stored)
            and (was.target == link.target or enclosure.view.resolve(was.target, old.path) is None)
            for was, link in zip(_links(old), _links(draft.note), strict=True)
            if enclosure.crosses(link, old.path, enclosure.view)
        )

    def _links_to_moved(self, enclosure: _Enclosure, path: str) -> Iterator[Finding]:
        """A link by name follows a moved note across the boundary without being rewritten."""
        view, name = enclosure.view, path.rpartition("/")[2]
        if all(enclosure.holds(old) == enclosure.holds(path) for old in _vacated(view)):
            return
        beyond = [
            p for p in view.walk() if is_note(p) and enclosure.holds(p) != enclosure.holds(path)
        ]
        for other, data in view.read_many(beyond):
            if not isinstance(data, NotewrightError) and b"[" in data:
                links = _links(Note(other, data.decode(errors="replace")))
                if any(view.resolve(link.target, other) == path for link in links):
                    message = f"{other} would link to {name} across the edge of {enclosure.name}/"
                    yield Finding("moved", message, "take that link out first")

    def _namesakes(self, enclosure: _Enclosure, path: str) -> Iterator[Finding]:
        for other in enclosure.view.resolver.candidates(path.rpartition("/")[2], path):
            if not enclosure.holds(other):
                message = f"{other} has the same name, so a link by name may open either"
                yield Finding("namesake", message, "link to them by path", action="warn")

    def _strippable(self, enclosure: _Enclosure, note: Note, crossing: list[Link]) -> list[Link]:
        """With wikilinks in the middle of a property's text, which repeat the body's."""
        in_properties = (
            wiki_link(found[1], False, *found.span())
            for found in WIKILINK.finditer(note.text, *(note.block or (0, 0)))
        )
        return [link for link in crossing if not link.key] + [
            link
            for link in in_properties
            if link.target and enclosure.crosses(link, note.path, enclosure.view)
        ]

    def _remedy(self, enclosure: _Enclosure, draft: Draft, link: Link) -> str:
        remedy = f"write it as {_as_code(link)}"
        if switch := draft.options.get("strip_when"):
            remedy += f" ({switch} does that, where the operation has it)"
        for path in enclosure.view.resolver.candidates(link.target, draft.path):
            if enclosure.holds(path) == enclosure.holds(draft.path):
                return f"{remedy}, or link to [[{path.removesuffix('.md')}]] if that is meant"
        return remedy

    def offending_body(self, options: Mapping[str, Any]) -> str | None:
        return "- See [[Elsewhere/A document]].\n" if options.get("folder") else None


def _as_code(link: Link) -> str:
    """The link's own words stay."""
    address = link.target + (f"#{link.part}" if link.part else "")
    code = f"`` {address} ``" if "`" in address else f"`{address}`"
    return f"{link.text} ({code})" if link.text and link.text != link.target else code


class MinLinks(Gate):
    """Judges changes only: a note that was written before there was more to link to is sound."""

    options_schema: ClassVar[Mapping[str, Any]] = {
        "type": "object",
        "properties": {
            "count": {"type": "integer", "minimum": 1},
            "folder": _FOLDER,
            "among": {
                "type": "array",
                "items": {"type": "string"},
                "description": "Globs of the notes worth a link; with none left, fewer will do.",
            },
        },
        "required": ["count"],
        "additionalProperties": False,
    }

    def check(self, draft: Draft) -> Iterator[Finding]:
        enclosure, wanted = _Enclosure(draft), draft.options["count"]
        if draft.before is None and enclosure.view.stored.read(draft.path) is not None:
            return  # it is looked at as it is, with no change to judge
        linked = self._linked(enclosure, draft.note)
        if draft.before is not None:
            wanted = min(wanted, len(self._linked(enclosure, Note(draft.path, draft.before))))
        if len(linked) >= wanted:
            return
        among = draft.options.get("among", ["**"])
        paths = [
            path
            for path in enclosure.view.walk(enclosure.name)
            for spelling in (path, *enclosure.view.spellings_of(path))
            if matches_any(spelling.removeprefix(f"{draft.base}/"), among)
        ]
        if others := [p for p in paths if is_note(p) and p != draft.path and p not in linked]:
            words = set(re.findall(r"\w{3,}", fold(draft.path.rpartition("/")[2] + draft.body)))
            others.sort(key=lambda path: len(words & set(re.findall(r"\w+", fold(path)))))
            targets = map(enclosure.view.resolver.shortest_target, others[::-1][:_NAMES_SUGGESTED])
            place = f" in {enclosure.name}/" if enclosure.name else ""
            yield Finding(
                "few",
                f"it must link to {wanted} notes{place}, and links to {len(linked)}",
                f"link to a related one, such as {', '.join(f'[[{each}]]' for each in targets)}",
            )

    def _linked(self, enclosure: _Enclosure, note: Note) -> set[str]:
        found = (enclosure.view.resolve(link.target, note.path) for link in note.markdown.links)
        return {path for path in found if path and path != note.path and enclosure.holds(path)}


@hookimpl
def notewright_gates() -> Mapping[str, Gate]:
    return {"link_boundary": LinkBoundary(), "min_links": MinLinks()}
