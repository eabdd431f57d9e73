import random
import time
from itertools import pairwise

import pytest

from notewright import BackendError, ConfigError
from notewright_plugins.backends.obsidian_cli import ObsidianCliBackend
from notewright_plugins.backends.obsidian_cli.requests import Request
from support import snapshot, write_files

LATEX = r"$\theta \neq 0$ in C:\new"
JAPANESE = "".join(random.Random(0).choices([chr(n) for n in range(0x3041, 0x9FA0)], k=10_240))
NOTES = {"a.md": "first note\n", "b.md": "second note, which is longer\n"}


class TestTheStandInHasTheTraps:
    @pytest.fixture(autouse=True)
    def _vaults(self, obsidian, root, tmp_path):
        (tmp_path / "other").mkdir()
        obsidian.set_up(root, tmp_path / "other")

    def test_errors_exit_0_and_look_like_notes(self, obsidian, root):
        missing = obsidian.run("read", "path=a.md")
        write_files(root, {"a.md": 'Error: File "a.md" not found.'})
        assert (missing.returncode, missing.stdout) == (0, obsidian.run("read", "path=a.md").stdout)

    def test_a_backslash_cannot_be_escaped(self, obsidian, root):
        obsidian.run("create", "path=a.md", r"content=\theta \\theta")
        assert (root / "a.md").read_bytes() == b"\theta \\\theta"

    def test_long_arguments_vanish(self, obsidian, root):
        done = obsidian.run("create", "path=a.md", "content=" + "x" * 5000)
        assert (done.returncode, done.stdout, (root / "a.md").exists()) == (0, "", False)

    def test_create_makes_a_twin(self, obsidian):
        obsidian.run("create", "path=a.md")
        assert obsidian.run("create", "path=a.md", "--overwrite").stdout == "Created: a 1.md\n"

    def test_a_vault_after_the_command_is_ignored(self, obsidian, root):
        obsidian.run("create", "vault=other", "path=a.md")
        assert (root / "a.md").exists()


@pytest.mark.parametrize("text", [LATEX, JAPANESE], ids=["backslashes", "30 KB of Japanese"])
def test_text_that_the_cli_would_damage_reaches_the_disk(obsidian, root, open_vault, append, text):
    write_files(root, {"a.md": ""})
    append(open_vault("obsidian-cli", obsidian.set_up(root)), "a.md", text=text)
    assert (root / "a.md").read_bytes() == f"{text}\n".encode()
    for call in obsidian.calls:
        line = " ".join(call["words"])
        assert len(line) < 2700
        assert line.isascii()
        assert not {"\\", '"', "\n"} & set(line)


@pytest.mark.parametrize("size", [0, 200, 450, 1800, 3700, 9000])
def test_no_script_is_too_long_whatever_the_path(size):
    noise = random.Random(size).randbytes
    request = Request.write(f"{JAPANESE[:80]}/{JAPANESE[80:160]}.md", noise(size), b"old")
    assert max(len(step.script("0" * 12, time.time())) for step in request.steps("/v")) <= 2600


def test_a_small_edit_of_a_long_note_is_one_call(obsidian, root, open_vault, append):
    write_files(root, {"a.md": JAPANESE + "\n"})
    append(open_vault("obsidian-cli", obsidian.set_up(root)), "a.md")
    commands = [next(w for w in call["words"] if "=" not in w) for call in obsidian.calls]
    assert commands == ["version", "vaults", "vault", "eval"]
    assert (root / "a.md").read_text("utf-8").startswith(JAPANESE)


@pytest.mark.parametrize(
    "setup",
    [{"noisy": True}, {"faults": ["silent"]}, {"faults": ["vanish"]}, {"faults": ["unindexed"]}]
    + [{"faults": [fault]} for fault in ("die", "nonsense")],
    ids=str,
)
def test_a_write_lands_once_despite(obsidian, root, open_vault, append, setup):
    write_files(root, NOTES)
    append(open_vault("obsidian-cli", obsidian.set_up(root, **setup)), "a.md")
    assert (root / "a.md").read_text().count("added") == 1


@pytest.mark.parametrize(
    "faults", [["tear"], ["refuse"], ["lie"], ["vanish"] * 3, ["garbled data"] * 3], ids=str
)
def test_a_failed_second_write_takes_back_the_first(obsidian, root, open_vault, append, faults):
    write_files(root, NOTES)
    before = snapshot(root)
    vault = open_vault("obsidian-cli", obsidian.set_up(root, faults=[None, *faults]))
    with pytest.raises(BackendError):
        append(vault, "a.md", "b.md")
    assert snapshot(root) == before


def test_a_call_that_hangs_is_ended_and_cannot_land_later(
    obsidian, root, open_vault, append, is_running
):
    write_files(root, NOTES)
    before = snapshot(root)
    vault = open_vault("obsidian-cli", obsidian.set_up(root, faults=["hang"]) | {"timeout": 2})
    with pytest.raises(BackendError, match="within 2 seconds"):
        append(vault, "a.md")
    assert not any(is_running(call["pid"]) for call in obsidian.calls)
    assert "too late" in obsidian.run("wake").stdout
    assert snapshot(root) == before


