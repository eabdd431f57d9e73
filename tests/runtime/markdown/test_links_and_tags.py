"""Links and tags beside prices, escapes and no-break spaces."""

import pytest

from notewright.markdown import Note, Resolver
from support import text_of, write_files


@pytest.mark.parametrize(
    ("text", "targets"),
    [
        ("[$5](Oak.md)<br>[$9](Oak.md)", ["Oak.md", "Oak.md"]),
        ("[5$](Oak.md)<br>[9$](Ash.md)", ["Oak.md", "Ash.md"]),
        ("é $1<br>[a](Oak.md)<br>$2<br>[b](Ash.md)<br>$3", ["Oak.md", "Ash.md"]),
        ("$1 [a]($5-$9.md) x$3", ["$5-$9.md"]),
        ("$5-$9 and $f[x](y)$, [$a$](Oak.md)", ["Oak.md"]),
    ],
)
def test_prices_hide_no_link_and_math_still_does(text, targets):
    assert [link.target for link in Note("a.md", text).markdown.links] == targets


@pytest.mark.parametrize(
    ("text", "tags"),
    [
        ("\\[\\[#Escaped Links", ["Escaped"]),
        ("é \\(#one\\) and \\\\#two", ["one", "two"]),
        ("\\#no, \\\\\\#no, \\a#no, [#no, `\\[#no`, [a](b\\_#no)", []),
    ],
)
def test_a_tag_can_follow_an_escaped_character(text, tags):
    assert Note("a.md", text).markdown.tags == tags


LINKS = '---\nup:\n-\t"[[{0}]]"\n---\n[[{0}]] [[{1}|x]] [a]({2}.md)\n'


def test_a_no_break_space_in_a_name_is_followed_and_moved(vault, root):
    links = LINKS.format("Oak\xa0tree", "Oak tree", "Oak%C2%A0tree")
    write_files(root, {"Oak\xa0tree.md": "", "a.md": links})
    read = vault.run("notes", "read_note", {"note": "a"}).data
    assert [link["resolved"] for link in read["links"]] == ["Oak\xa0tree.md"] * 4

    vault.run("notes", "move_note", {"note": "Oak\xa0tree", "to": "Ash\xa0tree"}, execute=True)
    assert text_of(root / "a.md") == LINKS.format("Ash\xa0tree", "Ash\xa0tree", "Ash%C2%A0tree")


def test_a_path_tells_a_no_break_space_from_a_space():
    paths = ["Oak tree.md", "Oak\xa0tree.md"]
    assert [Resolver(paths).resolve(f"/{path}", "a.canvas") for path in paths] == paths
