"""The folders that a project's instructions mark as read-only."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from notewright.host import vault_root
from notewright.markdown import fold
from notewright_plugins.packs.brain.detection import Instructions

_VERB = r"(?:write|edit|modify|change|touch|create|delete)"
_PARTICIPLE = r"(?:written|edited|modified|changed|touched)"
_WORDING = re.compile(
    rf"(?<![\w/-])(?:(?P<state>read[- ]?only|(?:somente|apenas) leitura|off[- ]limits"
    rf"|(?:must|should|may) (?:not|never) be {_PARTICIPLE})"
    rf"|(?:do not|don['’]t|never|must not|não|nunca) (?:{_VERB}|edite|escreva|modifique))"
    r"(?![\w/-])",
    re.IGNORECASE,
)
_PATH = re.compile(r"""`([^`\n]++)`|"([^"\n]++)"|(?<![^\s(*|,])([^\s`"()*|,/]*+/[^\s`"()|,;]*+)""")
# What may stand between a wording and the paths that it is about.
_FILLER = re.compile(
    rf"{_VERB}|an?|all|and|any|anything|are|as|directory|directories|files?|folders?|following|here"
    r"|in|inside|into|is|it|marked|or|paths?|strictly|the|there|these|this|to|under|which|é|em|são"
)
_SENTENCE_END = re.compile(r";|[.!?](?:\s|$)")
_NEGATION = re.compile(r"\b(?:not|no longer|except|não)\b|n['’]t\b", re.IGNORECASE)
_LIST_ITEM = re.compile(r"\s*(?:[-*+]|\d+[.)])\s")
_LONGEST_LINE = 2000


def why_read_only(instructions: Instructions, project: Path, path: Path) -> str | None:
    """A bare name counts from the instructions' folder, and from the project's up to the root."""
    top = _top_of(project)
    anchors = [each for each in (project, *project.parents) if each.is_relative_to(top)]
    folded = Path(fold(str(path)))
    for mark in marked_paths(instructions.text):
        places = [instructions.resolve(mark)]
        if not mark.startswith(("./", "../")):
            places += (anchor / mark.lstrip("/") for anchor in anchors)
        if any(folded.is_relative_to(fold(str(place))) for place in places):
            return f"{instructions.path} marks {mark} as read-only"
    return None


def _top_of(project: Path) -> Path:
    """The vault's root. One that the app has never opened is known only by its name."""
    root = vault_root(project)
    if (root / ".obsidian").is_dir():
        return root
    named = (each for each in project.parents if "obsidian" in each.name.lower())
    return next(named, root)


def marked_paths(text: str) -> Iterator[str]:
    """The paths that `text` calls read-only, in a sentence or in a list under such words."""
    is_in_marked_list = False
    for line in _lines(text):
        paths = [found for found in _PATH.finditer(line) if _spelling(found)]
        wordings = list(_WORDING.finditer(line))
        for wording in wordings:
            yield from map(_spelling, _subjects(line, wording, paths))
        if is_in_marked_list and _LIST_ITEM.match(line):
            yield from map(_spelling, paths[:1])
        else:
            introduces = line.startswith("#") or line.rstrip("* ").endswith(":")
            is_plain = bool(wordings) and not _NEGATION.search(_WORDING.sub("", line))
            is_in_marked_list = introduces and is_plain and not paths


def _lines(text: str) -> Iterator[str]:
    """Those that are not blank. A very long one comes in pieces, which bounds the work."""
    for line in text.splitlines():
        for start in range(0, len(line.strip()), _LONGEST_LINE):
            yield line[start : start + _LONGEST_LINE]


def _spelling(path: re.Match[str]) -> str:
    spelled = (path[1] or path[2] or path[3]).strip().rstrip("*.:")
    return spelled if spelled.strip("/") else ""


def _is_filler(gap: str) -> bool:
    return all(map(_FILLER.fullmatch, re.findall(r"\w+", gap.lower())))


def _subjects(
    line: str, wording: re.Match[str], paths: Sequence[re.Match[str]]
) -> list[re.Match[str]]:
    """Those of the line's `paths` that `wording` is about."""
    following = _following(line, wording, paths)
    rest = _SENTENCE_END.split(line[wording.end() :])[0]
    if following and (not wording["state"] or rest.lstrip("* ").startswith(":")):
        return following
    if not (wording["state"] or _is_filler(rest)):
        return []  # such as "never edit generated files"
    before = [each for each in paths if each.end() <= wording.start()]
    preceding = _preceding(line, wording, before)
    if preceding or following:
        return preceding or following
    # As in "- `Notes/`: my own notes, read-only".
    is_entry = len(paths) == len(before) == 1 and not re.search(r"\w", line[: before[0].start()])
    is_plain = wording["state"] and not _NEGATION.search(line[: wording.start()])
    return before if is_entry and is_plain else []


def _following(
    line: str, wording: re.Match[str], paths: Sequence[re.Match[str]]
) -> list[re.Match[str]]:
    """The run of paths right after `wording`, within its sentence."""
    following = []
    position = wording.end()
    for path in paths:
        if path.start() < wording.end():
            continue
        ends_sentence = _SENTENCE_END.search(line[max(position - 1, 0) : path.start()])
        if ends_sentence or not _is_filler(line[position : path.start()]):
            break
        following.append(path)
        position = path.end()
    return following


def _preceding(
    line: str, wording: re.Match[str], before: list[re.Match[str]]
) -> list[re.Match[str]]:
    """The run of paths right before `wording`."""
    if not before:
        return []
    gap = line[before[-1].end() : wording.start()]
    if not _is_filler(gap):
        return []
    words = set(re.findall(r"\w+", gap.lower()))
    ends_sentence = _SENTENCE_END.search(line, before[-1].end() - 1, wording.start())
    if ends_sentence and wording["state"] and not words & {"it", "this", "these"}:
        return []
    found = before[-1:]
    if "is" in words:  # the sentence is about one path
        return found
    for path in reversed(before[:-1]):
        if not re.fullmatch(r"[\s,*]*+(?:and|or)?[\s*]*", line[path.end() : found[0].start()]):
            break
        found.insert(0, path)
    return found