@pytest.mark.slow
class TestAnUnknownOutcome:
    ADDED = "first note\n\nadded\n"

    @pytest.fixture(autouse=True)
    def _notes(self, root):
        write_files(root, NOTES)

    @pytest.mark.parametrize(
        "faults",
        [
            ["late"] * 3,
            ["queued"],
            ["queued", "vanish", "vanish"],
            ["garbled data"],
            ["garbled code"],
        ],
        ids=str,
    )
    def test_a_write_that_lands_is_in_the_history(
        self, obsidian, root, open_vault, append, history, faults
    ):
        vault = open_vault("obsidian-cli", obsidian.set_up(root, faults=faults))
        append(vault, "a.md")
        assert (root / "a.md").read_text() == self.ADDED
        (written,) = history(vault)
        vault.undo(written, execute=True)
        assert (root / "a.md").read_text() == NOTES["a.md"]

    @pytest.mark.parametrize("fault", ["garbled data", "garbled code"])
    def test_what_is_garbled_is_never_written(self, obsidian, root, fault):
        backend = ObsidianCliBackend(root, obsidian.set_up(root, faults=[fault] * 3))
        with pytest.raises(BackendError, match="garbled"):
            backend.write("c.md", b"a new note", None)
        assert not (root / "c.md").exists()

    @pytest.mark.parametrize("fault", ["garbled data", "vanish", "silent"])
    def test_a_piece_is_sent_again(self, obsidian, root, fault):
        backend = ObsidianCliBackend(root, obsidian.set_up(root, pieces=[None, fault, fault]))
        backend.write("c.md", JAPANESE[:2000].encode(), None)
        assert (root / "c.md").read_text("utf-8") == JAPANESE[:2000]

    def test_a_write_that_is_given_up_cannot_land(
        self, obsidian, root, open_vault, append, history
    ):
        vault = open_vault("obsidian-cli", obsidian.set_up(root, faults=["held"] * 3))
        with pytest.raises(BackendError, match="said nothing"):
            append(vault, "a.md")
        assert "withdrawn" in obsidian.run("wake").stdout
        assert ((root / "a.md").read_text(), history(vault)) == (NOTES["a.md"], [])

    def test_one_that_cannot_be_withdrawn_is_settled_by_a_later_call(
        self, obsidian, root, open_vault, append, history
    ):
        vault = open_vault("obsidian-cli", obsidian.set_up(root, faults=["held"] * 3, deaf=True))
        with pytest.raises(BackendError, match="may still land"):
            append(vault, "a.md")
        with pytest.raises(BackendError, match="may still land"):
            append(vault, "a.md")
        obsidian.run("wake")
        assert ((root / "a.md").read_text(), len(history(vault))) == (self.ADDED, 1)


@pytest.mark.spaced
def test_calls_are_spaced(obsidian, root):
    ObsidianCliBackend(root, obsidian.set_up(root)).write("a.md", b"x", None)
    gaps = [later["at"] - earlier["at"] for earlier, later in pairwise(obsidian.calls)]
    assert min(gaps) >= 100  # milliseconds; a slow machine only widens them


def test_typing_at_the_last_moment_is_kept(obsidian, root, open_vault, append):
    write_files(root, NOTES)
    append(open_vault("obsidian-cli", obsidian.set_up(root, faults=["typing"])), "a.md")
    assert (root / "a.md").read_text() == "first note\ntyped\n\nadded\n"


@pytest.mark.parametrize(
    ("state", "said"),
    [("not running", "unable to find"), ("disabled", "not enabled"), ("other program", "Usage")],
)
def test_an_app_that_cannot_be_used_is_quoted(obsidian, root, state, said):
    with pytest.raises(BackendError, match=said):
        ObsidianCliBackend(root, obsidian.set_up(root, state=state)).read(["a.md"])


def test_a_missing_program(root, tmp_path):
    with pytest.raises(BackendError, match="there is no program"):
        ObsidianCliBackend(root, {"command": [str(tmp_path / "absent")]}).read(["a.md"])


def test_bad_options_are_all_named(root):
    with pytest.raises(ConfigError) as caught:
        ObsidianCliBackend(root, {"command": "obsidian", "timout": 3})
    assert {fault.field for fault in caught.value.details} == {"command", "timout"}


class TestTheRightVault:
    @pytest.fixture
    def twin(self, root, tmp_path):
        (tmp_path / "elsewhere" / root.name).mkdir(parents=True)
        return tmp_path / "elsewhere" / root.name

    def test_among_two_of_one_name(self, obsidian, root, twin):
        ObsidianCliBackend(root, obsidian.set_up(twin, root)).write("a.md", b"x", None)
        assert ((root / "a.md").exists(), snapshot(twin)) == (True, {})

    @pytest.mark.parametrize("options", [{}, {"vault": "notes"}, {"vault": "unknown"}], ids=str)
    def test_never_another(self, obsidian, root, twin, options):
        with pytest.raises(BackendError, match="vault"):
            ObsidianCliBackend(root, obsidian.set_up(twin) | options).write("a.md", b"x", None)
        assert snapshot(twin) == {}

    def test_not_even_if_the_name_passes_to_another(self, obsidian, root, twin):
        backend = ObsidianCliBackend(root, obsidian.set_up(root))
        backend.connect()
        obsidian.set_up(twin)
        with pytest.raises(BackendError, match="another vault"):
            backend.write("a.md", b"x", None)
        assert snapshot(twin) == {}

    def test_one_that_is_closed_is_asked_again(self, obsidian, root):
        options = obsidian.set_up(vaults=[{"name": "n", "path": str(root), "closed": True}])
        assert "1.12.7" in ObsidianCliBackend(root, options).connect()

    def test_one_whose_name_a_shell_would_run(self, obsidian, root):
        options = obsidian.set_up(vaults=[{"name": 'a "b"; $(c) & 天', "path": str(root)}])
        ObsidianCliBackend(root, options).write("a.md", b"x", None)
        assert (root / "a.md").read_bytes() == b"x"
