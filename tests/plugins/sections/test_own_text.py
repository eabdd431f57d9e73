"""What trails a section stays where it is, whichever operation edits the section."""

import pytest

from notewright import AmbiguousError, ProtectedError, UnreadableError, ValidationError, Vault
from notewright_packs import notes
from support import text_of, write_files

SETTINGS = '%% kanban:settings\n```\n{"kanban-plugin":"board"}\n```\n%%'
BOARD = "---\nkanban-plugin: board\n---\n\n"
ARCHIVE = "***\n\n## Archive\n\n- [x] old\n\n"
FORMULAS = "<!-- TBLFM: @>$1=sum(@I..@-1) -->\n<!-- TBLFM: $2=$1 -->\n"
SKETCH = "---\nexcalidraw-plugin: parsed\n---\n"
SCENE = "```compressed-json\nN4KAkARALgngDgUw\n\nBOuA7hADTgQBuCpAzoQPYB2KqATL\n```\n"
ELEMENTS = "## Text Elements\nA box ^a1b2c3d4\n\n"
FILES = "## Embedded Files\nf1: [[a.png]]\n\n"
DRAWINGS = [
    f"# Excalidraw Data\n\n{ELEMENTS}%%\n## Drawing\n{SCENE}%%",
    f"%%\n# Excalidraw Data\n{ELEMENTS}## Drawing\n{SCENE}%%",
    f"#\n%%\n# Excalidraw Data\n\n{ELEMENTS}{FILES}## Drawing\n{SCENE}%%\n",
    '# Text Elements\nA box ^a1b2c3d4\n\n%%\n# Drawing\n```json\n{"type": "excalidraw"}\n```\n%%',
    '# Text Elements\nA box ^a1b2c3d4\n\n# Drawing\n```json\n{\n\t"type": "excalidraw"\n}\n```\n',
    f"%%\n## Drawing\n{SCENE}%%",
    # Text elements may hold anything.
    f"# Excalidraw Data\n## Text Elements\n# Log\n```\n50%% ^a1b2c3d4\n\n%%\n## Drawing\n{SCENE}%%",
]
TRAILING = [
    "[^1]: My source.\n",
    "[^1]: One\nruns on\n  and on.\n\n    A second paragraph.\n\n\t```\n\tcode\n\t```\n[^2]: Two",
    '[site]: https://example.com\n  "Its title"\n[other]: <a b.md>\n',
    "%% private %%\n",
    "%% one %% <!-- two -->\n",
    "%%\n## Hidden\n\n- [ ] hidden\n%%\n",
    "%% never closed\n\n## Hidden\n",
    "<!--\nhidden\n\n-->\n",
    "---\n## Next\n",
    "* * *\n\n[^1]: x\n\n%% y %%\n\n## Next\n",
    SETTINGS,
    ARCHIVE + SETTINGS,
    *DRAWINGS,
]


@pytest.fixture(params=["\n", "\r\n"], ids=["LF", "CRLF"])
def newline(request):
    return request.param


@pytest.fixture
def edit(vault, root, newline):
    """Edits a note that has this text, and returns what it becomes."""

    def run(text, heading, content, mode="append"):
        write_files(root, {"a.md": text.replace("\n", newline)})
        given = {"heading": heading, "mode": mode} if heading else {}
        notes.edit_note(vault, note="a.md", content=content, execute=True, **given)
        return lf_text(root / "a.md", newline)

    return run


@pytest.fixture
def write(make_project, monkeypatch, root, newline):
    """Writes, through a surface with this `body`, to a note that has this text."""

    def prepare(policy, body="{}"):
        spec = (
            "surface: page\npath: '{name}.md'\nfields: {name: {type: string, stored: false}}\n"
            f"idempotency: {policy}\nbody: {body}\n"
        )
        monkeypatch.setenv("NOTEWRIGHT_PROJECT", str(make_project({"page.yaml": spec})))
        vault = Vault.open(root)

        def run(text, content):
            write_files(root, {"a.md": text.replace("\n", newline)})
            vault.run("shelf", "write_page", {"name": "a", "body": content})
            return lf_text(root / "a.md", newline)

        return run

    return prepare


def lf_text(path, newline):
    text = text_of(path)
    assert text.count("\n") == text.count(newline)
    return text.replace(newline, "\n")


