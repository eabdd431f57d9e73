"""Tries to break each of the memory pack's rules, through its operations and through `notes`."""

import json

import pytest

from notewright import (
    CollisionError,
    ConfigError,
    GateError,
    NotFoundError,
    ProtectedError,
    ValidationError,
    Vault,
)
from support import snapshot, text_of, write_files

CONFIG = "home/.repo-harness/config.json"
MANIFEST = ".ai/harness/brain-manifest.json"
KEY = "AKIA" + "Q7X2" * 4


@pytest.fixture
def repository(tmp_path, monkeypatch):
    write_files(tmp_path / "atlas", {".git/HEAD": "", "src/app/retry.py": ""})
    monkeypatch.chdir(tmp_path / "atlas/src")
    return (tmp_path / "atlas").resolve()


@pytest.fixture
def memory(tmp_path, root, repository):
    """Its brainRoot is a folder of the vault."""
    (root / "Memory").mkdir()
    write_files(tmp_path, {CONFIG: json.dumps({"brainRoot": str(root / "Memory"), "other": 1})})
    opened = Vault.open(pack="memory")
    opened.run("memory", "init")
    return opened


def persist(vault, title="Retries", body="They need jitter.", execute=None, **more):
    given = {"category": "notes", "title": title, "body": body, "why": "It recurs.", **more}
    return vault.run("memory", "persist", given, execute=execute)


def append(vault, note, content):
    return vault.run("notes", "edit_note", {"note": note, "content": content}, execute=True)


@pytest.mark.parametrize(
    ("text", "cause", "is_normal"),
    [
        (None, "there is no .*config.json", True),
        ("{}", "config.json has no brainRoot", True),
        ("{broken", "config.json is not valid JSON", False),
        (b"\xff\xfe\xfa", "config.json is not valid JSON", False),
        ("[]", "config.json does not hold a JSON object", False),
        ('{"brainRoot": 3}', "config.json: brainRoot must be an absolute path", False),
        ('{"brainRoot": "brain"}', "config.json: brainRoot must be an absolute path", False),
        (
            '{"brainRoot": "~/gone"}',
            "config.json: brainRoot is ~/gone, which is not a folder",
            False,
        ),
    ],
)
def test_without_a_vault_nothing_is_guessed_or_made(
    tmp_path, root, monkeypatch, text, cause, is_normal
):
    monkeypatch.setenv("NOTEWRIGHT_VAULT", str(root))
    monkeypatch.setenv("REPO_HARNESS_BRAIN_ROOT", str(root))
    write_files(tmp_path, {CONFIG: text} if text else {})
    before, vault = snapshot(tmp_path), Vault.open(pack="memory")
    status = vault.run("memory", "status")
    assert (status.data["configured"], not status.warnings) == (False, is_normal)
    for call in (
        lambda: vault.run("memory", "init"),
        lambda: vault.run("memory", "recall", {"query": "a"}),
        lambda: persist(vault),
    ):
        with pytest.raises(ConfigError, match=cause):
            call()
    assert snapshot(tmp_path) == before


def test_a_project_needs_init_and_init_overwrites_nothing(memory, root):
    before = snapshot(root)
    with pytest.raises(NotFoundError, match="run init"):
        persist(memory, project="beacon")
    recalled = memory.run("memory", "recall", {"query": "a", "project": "beacon"})
    assert "no memory of beacon" in recalled.warnings[0]
    assert memory.run("memory", "init", {"background": "Other."}).action == "unchanged"
    assert snapshot(root) == before
    assert "[[Memory/atlas/index|atlas]]" in text_of(root / "Memory/index.md")


@pytest.mark.parametrize("project", ["../out", "/etc/x/y", ".git/x"])
def test_a_project_is_a_name(memory, project):
    with pytest.raises(ProtectedError):
        memory.run("memory", "init", {"project": project})


@pytest.mark.parametrize(
    ("gate", "text"),
    [
        ("exclusion", "It was fixed in commit 3f9a2c1."),
        ("exclusion", "Merged in PR #482; 214 tests passed."),
        ("dumps", "```\n" + "x = 1\n" * 60 + "```"),
        ("secrets", f"Use {KEY}."),
    ],
)
def test_the_gates_hold_for_persist_and_for_notes(memory, vault, root, tmp_path, gate, text):
    write_files(root, {"Memory/atlas/runbooks/deep/Old.md": "By hand.\n"})
    before = snapshot(root)
    for call in (lambda: persist(memory, body=text), lambda: append(vault, "Old", text)):
        with pytest.raises(GateError) as caught:
            call()
        assert caught.value.details[0].code.startswith(gate)
        assert KEY not in str(caught.value.to_json())
    assert snapshot(root) == before
    assert not any(KEY.encode() in (data or b"") for data in snapshot(tmp_path).values())


