"""Which vault, backend and restrictions are in force, and which setting chose each."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

from platformdirs import PlatformDirs

from notewright._engine.settings_file import SettingsFile, expand, read_settings_file
from notewright._system.real_path import real_path
from notewright.errors import ConfigError
from notewright.model import Pack
from notewright.model._globs import matches_any

PROJECT_FILE = "notewright.toml"
GIVEN = "given"


class Choice(NamedTuple):
    """A setting's value and its source: `given`, a variable's name, a file's path or `default`."""

    value: str
    source: str


@dataclass(frozen=True)
class Project:
    """A folder with a `notewright.toml`, specs, and the packs generated from them."""

    file: SettingsFile

    @classmethod
    def at(cls, folder: Path, source: str) -> Project:
        path = (folder if folder.name == PROJECT_FILE else folder / PROJECT_FILE).absolute()
        if not path.is_file():
            raise ConfigError(
                f"there is no {PROJECT_FILE} in {folder} ({source})",
                hint="`notewright init` makes a project. An operation's own input called project "
                "is spelled --field-project.",
            )
        return cls(read_settings_file(path, machine=False))

    @classmethod
    def that_generates(cls, packs_folder: Path, known: Sequence[Project] = ()) -> Project | None:
        """One of `known`, or else one above the folder. None for packs that were installed."""
        for project in known:
            if project.packs_folder == packs_folder:
                return project
        for folder in packs_folder.parents:
            with suppress(ConfigError, OSError):
                if (folder / PROJECT_FILE).is_file():
                    project = cls.at(folder, "a generated pack")
                    return project if project.packs_folder == packs_folder else None
        return None

    @property
    def packs_folder(self) -> Path:
        """The real folder of the package that holds the generated packs."""
        return (self.output / self.package).resolve()

    @property
    def folder(self) -> Path:
        return self.file.path.parent

    @property
    def spec(self) -> Path:
        return self.file.folder(self.file.values.get("spec", "spec"))

    @property
    def package(self) -> str:
        return str(self.file.values.get("package", "notewright_packs"))

    @property
    def output(self) -> Path:
        return self.file.folder(self.file.values.get("output", "generated"))


