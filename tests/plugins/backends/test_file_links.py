"""Where the file backend says that a symbolic link leads."""

import os

import pytest

from notewright import ProtectedError
from notewright_plugins.backends.file import FileBackend
from support import write_files

pytestmark = pytest.mark.posix


@pytest.fixture
def root(tmp_path, monkeypatch):
    """A vault whose folders also open in the other case. Only macOS needs no stand-in for that."""
    root = tmp_path.resolve() / "vault"
    write_files(root, {"notes/a.md": "one\n"})
    twins = set()
    for folder in (root, root / "notes"):
        twin = folder.with_name(folder.name.upper())
        if not twin.exists():
            twin.symlink_to(folder)
            twins.add(twin.name)
    lstat, listdir = os.lstat, os.listdir

    def lstat_through_twins(path, **options):
        look = os.stat if os.path.basename(path) in twins else lstat
        return look(path, **options)

    monkeypatch.setattr(os, "lstat", lstat_through_twins)
    monkeypatch.setattr(os, "listdir", lambda folder: sorted(set(listdir(folder)) - twins))
    return root


@pytest.mark.parametrize("typed", ["vault/notes", "vault/NOTES", "VAULT/notes"])
def test_a_link_leads_to_the_name_that_the_disk_lists(root, typed):
    (root / "link").symlink_to(root.parent / typed)
    assert FileBackend(root, {}).follow("link") == "notes"


@pytest.mark.parametrize("target", ["..", "../elsewhere", "link"])
def test_a_link_out_of_the_vault_or_to_itself_is_refused(root, target):
    (root / "link").symlink_to(target)
    with pytest.raises(ProtectedError, match="nothing in the vault"):
        FileBackend(root, {}).follow("link")