@pytest.mark.parametrize("trailing", TRAILING)
def test_what_trails_a_section_stays_below_it(edit, trailing):
    def note(own):
        return f"Mine.[^1]\n\n## Log\n{own}\n\n{trailing}"

    assert edit(note("- a"), "Log", "- b") == note("- a\n- b")
    assert edit(note("- a"), "Log", "new", "replace") == note("new")
    assert edit(note("- a"), "Log", f"## Log\n- b\n\n{trailing}", "replace") == note("- b")
    if "## Next" not in trailing:
        assert edit(note("- a"), None, "- b") == note("- a\n- b")
        assert edit(note("- a"), "New", "b") == note("- a\n\n## New\nb")


@pytest.mark.parametrize(
    ("text", "heading", "content", "expected"),
    [
        (
            "## Done\n\n- [x] b\n\n\n%% kanban:settings\n{}\n%%",
            "Done",
            "- [x] c",
            "## Done\n\n- [x] b\n- [x] c\n\n\n%% kanban:settings\n{}\n%%",
        ),
        (
            "## Buy\n- eggs\n\n---\n## Cook\n",
            "Buy",
            "- milk",
            "## Buy\n- eggs\n- milk\n\n---\n## Cook\n",
        ),
        ("## A\n\n\n\n## B\n", "A", "- x", "## A\n\n- x\n\n\n## B\n"),
        ("## A\n\n## B\n", "A", "- x", "## A\n- x\n\n## B\n"),
        # What follows at once must read as it did.
        ("## A\n- a\n---\n", "A", "- b", "## A\n- a\n- b\n---\n"),
        ("## A\n- a\n---\n", "A", "text", "## A\n- a\n\ntext\n\n---\n"),
        ("## A\n[x]: y\n", "A", "text", "## A\ntext\n\n[x]: y\n"),
        ("## A\n- a\n%% c %%\n", "A", "- b", "## A\n- a\n- b\n%% c %%\n"),
        ("## A\na\n## B\n", "A", "<div>x</div>", "## A\na\n\n<div>x</div>\n\n## B\n"),
        ("## A\n\xa0\n", "A", "x", "## A\n\xa0\n\nx\n"),
        # These only look as if they trailed.
        ("## A\n%% c %% text\n", "A", "x", "## A\n%% c %% text\n\nx\n"),
        ("## A\n%% c %% a %% d %%\n", "A", "x", "## A\n%% c %% a %% d %%\n\nx\n"),
        ("## A\na %% c\nd\n%%\n", "A", "x", "## A\na %% c\nd\n%%\n\nx\n"),
        ("## A\n- a\n  %% c %%\n", "A", "- b", "## A\n- a\n  %% c %%\n- b\n"),
        ("## A\n\n    [^1]: code\n", "A", "x", "## A\n\n    [^1]: code\n\nx\n"),
        ("## A\n[Ann]: so, tea?\n[Bo]: yes\n", "A", "x", "## A\n[Ann]: so, tea?\n[Bo]: yes\n\nx\n"),
        ("## A\n[^1]: y\n\ntext\n", "A", "x", "## A\n[^1]: y\n\ntext\n\nx\n"),
        ("## Drawing\n```json\n{}\n```\n", "Drawing", "x", "## Drawing\n```json\n{}\n```\n\nx\n"),
        ("## A\n---\n\n## B\n---\n", "A", "x", "## A\n---\nx\n\n## B\n---\n"),
        # Nothing comes between an entry and its ending, or goes into a plugin's region.
        ("one\n\n---\n", None, "two\n\n---", "one\n\n---\n\ntwo\n\n---\n"),
        ("a\n<!-- 1 -->\n", None, "b\n<!-- 2 -->", "a\n<!-- 1 -->\n\nb\n<!-- 2 -->\n"),
        ("Q::A\n<!--SR:!2031,4-->\n", None, "R::B", "Q::A\n<!--SR:!2031,4-->\n\nR::B\n"),
        (
            "%% Begin Waypoint %%\n- [[b]]\n%% End Waypoint %%\n\n[^1]: y\n",
            None,
            "- x",
            "%% Begin Waypoint %%\n- [[b]]\n%% End Waypoint %%\n\n- x\n\n[^1]: y\n",
        ),
        ("a[^1]\n\n[^1]: y\n", None, "b[^1]\n\n[^1]: y", "a[^1]\n\nb[^1]\n\n[^1]: y\n"),
        (f"|1|\n{FORMULAS}", None, "text", f"|1|\n{FORMULAS}\ntext\n"),
        (f"|1|\n{FORMULAS}", None, "|2|", f"|1|\n|2|\n{FORMULAS}"),
        ("## A\n### 1\n", "A", "%% c %%\n### 2", "## A\n### 1\n\n%% c %%\n### 2\n"),
        ("## A\n### 1\nx\n", "A", "---\n### 2", "## A\n### 1\nx\n\n---\n### 2\n"),
        # Footnotes and comments stay in the order written.
        ("a\n\n[^1]: y\n\n---\n", None, "[^2]: z", "a\n\n[^1]: y\n\n[^2]: z\n\n---\n"),
        (f"%% 1 %%\n\n{SETTINGS}", None, "%% 2 %%", f"%% 1 %%\n\n%% 2 %%\n\n{SETTINGS}"),
        ("## A\n- a\n", "A", "## A\n\n- b", "## A\n- a\n- b\n"),
        ("## A\n- a\n", "A", "### A\n- b", "## A\n- a\n\n### A\n- b\n"),
        ("## A\na\n### 1\n", "A", "b\n\n### 2", "## A\na\n\nb\n### 1\n\n### 2\n"),
    ],
)
def test_append(edit, text, heading, content, expected):
    assert edit(text, heading, content) == expected


