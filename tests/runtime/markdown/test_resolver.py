import pytest

from notewright.markdown import Resolver

TWO = ["zzzz/Note.md", "a/b/Note.md"]
THREE = ["Note.md", *TWO]
FOUR = [*TWO, "b/Note.md", "aaaaaaaa/Note.md"]


@pytest.mark.parametrize(
    ("files", "target", "source", "opened"),
    [
        (THREE, "Note", "x.md", "Note.md"),
        (THREE, "Note", "zzzz/x.md", "Note.md"),
        (THREE, "Note", "a/b/x.md", "Note.md"),
        (THREE, "b/Note", "x.md", "a/b/Note.md"),
        (TWO, "Note", "x.md", "a/b/Note.md"),
        (TWO, "Note", "zzzz/x.md", "zzzz/Note.md"),
        (TWO, "Note", "a/b/x.md", "a/b/Note.md"),
        (FOUR, "Note", "x.md", "b/Note.md"),
        (FOUR, "Note", "zzzz/x.md", "zzzz/Note.md"),
        (FOUR, "Note", "zzzz/deep/x.md", "b/Note.md"),
        (FOUR, "b/Note", "a/b/x.md", "b/Note.md"),
        (["y.md"], "../y", "a/x.md", "y.md"),
        (["y.md"], "../../y", "a/x.md", "y.md"),
        (["Ext.md"], "Ext.MD", "x.md", "Ext.md"),
        (["Log.md"], "LOG", "x.md", "Log.md"),
        (["Sub/My Note.md"], "My Note.md", "x.md", "Sub/My Note.md"),
        (["Ole\u0301.md"], "Ol\u00e9", "x.md", "Ole\u0301.md"),
        (TWO, "/b/Note", "x.md", None),
        (TWO, "/a/b/Note", "x.md", "a/b/Note.md"),
        (["map.png"], "map", "x.md", None),
        (["map.png", "map.png.md"], "map.png", "x.md", "map.png"),
        ([], "", "x.md", "x.md"),
    ],
)
def test_a_link_opens_what_it_does_in_obsidian(files, target, source, opened):
    resolver = Resolver(files)
    assert resolver.resolve(target, source) == opened
    assert resolver.candidates(target, source)[:1] == ([opened] if opened else [])


def test_an_answer_for_one_folder_is_not_reused_for_another():
    resolver = Resolver(["a/N.md", "b/N.md"])
    assert [resolver.resolve("N", f"{f}/x.md") for f in "ab"] == ["a/N.md", "b/N.md"]
    assert resolver.is_tied("N", "x.md")
    assert not resolver.is_tied("N", "a/x.md")


def test_the_shortest_target_reaches_its_file_from_anywhere():
    files = [*THREE, "c/Alone.md", "map.png", "map.png.md"]
    resolver = Resolver(files)
    assert [resolver.resolve(resolver.shortest_target(f), "zzzz/x.md") for f in files] == files
    assert resolver.shortest_target("c/Alone.md") == "Alone"
