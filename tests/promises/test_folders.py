"""Where settings and history are kept. If one of these moves, users lose what they stored."""

import os
import sys
from pathlib import Path

import pytest
from platformdirs.macos import MacOS
from platformdirs.unix import Unix
from platformdirs.windows import Windows

from notewright._engine.site import Site
from notewright.host import Settings
from notewright.plugin import Plugins

POSIX_KEYS = {"/vaults/My Notes": "a864bec8f78ea307", "/vaults/Été": "9c0eb62b70832e2f"}
WINDOWS_KEYS = {r"C:\Vaults\My Notes": "7b9c31a8b42b7cb1", r"C:\Vaults\Été": "2e0d670337d19ac6"}
KEYS = WINDOWS_KEYS if os.name == "nt" else POSIX_KEYS


@pytest.mark.parametrize(("root", "key"), KEYS.items())
def test_a_vaults_journal(root, key, tmp_path):
    site = Site(Path(root), Settings.load(root), Plugins(), typed=Path(root))
    assert site.journal.path == tmp_path / "state/vaults" / key / "journal.sqlite"
    site.close()


FOLDERS_OF = {"linux": Unix, "darwin": MacOS, "win32": Windows}
XDG = {"XDG_CONFIG_HOME": "c", "XDG_STATE_HOME": "s"}


@pytest.mark.parametrize(
    ("system", "variables", "config", "state"),
    [
        ("linux", {}, ".config", ".local/state"),
        ("linux", XDG, "c", "s"),
        ("darwin", {}, "Library/Application Support", "Library/Application Support"),
        ("darwin", XDG, "c", "s"),
        ("win32", XDG | {"LOCALAPPDATA": "Local", "APPDATA": "Roaming"}, "Local", "Local"),
    ],
)
def test_a_users_settings_and_state(system, variables, config, state, monkeypatch):
    home = Path.home()
    for name in (*XDG, "LOCALAPPDATA", "NOTEWRIGHT_STATE_DIR"):
        monkeypatch.delenv(name, raising=False)
    for name, folder in variables.items():
        monkeypatch.setenv(name, str(home / folder))
    with monkeypatch.context() as elsewhere:
        elsewhere.setattr(sys, "platform", system)
        elsewhere.setattr("notewright._engine.settings.PlatformDirs", FOLDERS_OF[system])
        settings = Settings.load()
        folders = (settings.machine.path, settings.state_folder)
    assert folders == (home / config / "notewright/config.toml", home / state / "notewright")