@pytest.mark.parametrize(
    ("text", "content", "expected"),
    [
        ("## A\n\n- old\n", "## A\n\n- new", "## A\n\n- new\n"),
        ("## **A**\n- old\n", "# a\n- new", "## **A**\n- new\n"),
        ("## A\n\n- old\n\n## B\n", "\n- new\n\n", "## A\n\n- new\n\n## B\n"),
        ("## A\n---\nold\n", "new", "## A\n---\nnew\n"),
        ("## A\n---\nold\n", "## A\n---\nnew", "## A\n---\nnew\n"),
        ("## A\n- old\n---\n## B\n", "new", "## A\nnew\n\n---\n## B\n"),
        ("## A\nold\n## B\n", '<img src="a.png">', '## A\n<img src="a.png">\n\n## B\n'),
        ("## A\nold\n\n[^1]: y\n", "", "## A\n\n[^1]: y\n"),
        ("## A\nold\n\n### S\ns\n", "new\n\n### S\ns", "## A\nnew\n\n### S\ns\n"),
        # Definitions in the middle stay while anything uses them.
        (
            "x[^1]\n## A\na[^2]\n\n[^1]: see [Site]\n[^2]: gone\n\n[site]: u\n\nb\n",
            "new",
            "x[^1]\n## A\nnew\n\n[^1]: see [Site]\n\n[site]: u\n",
        ),
        ("## A\na[^1]\n\n[^1]: y\n\nb\n", "new[^1]", "## A\nnew[^1]\n\n[^1]: y\n"),
        ("x[^1]\n## A\n[^1]: y\n\nb\n", "[^1]: z\n\nc", "x[^1]\n## A\n[^1]: z\n\nc\n"),
        (f"## A\n{SETTINGS}\n\n- buried\n", "- new", f"## A\n- new\n\n{SETTINGS}\n"),
        (
            "## A\nold\n\n<!-- toc:start -->\n- b\n<!-- toc:end -->\n",
            "new",
            "## A\nnew\n\n<!-- toc:start -->\n- b\n<!-- toc:end -->\n",
        ),
        # What was read back is written once, in whatever order it comes.
        (
            "## A\na[^1]\n\n%% c %%\n\n[^1]: y\n\n---\n",
            "a[^1]\n\n[^1]: y\n\n%% c %%\n\nmore\n\n***",
            "## A\na[^1]\n\nmore\n\n%% c %%\n\n[^1]: y\n\n---\n",
        ),
        (
            "## A\n%% c %%\na\n\n%% c %%\n",
            "%% c %%\nb\n\n%% c %%",
            "## A\n%% c %%\nb\n\n%% c %%\n",
        ),
        ("## A\na[^1]\n\n[^1]: y\n", "b[^1]\n\n[^1]: z", "## A\nb[^1]\n\n[^1]: z\n"),
        ("## A\na\n\n[//]: # (y)\n", "[//]: # (z)\n\nb", "## A\n[//]: # (z)\n\nb\n\n[//]: # (y)\n"),
        (
            "## A\n%% begin x %%\n1\n%% end x %%\n",
            "%% begin x %%\n2\n%% end x %%\n\nafter",
            "## A\n%% begin x %%\n2\n%% end x %%\n\nafter\n",
        ),
        (
            f"{BOARD}## A\n\n**Complete**\n- [x] a\n\n\n{SETTINGS}",
            "- [x] b",
            f"{BOARD}## A\n\n**Complete**\n- [x] b\n\n\n{SETTINGS}",
        ),
        (
            f"{SKETCH}## A\na\n\nb%%\n# Excalidraw Data\n## Drawing\n{SCENE}%%",
            "new",
            f"{SKETCH}## A\nnew\n\nb%%\n# Excalidraw Data\n## Drawing\n{SCENE}%%",
        ),
    ],
)
def test_replace(edit, text, content, expected):
    assert edit(text, "A", content, "replace") == expected


