import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from notewright_plugins.tasks import recurrence
from notewright_plugins.tasks.fields import FIELDS, PRIORITIES, spelled
from notewright_plugins.tasks.line import TaskLine

DATES = ("created", "start", "scheduled", "due", "cancelled", "done")


@pytest.fixture
def recorded(reference):
    def read(pattern):
        (file,) = (reference / "obsidian-tasks/task-lines").glob(pattern)
        return file.read_text("utf-8")

    return read


def examples(table):
    """The first example of each `task.<name>` row."""
    return dict(re.findall(r"^\| `task\.([\w.]+)` \| `[^`]*` \| `'?([^`]*?)'?`", table, re.M))


def test_the_recorded_line_has_the_recorded_values(recorded):
    known = examples("".join(map(recorded, ("*other_fields*", "*task_dates*", "*dependency*"))))
    line = TaskLine.of(known["originalMarkdown"])
    assert line.values == {
        **{name: known[name][:10] for name in DATES},
        "id": known["id"],
        "depends_on": ",".join(line.depends_on),
        "priority": known["priorityName"].lower(),
        "recurrence": known["recurrenceRule"],
        "on_completion": known["onCompletion"],
    }
    assert (repr(line.depends_on), repr(line.tags)) == (known["dependsOn"], known["tags"])
    assert (line.description, line.marker) == (known["description"], known["listMarker"])
    assert line.block_id == "dcf64c"


@given(order=st.permutations(list(FIELDS)))
def test_fields_added_in_any_order_end_up_in_the_order_of_the_plugin(reference, order):
    table = next(reference.rglob("*other_fields*")).read_text("utf-8")
    whole = TaskLine.of(examples(table)["originalMarkdown"])
    line = TaskLine.of(f"  - [ ] {whole.description}").with_block_id(whole.block_id)
    for name in order:
        line = line.with_field(name, whole.values[name])
    assert line.text == whole.text


SAMPLES = {
    "Dates": [
        {name: f"2023-04-{day}"}
        for day, name in enumerate(
            ("created", "scheduled", "start", "due", "done", "cancelled"), 13
        )
    ],
    "Dependencies": [{"id": "dcf64c"}, {"depends_on": "dcf64c,0h17ye"}],
    "Priorities": [
        {"priority": name} if name else {}
        for name in ("lowest", "low", None, "medium", "high", "highest")
    ],
    "OnCompletion": [
        {},
        {"on_completion": "keep"},
        {"on_completion": "delete"},
        {"on_completion": "delete", "recurrence": "every day"},
    ],
}


@pytest.mark.parametrize("kind", SAMPLES)
@pytest.mark.parametrize("form", ["dataview", "tasksPluginEmoji"])
def test_the_recorded_samples_are_read_and_written_alike(recorded, kind, form):
    texts = recorded(f"*_{kind}_{form}-*").splitlines()
    for text, values in zip(texts, SAMPLES[kind], strict=True):
        read = TaskLine.of(text, dataview=form == "dataview")
        assert read.values == values
        written = TaskLine.of(f"- [{read.symbol}] {read.description}", dataview=read.dataview)
        for name, value in values.items():
            written = written.with_field(name, value)
        assert written.text == text


def test_the_written_emojis_are_the_recorded_ones(recorded):
    listed = {chr(int(code, 16)) for code in re.findall(r"U\+(\w+)", recorded("*Emojis_tab*"))}
    assert {field.emojis[0] for field in FIELDS.values()} | {*PRIORITIES.values()} == listed


def test_every_recorded_recurrence_is_read_and_understood(recorded):
    page = recorded("Recurring Tasks.md")
    lines = (TaskLine.parse(text) for text in page.splitlines())
    rules = {line.values["recurrence"] for line in lines if line and "🔁" in line.text}
    rules |= set(re.findall(r"`🔁 (every[^`]*)`", page))
    assert len(rules) > 20
    assert [rule for rule in rules if not recurrence.is_understood(rule)] == []


@pytest.mark.parametrize(
    "rule",
    [
        "daily",
        "every",
        "every other week",
        "every two weeks",
        "every 0 days",
        "every hour",
        "every month on the fourth Friday",
        "every month on the 1st and the 15th",
        "every month on the 32nd",
        "every day for 3 times",
        "every week until January 1, 2032",
        "every week except Monday",
    ],
)
def test_a_rule_that_the_plugin_would_drop_or_cut_short_is_not_understood(rule):
    assert not recurrence.is_understood(rule)


