"""The MCP backend over stdio: the real servers, and one that fails on cue."""

import json
import os
import signal
import subprocess
import sys

import pytest

from notewright import BackendError, ConfigError, LimitError, ProtectedError, UnreadableError
from notewright_plugins.backends.mcp import McpBackend
from support import NOTEWRIGHT, REPOSITORY, snapshot, write_files

NOTES = {"a.md": "first note\n", "b.md": "天気天気天気天気天気天気天気\n"}
PROFILES = REPOSITORY / "plugins/notewright_plugins/backends/mcp/profiles"


@pytest.fixture
def faulty(node, tmp_path, is_running):
    """Options for a server with these faults (see faulty.js). None of its processes may stay."""
    plan = tmp_path / "plan.json"

    def options(timeout=30, **faults):
        plan.write_text(json.dumps(faults))
        command = [node, str(REPOSITORY / "tests/servers/faulty.js"), str(plan)]
        return {"profile": "mcpvault", "command": command, "timeout": timeout}

    options.pids = lambda: [int(n) for n in plan.with_suffix(".json.pids").read_text().split()]
    options.running = lambda: list(filter(is_running, options.pids()))
    return options


@pytest.fixture
def notes(root):
    write_files(root, NOTES)
    return snapshot(root)


class TestRealServers:
    def test_from_the_command_line_with_the_machines_settings(
        self, root, notes, server_command, machine_config
    ):
        command = json.dumps(server_command("mcpvault"))
        machine_config(
            f'backend = "mcp"\n[backends.mcp]\nprofile = "mcpvault"\ncommand = {command}'
        )
        words = ["notes", "edit-note", "--note", "a", "--content", "x", "--execute", "--json"]
        done = subprocess.run([*NOTEWRIGHT, *words, "--vault", root], capture_output=True)
        assert (json.loads(done.stdout)["action"], done.stderr) == ("updated", b"")
        assert (root / "a.md").read_text().endswith("x\n")

    @pytest.mark.parametrize("profile", ["mcpvault", "filesystem"])
    def test_one_that_serves_a_copy_is_noticed(
        self, root, notes, tmp_path, server_command, open_vault, append, profile
    ):
        write_files(tmp_path / "copy", NOTES)
        options = {"profile": profile, "command": server_command(profile, tmp_path / "copy")}
        with pytest.raises(BackendError, match="does not serve"):
            append(open_vault("mcp", options), "a.md")
        assert snapshot(root) == notes == snapshot(tmp_path / "copy") | {".obsidian": None}

    @pytest.mark.parametrize("way", ["mcpvault", "filesystem"])
    def test_what_a_server_would_damage_is_refused(self, root, reach, open_vault, append, way):
        write_files(root, {"latin.md": b"caf\xe9\n", "a.md": "", "big.md": "x" * 9 * 2**20})
        (root / "link.md").symlink_to(".obsidian/hidden.md")
        before, vault = snapshot(root / ".obsidian"), open_vault(*reach(way, root))
        with pytest.raises(UnreadableError, match="Latin-1"):
            append(vault, "latin.md")
        with pytest.raises(LimitError):
            append(vault, "big.md")
        with pytest.raises(ProtectedError):
            append(vault, "link.md")
        assert (root / "latin.md").read_bytes() == b"caf\xe9\n"
        assert snapshot(root / ".obsidian") == before

    def test_one_that_has_the_vault_under_another_path(self, root, reach, tmp_path):
        (tmp_path / "mounted").symlink_to(root)
        options = reach("filesystem", root)[1] | {"folder": str(tmp_path / "mounted")}
        McpBackend(root, options).write("a/b.md", b"x", None)
        assert snapshot(root) == {".obsidian": None, "a": None, "a/b.md": b"x"}

    def test_one_that_is_read_only(self, root, notes, server_command, open_vault, append):
        command = [*server_command("mcpvault"), "--read-only"]
        vault = open_vault("mcp", {"profile": "mcpvault", "command": command})
        assert vault.run("notes", "read_note", {"note": "a"}).data["body"] == NOTES["a.md"]
        with pytest.raises(BackendError, match="allowed to write"):
            append(vault, "a.md")
        assert snapshot(root) == notes

    def test_a_note_is_measured_as_it_is_sent(self, root, reach):
        backend = McpBackend(root, reach("mcpvault", root)[1])
        with pytest.raises(LimitError):
            backend.write("a.md", b"\x01" * 2 * 2**20, None)

    def test_a_name_that_a_server_would_trim_is_not_mistaken(self, root, reach):
        write_files(root, {"a.md": "one", "a.md ": "two"})
        found = McpBackend(root, reach("mcpvault", root)[1]).read(["a.md "])
        assert isinstance(found["a.md "], UnreadableError)

    @pytest.mark.parametrize(
        ("way", "linking"), [("mcpvault", ["b.md"]), ("filesystem", [" lead.md", "b.md"])]
    )
    def test_a_name_that_starts_with_a_space_stops_no_other(
        self, root, server_command, open_vault, way, linking
    ):
        write_files(root, {" lead.md": "[[a]]", "a.md": "", "b.md": "[[a]]"})
        vault = open_vault("mcp", {"profile": way, "command": server_command(way)})
        result = vault.run("notes", "backlinks", {"note": "a"})
        assert [hit["path"] for hit in result.data["hits"]] == linking
        assert (" lead.md" in "".join(result.warnings)) == (" lead.md" not in linking)

    def test_no_change_goes_to_the_trimmed_name(self, root, reach):
        write_files(root, {" lead.md": "same", "lead.md": "same", "a.md": ""})
        before, backend = snapshot(root), McpBackend(root, reach("mcpvault", root)[1])
        with pytest.raises(UnreadableError):
            backend.write(" lead.md", b"new", b"same")
        with pytest.raises(UnreadableError):
            backend.remove(" lead.md", b"same")
        with pytest.raises(UnreadableError):
            backend.move("a.md", " b.md")
        assert snapshot(root) == before

    def test_what_a_server_cannot_do_is_refused_up_front(self, root, notes, reach, open_vault):
        vault = open_vault(*reach("mcpvault", root))
        with pytest.raises(BackendError, match="start with a dot"):
            vault.run("notes", "trash_note", {"note": "a"}, execute=True)
        assert snapshot(root) == notes