@pytest.mark.parametrize(
    ("text", "heading", "content", "mode", "error", "code"),
    [
        ("## A\na\n## B\n", "A", "%% todo", "append", ValidationError, "unclosed"),
        ("## A\na\n## B\n", "A", "<!-- todo", "replace", ValidationError, "unclosed"),
        ("## A\na\n\n%% c %%\n", "A", "%% todo", "append", ValidationError, "unclosed"),
        ("## A\na\n\n[^1]: y\n", "A", "~~~", "replace", ValidationError, "unclosed"),
        ("## A\n[^1]: y\n\na\n", "A", "b[^1]\n```", "replace", ValidationError, "unclosed"),
        (f"## A\na\n\n{DRAWINGS[0]}", "A", "%% todo", "append", ValidationError, "unclosed"),
        ("```\ncode\n", None, "x", "append", UnreadableError, "unclosed"),
        ("## A\n<pre>\n", "A", "x", "append", UnreadableError, "unclosed"),
        ("## A\n> %% quoted\n", "A", "x", "append", UnreadableError, "unclosed"),
        ("## A\n```\n\n## B\nb\n", "A", "x", "replace", UnreadableError, "unclosed"),
        ("a[^1]\n\n[^1]: y\n", None, "b[^1]\n\n[^1]: z", "append", ValidationError, "definition"),
        ("x[^1]\n## A\n[^1]: y\n", "A", "b\n\n[^1]: z", "replace", ValidationError, "definition"),
        ("x[^1]\n## A\n> [^1]: y\n", "A", "b", "replace", ValidationError, "definition"),
        ("## A\na\n", "A", "## **A**\nb", "replace", ValidationError, "heading"),
        ("## A\n", "##", "b", "append", ValidationError, "heading"),
        ("## A\na\n### S\nold\n", "A", "a\n### S\nnew", "replace", ValidationError, "heading"),
        ("###### A\n", "A#B", "b", "append", ValidationError, "heading"),
        (
            f"## A\n{SETTINGS}",
            "A",
            "%% kanban:settings %%",
            "replace",
            ValidationError,
            "plugin_data",
        ),
        (DRAWINGS[4], "Drawing", "x", "replace", ProtectedError, "plugin_data"),
        (DRAWINGS[1], "Text Elements", "x", "append", ProtectedError, "plugin_data"),
    ],
)
def test_an_edit_that_would_hide_or_lose_text_is_refused(
    edit, root, newline, text, heading, content, mode, error, code
):
    with pytest.raises(error) as refusal:
        edit(text, heading, content, mode)
    assert refusal.value.details[0].code == code
    assert lf_text(root / "a.md", newline) == text


@pytest.mark.parametrize(
    "heading",
    ["**Log**", "Log:", "Log #home", "📝 Log", "[[Log]]", "==log== ^id", "_Log_ %% mine %%"],
)
def test_a_heading_is_found_through_its_marks(edit, heading):
    assert edit(f"## {heading}\n- a\n", "Log", "- b") == f"## {heading}\n- a\n- b\n"
    assert edit(f"## {heading}\n- a\n", "Log", "- b", "replace") == f"## {heading}\n- b\n"


@pytest.mark.parametrize(
    ("has", "wanted"),
    [
        ("C++", "C"),
        ("Log #home", "Log #work"),
        ("Log", "Log #work"),
        ("✅ A", "❌ A"),
        ("A #1", "A"),
    ],
)
def test_another_heading_is_not_taken_for_it(edit, has, wanted):
    assert edit(f"## {has}\na\n", wanted, "b", "replace") == f"## {has}\na\n\n## {wanted}\nb\n"


def test_several_headings_that_are_alike_are_named(edit):
    text = "## Chores #home\n\n## Chores #work\n"
    with pytest.raises(AmbiguousError, match="'Chores #home', 'Chores #work'"):
        edit(text, "Chores", "- a", "replace")
    assert edit(text + "## Chores\n", "Chores", "- a") == text + "## Chores\n- a\n"