@dataclass(frozen=True)
class Settings:
    """`files` are in order of precedence; the machine's is last."""

    vault: Choice | None
    backend: Choice
    project: Project | None
    files: Sequence[SettingsFile]
    machine: SettingsFile
    state: str | None = None
    #: Whether any project's code may run, as it does in that project's own tests.
    trusts_all: bool = False

    @classmethod
    def load(
        cls,
        vault: str | os.PathLike[str] | None = None,
        backend: str | None = None,
        project: str | os.PathLike[str] | None = None,
    ) -> Settings:
        machine_path = user_folder("config") / "config.toml"
        machine = SettingsFile(machine_path, {})
        if machine_path.exists():
            machine = read_settings_file(machine_path, machine=True)
        named = _first(project, "NOTEWRIGHT_PROJECT")
        chosen = [Project.at(expand(named.value), named.source)] if named else []
        here = Path.cwd()
        nearest = next((f for f in (here, *here.parents) if (f / PROJECT_FILE).is_file()), None)
        if nearest:
            chosen.append(Project.at(nearest, "the working folder"))
        files = [*(each.file for each in chosen), machine]
        vaults = (
            Choice(str(file.folder(file.values["vault"])), str(file.path))
            for file in files
            if "vault" in file.values
        )
        backends = (
            Choice(file.values["backend"], str(file.path))
            for file in files
            if "backend" in file.values
        )
        return cls(
            vault=_absolute(
                _first(vault, "NOTEWRIGHT_VAULT")
                or next(vaults, None)
                or _first(None, "OBSIDIAN_VAULT_PATH", "MZ_VAULT_PATH")
            ),
            backend=_first(backend, "NOTEWRIGHT_BACKEND")
            or next(backends, Choice("file", "default")),
            project=chosen[0] if chosen else None,
            files=files,
            machine=machine,
        )

    @classmethod
    def isolated(cls, vault: Path, state: Path, backend: str = "file", **machine: Any) -> Settings:
        """Settings that ignore this machine's files and variables, for samples and tests."""
        file = SettingsFile(vault / "config.toml", machine)
        return cls(
            Choice(str(vault), GIVEN), Choice(backend, GIVEN), None, [file], file, str(state)
        )

    def vault_for(self, pack: Pack | None) -> Choice | None:
        """None if no vault is set, or if `pack` looks for its own and none was given."""
        is_given = self.vault is not None and self.vault.source == GIVEN
        return None if pack and pack.locate and not is_given else self.vault

    def projects(self, root: Path | None) -> list[Project]:
        """The chosen project, and those bound to the vault at `root` or, for None, to any."""
        chosen = [self.project] if self.project else []
        return chosen + self.bound_projects(root)

    def bound_projects(self, root: Path | None) -> list[Project]:
        """The projects that the machine's file binds to the vault at `root`, or to any vault."""
        projects = []
        for binding in self.machine.values.get("bind", ()):
            bound_root = vault_root(real_path(self.machine.folder(binding["vault"])))
            if root is not None and real_path(root) != bound_root:
                continue
            for folder in binding["projects"]:
                source = f"bound in {self.machine.path}"
                projects.append(Project.at(self.machine.folder(folder), source))
        return projects

    def backend_options(self, name: str) -> Mapping[str, Any]:
        options: Mapping[str, Any] = self.machine.values.get("backends", {}).get(name, {})
        return options

    def defaults(self, pack: str, operation: str) -> dict[str, Any]:
        saved: dict[str, Any] = {}
        for file in reversed(self.files):
            by_operation = file.values.get("defaults", {}).get(pack, {})
            saved |= by_operation.get(operation.replace("_", "-")) or by_operation.get(
                operation, {}
            )
        return saved

    def is_exempt(self, gate: str, rule: str, path: str) -> bool:
        return any(
            each["gate"] == gate
            and each.get("rule", rule) == rule
            and matches_any(path, [each.get("folder", "**")])
            for each in self.machine.values.get("exempt", ())
        )

    @property
    def trust_file(self) -> Path:
        """Where this machine lists the projects whose code may run."""
        return self.machine.path.with_name("trusted.json")

    @property
    def state_folder(self) -> Path:
        moved = self.state or os.environ.get("NOTEWRIGHT_STATE_DIR")
        return expand(moved).absolute() if moved else user_folder("state")


@dataclass(frozen=True)
class Restrictions:
    """What any of the settings files forbids. No layer can lift another's restriction."""

    files: Sequence[SettingsFile]

    def why_read_only(self) -> str | None:
        return next((f"{file.path} sets read_only" for file in self._with("read_only")), None)

    def why_not_writable(self, path: str) -> str | None:
        for file in self.files:
            if "writable" in file.values and not matches_any(path, file.values["writable"]):
                return f"{file.path} allows writing only to {file.values['writable']}"
        return None

    @property
    def require_token(self) -> bool:
        return any(self._with("require_token"))

    def _with(self, switch: str) -> Iterable[SettingsFile]:
        return (file for file in self.files if file.values.get(switch))


def vault_root(folder: Path) -> Path:
    """The nearest folder with `.obsidian/` at or above `folder`, else `folder`."""
    marked = (each for each in (folder, *folder.parents) if os.path.isdir(each / ".obsidian"))
    return next(marked, folder)


def _first(given: str | os.PathLike[str] | None, *variables: str) -> Choice | None:
    if given is not None:
        if not os.fspath(given).strip():
            raise ConfigError("an empty vault, backend or project was given")
        return Choice(os.fspath(given), GIVEN)
    values = (Choice(os.environ.get(name, "").strip(), name) for name in variables)
    return next((choice for choice in values if choice.value), None)


def _absolute(folder: Choice | None) -> Choice | None:
    """So that an open vault stays where it is when the program changes its working folder."""
    return folder and Choice(str(expand(folder.value).absolute()), folder.source)


def user_folder(kind: Literal["config", "state"]) -> Path:
    """Where this system keeps such files of ours."""
    if sys.platform == "win32":
        # Release 0.1.0 went by this variable, which platformdirs passes over.
        named = os.environ.get("LOCALAPPDATA", "")
    else:
        named = os.environ.get(f"XDG_{kind.upper()}_HOME", "")
    if os.path.isabs(named):
        return Path(named, "notewright")
    folders = PlatformDirs("notewright", appauthor=False)
    return folders.user_config_path if kind == "config" else folders.user_state_path
