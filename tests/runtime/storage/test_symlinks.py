"""A governed folder that is a symbolic link inside the vault keeps its rules."""

import os

import pytest

from notewright import GateError, NotewrightError, ProtectedError, ValidationError, Vault
from notewright_packs import notes, research
from notewright_plugins.backends.file import FileBackend
from support import snapshot, text_of, write_files

pytestmark = pytest.mark.posix

KEY = "AKIA" + "Q7ZP4XK2M9RT5WBN"
BOOK = """
surface: book
path: shelf/books/{author}/{title}.md
fields:
  author: {type: string, stored: false}
  title: {type: string, stored: false}
  rating: {type: integer, maximum: 5}
required: [author, title]
idempotency: merge
gates: [secrets]
"""
RULING = """
surface: ruling
path: rulings/{court}/{number:000}.md
fields:
  court: {type: string}
  number: {type: integer, sequence: true}
required: [court]
idempotency: error
immutable: true
"""
PACK = """
protected: [Old/Archive, "*/private", "**/sealed"]
rules: [{paths: [Inbox], gates: [secrets]}]
"""
EMMA = {"author": "Austen", "title": "Emma"}
#: Each folder of the book's path as the link, and where the note then really is.
LINKED_BOOKS = {
    "shelf": "Store/books/Austen/Emma.md",
    "shelf/books": "Store/Austen/Emma.md",
    "shelf/books/Austen": "Store/Emma.md",
}


def link(root, name, target="Store"):
    (root / target).mkdir(parents=True, exist_ok=True)
    (root / name).parent.mkdir(parents=True, exist_ok=True)
    (root / name).symlink_to(root / target)


def append(vault, note, content="x"):
    return notes.edit_note(vault, note=note, content=content, execute=True)


@pytest.fixture
def project(make_project):
    return make_project({"book.yaml": BOOK, "ruling.yaml": RULING, "pack.yaml": PACK})


@pytest.fixture
def shelf(root, project):
    return Vault.open(root, project=project)


@pytest.mark.parametrize("folder", LINKED_BOOKS)
@pytest.mark.parametrize("by_link", [True, False])
def test_gates_and_schema_hold_under_either_spelling(root, shelf, folder, by_link):
    link(root, folder)
    write_files(root, {LINKED_BOOKS[folder]: "Good.\n"})
    path = "shelf/books/Austen/Emma.md" if by_link else LINKED_BOOKS[folder]

    with pytest.raises(GateError):
        append(shelf, path, KEY)
    with pytest.raises(ValidationError, match="at most 5") as refused:
        notes.set_frontmatter(shelf, note=path, set={"rating": 9}, execute=True)

    assert len(refused.value.details) == 1
    assert append(shelf, path).path == LINKED_BOOKS[folder]


@pytest.mark.parametrize(("folder", "real"), LINKED_BOOKS.items())
def test_a_surface_writes_reads_and_lists_through_a_link(root, shelf, folder, real):
    link(root, folder)
    with pytest.raises(GateError):
        shelf.run("shelf", "write_book", {**EMMA, "body": KEY})
    assert shelf.run("shelf", "write_book", {**EMMA, "rating": 3}).path == real
    assert shelf.run("shelf", "write_book", {**EMMA, "rating": 4}).action == "updated"

    (listed,) = shelf.run("shelf", "list_book").data
    assert listed.items() >= {**EMMA, "rating": 4, "path": real}.items()
    for given in (EMMA, {"path": real}, {"path": "shelf/books/Austen/Emma.md"}):
        assert shelf.run("shelf", "read_book", given).data == listed


@pytest.mark.parametrize(("folder", "real"), LINKED_BOOKS.items())
def test_lint_finds_notes_behind_a_link(root, project, cli, folder, real):
    link(root, folder)
    write_files(root, {real: "---\nrating: 9\n---\n"})
    for paths in ([real], [], ["shelf"], ["shelf/books/Austen/Emma.md"]):
        answer = cli("lint", "--vault", root, "--project", project, "--json", *paths).json
        assert [(f["path"], f["code"]) for f in answer["data"]["findings"]] == [(real, "maximum")]
        assert answer["warnings"] == []


@pytest.mark.parametrize("folder", ["rulings", "rulings/high"])
def test_sequences_count_and_immutability_holds(root, shelf, folder):
    link(root, folder)
    paths = [shelf.run("shelf", "write_ruling", {"court": c}).path for c in ("high", "low", "high")]
    assert [path[-6:] for path in paths] == ["001.md", "002.md", "003.md"]
    for path in (paths[0], "rulings/high/001.md"):
        with pytest.raises(ProtectedError, match="once it is written"):
            append(shelf, path)


@pytest.mark.parametrize("folder", ["Old/Archive", "Work/private"])
@pytest.mark.parametrize("by_link", [True, False])
def test_protection_holds(root, shelf, folder, by_link):
    link(root, folder)
    write_files(root, {"Store/a.md": "", "b.md": ""})
    spelled = folder if by_link else "Store"
    with pytest.raises(ProtectedError, match="protects"):
        append(shelf, f"{spelled}/a.md")
    with pytest.raises(ProtectedError, match="protects"):
        notes.move_note(shelf, note="b.md", to=f"{spelled}/", execute=True)


def test_a_paths_gates_hold_through_a_chain_of_links(root, shelf):
    link(root, "Middle")
    link(root, "Inbox", "Middle")
    write_files(root, {"Store/a.md": ""})
    with pytest.raises(GateError):
        append(shelf, "Store/a.md", KEY)