class TestFailures:
    @pytest.mark.parametrize("fault", ["die", "tear", "shapeless", "lie", "refuse"])
    def test_in_the_second_write(self, root, notes, faulty, open_vault, append, fault):
        vault = open_vault("mcp", faulty(writes=[None, fault]))
        with pytest.raises(BackendError):
            append(vault, "a.md", "b.md")
        assert snapshot(root) == notes
        assert append(vault, "a.md", "b.md").executed
        vault.close()
        assert faulty.running() == []

    def test_a_write_that_lands_with_no_answer_counts(
        self, root, notes, faulty, open_vault, append, history
    ):
        vault = open_vault("mcp", faulty(writes=["die after"]))
        append(vault, "a.md")
        assert ((root / "a.md").read_text().count("added"), len(history(vault))) == (1, 1)

    def test_a_note_that_the_server_has_wrong_fails_alone(self, root, notes, faulty):
        backend = McpBackend(root, faulty(reads=["lie", None, *["lie"] * 4]))
        found = backend.read(["a.md", "b.md"])
        backend.close()
        assert (type(found["a.md"]), found["b.md"]) == (BackendError, notes["b.md"])

    @pytest.mark.parametrize("faults", [{"start": "garbage"}, {"writes": ["hang"]}], ids=str)
    @pytest.mark.slow
    def test_no_answer(self, root, notes, faulty, open_vault, append, faults, capfd):
        with pytest.raises(BackendError, match="within 3 seconds"):
            append(open_vault("mcp", faulty(timeout=3, **faults)), "a.md")
        assert faulty.pids()[0] not in faulty.running()
        assert (snapshot(root), capfd.readouterr().err) == (notes, "")

    def test_a_torn_note_is_mended_by_the_next_call_on_any_backend(
        self, root, notes, faulty, open_vault, append
    ):
        with pytest.raises(BackendError, match="Nothing is lost"):
            append(open_vault("mcp", faulty(writes=["tear for good"])), "b.md")
        assert (root / "b.md").read_bytes() != notes["b.md"]
        result = open_vault().run("notes", "read_note", {"note": "b"})
        assert "rolled back" in result.warnings[0]
        assert (snapshot(root), faulty.running()) == (notes, [])

    def test_text_that_a_server_has_altered_is_kept(
        self, root, notes, faulty, open_vault, append, tmp_path
    ):
        with pytest.raises(BackendError, match="does not hold what was written") as caught:
            append(open_vault("mcp", faulty(writes=["mangle"])), "a.md")
        (copy,) = (tmp_path / "state").rglob("a.md")
        assert (copy.read_bytes(), str(copy) in caught.value.hint) == (notes["a.md"], True)

    def test_a_wrong_read_is_never_written_back(self, root, notes, faulty, open_vault, append):
        with pytest.raises(BackendError, match="does not have the"):
            append(open_vault("mcp", faulty(reads=["lie"] * 9)), "a.md")
        assert snapshot(root) == notes

    def test_a_server_that_ended_while_idle_is_started_again(self, root, notes, faulty):
        backend = McpBackend(root, faulty())
        backend.connect()
        os.kill(faulty.pids()[0], signal.SIGKILL)
        assert backend.read(["a.md"]) == {"a.md": notes["a.md"]}
        backend.close()
        assert (len(faulty.pids()), faulty.running()) == (2, [])

    def test_a_script_that_never_closes_its_vault_leaves_no_server(
        self, root, faulty, machine_config
    ):
        command = json.dumps(faulty()["command"])
        machine_config(f'[backends.mcp]\nprofile = "mcpvault"\ncommand = {command}')
        script = (
            "import sys, notewright; vault = notewright.Vault.open(sys.argv[1], backend='mcp');"
            "vault.run('research', 'init')"
        )
        done = subprocess.run([sys.executable, "-c", script, root], capture_output=True)
        assert (done.returncode, done.stderr, faulty.running()) == (0, b"", [])

    def test_last_words_are_quoted_without_the_key(self, root, faulty, monkeypatch):
        monkeypatch.setenv("FAULTY_KEY", "hush-hush")
        backend = McpBackend(root, faulty(start="die") | {"pass_variables": ["FAULTY_KEY"]})
        with pytest.raises(BackendError, match=r"out of memory \*\*\*"):
            backend.connect()

    def test_a_missing_program(self, root, tmp_path):
        backend = McpBackend(root, {"profile": "mcpvault", "command": [str(tmp_path / "absent")]})
        with pytest.raises(BackendError, match="absent"):
            backend.read(["a.md"])

    def test_the_wrong_profile(self, root, faulty):
        with pytest.raises(BackendError, match="has no tool read_media_file"):
            McpBackend(root, faulty() | {"profile": "filesystem"}).connect()
        assert faulty.running() == []


