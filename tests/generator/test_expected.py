"""The generator's own working of paths agrees with the runtime's, or users' tests would fail."""

from hypothesis import given, settings
from hypothesis import strategies as st

from notewright import NotewrightError
from notewright.model import Field, Surface, render_path
from notewright_generator.render.conformance.expected import note_values, path_of

FILTERS = ["slug", "lower", "line", "words", "words:2", "cut", "cut:6", "link", "unlink"]
TOKENS = [
    *("YYYY", "YY", "Q", "MMMM", "MMM", "MM", "M", "DD", "D", "dddd", "ddd", "GGGG", "WW", "W"),
    *("HH", "H", "mm", "ss", "o", "ww", "[W]", "[T]", "-", ".", "/", "_", "T"),
]
WORDS = ["Alpha", "b2", "con", "é", "'", "C#", "/", " ", " ", "-", ".", ",", ":", "_", "long" * 20]
FIELDS = [Field(name, name, {}) for name in ("title", "day", "number")]


def outcome(function, *arguments):
    try:
        return function(*arguments)
    except NotewrightError as error:
        return error.code


@settings(max_examples=500)
@given(
    filters=st.lists(st.sampled_from(FILTERS), max_size=2),
    tokens=st.lists(st.sampled_from(TOKENS), min_size=1, max_size=4),
    words=st.lists(st.sampled_from(WORDS), min_size=1, max_size=5),
    day=st.datetimes(),
    number=st.integers(-20, 20_000),
)
def test_the_expected_path_is_the_runtimes(filters, tokens, words, day, number):
    title = "|".join(["title", *filters])
    paths = [f"{{{title}}}/{{day:{''.join(tokens)}}}/{{number:000}}.md"]
    surface = Surface("thing", "", paths, FIELDS, {}, "merge")
    values = note_values(
        surface, {"title": "".join(words), "day": day.isoformat(), "number": number}
    )

    assert outcome(path_of, surface, paths, values) == outcome(render_path, surface, values)
