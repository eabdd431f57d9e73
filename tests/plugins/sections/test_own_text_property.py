"""No section edit changes a byte outside the section's own text.

Notes are put together from parts, so where the own text lies is known without reading them.
"""

from dataclasses import dataclass

from hypothesis import given, settings
from hypothesis import strategies as st

from notewright.markdown import Note
from notewright_plugins.sections import own_text as sections
from notewright_plugins.sections import section_edits

# Each @ becomes a number of its own.
TEXT = [
    "Words @.",
    "- item @\n\t- inner",
    "1. step @",
    "> 引用 😀 @",
    "| a |\n|---|\n| @ |",
    "Seen @ %% unseen %%",
    "```\n## Fake\n[^f@]: code\n%%\n---\n```",
    "$$\nx_@\n$$",
    "<div>@</div>",
]
DEFINITIONS = [
    "[^n@]: Source.",
    "[^n@]: Source\nthat runs on.\n\n    And a second paragraph é.",
    "[n@]: https://example.com/a",
    '[n@]: <a b.md>\n  "Title"',
]
COMMENTS = ["%% c@ %%", "%%\n## Hidden @\n\n- [ ] x\n%%", "<!-- c@ -->", "<!--\n# c@\n\n-->"]
RULES = ["---", "***", "_ _ _"]
SCENE = "## Drawing\n```compressed-json\nN4KAkARALg\n\nngDgUwgLgA\n```\n%%"
DATA = [
    "%% kanban:settings\n```\n{}\n```\n%%",
    "***\n\n## Archive\n\n- [x] old\n\n%% kanban:settings\n```\n{}\n```\n%%",
    f"# Excalidraw Data\n\n## Text Elements\n# S0 ^a1b2c3d4\n\n%%\n{SCENE}",
    f"#\n%%\n# Excalidraw Data\n## Text Elements\nbox ^a1b2c3d4\n\n{SCENE}",
    f"%%\n{SCENE}",
]
NEW = ["fresh", "- fresh", "| fresh |", "```\nfresh\n```", "fresh\n\n> 😀"]


@dataclass
class Sample:
    """The note is `head + own + trailing + rest`, and `used` are the definitions within `own`."""

    title: str
    head: str
    own: str
    trailing: str
    rest: str
    used: list
    newline: str

    @property
    def note(self):
        return Note("a.md", self.head + self.own + self.trailing + self.rest)

    def between(self, edited):
        """What `edited` has in place of the own text. All else must be as it was."""
        tail = self.trailing + self.rest
        assert edited.text.startswith(self.head)
        assert edited.text.endswith(tail)
        assert len(edited.text) >= len(self.head) + len(tail)
        assert edited.text.count("\n") == edited.text.count(self.newline)
        return edited.text[len(self.head) : len(edited.text) - len(tail)]


@st.composite
def samples(draw):
    numbers = iter(range(1000))

    def blocks(choices, most):
        drawn = draw(st.lists(st.sampled_from(choices), max_size=most))
        return [block.replace("@", str(next(numbers))) + "\n" for block in drawn]

    def set_off(lines):
        return "".join(draw(st.sampled_from(["\n", "\n\n", " \n"])) + each for each in lines)

    count = draw(st.integers(1, 3))
    parts, inner = [], []
    for index in range(count):
        heading = draw(st.sampled_from(["## S@\n", "### **S@**\n", "S@\n===\n"]))
        own = blocks(TEXT, 1)
        middle = blocks(TEXT + DEFINITIONS + COMMENTS + RULES, 3) if own else []
        if middle:
            own += [*middle, "The end.\n"]
        inner.append([block for block in middle if block.startswith("[")])
        trailing = set_off(blocks(DEFINITIONS + COMMENTS + RULES, 3))
        if index == count - 1:
            trailing += set_off(blocks(DATA, 1))
        parts.append(["\n" + heading.replace("@", str(index)), "\n".join(own), trailing])

    chosen = draw(st.integers(0, count - 1))
    heading, own, trailing = parts[chosen]
    uses = " ".join(block.partition(":")[0] for block in inner[chosen])
    head = draw(st.sampled_from(["", "\ufeff", "---\na: 1\n---\n"])) + f"Uses {uses}\n"
    head += "".join(map("".join, parts[:chosen])) + heading
    rest = "".join(map("".join, parts[chosen + 1 :]))
    if trailing and not rest and draw(st.booleans()):
        trailing = trailing.removesuffix("\n")
    if not own:  # the blank lines of an empty section are where its text goes
        below = trailing + rest
        own = below[: len(below) - len(below.lstrip(" \n"))]
        trailing, rest = (trailing[len(own) :], rest) if trailing else ("", rest[len(own) :])

    newline = draw(st.sampled_from(["\n", "\r\n"]))
    texts = [text.replace("\n", newline) for text in (head, own, trailing, rest)]
    used = [block.replace("\n", newline) for block in inner[chosen]]
    return Sample(f"S{chosen}", *texts, used, newline)


def section_of(sample):
    return sections.find_section(sample.note, sample.title)


@settings(max_examples=200)
@given(samples(), st.sampled_from(NEW))
def test_an_append_only_adds_after_the_own_text(sample, new):
    own = sample.between(section_edits.append(sample.note, new, section_of(sample)))

    assert own.startswith(sample.own.rstrip())
    assert own.split() == sample.own.split() + new.split()


@settings(max_examples=200)
@given(samples(), st.sampled_from(NEW), st.booleans())
def test_a_replace_changes_only_the_own_text(sample, new, is_read_back):
    content = f"## {sample.title}\n{new}\n\n{sample.trailing}" if is_read_back else new
    if is_read_back and sample.head.rstrip().endswith("==="):
        content = content.removeprefix("#")

    own = sample.between(section_edits.replace_section(sample.note, section_of(sample), content))

    assert own.split() == new.split() + "".join(sample.used).split()
    assert all(definition in own for definition in sample.used)


@settings(max_examples=100)
@given(samples())
def test_a_section_that_is_written_back_is_unchanged(sample):
    content = sample.own + sample.trailing

    edited = section_edits.replace_section(sample.note, section_of(sample), content)

    assert edited.text == sample.note.text
