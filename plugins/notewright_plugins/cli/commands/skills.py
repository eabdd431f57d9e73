"""`notewright skills`: installing each pack's skill where an agent looks for skills."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

import click

from notewright.errors import ConfigError
from notewright.host import expand
from notewright.plugin import hookimpl
from notewright.results import Notice, ReadResult
from notewright_plugins.cli.session import Session, shared_options

_SKILL = "SKILL.md"
_FILES = ("reference.md", _SKILL)  # the skill last, so that its link works once it is there
_RECORD = ".installed.json"


@dataclass(frozen=True)
class Installed:
    """What became of one pack's skill. `kept` are the files that a person changed or wrote."""

    pack: str
    path: str
    action: Literal["created", "updated", "unchanged", "kept"]
    kept: list[str]


def install(pack: str, files: Mapping[str, bytes], folder: Path) -> Installed:
    """Replaces only a file that is still as an earlier run left it."""
    if os.path.lexists(folder) and not folder.is_dir():
        return Installed(pack, str(folder), "kept", [str(folder)])
    record = _recorded(folder / _RECORD)
    wanted = {name: _digest(data) for name, data in files.items()}
    found = {name: _digest_at(folder / name) for name in files}
    ours = [name for name in files if found[name] in (None, wanted[name], record.get(name))]
    kept = [str(folder / name) for name in files if name not in ours]
    if _SKILL not in ours and _SKILL not in record:  # someone else's skill of the same name
        return Installed(pack, str(folder), "kept", kept)
    stale = [name for name in ours if found[name] != wanted[name]]
    folder.mkdir(parents=True, exist_ok=True)
    for name in stale:
        _replace(folder / name, files[name])
    new_record = record | {name: wanted[name] for name in ours}
    if new_record != record:
        text = json.dumps(new_record, indent=2) + "\n"
        _replace(folder / _RECORD, text.encode())
    if found[_SKILL] is None:
        return Installed(pack, str(folder), "created", kept)
    if kept:
        return Installed(pack, str(folder), "kept", kept)
    return Installed(pack, str(folder), "updated" if stale else "unchanged", kept)


def _digest(data: bytes) -> str:
    """Line ends are left out, since git changes them where no person did."""
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()


def _digest_at(path: Path) -> str | None:
    if path.is_symlink() or path.is_dir():
        return "not a file of ours"
    return _digest(path.read_bytes()) if path.exists() else None


def _recorded(path: Path) -> dict[str, object]:
    try:
        record = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    return record if isinstance(record, dict) else {}


def _replace(path: Path, data: bytes) -> None:
    """In one step: a file left half written would pass for a person's edit ever after."""
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        draft.write_bytes(data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _skill_files(session: Session, pack: str) -> dict[str, bytes]:
    source = session.host.packs[pack].folder or Path()
    try:
        return {name: (source / name).read_bytes() for name in _FILES}
    except OSError as error:
        message = f"cannot read {error.filename}: {error.strerror}"
        raise ConfigError(message, hint="Run `notewright generate`.") from None


@click.command(params=shared_options())
@click.argument("folder", metavar="DIR", type=click.Path())
@click.option("--pack", "names", multiple=True, metavar="NAME", help="Only this pack; repeatable.")
@click.pass_context
def skills(context: click.Context, folder: str, names: tuple[str, ...]) -> None:
    """Install each pack's skill for an agent.

    DIR is where the agent looks: ~/.claude/skills for Claude Code, ~/.agents/skills for Codex.
    Run it again after an upgrade. A file that you changed or wrote is never overwritten.
    """
    session = Session.of(context)
    target = expand(folder)
    if not folder.strip() or (target.exists() and not target.is_dir()):
        raise ConfigError(f"{folder!r} is not a folder")
    # All are read first, so that a pack that cannot be read leaves nothing half installed.
    sources = {name: _skill_files(session, name) for name in names or session.host.packs}
    done = []
    warnings: list[Notice] = []
    for name, files in sources.items():
        installed = install(name, files, target / f"notewright-{name}")
        done.append(installed)
        warnings += map(_kept_warning, installed.kept)
    result = ReadResult({"skills": [asdict(each) for each in done]}, tuple(warnings))
    session.show(result, lambda _: "\n".join(f"{each.action} {each.path}" for each in done))


def _kept_warning(path: str) -> Notice:
    message = f"{path} is not as notewright left it, and was kept; move it away to get the new one"
    return Notice("exists", message)


@hookimpl
def notewright_commands() -> Mapping[str, click.Command]:
    """Offer this command."""
    return {"skills": skills}
