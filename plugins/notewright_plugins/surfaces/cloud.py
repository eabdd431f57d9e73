"""A surface's notes that a listing misses, because iCloud has left only a stub of each."""

from __future__ import annotations

from typing import TYPE_CHECKING

from notewright._storage.cloud import not_downloaded, stubbed_files
from notewright.model import fixed_folder, match_path

if TYPE_CHECKING:
    from notewright._engine.call import Call
    from notewright.model import Surface


def warn_of_stubs(call: Call, surface: Surface) -> None:
    """Name each such note, as one that cannot be read is named."""
    folders = {call.locate(fixed_folder(template)) for template in surface.paths}
    for folder in sorted(folders):
        for path in sorted(stubbed_files(call.plan, folder)):
            if match_path(surface, call.relative(path)) is not None:
                call.warn(not_downloaded(path).message)
