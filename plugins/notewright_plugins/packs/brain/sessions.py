"""Looking back over a brain: recall, and the sync at the end of a session."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from notewright.errors import NotewrightError
from notewright.markdown import Note, slug, wikilink
from notewright.model import FILTERS, Json, as_list, as_text, note_fields, same_name
from notewright.plugin import ReadCall, WriteCall
from notewright_plugins.packs.brain import place
from notewright_plugins.packs.brain.index import stamped

# Other nested tags sort notes by project or state, and `brain-` tags by kind.
_TOPIC_TAG = re.compile(r"topic/.+|(?!brain(?:-|$))[^/]+", re.IGNORECASE)


def recall(call: ReadCall, given: Mapping[str, Json]) -> dict[str, Any]:
    from notewright_plugins.indexes import search

    brain, limit = call.locate(place.FOLDER), given["limit"]
    in_brain = given["scope"] == "brain"
    if in_brain:
        lists = call.notes.walk(call.locate(call.options["lists"]))
        passed_over = {place.required_index(call).path, *lists}
    else:
        passed_over = set(call.notes.walk(brain))
    found = search(
        call,
        given["query"],
        folder=brain if in_brain else call.base,
        limit=limit + len(passed_over),
        any_word=True,
    )
    hits = []
    for hit in [each for each in found if each.path not in passed_over][:limit]:
        hits.append({"path": hit.path, "excerpt": hit.excerpt})
        if in_brain and (note := _readable(call, hit.path)):
            hits[-1]["body"] = note.body
            if successor := note.properties_or_empty.get("superseded_by"):
                hits[-1]["superseded_by"] = as_text(successor)
    return {"hits": hits}


def sync(call: WriteCall, given: Mapping[str, Json]) -> dict[str, Any]:
    from notewright_plugins.features.lists import make_room
    from notewright_plugins.surfaces.kin import surface_paths

    index = place.required_index(call)
    surface, today = call.pack.surfaces["session"], call.template_values["today"]

    def sessions() -> list[Note]:
        paths = surface_paths(call, surface)
        # A busy day's sessions all count as recent.
        chosen = paths[-call.options["recent"] :] + [p for p in paths if f"/{today}-" in p]
        return [note for path in sorted(set(chosen)) if (note := _readable(call, path))]

    if given.get("summary", "").strip():
        _append_summary(call, index, [note for note in sessions() if f"/{today}-" in note.path])
    recent = sessions()
    topics = surface_paths(call, call.pack.surfaces["topic"])
    known = _names_of(call, topics)
    for note in (each for each in recent if f"/{today}-" in each.path):
        call.plan.put(note, surface=surface)  # which lists it, if it was written by hand
        for path in {known[name] for name in _topics_of(call, note, topics) if name in known}:
            if topic := _readable(call, path):
                call.plan.put(stamped(call, topic))
    call.plan.put(stamped(call, index))
    make_room(call, index.path)
    call.subject = call.subject or index.path
    counts = Counter(name for note in recent for name in _topics_of(call, note, topics))
    return {
        "synthesize": [
            {"topic": name, "sessions": count}
            for name, count in sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))
            if count >= call.options["recurring"] and name not in known
        ],
        "read": len(recent) + 1,
    }


def _append_summary(call: WriteCall, index: Note, todays: list[Note]) -> None:
    title, summary = call.given.get("title"), call.given["summary"]
    titles = {
        note.path: note_fields(call.pack.surfaces["session"], call.relative(note.path), note)[
            "title"
        ]
        for note in todays
    }
    if title:
        active = next((note for note in todays if same_name(titles[note.path], title)), None)
    else:  # the index lists the newest first
        listed = (call.notes.resolve(link.target, index.path) for link in index.markdown.body_links)
        path = next((path for path in listed if path in titles), None)
        active = next(
            (note for note in todays if note.path == path), todays[-1] if todays else None
        )
        title = titles[active.path] if active else call.options["untitled"]
    quoted = f"\n{FILTERS['quote'](summary)}\n"
    if active and quoted in active.body.replace("\r\n", "\n"):
        call.subject = active.path
    else:
        call.subject = call.vault.run(
            call.pack, "write_session", {"title": title, "summary": summary}
        ).path


def _topics_of(call: WriteCall, note: Note, topics: list[str]) -> set[str]:
    """Its `topics`, its tags, and its links to topics or to notes yet to be written."""
    listed = as_list(note.properties_or_empty.get("topics"))
    names = [link.target if (link := wikilink(each)) else as_text(each) for each in listed if each]
    names += filter(_TOPIC_TAG.fullmatch, note.markdown.tags)
    names += (
        link.target
        for link in note.markdown.body_links
        if call.notes.resolve(link.target, note.path) in (None, *topics)
    )
    return {slug(name.rpartition("/")[2].removesuffix(".md")) for name in names}


def _names_of(call: WriteCall, topics: list[str]) -> dict[str, str]:
    def names(path: str) -> Iterator[str]:
        yield path.rpartition("/")[2][:-3]
        if note := _readable(call, path):
            yield from note.markdown.aliases

    return {slug(name): path for path in topics for name in names(path)}


def _readable(call: ReadCall, path: str) -> Note | None:
    with suppress(NotewrightError):
        return call.notes.note(path)
    call.warn("unread", f"{path} cannot be read, and was passed over")
    return None
