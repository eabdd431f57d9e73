"""Moving files so that every link still leads where it did."""

from __future__ import annotations

import json
import posixpath
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from notewright.errors import Fault, UnreadableError, ValidationError
from notewright.markdown import (
    Link,
    Note,
    Resolver,
    Splice,
    apply_splices,
    link_key,
    set_properties,
)
from notewright.model import body_links, folder_of, is_note, join_path, name_of
from notewright.plugin import WriteCall
from notewright_plugins.indexes.canvas import cards, is_canvas
from notewright_plugins.indexes.graph import load_graph
from notewright_plugins.indexes.leftovers import warn_of_leftovers
from notewright_plugins.relinking.respell import can_spell, retarget


def move_notes(call: WriteCall, moves: Mapping[str, str]) -> None:
    """Plan each move, from a located path to a free one, and rewrite the links that need it.

    A file that is protected or unreadable is left as it is, with a warning.
    """
    moves = {source: target for source, target in moves.items() if source != target}
    if not moves:
        return
    graph = load_graph(call)
    after = Resolver(moves.get(path, path) for path in graph.files)
    link_format = call.notes.app_settings("app.json").get("newLinkFormat")
    relinker = _Relinker(moves, graph.resolver, after, prefers_relative=link_format == "relative")
    for path, target in moves.items():
        call.plan.move(path, target)
    for path, source in graph.sources.items():
        targets = (*source.targets, *source.definitions)
        if not any(relinker.is_touched(target, path) for target in targets):
            continue
        note = _rewritten(call, relinker, path)
        if note:
            call.plan.put_bytes(relinker.moved(path), note.text.encode(), "relink")
    warn_of_leftovers(call, graph, moves, after)


def _rewritten(call: WriteCall, relinker: _Relinker, path: str) -> Note | None:
    """The file that was at `path`, if its links change."""
    try:
        note = Note.from_bytes(path, call.notes.read(relinker.moved(path)) or b"")
    except UnreadableError:
        return None  # it is named among the leftovers
    stuck: list[Link] = []
    changed = relinker.canvas(note, stuck) if is_canvas(path) else relinker.note(note, stuck)
    if changed.text == note.text and not stuck:
        return None
    if reason := call.rules.why_protected(path):
        call.warn("links_left", f"links in {path} were left as they are: {reason}")
        return None
    if stuck:
        message = "no link here can spell the new path of {}"
        targets = dict.fromkeys(link.target for link in stuck)
        faults = [Fault("link", message.format(target), path=path) for target in targets]
        raise ValidationError.of(faults, hint="Choose a path without # | [ ] or backticks.")
    return _with_link_lists(call, note, changed)


def _with_link_lists(call: WriteCall, old: Note, new: Note) -> Note:
    """A property that a surface computes from the body's links follows them."""
    keys = []
    for _, surface in call.rules.surfaces(old):
        for field in surface.fields:
            is_link_list = list(field.computed) == ["{body_links}"]
            if is_link_list and old.properties_or_empty.get(field.key) == body_links(old):
                keys.append(field.key)
    if not keys or body_links(new) == body_links(old):
        return new
    return set_properties(new, dict.fromkeys(keys, body_links(new)))


