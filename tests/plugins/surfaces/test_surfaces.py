"""Users' own surfaces, generated and then run on real folders."""

import datetime
import importlib
import sys

import pytest

from notewright import (
    CollisionError,
    NotFoundError,
    ProtectedError,
    RawNote,
    ValidationError,
    Vault,
)
from sample_specs import BOOK, DAILY, FILM
from support import snapshot, text_of, write_files


@pytest.fixture
def shelf(make_project, monkeypatch):
    """Generates specs, and imports the pack."""

    def generate(**specs):
        project = make_project({f"{name}.yaml": text for name, text in specs.items()})
        monkeypatch.setenv("NOTEWRIGHT_PROJECT", str(project))
        monkeypatch.syspath_prepend(project / "generated")
        return importlib.import_module("own_packs.shelf")

    yield generate
    for name in [name for name in sys.modules if name.startswith("own_packs")]:
        del sys.modules[name]


def test_a_book_is_written_merged_and_read(shelf, root):
    pack, vault = shelf(book=BOOK), Vault.open(root)
    first = pack.write_book(
        vault,
        title="Dune",
        author="A. Writer",
        shelves="sf",
        finished=datetime.datetime(2031, 1, 9, 8),
        body="Sand.",
    )
    second = pack.write_book(
        vault, title="DUNE", author="a writer", shelves=["old", "sf"], rating=5, body="Other."
    )

    assert (first.path, first.action, second.action) == (
        "books/a-writer/dune.md",
        "created",
        "updated",
    )
    assert "was not used" in second.warnings[0]
    assert text_of(root / first.path) == (
        "---\ntitle: Dune\nauthor: A. Writer\ndate finished: 2031-01-09\n"
        "shelves:\n  - sf\n  - old\nrating: 5\n---\nSand.\n"
    )
    book = pack.read_book(vault, title="Dune", author="A. Writer").data
    assert (book.finished, book.rating, book.body) == (datetime.date(2031, 1, 9), 5, "Sand.\n")
    assert pack.write_book(vault, title="Dune", author="A. Writer").action == "unchanged"


def test_a_note_that_does_not_fit_comes_back_raw(shelf, root):
    pack = shelf(book=BOOK)
    write_files(
        root,
        {
            "books/a/odd.md": "---\ntitle: Odd\nauthor: A\nrating: ten\n---\n",
            "books/a/1984.md": "---\ntitle: 1984\nauthor: A\nrating:\nshelves: one\n---\n",
            "books/a/latin.md": b"caf\xe9",
        },
    )
    listed = pack.list_book(Vault.open(root))

    typed, raw = listed.data
    assert (typed.title, typed.rating, typed.shelves) == ("1984", None, ["one"])
    assert isinstance(raw, RawNote)
    assert raw.frontmatter["rating"] == "ten"
    assert any("books/a/odd.md:4: rating" in warning for warning in listed.warnings)
    assert any("latin.md" in warning for warning in listed.warnings)
    assert (
        pack.write_book(Vault.open(root), title="Odd", author="A", shelves="x").action == "updated"
    )


def test_films_in_a_real_vault(shelf, kepano):
    pack, vault = shelf(film=FILM), Vault.open(kepano)
    (film,) = pack.list_film(vault).data
    assert isinstance(film, pack.Film)
    assert (film.title, film.director) == ("Blade Runner", ["[[Ridley Scott]]"])

    written = pack.write_film(vault, title="Alien: Again", director="Ridley Scott")
    assert written.path == "References/Alien Again.md"
    assert (
        text_of(kepano / written.path)
        == '---\ncategories:\n  - "[[Movies]]"\ndirector:\n  - "[[Ridley Scott]]"\n---\n'
    )

    before = snapshot(kepano)
    with pytest.raises(CollisionError):
        pack.write_film(vault, title="Out of Control")
    assert (
        pack.write_film(vault, title="blade runner", director="[[Ridley Scott]]").action
        == "unchanged"
    )
    assert snapshot(kepano) == before


def test_a_daily_note_in_a_real_vault(shelf, kepano):
    pack, vault = shelf(daily=DAILY), Vault.open(kepano)
    first = pack.write_daily(vault, body="- one")
    second = pack.write_daily(vault, body="- two", day=first.path[6:16])

    assert first.path == second.path
    assert abs(datetime.date.fromisoformat(first.path[6:16]) - datetime.date.today()).days <= 1
    template = text_of(kepano / "Templates/Daily Note Template.md")
    assert text_of(kepano / first.path) == f"{template}\n\n- one\n- two\n"
    assert pack.list_daily(vault).data[0].day == datetime.date(2023, 9, 12)


def test_a_template_of_the_vault_is_filled(shelf, root):
    pack = shelf(film=FILM + "body: {start_from: T/Film}\n")
    with pytest.raises(NotFoundError, match="T/Film"):
        pack.write_film(Vault.open(root), title="007")
    write_files(
        root,
        {
            "T/Film.md": "---\r\nname: {{title}}\r\nseen: {{date:[on] YYYY}}\r\n"
            "director:\r\n---\r\n# {{title}}\r\n"
        },
    )

    written = pack.write_film(Vault.open(root), title="007", director="X", body="Good.")

    year = datetime.date.today().year
    assert text_of(root / written.path) == (
        f'---\r\nname: "007"\r\nseen: on {year}\r\ndirector:\r\n  - "[[X]]"\r\n'
        'categories: "[[Movies]]"\r\n---\r\n# 007\r\n\r\nGood.\r\n'
    )