def test_a_pointer_and_ordinary_words_pass(memory):
    pointer = "[PR #482](https://example.com/a/b/pull/482)"
    body = f"The #1 cause was a facade coloured `#aabbcc`; see {pointer}."
    assert persist(memory, body=body, why=f"See {pointer} again.").warnings == ()


def test_the_value_gate_wants_an_answer(memory):
    with pytest.raises(ValidationError, match="why"):
        persist(memory, why=" ")


def test_redact_leaves_the_secret_in_no_note_index_or_journal(memory, root, tmp_path):
    done = persist(memory, body=f"Use {KEY}.", why=f"{'word ' * 22}{KEY}", redact=True)
    assert "Use <PLACEHOLDER>." in text_of(root / done.path)
    assert KEY[:8] not in str(done.to_json())
    assert not any(KEY[:8].encode() in (data or b"") for data in snapshot(tmp_path).values())


def test_absolute_paths_become_relative_or_warn(memory, root, repository):
    done = persist(memory, body=f"See {repository}/src/app/retry.py and /home/someone/x.toml.")
    assert "See src/app/retry.py and /home/someone/x.toml." in text_of(root / done.path)
    assert any("/home/someone/x.toml" in warning for warning in done.warnings)


def test_one_title_is_one_note(memory, root):
    path = persist(memory).path
    with pytest.raises(CollisionError, match="They need jitter"):
        persist(memory, "RETRIES", "Other.", category="patterns")
    assert persist(memory, body="And a cap.", category="patterns", mode="append").path == path
    assert "They need jitter.\n\n## Added" in text_of(root / path)
    assert not persist(memory, body="Never retry.", mode="replace").executed
    persist(memory, body="Never retry.", why="It changed.", mode="replace", execute=True)
    assert text_of(root / path).endswith("---\n# Retries\n\nNever retry.\n")
    index = text_of(root / "Memory/atlas/index.md")
    assert "## Notes\n- [[Memory/atlas/notes/retries|Retries]]: It changed.\n\n## Ref" in index
    memory.run("memory", "init", {"project": "beacon"})
    assert persist(memory, project="beacon").action == "created"


def test_titles_that_only_share_a_slug_are_never_merged(memory):
    persist(memory, "C++")
    assert persist(memory, "C#", category="patterns").action == "created"
    with pytest.raises(CollisionError, match=r"C\+\+"):
        persist(memory, "C#", mode="append")


def test_recall_gives_three_leads_and_the_paths_that_are_gone(memory):
    body = (
        "Backoff is in `src/app/retry.py:12`, `retry.py`, src/old/backoff.py and `gone.toml`, "
        "not in Node.js, `os.path`, and/or https://example.com/a/b.py."
    )
    persist(memory, "Backoff", body)
    for number in range(4):
        persist(memory, f"Other {number}", "A long note that says backoff once, among other words.")
    memory.run("memory", "init", {"project": "beacon"})
    persist(memory, "Zebras", "Stripes, in src/zebra.py.", project="beacon")
    found = memory.run("memory", "recall", {"query": "backoff zebras"}).data
    assert "verify" in found["notice"]
    assert "|Backoff]]" in found["index"]
    assert [note["project"] for note in found["notes"]] == ["atlas"] * 3
    assert found["notes"][0]["missing_paths"] == ["src/old/backoff.py", "gone.toml"]
    (wider,) = memory.run("memory", "recall", {"query": "zebras", "widen": True}).data["notes"]
    assert (wider["project"], "missing_paths" in wider) == ("beacon", False)


def test_forget_previews_then_restores_the_index_and_can_be_undone(memory, root, cli):
    index = root / "Memory/atlas/index.md"
    empty = text_of(index)
    persist(memory)
    before = snapshot(root)
    assert not memory.run("memory", "forget", {"note": "Retries"}).executed
    done = memory.run("memory", "forget", {"note": "Retries"}, execute=True)
    assert (text_of(index), done.path, done.warnings) == (empty, ".trash/retries.md", ())
    assert cli("undo", done.id, "--vault", root / "Memory").status == 0
    assert snapshot(root) == before


def test_forget_keeps_a_persons_words_and_takes_only_memories(memory, root):
    lines = "- [[notes/old]]\n- [[old]] taught me a lot\n"
    write_files(
        root / "Memory", {"atlas/notes/old.md": "", "atlas/index.md": lines, "Diary.md": ""}
    )
    done = memory.run("memory", "forget", {"note": "notes/old.md"}, execute=True)
    assert text_of(root / "Memory/atlas/index.md") == "- [[old]] taught me a lot\n"
    assert "keeps a person's line" in done.warnings[0]
    for note in ("Diary", "atlas/index.md"):
        with pytest.raises(ValidationError, match="category folder"):
            memory.run("memory", "forget", {"note": note}, execute=True)