@dataclass(frozen=True)
class _Relinker:
    """A `source` is the linking file's path before the moves."""

    moves: Mapping[str, str]
    before: Resolver
    after: Resolver
    prefers_relative: bool

    def moved(self, path: str) -> str:
        """Where the file at `path` is after the moves."""
        return self.moves.get(path, path)

    def is_touched(self, target: str, source: str) -> bool:
        """Whether a link may need rewriting: either end moves, or a namesake gets in its way."""
        old = self.before.resolve(target, source) if target else None
        if old is None:
            return False
        if old in self.moves or source in self.moves:
            return True
        return not self._still_leads(target, source, old)

    def note(self, note: Note, stuck: list[Link]) -> Note:
        """`note` with its links rewritten. Those that cannot be are added to `stuck`."""
        links = _all_links(note)
        splices, expected = [], []
        for link in links:
            target = self._new_target(link, note.path)
            if target is None:
                stuck.append(link)
                target = link.target
            expected.append(link_key(target))
            splice = retarget(note.text, link, target) if target != link.target else None
            if splice:
                splices.append(splice)
        if not splices:
            return note
        changed = Note(note.path, apply_splices(note.text, splices))
        if [link_key(link.target) for link in _all_links(changed)] != expected:
            stuck += (link for link in links if self._new_target(link, note.path) != link.target)
            return note
        return changed

    def canvas(self, canvas: Note, stuck: list[Link]) -> Note:
        """Like `note`, for the text cards and the file cards of a canvas."""
        splices = []
        for card in cards(canvas.path, canvas.text):
            if card.is_markdown:
                value = self.note(Note(canvas.path, card.value), stuck).text
            else:
                old = self.before.resolve(f"/{card.value}", canvas.path)
                value = self.moves.get(old or "", card.value)
            if value != card.value:
                as_stored = canvas.text[card.start : card.end]
                was_escaped = as_stored.isascii() and not card.value.isascii()
                spelled = json.dumps(value, ensure_ascii=was_escaped)
                splices.append(Splice(card.start, card.end, spelled))
        return Note(canvas.path, apply_splices(canvas.text, splices))

    def _still_leads(self, target: str, source: str, old: str) -> bool:
        home = self.moved(source)
        if self.after.resolve(target, home) != self.moved(old):
            return False
        return not self.after.is_tied(target, home) or self.before.is_tied(target, source)

    def _new_target(self, link: Link, source: str) -> str | None:
        """What `link` must say after the moves; None if nothing that it can say would do."""
        target = link.target
        old = self.before.resolve(target, source)
        if old is None or not self.is_touched(target, source):
            return target
        new, home = self.moved(old), self.moved(source)
        is_relative = self._is_relative(link, source, old)
        is_same = old == new or ("/" not in target and name_of(old) == name_of(new))
        if is_same and not is_relative and self._still_leads(target, source, old):
            return target
        for spelled in self._spellings(target, new, home, is_relative):
            if can_spell(link, spelled) and self._leads_only_to(spelled, home, new):
                is_as_typed = old == new and link_key(spelled) == link_key(target)
                return target if is_as_typed else spelled
        return target if self._still_leads(target, source, old) else None

    def _leads_only_to(self, target: str, home: str, path: str) -> bool:
        return self.after.resolve(target, home) == path and not self.after.is_tied(target, home)

    def _is_relative(self, link: Link, source: str, old: str) -> bool:
        if link.target.startswith(("./", "../")):
            return True
        folder = folder_of(source)
        beside = link_key(join_path(folder, link.target))
        if link_key(old) not in (beside, f"{beside}.md"):
            return False
        return self.prefers_relative or (bool(folder) and "/" in link.target)

    def _spellings(self, target: str, new: str, home: str, is_relative: bool) -> Iterator[str]:
        """Ways to say `new` in the file `home`, first the one in the form that `target` has."""
        for path in self._paths_to(target, new, home, is_relative):
            if is_note(path) and not is_note(target):
                yield path[: -len(".md")]
            yield path

    def _paths_to(self, target: str, new: str, home: str, is_relative: bool) -> Iterator[str]:
        relative = posixpath.relpath(f"/{new}", posixpath.dirname(f"/{home}"))
        dotted = relative if relative.startswith("../") else f"./{relative}"
        name = name_of(new)
        if is_relative:
            if not target.startswith("./"):
                yield relative
            yield dotted
        elif target.startswith("/"):
            yield f"/{new}"
        elif "/" not in target and "/" not in self.after.shortest_target(new):
            yield name
        yield from (new, dotted, name)


def _all_links(note: Note) -> list[Link]:
    return note.markdown.links + note.markdown.definitions