def test_a_note_that_is_a_link_keeps_its_surfaces_gates(root, shelf):
    write_files(root, {"Elsewhere.md": "", "shelf/books/Austen/Other.md": ""})
    (root / "shelf/books/Austen/Emma.md").symlink_to(root / "Elsewhere.md")
    with pytest.raises(GateError):
        shelf.run("shelf", "write_book", {**EMMA, "body": KEY})


def test_a_linked_marker_marks_and_its_grant_holds(root, vault):
    link(root, "_meta")
    research.init(vault)
    write_files(root, {"people/ada.md": ""})
    with pytest.raises(GateError):
        append(vault, "people/ada.md", KEY)
    with pytest.raises(ProtectedError, match="marks where"):
        notes.trash_note(vault, note="Store/tags.md", execute=True)


def test_a_linked_base(root, vault):
    link(root, "Agent")
    agent = Vault.open(root / "Agent")
    research.init(agent)
    research.write_person(agent, handle="ada", name="Ada")
    for path in ("Agent/people/ada.md", "Store/people/ada.md"):
        assert research.read_person(agent, path=path).data.name == "Ada"
        with pytest.raises(GateError):
            append(vault, path, KEY)


def test_a_link_out_of_a_packs_base(root, vault, cli):
    link(root, "Agent/people")
    agent = Vault.open(root / "Agent")
    research.init(agent)
    research.write_person(agent, handle="ada", name="Ada")

    assert [person.name for person in research.list_person(agent).data] == ["Ada"]
    for path in ("Store/ada.md", "Agent/people/ada.md"):
        with pytest.raises(GateError):
            append(vault, path, KEY)
    write_files(root, {"Store/ada.md": text_of(root / "Store/ada.md") + KEY})
    assert cli("lint", "--vault", root / "Agent").out.startswith("Store/ada.md:")


def test_a_link_that_lint_has_seen_counts_for_as_long_as_it_is_there(root, project, shelf, cli):
    link(root, "a/b/sealed")
    write_files(root, {"Store/a.md": ""})
    assert cli("lint", "--vault", root, "--project", project).status == 0
    with pytest.raises(ProtectedError):
        append(shelf, "Store/a.md")
    (root / "a/b/sealed").unlink()
    assert append(shelf, "Store/a.md").executed


@pytest.mark.parametrize("damage", [b"\xff", b"[]", b'{"links": 1}'])
def test_a_damaged_record_of_links_is_passed_over(root, shelf, tmp_path, damage):
    link(root, "Inbox")
    write_files(root, {"Store/a.md": ""})
    append(shelf, "Store/a.md")
    (record,) = tmp_path.glob("state/vaults/*/symlinks.json")
    record.write_bytes(damage)
    with pytest.raises(GateError):
        append(shelf, "Store/a.md", KEY)


def test_rings_and_links_to_nowhere_stop_nothing_else(root, project, shelf, cli, tmp_path):
    write_files(root, {"a.md": "", ".hidden/Emma.md": ""})
    link(root, "shelf/books/Up", "shelf")
    link(root, "shelf/books/Root", ".")
    link(root, "shelf/books/Hidden", ".hidden")
    link(root, "Inbox", tmp_path / "outside")

    assert append(shelf, "a.md").executed
    assert [book["path"] for book in shelf.run("shelf", "list_book").data] == ["a.md"]
    assert cli("lint", "--vault", root, "--project", project).status == 0
    before = snapshot(root / ".hidden")
    with pytest.raises(NotewrightError):
        shelf.run("shelf", "write_book", {"author": "Hidden", "title": "New"})
    assert snapshot(root / ".hidden") == before


@pytest.fixture
def listed(monkeypatch):
    """The folders that the file backend has listed."""
    folders, list_folder = [], FileBackend.list_folder

    def counting(backend, folder):
        folders.append(folder)
        return list_folder(backend, folder)

    monkeypatch.setattr(FileBackend, "list_folder", counting)
    return folders


def test_a_write_lists_no_more_folders_in_a_larger_vault(root, project, listed):
    link(root, "shelf")
    write_files(root, {"Home.md": ""})

    def listings_with(count):
        for number in range(count):
            write_files(root, {f"Topic {number}/a.md": "", f"Store/books/{number}/a.md": ""})
        listed.clear()
        vault = Vault.open(root, project=project)
        vault.run("shelf", "write_book", EMMA, execute=False)
        notes.edit_note(vault, note="Home.md", content="x")
        return len(listed)

    assert listings_with(100) == listings_with(300) < 30


def test_a_large_folder_is_searched_again_only_once_it_has_changed(root, project, listed):
    write_files(root, {f"shelf/books/{number}/a.md": "" for number in range(100)})
    write_files(root, {"Store/Emma.md": "", "New/Ulysses.md": "", "Home.md": ""})
    link(root, "shelf/books/Austen")
    os.utime(root / "shelf/books", (1e9, 1e9))

    def is_searched():
        listed.clear()
        append(Vault.open(root, project=project), "Home.md")
        return "shelf/books" in listed

    assert is_searched()
    assert not is_searched()
    with pytest.raises(GateError):
        append(Vault.open(root, project=project), "Store/Emma.md", KEY)
    link(root, "shelf/books/Joyce", "New")
    with pytest.raises(GateError):
        append(Vault.open(root, project=project), "New/Ulysses.md", KEY)
