import pytest

from notewright import Vault
from notewright_packs import research
from support import snapshot, write_files

BOOK = """
surface: book
description: A book.
path: books/{title|slug}.md
fields:
  title: {type: string}
  rating: {type: integer, maximum: 5}
required: [title]
idempotency: merge
gates: [secrets]
"""
SECRET = "ghp_" + "a1B2c3D4e5F6" * 3


@pytest.fixture
def lint(cli, root, make_project):
    project = make_project({"book.yaml": BOOK})
    files = {
        "books/good.md": "---\ntitle: Good\n---\n",
        "books/bad.md": f"---\ntitle: Bad\nrating: 9\n---\n\n{SECRET}\n",
        "free.md": SECRET,
        "broken.md": "---\na: 1\nb: [\n---\n",
    }
    write_files(root, files)
    return lambda *words: cli("lint", "--vault", root, "--project", project, *words)


def test_findings_have_a_path_and_a_line(lint, root):
    before, done = snapshot(root), lint()
    places = [line.partition(": ")[0] for line in done.out.splitlines()]
    assert (done.status, places[:2]) == (1, ["books/bad.md:3", "books/bad.md:6"])
    assert [place.partition(":")[0] for place in places[2:]] == ["broken.md"]
    assert SECRET not in done.out + done.err
    assert snapshot(root) == before
    answer = lint("--json").json
    assert (answer["ok"], answer["data"]["checked"], answer["data"]["governed"]) == (False, 4, 2)
    assert [f"{f['path']}:{f['line']}" for f in answer["data"]["findings"]] == places


def test_paths_narrow_it_as_pre_commit_gives_them(lint, root, monkeypatch):
    monkeypatch.chdir(root.parent)
    write_files(root.parent, {"README.md": "", "notes/a.png": ""})
    assert lint("notes/books/good.md", "README.md", "notes/a.png").status == 0
    assert lint("books", "--json").json["data"]["checked"] == 2
    assert lint("nowhere.md", "--json").json["error"]["code"] == "not_found"


def test_what_a_pack_wrote_is_clean_until_a_hand_breaks_it(cli, root):
    vault = Vault.open(root)
    research.init(vault)
    fact = {"entity": "Acme", "predicate": "home", "value": "Lisbon"}
    path = root / research.write_fact(vault, **fact, source_url="https://example.com").path
    assert cli("lint", "--vault", root).status == 0
    path.write_bytes(path.read_bytes().replace(b"confidence: 2", b"confidence: high"))
    write_files(root, {"latin.md": b"\xe9"})
    (root / "loop.md").symlink_to(root / "loop.md")
    findings = cli("lint", "--vault", root, "--json").json["data"]["findings"]
    assert [finding["code"] for finding in findings] == ["type", "encoding", "link"]


def test_a_hand_made_link_into_a_closed_folder_is_found(root, cli):
    files = {"Atlas/brain/atlas-brain.md": "# Atlas\n", "Home.md": "See [[atlas-brain]].\n"}
    write_files(root, files)
    (found,) = cli("lint", "--vault", root, "--json").json["data"]["findings"]
    assert (found["path"], found["code"]) == ("Home.md", "link_boundary.inward")
