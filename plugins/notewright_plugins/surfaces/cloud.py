"""A surface's notes that a listing misses, because iCloud has left only a stub of each."""

from __future__ import annotations

from notewright.errors import NotewrightError
from notewright.model import Surface, fixed_folder, match_path
from notewright.plugin import ReadCall


def warn_of_stubs(call: ReadCall, surface: Surface) -> None:
    """Name each such note, as one that cannot be read is named."""
    folders = {call.locate(fixed_folder(template)) for template in surface.paths}
    for folder in sorted(folders):
        for path in sorted(call.notes.stubbed(folder)):
            if match_path(surface, call.relative(path)) is not None:
                try:
                    call.notes.note(path, download=False)
                except NotewrightError as error:
                    call.warn(error.code, error.message)
