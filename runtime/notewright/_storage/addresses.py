"""Finding the note that a caller names by path or, as in a wikilink, by name."""

from __future__ import annotations

from typing import TYPE_CHECKING

from notewright.errors import AmbiguousError, Fault, NotFoundError, nearest
from notewright.markdown._names import fold
from notewright.model._vault_paths import is_note, join, safe_parts

if TYPE_CHECKING:
    from notewright._engine.call import Call
    from notewright.markdown._note import Note

_MOST_NAMES_COMPARED = 20_000


def find_path(call: Call, address: str, *, any_file: bool = False) -> str:
    """A path is taken from the call's folder, then from the root. `any_file` allows attachments."""
    name = address.strip()
    if name.startswith("[[") and name.endswith("]]"):
        name = name[2:-2].partition("|")[0].partition("#")[0].strip()
    is_path = "/" in name or "\\" in name or is_note(name) or name.startswith(".")
    name = "/".join(safe_parts(name))
    spellings = [name] if is_note(name) else [f"{name}.md", *([name] if any_file else [])]
    for path in dict.fromkeys(join(base, each) for base in (call.base, "") for each in spellings):
        located = call.plan.locate(path)
        if (
            is_path
            and call.plan.kind_of(located) != "folder"
            and call.plan.read(located) is not None
        ):
            return located
    endings = tuple(f"/{fold(each)}" for each in spellings)
    candidates = call.plan.resolver.candidates(name, "") if name else []
    found = [path for path in candidates if f"/{fold(path)}".endswith(endings)]
    if len(found) > 1:
        raise AmbiguousError(
            f"{len(found)} notes are called {name!r}: {', '.join(found[:10])}",
            hint="Give the path.",
            details=[Fault("candidate", "has this name", path=path) for path in found],
        )
    if found:
        return found[0]
    # A cloud placeholder or a symbolic link is in no listing.
    located = call.locate(spellings[0])
    if call.plan.read(located) is not None:
        return located
    if name and call.plan.kind_of(other := call.plan.locate(name)) == "file":
        raise NotFoundError(f"{other} is not a Markdown note")
    paths = {p.rpartition("/")[2]: p for p in call.plan.walk()[:_MOST_NAMES_COMPARED]}
    close = [paths[each] for each in nearest(spellings[0].rpartition("/")[2], paths, 3)]
    raise NotFoundError(
        f"there is no note {address!r}", hint=f"Nearest: {', '.join(close)}" if close else ""
    )


def find_note(call: Call, address: str) -> Note:
    note = call.plan.note(find_path(call, address))
    if note is None:
        raise NotFoundError(f"there is no note {address!r}")
    return note


def free_path(call: Call, path: str, suffix: str = "-{n}", *, hidden: bool = False) -> str:
    """`path` (from the root) if nothing is there, else the first free `-2`, `-3`, ..."""
    folder, _, name = path.rpartition("/")
    stem, dot, extension = name.rpartition(".") if "." in name else (name, "", "")
    number, candidate = 1, name
    while True:
        located = call.plan.locate(join(folder, candidate), hidden=hidden)
        if call.plan.kind_of(located) is None and call.plan.read(located) is None:
            return located
        number += 1
        candidate = f"{stem}{suffix.replace('{n}', str(number))}{dot}{extension}"
