"""Notes whose text is still in a cloud. A call that does not name one must not fetch it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from notewright.errors import NotewrightError, UnreadableError
from notewright.markdown._note import Note

if TYPE_CHECKING:
    from notewright._storage.view import View

_STUB_ENDING = ".icloud"


def not_downloaded(path: str) -> NotewrightError:
    """What reading in bulk gives in place of such a note."""
    return UnreadableError.one(
        "placeholder",
        "is in the cloud and has not been downloaded",
        path=path,
        hint="Open it once on this device, then try again.",
    )


def has_stub(view: View, path: str) -> bool:
    """Older iCloud keeps `.Note.md.icloud` in place of `Note.md`."""
    folder, _, name = path.rpartition("/")
    return bool(view.entries_named(folder, f".{name}{_STUB_ENDING}"))


def stubbed_files(view: View, folder: str = "") -> list[str]:
    """The files under `folder` that `view.walk` misses, because a stub stands in for each."""
    prefix = f"{folder}/" if folder else ""
    paths = []
    for name, kind in view.list_folder(folder):
        if name.startswith("."):
            missing = name[1:].removesuffix(_STUB_ENDING)
            if name.endswith(_STUB_ENDING) and not view.entries_named(folder, missing):
                paths.append(prefix + missing)
        elif kind == "folder":
            paths += stubbed_files(view, prefix + name)
    return paths


def downloaded_note(view: View, path: str) -> Note | None:
    """Like `view.note`, but a note that would have to be fetched is `unreadable`."""
    if path not in view.planned() and view.stored.backend.undownloaded([path]):
        raise not_downloaded(path)
    return view.note(path)