class TestSettings:
    @pytest.mark.parametrize("name", ["mine", "profiles/mine.yaml"])
    def test_a_profile_of_ones_own(self, root, notes, tmp_path, faulty, name):
        text = (PROFILES / "mcpvault.yaml").read_text().partition("\nmove:")[0]
        saved = "\ufeff" + text.replace("\n", "\r\n")
        write_files(tmp_path / "home/.config/notewright/profiles", {"mine.yaml": saved})
        backend = McpBackend(root, faulty() | {"profile": name})
        assert backend.capabilities == {"exact", "stat"}
        assert backend.read(["a.md"]) == {"a.md": notes["a.md"]}
        backend.close()

    @pytest.mark.parametrize(
        ("old", "new", "message"),
        [
            ('content: "{text}"', 'content: "{txet}"', "must use {path} and {text}"),
            ('content: "{text}"', "content: {text}", "must use {path} and {text}"),
            ("write:", "wirte:", "did you mean write"),
            ("paths: absolute", "paths: [absolute", "not JSON or YAML"),
        ],
    )
    def test_a_faulty_profile(self, root, tmp_path, old, new, message):
        text = (PROFILES / "mcpvault.yaml").read_text().replace(old, new)
        write_files(tmp_path, {"bad.yaml": text})
        with pytest.raises(ConfigError) as caught:
            McpBackend(root, {"profile": str(tmp_path / "bad.yaml"), "command": ["unused"]})
        assert message in caught.value.message

    @pytest.mark.parametrize(
        ("options", "message"),
        [
            ({}, "profile"),
            ({"profile": "mcpvalut"}, "did you mean mcpvault"),
            ({"profile": "mcpvault"}, "either `command`"),
            ({"profile": "local-rest-api"}, "either `command`"),
            ({"profile": "mcpvault", "command": "npx server"}, "a list"),
            ({"profile": "mcpvault", "command": ["x"], "key": "hush"}, "key"),
            ({"profile": "mcpvault", "url": "vault.invalid/mcp"}, "https://"),
            ({"profile": "mcpvault", "url": "https://me:hush@vault.invalid/"}, "no password"),
            ({"profile": "mcpvault", "url": "http://vault.invalid/"}, "unencrypted"),
            ({"profile": "local-rest-api", "url": "https://vault.invalid/"}, "OBSIDIAN_API_KEY"),
        ],
    )
    def test_faulty_options_are_refused_before_any_connection(
        self, root, monkeypatch, options, message
    ):
        monkeypatch.delenv("OBSIDIAN_API_KEY", raising=False)
        with pytest.raises(ConfigError, match=message) as caught:
            McpBackend(root, options)
        assert "hush" not in str(caught.value)