def test_the_manifest_owns_its_entries_and_groups(memory, vault, root, repository):
    manifest = {
        "project": "atlas",
        "default_brain_path": "brain/atlas/*",
        "entries": [
            {"brain_path": "brain/atlas/notes/one.md"},
            {"sync": {"brain_path": "brain/atlas/notes/two.md"}},
        ],
        "groups": [{"scope": "notes", "source_glob": "docs/**/*.md", "source_paths": ["a b.md"]}],
        "exclusions": ["docs/free.md"],
    }
    sources = dict.fromkeys(["docs/x/y.md", "docs/reference-configs/z.md", "docs/free.md"], "")
    write_files(repository, {MANIFEST: json.dumps(manifest), **sources})
    for title in ("One", "Two", "A b", "Docs x y", "Z"):
        with pytest.raises(ProtectedError, match="owns it"):
            persist(memory, title)
    assert persist(memory, "Docs free").action == "created"
    write_files(root, {"Memory/atlas/notes/one.md": "Synced.\n"})
    with pytest.raises(ProtectedError, match="owns it"):
        append(vault, "one", "By hand.")
    with pytest.raises(ProtectedError, match="owns it"):
        memory.run("memory", "forget", {"note": "one"}, execute=True)


@pytest.mark.parametrize(
    "text",
    [
        "{",
        "[]",
        '{"entries": {}}',
        '{"entries": [{"brain_path": "brain/../x.md"}]}',
        '{"entries": [{"sync": 1}]}',
        '{"groups": [{}]}',
        '{"groups": [{"id": "notes", "source_glob": "/etc/*"}]}',
    ],
)
def test_an_unreadable_manifest_stops_the_write(memory, root, repository, text):
    write_files(repository, {MANIFEST: text})
    before = snapshot(root)
    with pytest.raises(ConfigError, match=r"brain-manifest\.json"):
        persist(memory)
    assert snapshot(root) == before


def test_only_memory_folders_are_governed(memory, vault, root, tmp_path):
    ordinary = ["Blog/notes/a.md", "Memory/atlas/archive/b.md"]
    older = {"Memory/older/index.md": "By hand.\n", "Memory/older/notes/c.md": ""}
    write_files(root, {"Blog/index.md": "", **dict.fromkeys(ordinary, ""), **older})
    for path in ordinary:
        assert append(vault, path, "See commit 3f9a2c1.").action == "updated"
    with pytest.raises(GateError):
        append(vault, "c", "See commit 3f9a2c1.")
    write_files(tmp_path, {CONFIG: "{broken"})
    assert append(vault, "a", "More.").action == "updated"
    given = Vault.open(root / "Memory")
    with pytest.raises(GateError):
        append(vault, persist(given).path, "See commit 3f9a2c1.")
    assert persist(given, project="older").action == "created"
    assert text_of(root / "Memory/older/index.md").startswith("By hand.\n\n## notes\n- [[")


def test_a_note_made_by_hand_is_known_by_its_heading(memory, root):
    path, mine = "Memory/atlas/runbooks/2030 outage.md", "\ufeff# Retries\r\n\r\nMine.\r\n"
    write_files(root, {path: mine, "Memory/atlas/notes/latin.md": b"caf\xe9"})
    with pytest.raises(CollisionError, match=r"(?s)2030 outage.*Mine\."):
        persist(memory)
    assert persist(memory, mode="append").path == path
    assert mine[1:] in text_of(root / path)
    persist(memory, mode="replace", execute=True)
    assert "# Retries" in text_of(root / path)
    assert persist(memory, "Other").action == "created"


@pytest.mark.parametrize("heading", ["notes/", "`notes/`", "📝 Notes", "**Notes:**"])
def test_a_heading_is_found_as_a_person_spelled_it(memory, root, heading):
    index, mine = root / "Memory/atlas/index.md", f"\ufeff# atlas\r\n\r\n## {heading}\r\n- Mine\r\n"
    write_files(root, {index: mine})
    persist(memory)
    assert text_of(index) == mine + "- [[Memory/atlas/notes/retries|Retries]]: It recurs.\r\n"


def test_a_body_that_opens_with_the_title_has_it_once(memory, root):
    path = persist(memory, body="# Retries\nThey need jitter.").path
    assert text_of(root / path).endswith("---\n# Retries\n\nThey need jitter.\n")