def test_template_folders_hold_no_notes(shelf, root):
    pack = shelf(
        film=FILM.replace("References/{title}.md", '"{shelf}/{title}.md"').replace(
            "fields:", "fields:\n  shelf: {type: string}"
        )
    )
    write_files(
        root,
        {
            ".obsidian/templates.json": '{"folder": "T"}',
            "T/Film.md": '---\ncategories: "[[Movies]]"\n---\n',
        },
    )
    assert pack.list_film(Vault.open(root)).data == []
    with pytest.raises(ProtectedError):
        pack.write_film(Vault.open(root), title="Film", shelf="T")


def test_a_name_that_the_path_cannot_hold_is_kept(shelf, root):
    pack, vault = shelf(film=FILM), Vault.open(root)
    assert pack.write_film(vault, title="C#").path == "References/C.md"
    assert pack.write_film(vault, title="C#", director="X").action == "updated"
    assert pack.list_film(vault).data[0].title == "C#"
    with pytest.raises(CollisionError):
        pack.write_film(vault, title="C")
    with pytest.raises(NotFoundError):
        pack.read_film(vault, title="C")


@pytest.mark.parametrize("surface", ["book", "film"])
def test_awkward_titles_get_distinct_legal_names(shelf, root, surface):
    pack, vault = shelf(book=BOOK, film=FILM), Vault.open(root)
    titles = ["Погода", "天気", "मौसम", "???", "***", "CON", "x" * 400, "x" * 399 + "y", "語" * 400]
    extra = {"author": "CON"} if surface == "book" else {}
    write = getattr(pack, f"write_{surface}")

    paths = [write(vault, title=title, **extra).path for title in titles]

    assert len({path.lower() for path in paths}) == len(titles)
    for title, path in zip(titles, paths, strict=True):
        names = path.split("/")
        assert all(len(name.encode()) <= 255 and not set(name) & set('*"\\<>:|?') for name in names)
        assert "con" not in [name.lower().removesuffix(".md") for name in names]
        assert title[:3].lower() in path.lower() or not title[0].isalpha()
        assert write(vault, title=title, **extra).action == "unchanged"


@pytest.mark.parametrize(
    "title", ["../x", "/etc/passwd", ".obsidian/app", "a/../../x", "C:\\Users\\x"]
)
def test_a_path_as_a_title_is_protected(shelf, root, title):
    pack, before = shelf(film=FILM), snapshot(root)
    with pytest.raises(ProtectedError):
        pack.write_film(Vault.open(root), title=title)
    assert snapshot(root) == before


def test_awkward_property_names(shelf, root, cli):
    names = [
        "class",
        "json",
        "date finished",
        "body",
        "token",
        "2nd",
        "автор",
        "list",
        "date",
        "model_config",
        "project",
    ]
    fields = "".join(f"  {name}: {{type: string}}\n" for name in names)
    pack = shelf(odd=f"surface: odd\npath: odd/{{class}}.md\nidempotency: merge\nfields:\n{fields}")
    vault = Vault.open(root)

    pack.write_odd(
        vault, class_="a", json_="b", date_finished="c", body_="d", token_="e", body="Text."
    )
    vault.run(
        "shelf",
        "write_odd",
        {"class": "a", "2nd": "f", "автор": "g", "list": "h", "model_config": "i"},
    )
    done = cli(
        "shelf",
        "write-odd",
        "--field-class",
        "a",
        "--field-json",
        "B",
        "--date-finished",
        "C",
        "--field-project",
        "p",
        "--vault",
        root,
    )

    assert done.status == 0, done.err
    assert text_of(root / "odd/a.md") == (
        "---\nclass: a\njson: B\ndate finished: C\nbody: d\ntoken: e\n2nd: f\nавтор: g\n"
        "list: h\nmodel_config: i\nproject: p\n---\nText.\n"
    )
    odd = pack.read_odd(vault, class_="a").data
    assert (odd.class_, odd.json_, odd.body_, odd.field_2nd, odd.автор, odd.body) == (
        "a",
        "B",
        "d",
        "f",
        "g",
        "Text.\n",
    )


def test_numbers_dates_and_immutability(shelf, root):
    pack = shelf(
        ruling="surface: ruling\npath: r/{on:YYYY/MMM}/{number:000}-{title|slug}.md\n"
        "idempotency: error\nimmutable: true\nfields:\n  title: {type: string}\n"
        "  number: {sequence: true}\n  on: {format: date, stored: false}\n"
    )
    vault = Vault.open(root)
    write_files(root, {"r/2020/Jan/041-old.md": ""})
    written = pack.write_ruling(vault, title="New", on="9 March 2031")

    assert written.path == "r/2031/Mar/042-new.md"
    for operation, more in [
        ("edit_note", {"content": "x"}),
        ("set_frontmatter", {"set": {"a": 1}}),
        ("trash_note", {}),
    ]:
        with pytest.raises(ProtectedError, match="once it is written"):
            vault.run("notes", operation, {"note": written.path, **more}, execute=True)


def test_a_projects_rules_hold_for_general_edits(shelf, root):
    pack, vault = shelf(book=BOOK), Vault.open(root)
    path = pack.write_book(vault, title="Dune", author="A").path
    with pytest.raises(ValidationError) as refusal:
        vault.run(
            "notes",
            "set_frontmatter",
            {"note": path, "set": {"rating": 9, "title": None}},
            execute=True,
        )
    assert {fault.field for fault in refusal.value.details} == {"rating", "title"}
