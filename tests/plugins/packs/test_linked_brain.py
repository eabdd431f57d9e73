"""A brain whose folder is a symbolic link behaves as any other."""

import pytest

from notewright import GateError, Vault
from support import text_of

pytestmark = pytest.mark.posix


@pytest.fixture
def brain(root):
    for folder in ("Atlas", "Store"):
        (root / folder).mkdir()
    (root / "Atlas/brain").symlink_to(root / "Store")
    opened = Vault.open(root / "Atlas")
    opened.run("brain", "bootstrap", execute=True)
    return opened


def write(vault, kind, title, body="- A point.", summary="In short."):
    return vault.run("brain", f"write_{kind}", {"title": title, "summary": summary, "body": body})


def test_min_links_counts_the_notes_behind_the_link(brain, root, make_project):
    spec = """
surface: card
path: brain/cards/{title}.md
fields: {title: {type: string}}
idempotency: error
gates: [{min_links: {count: 1, folder: brain, among: [brain/topics]}}]
"""
    write(brain, "topic", "Tea")
    vault = Vault.open(root / "Atlas", project=make_project({"card.yaml": spec}))
    with pytest.raises(GateError, match="must link"):
        vault.run("shelf", "write_card", {"title": "Alone"})


def test_the_index_follows_a_rewritten_topic(brain, root):
    write(brain, "topic", "Tea")
    write(brain, "topic", "Tea", summary="Steeped leaves.")
    assert "Steeped leaves." in text_of(root / "Store/atlas-brain.md")


def test_a_link_out_is_refused_under_the_real_path(brain, root):
    write(brain, "topic", "Tea")
    edit = {"note": "Store/topics/tea.md", "content": "- See [[Elsewhere/Note]]."}
    with pytest.raises(GateError, match="closed"):
        Vault.open(root).run("notes", "edit_note", edit, execute=True)