def test_the_rules_that_errors_suggest_are_understood():
    assert all(map(recurrence.is_understood, recurrence.EXAMPLES.split(", ")))


@pytest.mark.parametrize(
    ("body", "description", "values"),
    [
        ("a 🔁 every day 🆔 x1", "a", {"recurrence": "every day", "id": "x1"}),
        ("a ⏫ [[Link]] 📅 2031-01-01", "a ⏫ [[Link]]", {"due": "2031-01-01"}),
        ("a 📅 2031-01-01.", "a 📅 2031-01-01.", {}),
        ("a 📅 2031-01-01 #b ⏫ #123", "a #b #123", {"due": "2031-01-01", "priority": "high"}),
        ("a 📅 2031-01-01 📅 2031-01-02", "a", {"due": "2031-01-01"}),
        ("a🗓\ufe0f2031-01-01⏫\ufe0f", "a", {"due": "2031-01-01", "priority": "high"}),
        ("a ⌛ 2031-02-30  ", "a", {"scheduled": "2031-02-30"}),
        ("a 📅\xa02031-01-01", "a 📅\xa02031-01-01", {}),
        ("a ⛔ b , c ^block", "a", {"depends_on": "b , c"}),
        ("a [due:: 2031-01-01]", "a [due:: 2031-01-01]", {}),
        ("a ⏫" + " #t" * 21, "a ⏫" + " #t" * 21, {}),
        ("", "", {}),
    ],
)
def test_fields_are_read_from_the_end(body, description, values):
    line = TaskLine.of(f"- [ ] {body}")
    assert (line.description, line.values) == (description, values)


def test_dataview_fields_take_either_bracket_and_a_comma():
    line = TaskLine.of("1) [/] a 🔺 (due::2031-01-01), [ priority:: low ]", dataview=True)
    assert (line.description, line.values) == ("a 🔺", {"due": "2031-01-01", "priority": "low"})
    assert TaskLine.of("- [ ] a [due:: 2031-01-01)", dataview=True).values == {}


@pytest.mark.parametrize("body", ["⛔ a,", "#a ", "🔁 a ", "[due:: ", " ", "⏫", "^a ", "📅"])
@pytest.mark.parametrize("dataview", [False, True])
def test_a_very_long_line_is_read(body, dataview):
    line = TaskLine.of(f"- [ ] a {body * 50_000}.", dataview=dataview)
    assert line.values == {}


_ID = st.text("abXY09_-", min_size=1, max_size=5)
VALUES = {
    **{name: st.dates().map(str) for name in DATES},
    "id": _ID,
    "depends_on": st.lists(_ID, min_size=1, max_size=3).map(",".join),
    "priority": st.sampled_from(list(PRIORITIES)),
    "recurrence": st.sampled_from(["every day", "every week on Monday, Friday when done"]),
    "on_completion": st.sampled_from(["keep", "delete"]),
}


@st.composite
def edits(draw):
    """A line as a person might leave it, in pieces by field, and one change to it."""
    dataview = draw(st.booleans())
    pieces = {
        "start of line": draw(st.sampled_from(["- [ ] ", "\t* [x]  ", "> 12.  [/] "]))
        + draw(st.sampled_from(["a", "天気 [[b|c]] #M", "x 📅 2031-01-01 first", "é  (f)"]))
    }
    for name in draw(st.lists(st.sampled_from(list(FIELDS)), unique=True)):
        spacing = draw(st.sampled_from(["", " ", "\t"]))
        pieces[name] = spacing + spelled(name, draw(VALUES[name]), dataview=dataview)
        pieces[f"after {name}"] = draw(st.sampled_from(["", "", " #tag"]))
    pieces["end of line"] = draw(st.sampled_from(["", "  ", " ^b-1", "  ^b-1 "]))
    name = draw(st.sampled_from(list(FIELDS)))
    return dataview, pieces, name, draw(st.none() | VALUES[name])


@given(edits())
def test_changing_one_field_changes_nothing_else(edit):
    dataview, pieces, name, value = edit
    old = TaskLine.of("".join(pieces.values()), dataview=dataview)
    new = old.with_field(name, value)
    assert new.values == {k: v for k, v in {**old.values, name: value}.items() if v is not None}
    assert (new.description, new.block_id) == (old.description, old.block_id)
    field = spelled(name, value, dataview=dataview) if value else ""
    if name in pieces:
        spacing = pieces[name].removesuffix(pieces[name].lstrip())
        assert new.text == "".join({**pieces, name: field and spacing + field.lstrip()}.values())
    else:
        assert "".join(new.text.rsplit(field, 1) if field else new.text) == old.text
