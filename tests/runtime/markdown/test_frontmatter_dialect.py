"""Frontmatter is read and refused as npm's `yaml` 2.7 does, which Obsidian uses."""

import pytest

from notewright import UnreadableError
from notewright.markdown import Note, load_yaml, set_properties

READABLE = [
    ('a: "\\ud83d\\ude00"', "\U0001f600"),
    ('a: ["\\uD83D\\uDE00 \\u00e9", \\ud83d\\ude00]', ["\U0001f600 é", "\\ud83d\\ude00"]),
    ("a: '\\ud83d\\ude00'", "\\ud83d\\ude00"),
    ('a: "\\\\ud83d"', "\\ud83d"),
    ('a: "\\ud83d"', "\ufffd"),  # half a character cannot be kept in UTF-8
    ("a: 1\n\t", 1),
    ("\t\na: 1\n \t# why", 1),
    ("a:\n-\tx\n- \t'y\tz'", ["x", "y\tz"]),
    ("a:\n  \tx\ty", "x\ty"),
    ("a: |\n  -\tx\n  \t\n  y", "-\tx\n\t\ny\n"),
    ("a: |-\n  \tx\n  y", "\tx\ny"),
    ("a: x\x90\x1b\u2028\U0010fffd", "x\x90\x1b\u2028\U0010fffd"),
    ('a: "one\n\n two"', "one\ntwo"),
    ("a: [\n  x,\n# why\n\t\n  y\n]", ["x", "y"]),
    ('a:\n- "x\n y"', ["x y"]),
]


def note_with(frontmatter, newline="\n"):
    return Note("a.md", f"---\n{frontmatter}\n---\nText.\n".replace("\n", newline))


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(("source", "value"), READABLE, ids=ascii)
def test_what_obsidian_reads_is_read_and_spliced_exactly(source, value, newline):
    note = note_with(f"first: 1\n{source}\nlast: 2", newline)
    assert note.properties == {"first": 1, "a": value, "last": 2}
    edited = set_properties(note, {"first": None, "last": 3, "new": 4})
    assert edited.text == note_with(f"{source}\nlast: 3\nnew: 4", newline).text


@pytest.mark.parametrize(
    ("source", "value", "edited"),
    [
        ("a:\n-\tx\n-\ty # why", ["x", "z", "w"], "a:\n-\tx\n-\tz # why\n- w"),
        ("a:\n  -\tx\n\t\n  -\ty", ["y"], "a:\n\t\n  -\ty"),
        ('a: ["\\ud83d\\ude00", x]', ["\U0001f600", "y"], 'a: ["\\ud83d\\ude00", "y"]'),
        ('a:\t"\\ud83d\\ude00"\t# why', "x", 'a:\t"x"\t# why'),
    ],
)
def test_such_a_value_itself_is_edited_in_place(source, value, edited):
    assert set_properties(note_with(source), {"a": value}).text == note_with(edited).text


@pytest.mark.parametrize(
    ("source", "line"),
    [
        ('desc: "one\ntwo"', 3),
        ("desc: 'one\n\ttwo'", 3),
        ('a:\n  - "one\n  two"', 4),
        ("a: [x,\ny]", 3),
        ("a:\n  b: [x\n]", 4),
        ('a: "x"#why', 2),
        ("a:\n\t- x", 3),
        ("a:\n\tb: 1", 3),
        ("a:\n\tx", 3),
        ("a:\n-\tb: 1", 3),
        ("a: |\n  x\n\t\nb: 1", 4),
    ],
)
def test_what_obsidian_refuses_is_broken_at_its_line(source, line):
    with pytest.raises(UnreadableError) as caught:
        set_properties(note_with(source), {"new": 1})
    assert caught.value.details[0].line == line


def test_a_spec_or_an_input_need_not_be_indented_as_frontmatter_must():
    assert load_yaml('desc: "one\ntwo"') == {"desc": "one two"}
