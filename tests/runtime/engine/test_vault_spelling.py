"""On a disk that ignores case or Unicode form, every spelling of a vault is the same vault."""

import hashlib
import os
import unicodedata

import pytest

from notewright import ConflictError, ValidationError, Vault
from notewright._system.real_path import real_path
from sample_specs import BOOK
from support import text_of, write_files

NOTES = "Carnet Été"
DECOMPOSED = unicodedata.normalize("NFD", NOTES)


@pytest.fixture
def respell(monkeypatch):
    """`respell(folder, name)` is the folder under another name that the disk takes for its own.

    Where the disk tells the two apart, a stand-in behaves as macOS does: the other name opens the
    folder, is not listed, and is not seen to be a link.
    """
    disguised = set()
    lstat, listdir = os.lstat, os.listdir

    def lstat_through(path, **options):
        return (os.stat if str(path) in disguised else lstat)(path, **options)

    def list_undisguised(folder):
        return [name for name in listdir(folder) if os.path.join(folder, name) not in disguised]

    def other_spelling(folder, name):
        for spelling in (name, name.swapcase()):
            other = folder.with_name(spelling)
            if other.exists():
                continue
            if os.name == "nt":
                pytest.skip("Windows tells Unicode forms apart")
            other.symlink_to(folder)
            disguised.add(str(other))
            monkeypatch.setattr(os, "lstat", lstat_through)
            monkeypatch.setattr(os, "listdir", list_undisguised)
        return folder.with_name(name)

    return other_spelling


@pytest.fixture
def root(tmp_path):
    write_files(tmp_path / NOTES, {".obsidian/app.json": "{}", "a.md": "one\n"})
    return (tmp_path / NOTES).resolve()


@pytest.fixture(params=[NOTES.lower(), DECOMPOSED], ids=["case", "form"])
def typed(request, root, respell):
    return respell(root, request.param)


@pytest.fixture
def append(cli):
    def append_a_line(folder):
        edit = ["notes", "edit-note", "--note", "a", "--content", "more", "--execute"]
        return cli(*edit, "--vault", folder, "--json").json["id"]

    return append_a_line


@pytest.fixture
def history(cli):
    def ids(folder):
        entries = cli("history", "--vault", folder, "--json").json["data"]["entries"]
        return [entry["id"] for entry in entries]

    return ids


def test_bound_rules_hold_however_either_side_is_spelled(root, typed, machine_config, make_project):
    project = make_project({"book.yaml": BOOK})
    for title, (bound, opened) in {"One": (root, typed), "Two": (typed, root)}.items():
        machine_config(f"[[bind]]\nvault = '{bound}'\nprojects = ['{project}']")
        vault = Vault.open(opened)
        path = vault.run("shelf", "write_book", {"title": title, "author": "A"}).path
        with pytest.raises(ValidationError):
            vault.run("notes", "set_frontmatter", {"note": path, "set": {"rating": 0}})


def test_there_is_one_history(root, typed, append, history):
    first, second = append(root), append(typed)
    assert history(root) == history(typed) == [second, first]


def test_there_is_one_lock_and_one_flag(root, typed):
    edit = {"note": "a", "content": "more"}
    vault, other = Vault.open(root), Vault.open(typed)
    with vault.transaction(execute=True):
        vault.run("notes", "edit_note", edit)
        with pytest.raises(ConflictError, match="already has a transaction"):
            other.run("notes", "edit_note", edit, execute=True)
    assert other._engine.place()[0].flag.path == vault._engine.place()[0].flag.path


def test_a_sub_folder_in_another_case_is_that_folder(root, respell):
    (root / "Work").mkdir()
    vault = Vault.open(respell(root / "Work", "work"))
    done = vault.run("research", "write_insight", {"title": "Idea"})
    assert done.path == "Work/insights/idea.md"


def test_a_path_given_to_lint_is_in_the_vault(root, typed, cli):
    write_files(root, {"broken.md": "---\n[\n---\n"})
    done = cli("lint", typed / "broken.md", "--vault", typed)
    assert done.status == 1
    assert "broken.md" in done.out


def test_names_that_the_disk_tells_apart_stay_apart(tmp_path):
    folders = [tmp_path.resolve() / name for name in ("Notes", "notes", "nOTES", NOTES, DECOMPOSED)]
    for folder in folders:
        if folder.exists():
            pytest.skip("this disk takes them for one name")
        folder.mkdir()
    assert [real_path(folder) for folder in folders] == folders
    assert real_path(tmp_path / "NOTES").name == "NOTES"


def key_in_the_first_release(folder):
    return hashlib.sha256(os.fsencode(os.path.normcase(folder.resolve()))).hexdigest()[:16]


@pytest.fixture
def stored_under_the_typed_name(root, typed, append, tmp_path):
    """The id of a write, whose journal is where 0.1.0 put it for `--vault typed`."""
    entry = append(root)
    (state,) = (tmp_path / "state/vaults").iterdir()
    state.rename(state.with_name(key_in_the_first_release(typed)))
    return entry


def test_history_stored_under_the_typed_name_becomes_the_vaults(
    root, typed, stored_under_the_typed_name, history, cli
):
    assert history(typed) == history(root) == [stored_under_the_typed_name]
    assert cli("undo", stored_under_the_typed_name, "--vault", root).status == 0
    assert text_of(root / "a.md") == "one\n"


def test_two_stored_histories_are_both_found(
    root, typed, stored_under_the_typed_name, append, history
):
    later = append(root)
    assert stored_under_the_typed_name in history(typed)
    assert later in history(root)
