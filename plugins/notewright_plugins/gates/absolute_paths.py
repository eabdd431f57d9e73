"""The `absolute_paths` gate: a path that names one machine's folders breaks on the next."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from notewright.model import Json
from notewright.plugin import Draft, Finding, Gate, hookimpl
from notewright_plugins.gates.patterns import search, span_at

_STARTS_PATH = r"(?<![\w./\\~:}>)\]%$-])"
_REST = r"""(?:[/\\]++(?P<rest>[^\s"'`<>|()\[\],;]*+)|(?![\w@+~-]|\.\w| [\w-]{1,40}+/))"""


def _repository_root() -> Path | None:
    """Of the repository that holds the working folder, unless that is the whole disk."""
    try:
        here = Path.cwd()
    except OSError:
        return None
    for folder in (here, *here.parents):
        if os.path.exists(folder / ".git"):
            return None if folder == folder.parent else folder
    return None


def _repository_spellings() -> list[str]:
    """The ways to write the repository's root, the longest first."""
    root = _repository_root()
    if root is None:
        return []
    spellings = {str(root), root.as_posix()}
    # The shell's own name for the folder may lead through a symlink.
    shell = Path(os.environ.get("PWD") or root)
    for folder in (shell, *shell.parents):
        if folder.is_absolute() and os.path.realpath(folder) == str(root):
            spellings |= {str(folder), folder.as_posix()}
    home = Path(os.path.realpath(os.path.expanduser("~")))
    if home in root.parents:
        spellings.add(f"~/{root.relative_to(home).as_posix()}")
    return sorted(spellings, key=len, reverse=True)


def _inside(text: str) -> Iterator[Finding]:
    roots = "|".join(re.escape(root) for root in _repository_spellings() if root in text)
    if not roots:
        return
    for found in re.finditer(f"{_STARTS_PATH}(?:{roots}){_REST}", text):
        rest = found["rest"]
        if rest is None:
            relative = "."
        elif ".." in re.split(r"[/\\]", rest):
            continue
        elif rest.strip("."):
            relative = rest
        else:
            relative = f"./{rest}"  # a full stop after the root's slash ends the sentence
        message = "a path inside the repository was made relative"
        yield Finding("inside", message, "", *found.span(), "rewrite", relative)


class AbsolutePaths(Gate):
    """Makes a path inside the working repository relative, and warns of any other."""

    def check(self, draft: Draft) -> Iterable[Finding]:
        if "/" not in draft.text and "\\" not in draft.text:
            return
        inside = list(_inside(draft.text))
        yield from inside
        rewritten = [(finding.start, finding.end) for finding in inside]
        for rule, start, end in search("absolute_paths", draft.text):
            if not span_at(rewritten, start):
                path = draft.text[start:end].rstrip(".:")
                message = f"{path} is {rule.what}, which may not exist on another machine"
                remedy = "say how to find the place instead"
                yield Finding(rule.name, message, remedy, start, start + len(path), "warn")

    def offending_body(self, options: Mapping[str, Json]) -> str:
        # Generated tests cannot know where the repository is, so this one draws the warning.
        return "- The settings are in /home/someone/settings.toml\n"


@hookimpl
def notewright_gates() -> Mapping[str, Gate]:
    """Offer this module's gate."""
    return {"absolute_paths": AbsolutePaths()}
