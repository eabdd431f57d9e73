"""A promoted item is removed, so its text must be in the target: all of it, and once."""

import pytest

from notewright import CollisionError, Vault
from support import snapshot, text_of, write_files

INBOX = """
surface: inbox
description: An item.
path: inbox/{title}.md
idempotency: suffix
fields: {title: {type: string, stored: false}}
"""
PROMOTE = """
operation: promote
description: Keep an item.
input:
  note: {type: string}
  surface: {type: string}
  fields: {type: object}
required: [note]
needs: [remove]
handler:
  inbox.promote: {surface: inbox, payload_heading: Payload, carry: []}
"""
TARGET = """
surface: kept
description: A lasting note.
path: kept/{title}.md
fields:
  title: {type: string, stored: false}
  redact: {type: boolean, stored: false}
gates: [{secrets: {redact_when: redact}}]
"""
TEXT = "Alpha opens this item.\n\nOmega closes it."
SECRET = "ghp_" + "aB3dE5fG7hJ9kL1mN2pQ4rS6tU8vW0xYz1A2"
OLD = {"kept/T.md": "Mine.\n"}


@pytest.fixture
def promote(root, make_project):
    """Promotes `text` to a surface with these further keys, and returns the target's text."""

    def run(keys, text=TEXT, **fields):
        specs = {"inbox.yaml": INBOX, "promote.yaml": PROMOTE, "kept.yaml": TARGET + keys}
        vault = Vault.open(root, project=make_project(specs))
        write_files(root, {"inbox/item.md": f"{text}\n"})
        given = {"note": "inbox/item.md", "surface": "kept", "fields": {"title": "T", **fields}}
        path = vault.run("shelf", "promote", given).path
        assert not (root / "inbox/item.md").exists()
        return text_of(root / path)

    return run


@pytest.mark.parametrize("exists", [False, True])
@pytest.mark.parametrize("policy", ["append", "merge", "replace", "skip", "suffix"])
def test_each_policy_keeps_the_text_once(promote, root, policy, exists):
    write_files(root, OLD if exists else {})
    assert promote(f"idempotency: {policy}").count(TEXT) == 1


def test_a_collision_leaves_the_item(promote, root):
    write_files(root, OLD)
    with pytest.raises(CollisionError):
        promote("idempotency: error")
    assert snapshot(root)["inbox/item.md"] == f"{TEXT}\n".encode()


@pytest.mark.parametrize("template", ["# {title}", "{body|quote}", "{body|line}", "{body|words:1}"])
def test_a_template_neither_loses_nor_doubles_the_text(promote, template):
    keys = f"idempotency: error\nimmutable: true\nbody: {{template: '{template}'}}"
    assert promote(keys).count("Omega closes it.") == 1


def test_text_that_an_append_puts_in_two_places_is_not_doubled(promote, root):
    write_files(root, {"kept/T.md": "Mine.[^m]\n\n[^m]: My source.\n"})
    kept = promote("idempotency: append", "Alpha.[^a]\n\n[^a]: Omega.")
    assert (kept.count("Alpha."), kept.count("Omega.")) == (1, 1)


def test_the_text_follows_a_body_that_fields_give(promote):
    assert promote("idempotency: error", body="Other.").endswith(f"Other.\n\n{TEXT}\n")


def test_text_that_a_gate_rewrites_is_kept_once_as_rewritten(promote):
    kept = promote("idempotency: error", f"Alpha uses {SECRET} daily.", redact=True)
    assert kept.count("Alpha") == 1
    assert SECRET not in kept
