"""A stranger's plugins, found by their entry points."""

import sys

import pytest

from notewright import ConfigError, Vault
from sample_specs import BOOK
from support import text_of, write_files

LONGEST = """
from notewright.plugin import MergeRule, hookimpl

class Longest(MergeRule):
    def merge(self, merge):
        return max(merge.old or "", merge.new or "", key=len)

@hookimpl
def notewright_merge_rules():
    return {"longest": Longest()}
"""
ENTRY_POINTS = """
[notewright.merge_rules]
longest = stranger_rules
[notewright.backends]
broken = stranger_broken
[notewright.commands]
broken = stranger_broken
[notewright.packs]
gone = stranger_gone.pack
"""


@pytest.fixture(autouse=True)
def _stranger(tmp_path, monkeypatch):
    files = {
        "stranger_rules.py": LONGEST,
        "stranger_broken.py": "raise RuntimeError('no good')",
        "stranger-1.dist-info/entry_points.txt": ENTRY_POINTS,
    }
    write_files(tmp_path / "site", files)
    monkeypatch.syspath_prepend(tmp_path / "site")
    yield
    sys.modules.pop("stranger_rules", None)


def test_a_spec_names_a_plugins_merge_rule(root, make_project):
    spec = BOOK.replace("fields:", "fields:\n  blurb: {type: string, merge: longest}")
    vault = Vault.open(root, project=make_project({"book.yaml": spec}))
    for blurb in ("short", "much longer", "tiny"):
        path = vault.run("shelf", "write_book", {"title": "T", "author": "A", "blurb": blurb}).path
    assert "blurb: much longer\n" in text_of(root / path)


def test_a_broken_plugin_stops_only_its_own_use(root, cli):
    assert Vault.open(root).run("research", "write_insight", {"title": "T"}).executed
    assert cli("--help").status == 0
    with pytest.raises(ConfigError, match="no good"):
        Vault.open(root, backend="broken")
