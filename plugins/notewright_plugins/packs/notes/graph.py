"""Searching a vault, and following and keeping its links."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

from notewright._engine.call import Call
from notewright._storage.addresses import find_note, find_path
from notewright.errors import NotFoundError, ValidationError
from notewright.markdown import Note, Resolver, fold
from notewright.model import is_note, join, safe_parts
from notewright.plugin import hookimpl
from notewright_plugins import indexes as index
from notewright_plugins.indexes.canvas import is_canvas
from notewright_plugins.indexes.graph import load_graph, read_leniently
from notewright_plugins.indexes.listing import list_files
from notewright_plugins.indexes.query import COMMON_WORDS, excerpt

_KEY_WORDS = 24
_CANDIDATES = 50
_EXTENSION = re.compile(r"\.[A-Za-z][A-Za-z0-9]{2,3}$")


def search(call: Call) -> dict[str, Any]:
    arguments = call.arguments
    folder = call.locate(arguments.get("folder", "").strip("/"))
    if folder and call.plan.kind_of(folder) != "folder":
        raise NotFoundError(f"there is no folder {folder}")
    if not (folder or any(arguments.get(name) for name in ("query", "tag", "where"))):
        call.warn("there is nothing to search for: give query, tag, where or folder")
    hits = index.search(
        call,
        arguments.get("query", ""),
        folder=folder,
        tag=arguments.get("tag"),
        where=arguments.get("where"),
        limit=arguments["limit"],
    )
    return {"hits": [{"path": hit.path, "excerpt": hit.excerpt} for hit in hits]}


def backlinks(call: Call) -> dict[str, Any]:
    path = find_path(call, call.arguments["note"], any_file=True)
    lines = {source: found for source, found in load_graph(call).links_to(path) if source != path}
    hits = []
    for source, data in call.plan.read_many(list(lines)):
        text = read_leniently(source, data)[0].text if isinstance(data, bytes) else ""
        first = lines[source][0]
        line = "" if is_canvas(source) else "".join(text.split("\n", first)[first - 1 : first])
        shown = excerpt(line, [posixpath.splitext(posixpath.basename(path))[0]])
        hits.append({"path": source, "line": first, "count": len(lines[source]), "excerpt": shown})
    return {"path": path, "hits": hits}


def move_note(call: Call) -> dict[str, Any]:
    source = find_path(call, call.arguments["note"], any_file=True)
    target = call.subject = _destination(call, source, call.arguments["to"].strip())
    move_notes(call, {source: target})
    relinked = [change.path for change in call.plan.changes() if change.before != change.after]
    return {"source": source, "relinked": sorted(relinked)}


def move_notes(call: Call, moves: Mapping[str, str]) -> None:
    """Registered too, for callers that reach plugins only by name."""
    from notewright_plugins.packs.relinking import moves as relink

    relink.move_notes(call, moves)


def _destination(call: Call, source: str, to: str) -> str:
    if not to:
        raise ValidationError.one("required", "to cannot be blank", field="to")
    home, name = posixpath.split(source)
    extension = posixpath.splitext(name)[1]
    parts = safe_parts(to) if to != "/" else []
    given = call.locate("/".join(parts))
    if not parts or to[-1] in "/\\" or call.plan.kind_of(given) == "folder":
        folder = given
    elif fold(parts[-1]).endswith(fold(extension)):
        folder, name = call.locate("/".join(parts[:-1])), parts[-1]
    elif is_note(parts[-1]) or (not is_note(source) and _EXTENSION.search(parts[-1])):
        raise ValidationError.one("extension", f"to must end in {extension}", field="to")
    else:
        folder = call.locate("/".join(parts[:-1])) if "/" in to.replace("\\", "/") else home
        name = parts[-1] + extension
    located = call.plan.locate(join(folder, name))
    # Locating finds the file itself where only its case or Unicode form is to change.
    return join(folder, name) if located == source and folder == home else located


def suggest_links(call: Call) -> dict[str, Any]:
    arguments = call.arguments
    if not (arguments.keys() & {"note", "text", "tags"}):
        raise ValidationError.one("required", "give note, text or tags", field="note")
    note = find_note(call, arguments["note"]) if "note" in arguments else Note("", "")
    draft = Note(note.path, f"{note.text}\n\n{arguments.get('text', '')}")
    resolver = Resolver(list_files(call.plan).files)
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
        and not call.plan.stored.is_template(hit.path)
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
def notewright_handlers() -> Mapping[str, Any]:
    return {
        "graph.search": search,
        "graph.backlinks": backlinks,
        "graph.move_note": move_note,
        "graph.move_notes": move_notes,
        "graph.suggest_links": suggest_links,
    }
