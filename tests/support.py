"""What many tests need that is not a fixture."""

import ctypes
import json
import sys
from pathlib import Path
from typing import NamedTuple

REPOSITORY = Path(__file__).resolve().parent.parent
NOTEWRIGHT = [sys.executable, "-m", "notewright"]
IS_WINE = sys.platform == "win32" and hasattr(ctypes.windll.ntdll, "wine_get_version")


class Run(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def write_files(folder, files):
    """Writes `{path: text or bytes}` exactly."""
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content.encode() if isinstance(content, str) else content)


def text_of(path):
    """A file's text with its own line ends."""
    return path.read_bytes().decode()


def snapshot(folder):
    """Every file's bytes, and None for every folder, less notewright's own empty one."""
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() if path.is_file() else None
        for path in folder.rglob("*")
        if path.name != ".notewright" and path.parts[-2:] != (".notewright", "lock")
    }
