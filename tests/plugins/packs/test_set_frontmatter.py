"""`set_frontmatter` stores what Obsidian can use, and warns of what it cannot."""

import json

import pytest

from notewright.markdown import Note
from support import text_of, write_files

TYPES = {"Rating": "number", "done": "checkbox", "due": "date", "by": "multitext", "odd": []}


@pytest.fixture
def set_values(vault, root):
    """Returns the properties as they are stored, and the warnings."""
    write_files(root, {"a.md": "", ".obsidian/types.json": json.dumps({"types": TYPES})})

    def call(**values):
        result = vault.run("notes", "set_frontmatter", {"note": "a", "set": values}, execute=True)
        return Note("a.md", text_of(root / "a.md")).properties, list(result.warnings)

    return call


@pytest.mark.parametrize(
    ("key", "value", "stored"),
    [
        ("tags", "oak, ash", ["oak", "ash"]),
        ("tags", '["oak", "\\u00e9"]', ["oak", "é"]),
        ("tags", "[oak, 'ash']", ["oak", "ash"]),
        ("Tags", "#oak #trees/ash,", ["oak", "trees/ash"]),
        ("tags", "", []),
        ("tags", ["#oak"], ["#oak"]),
        ("aliases", "X", ["X"]),
        ("aliases", "Smith, Ann", ["Smith, Ann"]),
        ("aliases", '["Smith, Ann", "X"]', ["Smith, Ann", "X"]),
        ("aliases", '["\\ud83d"]', ['["\\ud83d"]']),
        ("cssclasses", "wide, dark", ["wide", "dark"]),
        ("by", "[[1984]]", ["[[1984]]"]),
        ("rating", 4.5, 4.5),
        ("due", "2031-01-09", "2031-01-09"),
        ("odd", "a, b", "a, b"),
    ],
)
def test_a_list_property_gets_a_list_and_others_their_value(set_values, key, value, stored):
    assert set_values(**{key: value}) == ({key: stored}, [])


@pytest.mark.parametrize(
    ("key", "value", "stored", "warning"),
    [
        ("rating", "4", "4", "rating is a number in this vault"),
        ("rating", True, True, "rating is a number in this vault"),
        ("done", "yes", "yes", "done is true or false"),
        ("due", "2031-02-30", "2031-02-30", "due is a date"),
        ("by", {"a": 1}, {"a": 1}, "by is a list"),
        ("tags", "oak tree", ["oak tree"], '"oak tree" cannot be a tag'),
        ("tags", ["oak", "a,b"], ["oak", "a,b"], '"a,b" cannot be a tag'),
        ("tags", 2031, [2031], '"2031" cannot be a tag'),
    ],
)
def test_a_wrong_type_or_an_impossible_tag_is_a_warning(set_values, key, value, stored, warning):
    properties, (given,) = set_values(**{key: value})
    assert properties == {key: stored}
    assert warning in given


def test_another_letter_case_is_another_property(set_values):
    set_values(Rating=2)
    assert set_values(rating=3) == (
        {"Rating": 2, "rating": 3},
        ["a.md has Rating, which is not the same as rating"],
    )