@pytest.mark.parametrize(
    ("heading", "expected"),
    [
        ("Tue#Log", "## Tue\nt\n### Plan\n\n### Log\n- a\n\n---\n## Wed\n### Log\n"),
        ("Tue#Plan#Log", "## Tue\nt\n### Plan\n#### Log\n- a\n\n---\n## Wed\n### Log\n"),
        ("Thu#Log", "## Tue\nt\n### Plan\n\n---\n## Wed\n### Log\n\n## Thu\n### Log\n- a\n"),
        ("C# notes", "## Tue\nt\n### Plan\n\n---\n## Wed\n### Log\n\n## C# notes\n- a\n"),
        ("Bug#12", "## Tue\nt\n### Plan\n\n---\n## Wed\n### Log\n\n## Bug#12\n- a\n"),
    ],
)
def test_a_missing_heading_is_added_under_its_parent(edit, heading, expected):
    assert edit("## Tue\nt\n### Plan\n\n---\n## Wed\n### Log\n", heading, "- a") == expected


@pytest.mark.parametrize(
    "title", ["[[Plan#Tasks]]", "[a](b.md#c)", "`Array#map`", "https://example.com/a#top"]
)
def test_a_link_or_code_in_a_heading_names_no_parent(edit, title):
    assert edit("a\n", title, "- a") == f"a\n\n## {title}\n- a\n"
    text = edit("## Tue\n", f"Tue#{title}", "- a")
    assert edit(text, f"Tue#{title}", "- b") == f"## Tue\n### {title}\n- a\n- b\n"


def test_closing_marks_are_no_part_of_a_heading(edit):
    assert edit("## Log ##\n- a\n", "## Log ##", "- b") == "## Log ##\n- a\n- b\n"


def test_subsections_stay_in_the_order_written(edit):
    text = edit("## Calls\n\n## Other\n", "Calls", "### 09:00\nAnn")
    text = edit(text, "Calls", "### 10:00\nBo")
    assert text == "## Calls\n### 09:00\nAnn\n\n### 10:00\nBo\n\n## Other\n"


def test_a_plugins_own_section_is_edited_only_by_name(edit):
    board = f"{BOARD}## A\n\n- [ ] a\n\n\n***\n\n## Archiv\n\n- [x] old\n\n{SETTINGS}"
    assert edit(board, None, "- [ ] b") == board.replace("a\n\n\n", "a\n- [ ] b\n\n\n")
    assert edit(board, "Archiv", "- [x] b") == board.replace("old\n", "old\n- [x] b\n")
    sketch = SKETCH + DRAWINGS[0]
    assert edit(sketch, "Text Elements", "B", "replace") == sketch.replace("A box ^a1b2c3d4", "B")
    assert edit(SKETCH + DRAWINGS[-1], "Log", "x") == f"{SKETCH}## Log\nx\n{DRAWINGS[-1]}"


def test_a_surface_replaces_only_its_sections_own_text(write):
    replace = write("replace", "{heading: Log}")
    for trailing in TRAILING:
        text = f"Mine.[^1]\n\n## Log\n- a\n\n{trailing}"
        assert replace(text, "- b") == text.replace("## Log\n- a", "## Log\n- b")


def test_a_surface_appends_above_what_trails_the_note(write):
    append = write("append")
    assert append(f"- a\n\n{SETTINGS}", "- b") == f"- a\n- b\n\n{SETTINGS}"
    with pytest.raises(UnreadableError):
        append("```\n", "- b")


def test_a_new_body_keeps_data_last_comments_and_definitions_in_use(write):
    replace = write("replace")
    for kept in [*DRAWINGS, SETTINGS, ARCHIVE + SETTINGS, "%% mine %%\n\n<!-- too -->\n"]:
        assert replace(f"## Old\nold\n\n{kept}", "new") == f"new\n\n{kept}"
        assert replace(f"old\n\n{kept}", f"new\n\n{kept}").rstrip() == f"new\n\n{kept}".rstrip()
    cited = "a[^1] b[^2]\n\n---\n\n[^1]: y\n[^2]: z\n"
    assert replace(cited, "new") == "new\n"
    assert replace(cited, "new[^2]") == "new[^2]\n\n[^2]: z\n"
    assert replace(cited, "new[^1]\n\n[^1]: x") == "new[^1]\n\n[^1]: x\n"
    settings = "%% kanban:settings\n{}\n%%\n"
    assert replace(f"a\n\n{ARCHIVE}{SETTINGS}", f"b\n\n{settings}") == f"b\n\n{ARCHIVE}{settings}"
    with pytest.raises(ValidationError, match="never closes"):
        replace(f"a\n\n{SETTINGS}", "```")


def test_a_templates_own_ending_is_written_once(write):
    replace = write("replace", r'{template: "# T\n\n{body}\n\n## End\n\n%% of {name} %%\n"}')
    expected = "# T\n\nnew\n\n## End\n\n%% of a %%\n\n%% mine %%\n"
    assert replace("# T\n\nold\n\n## End\n\n%% of b %%\n\n%% mine %%\n", "new") == expected
    assert replace(expected, expected) == expected
