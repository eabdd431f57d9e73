"""Searching a vault, and following and keeping its links."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

from notewright.errors import NotFoundError, ValidationError
from notewright.markdown import Note, Resolver, fold
from notewright.model import Json, is_note, join, safe_parts
from notewright.plugin import Handler, ReadCall, WriteCall, hookimpl
from notewright_plugins import indexes as index
from notewright_plugins.indexes.canvas import is_canvas
from notewright_plugins.indexes.graph import load_graph, read_leniently
from notewright_plugins.indexes.listing import list_files
from notewright_plugins.indexes.query import COMMON_WORDS, excerpt

_KEY_WORDS = 24
_CANDIDATES = 50
_EXTENSION = re.compile(r"\.[A-Za-z][A-Za-z0-9]{2,3}$")


def search(call: ReadCall, given: Mapping[str, Json]) -> dict[str, Any]:
    arguments = given
    folder = call.locate(arguments.get("folder", "").strip("/"))
    if folder and call.notes.kind_of(folder) != "folder":
        raise NotFoundError(f"there is no folder {folder}")
    if not (folder or any(arguments.get(name) for name in ("query", "tag", "where"))):
        call.warn("no_query", "there is nothing to search for: give query, tag, where or folder")
    hits = index.search(
        call,
        arguments.get("query", ""),
        folder=folder,
        tag=arguments.get("tag"),
        where=arguments.get("where"),
        limit=arguments["limit"],
    )
    return {"hits": [{"path": hit.path, "excerpt": hit.excerpt} for hit in hits]}


def backlinks(call: ReadCall, given: Mapping[str, Json]) -> dict[str, Any]:
    path = call.notes.find(given["note"], any_file=True)
    lines = {source: found for source, found in load_graph(call).links_to(path) if source != path}
    hits = []
    for source, data in call.notes.read_many(list(lines)):
        text = read_leniently(source, data)[0].text if isinstance(data, bytes) else ""
        first = lines[source][0]
        line = "" if is_canvas(source) else "".join(text.split("\n", first)[first - 1 : first])
        shown = excerpt(line, [posixpath.splitext(posixpath.basename(path))[0]])
        hits.append({"path": source, "line": first, "count": len(lines[source]), "excerpt": shown})
    return {"path": path, "hits": hits}


def move_note(call: WriteCall, given: Mapping[str, Json]) -> dict[str, Any]:
    from notewright_plugins.packs.relinking.moves import move_notes

    source = call.notes.find(given["note"], any_file=True)
    target = call.subject = _destination(call, source, given["to"].strip())
    move_notes(call, {source: target})
    before = call.notes.before
    relinked = [
        path
        for path, data in call.notes.planned().items()
        if data is not None and data != before.read(source if path == target else path)
    ]
    return {"source": source, "relinked": sorted(relinked)}


def _destination(call: WriteCall, source: str, to: str) -> str:
    if not to:
        raise ValidationError.one("required", "to cannot be blank", field="to")
    home, name = posixpath.split(source)
    extension = posixpath.splitext(name)[1]
    parts = safe_parts(to) if to != "/" else []
    given = call.locate("/".join(parts))
    if not parts or to[-1] in "/\\" or call.notes.kind_of(given) == "folder":
        folder = given
    elif fold(parts[-1]).endswith(fold(extension)):
        folder, name = call.locate("/".join(parts[:-1])), parts[-1]
    elif is_note(parts[-1]) or (not is_note(source) and _EXTENSION.search(parts[-1])):
        raise ValidationError.one("extension", f"to must end in {extension}", field="to")
    else:
        folder = call.locate("/".join(parts[:-1])) if "/" in to.replace("\\", "/") else home
        name = parts[-1] + extension
    located = call.notes.locate(join(folder, name))
    # Locating finds the file itself where only its case or Unicode form is to change.
    return join(folder, name) if located == source and folder == home else located


def suggest_links(call: ReadCall, given: Mapping[str, Json]) -> dict[str, Any]:
    arguments = given
    if not (arguments.keys() & {"note", "text", "tags"}):
        raise ValidationError.one("required", "give note, text or tags", field="note")
    note = call.notes.find_note(arguments["note"]) if "note" in arguments else Note("", "")
    draft = Note(note.path, f"{note.text}\n\n{arguments.get('text', '')}")
    resolver = Resolver(list_files(call.notes).files)
    linked = {resolver.resolve(link.target, note.path) for link in draft.markdown.links}
    # A tag that names a kind of note, such as `fact`, says nothing of its subject.
    kinds = {word for each in call.pack.vocabularies.values() for word in each.always}
    tags = [tag for tag in (*arguments.get("tags", ()), *draft.markdown.tags) if tag not in kinds]
    title = posixpath.basename(note.path).removesuffix(".md")
    query = " ".join([*tags, *_key_words(f"{title} {title} {draft.body}", kinds)])
    hits = [
        hit
        for hit in index.search(call, query, folder=call.base, limit=_CANDIDATES, any_word=True)
        if hit.path not in {note.path, *linked}
        and not call.relative(hit.path).startswith("_")
        and not call.notes.is_template(hit.path)
    ]
    return {
        "hits": [
            {
                "path": hit.path,
                "link": f"[[{resolver.shortest_target(hit.path)}]]",
                "excerpt": hit.excerpt,
            }
            for hit in hits[: arguments["limit"]]
        ]
    }


def _key_words(text: str, ignored: set[str]) -> list[str]:
    words = re.split(r"[\s!-@\[-`{-~]+", fold(re.sub(r"https?://\S+", " ", text)))
    counts = Counter(
        word
        for word in words
        if (len(word) > 2 or not word.isascii()) and word not in COMMON_WORDS | ignored
    )
    return [word for word, _ in counts.most_common(_KEY_WORDS)]


@hookimpl
def notewright_operations() -> Mapping[str, Handler]:
    return {
        "graph.search": Handler.reading(search),
        "graph.backlinks": Handler.reading(backlinks),
        "graph.move_note": Handler.writing(move_note),
        "graph.suggest_links": Handler.reading(suggest_links),
    }
