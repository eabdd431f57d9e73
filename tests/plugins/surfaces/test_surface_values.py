"""Dates in paths, values in tables, tags and letter case, through users' own surfaces."""

import pytest

from notewright import CollisionError, Vault
from sample_specs import BOOK, FILM
from support import text_of, write_files

DAY = """\
surface: day
path: '{path}'
fields:
  day: {{type: string, format: date, stored: {stored}}}
body: {body}
idempotency: append
"""


def day_spec(path="Days/{day}.md", stored="false", body="{}"):
    return DAY.format(path=path, stored=stored, body=body)


@pytest.fixture
def shelf(make_project, monkeypatch, root):
    """Generates one spec, and returns a function that calls its operations."""

    def generate(spec):
        monkeypatch.setenv("NOTEWRIGHT_PROJECT", str(make_project({"spec.yaml": spec})))
        vault = Vault.open(root)
        return lambda operation, **values: vault.run("shelf", operation, values)

    return generate


@pytest.mark.parametrize(
    ("template", "march", "april"),
    [
        ("{day:YYYY-DDDD}", "2026-061", "2026-092"),
        ("{day:L}", "03/02/2026", "04/02/2026"),
        ("{day:LL}", "March 2, 2026", "April 2, 2026"),
        ("{day:gg}/{day:\\Www-E}", "26/W10-1", "26/W14-4"),
        ("{day:YYYY}/{day:MM/Do dd}", "2026/03/2nd Mo", "2026/04/2nd Th"),
    ],
)
def test_a_date_goes_into_a_path_and_comes_back(shelf, template, march, april):
    run, days = shelf(day_spec(f"Days/{template}.md")), ["2026-03-02", "2026-04-02"]
    paths = [run("write_day", day=day, body="x").path for day in days]
    assert paths == [f"Days/{march}.md", f"Days/{april}.md"]
    assert sorted(note["day"] for note in run("list_day").data) == days


@pytest.mark.parametrize(
    ("template", "stored", "column", "fault"),
    [
        ("{day:YYYY-MM-DD LT}", "true", 13, "cannot be part of a file name"),
        ("{day:YYYY-MM-DD Z}", "true", 13, "cannot be part of a file name"),
        ("{day:YYYY//MM}", "true", 13, "cannot be part of a file name"),
        ("{day:LL|slug}", "true", 13, "cannot be read back after its filter"),
        ("{day:YYYYMD}", "true", 13, "runs numbers together"),
        ("{day:YYYY}{day:M}{day:D}", "false", 13, "runs numbers together"),
        ("{day:MM-DD}", "false", 13, "has no year"),
        ("{day:YYYY-DD}", "false", 13, "has no month"),
        ("{day:YYYY-MM-ddd}", "false", 13, "has no week"),
        ("{day:YYYY/\\../MM}", "true", 7, "could leave the vault"),
    ],
)
def test_a_path_that_cannot_work_is_refused(make_project, cli, template, stored, column, fault):
    project = make_project({"day.yaml": day_spec(f"{template}.md", stored)}, check=False)
    done = cli("generate", "--project", project)
    assert done.status == 1
    assert any(f"day.yaml:2:{column}: " in line and fault in line for line in done.err.splitlines())


def test_a_stored_date_needs_no_year_in_its_path(shelf):
    run = shelf(day_spec("Days/{day:MM-DD}.md", stored="true"))
    assert run("write_day", day="2026-03-02").path == "Days/03-02.md"


def test_templates_take_every_token(shelf, root):
    write_files(root, {"T.md": "{{date:LL, [day] DDD}}\n"})
    run = shelf(day_spec(body='{start_from: T, entry: "{day:Qo wo} {body}"}'))
    text = text_of(root / run("write_day", day="2026-03-02", body="x").path)
    assert text == "March 2, 2026, day 61\n\n1st 10th x\n"


@pytest.mark.parametrize(
    ("value", "cell"),
    [
        ("a|b", "a\\|b"),
        ("one\r\n# two\n", "one<br># two"),
        ("[[a\\|b]] [[c|d]]", "[[a\\|b]] [[c\\|d]]"),
        ("C:\\", "C:\\ "),
    ],
)
def test_a_value_in_a_row_stays_one_cell(shelf, root, value, cell):
    table = "|Day|What|\n|-|-|\n"
    write_files(root, {"Days/2026-03-02.md": table})
    run = shelf(day_spec(body='{entry: "|{day:D}|{body}|"}'))
    path = run("write_day", day="2026-03-02", body=value).path
    assert text_of(root / path) == f"{table}|2|{cell}|\n"


def test_a_table_without_outer_pipes_has_cells_and_prose_has_none(shelf, root):
    run = shelf(day_spec(body='"a | b\\n-|-\\n1 | {body}\\n\\nc | {body}"'))
    path = run("write_day", day="2026-03-02", body="x|y").path
    assert text_of(root / path) == "a | b\n-|-\n1 | x\\|y\n\nc | x|y\n"


def test_tags_of_a_surface(shelf, root):
    fields = """fields:
  topics: {type: array, items: {type: string, format: tag}}
  tags: {type: array, items: {type: string}}"""
    run = shelf(BOOK.replace("fields:", fields))
    result = run("write_book", title="Dune", author="A", topics="#oak, ash", tags="oak tree")
    assert "topics:\n  - oak\n  - ash\n" in text_of(root / result.path)
    assert '"oak tree" cannot be a tag' in result.warnings[0]


def test_a_write_warns_of_a_property_in_another_letter_case(shelf, root):
    write_files(root, {"books/a/dune.md": "---\ntitle: Dune\nauthor: A\nRating: 2\n---\n"})
    result = shelf(BOOK)("write_book", title="Dune", author="A", rating=3)
    assert list(result.warnings) == ["books/a/dune.md has Rating, which is not the same as rating"]
    assert "Rating: 2\nrating: 3\n" in text_of(root / result.path)


def test_a_match_in_another_letter_case_is_named_in_the_collision(shelf, root):
    write_files(root, {"References/Dune.md": '---\nCategories: "[[Movies]]"\n---\n'})
    with pytest.raises(CollisionError, match="has Categories, which is not the same as categories"):
        shelf(FILM)("write_film", title="Dune")


def test_a_missing_property_is_reported_at_its_other_spelling(shelf, root, cli):
    write_files(root, {"books/a/dune.md": "---\ntitle: Dune\nAuthor: A\n---\n"})
    shelf(BOOK)
    assert cli("lint", "--vault", root).out.startswith("books/a/dune.md:3: ")


def test_reading_listing_and_linting_warn_of_another_letter_case(shelf, root, cli):
    write_files(root, {"books/a/dune.md": "---\ntitle: Dune\nauthor: A\nRating: 2\n---\n"})
    run, warning = shelf(BOOK), "has Rating, which is not the same as rating"
    assert warning in run("read_book", title="Dune", author="A").warnings[0]
    assert warning in run("list_book").warnings[0]
    assert warning in cli("lint", "--vault", root).err


def test_a_list_names_a_note_that_matches_but_for_letter_case(shelf, root):
    write_files(root, {"References/Dune.md": '---\nCategories: "[[Movies]]"\n---\n'})
    listed = shelf(FILM)("list_film")
    assert listed.data == []
    assert "has Categories, which is not the same as categories" in listed.warnings[0]
