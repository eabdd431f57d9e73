"""Recall with the real default model."""

import json
import os
import shutil
import socket
import subprocess
import sys

import pytest
from hypothesis import example, given, settings

from embedding_model import MODEL, NETWORK, NoModel, fetch_model, local_hub
from notewright_packs import brain, memory, notes, research
from retrieval import ANY_QUERY, share_answered, write_set
from support import snapshot, write_files

BATTERY = "The battery of the vehicle was flat, so the engine needed jump leads."
NOTES = {
    "garage/Monday.md": f"# Lunch\nSoup with bread and cheese.\n# Morning\n{BATTERY}\n",
    "Baking.md": "Knead the dough, and let it rise overnight.\n",
    "Money.md": "The bank raised the interest on our mortgage.\n",
}
QUESTION = "my car won't start"  # no note has any of these words


@pytest.fixture(scope="session", autouse=True)
def model_folder():
    """Made before a test is given a home of its own, so that the machine's cache is used."""
    try:
        return fetch_model()
    except NoModel as reason:
        pytest.skip(str(reason))


@pytest.fixture
def index(cli, root):
    def run(*words):
        done = cli("index", "--meaning", "--vault", root, "--json", *words)
        assert done.status == 0, done.out
        return done.json["data"]

    return run


@pytest.fixture
def embedded(root, index):
    write_files(root, NOTES)
    return index()


@pytest.fixture
def own_model(model_folder, tmp_path, machine_config):
    """A copy of the model, named in the settings."""
    folder = shutil.copytree(model_folder, tmp_path / "model")
    machine_config(f"[plugins.meaning]\nmodel = '{folder}'\n")
    return folder


@pytest.fixture
def doctor(cli, root):
    return lambda: cli("doctor", "--vault", root, "--json").json["data"]["meaning"]


def ask(vault, query=QUESTION, **given):
    result = notes.recall(vault, query=query, **given)
    return [hit["path"] for hit in result.data["hits"]], [each.code for each in result.warnings]


def run_apart(root, *words, prelude="", **variables):
    """The answer of a new process, which runs `prelude` first and has these variables."""
    program = f"import runpy, sys\n{prelude}\nrunpy.run_module('notewright', run_name='__main__')"
    command = [sys.executable, "-c", program, *words, "--vault", root, "--json"]
    done = subprocess.run(command, capture_output=True, check=False, env=os.environ | variables)
    return json.loads(done.stdout)


def without(*modules):
    return f"sys.modules.update(dict.fromkeys({modules}))"


def many_notes(count):
    return {f"log/{number}.md": f"We sold {number} red apples." for number in range(count)}


def damage(path):
    """Zeroes in the middle: a model with these still loads, and runs."""
    with open(path, "r+b") as file:
        file.seek(path.stat().st_size // 2)
        file.write(bytes(100))


def test_a_note_is_found_by_meaning_once_it_is_embedded(vault, root, index, doctor):
    write_files(root, NOTES)
    before = snapshot(root)
    assert ask(vault) == ([], ["no_match"])
    assert doctor()["state"] == "off"
    assert "index --meaning" in doctor()["reason"]

    assert index() == {"notes": 3, "model": MODEL, "passages": 4, "embedded": 4}
    (hit,) = notes.recall(vault, query=QUESTION).data["hits"]
    assert (hit["path"], hit["heading"], hit["line"]) == ("garage/Monday.md", "Morning", 4)
    assert hit["excerpt"] == BATTERY
    assert ask(vault, "quantum chromodynamics") == ([], ["no_match"])
    assert ask(vault, where={"status": "open"})[0] == []
    assert doctor()["state"] == "on"
    assert snapshot(root) == before


def test_only_the_first_index_uses_the_network(vault, root, index, doctor, monkeypatch):
    attempts = []
    monkeypatch.setattr(socket.socket, "connect", lambda _, address: attempts.append(address))
    monkeypatch.setattr(socket, "getaddrinfo", lambda *address: attempts.append(address) or [])
    write_files(root, NOTES)
    index()  # the model is in the cache
    assert ask(vault)[0] == ["garage/Monday.md"]
    assert doctor()["state"] == "on"
    assert attempts == []


def test_the_packs_use_meaning_too(vault, root, index):
    memory.init(vault, project="atlas")
    write_files(root, {"atlas/notes/Monday.md": BATTERY, "atlas/notes/Bread.md": "Knead it."})
    index()
    best = [
        memory.recall(vault, project="atlas", query=QUESTION).data["notes"][0],
        brain.recall(vault, query=QUESTION, scope="docs").data["hits"][0],
        research.suggest_links(vault, text=QUESTION).data["hits"][0],
    ]
    assert [hit["path"] for hit in best] == ["atlas/notes/Monday.md"] * 3


def test_a_stopped_run_goes_on_where_it_was(cli, vault, root, index, monkeypatch):
    def stop_midway(doing, done, total):
        shown.append((done, total))
        if done == 64:
            raise KeyboardInterrupt

    shown = []
    write_files(root, NOTES | many_notes(76))
    with monkeypatch.context() as patch:
        patch.setattr("notewright_plugins.cli.session.Session.progress", staticmethod(stop_midway))
        stopped = cli("index", "--meaning", "--vault", root)
    assert stopped.status == 130
    assert "same command" in stopped.err
    assert shown[:3] == [(0, 80), (32, 80), (64, 80)]
    assert index()["embedded"] == 16
    assert ask(vault)[0][0] == "garage/Monday.md"


def test_a_few_changed_notes_are_embedded_on_the_way(vault, root, embedded, index):
    write_files(root, {"Tuesday.md": "The dentist pulled out a rotten molar."})
    (root / "garage/Monday.md").unlink()
    assert ask(vault, "tooth extraction") == (["Tuesday.md"], [])
    assert ask(vault)[0] == []
    assert index()["embedded"] == 0


def test_with_many_changed_notes_it_answers_from_what_it_has(vault, root, embedded, index):
    write_files(root, many_notes(101))
    paths, codes = ask(vault)
    assert (paths, codes[0]) == (["garage/Monday.md"], "not_embedded")
    assert ask(vault, "77 apples")[0][0] == "log/77.md"
    assert index()["embedded"] == 101
    assert "not_embedded" not in ask(vault)[1]


def test_an_upgrade_a_move_or_a_small_edit_costs_almost_nothing(root, index, tmp_path):
    lines = [f"On day {number} we walked along the river to the old mill." for number in range(150)]
    write_files(root, {"Walks.md": "\n".join(lines)})
    assert index()["embedded"] > 20

    (words_index,) = (tmp_path / "state").rglob("index-recall.sqlite")
    words_index.unlink()  # as an upgrade does
    (root / "old").mkdir()
    (root / "Walks.md").rename(root / "old/Walks.md")
    assert index()["embedded"] == 0

    lines[20] += " It rained."
    write_files(root, {"old/Walks.md": "\n".join(lines)})
    assert 1 <= index()["embedded"] <= 3


def test_one_folder_can_be_embedded(cli, vault, root, index, doctor):
    write_files(root, NOTES | many_notes(101))
    assert index("--folder", "garage")["passages"] == 2
    assert ask(vault)[0] == ["garage/Monday.md"]
    assert ask(vault, "mortgage") == (["Money.md"], [])
    assert "2 passages of garage" in doctor()["reason"]
    missing = cli("index", "--meaning", "--folder", "shed", "--vault", root, "--json")
    assert missing.json["error"]["code"] == "not_found"


def test_an_english_model_leaves_japanese_and_chinese_as_they_were(vault, root, index):
    properties = "---\ntags: [work, project]\nstatus: open\n---\n"
    files = {
        "設定.md": properties + "Docker のネットワーク設定を変更した。",
        "天気.md": properties + "明日の東京の天気は晴れです。",
        "学习.md": "我们在北京学习 Python 编程。",
        "Ships.md": "Containers are shipped with Docker, and their network is set up by hand.",
    }
    write_files(root, NOTES | files)
    questions = ["東京の天気はどうですか", "Docker network 設定", "在哪里学习 Python programming"]

    def hits(question):
        return notes.recall(vault, query=question).data["hits"]

    def score_for_docker():
        return next(hit["score"] for hit in hits("docker") if hit["path"] == "設定.md")

    by_words, score = list(map(hits, questions)), score_for_docker()
    index()
    assert list(map(hits, questions)) == by_words
    assert score_for_docker() >= score


@pytest.mark.parametrize("harm", [damage, os.unlink, lambda path: path.write_bytes(b"")])
@pytest.mark.parametrize("name", [NETWORK, "tokenizer.json"])
def test_with_a_damaged_model_recall_goes_by_words(vault, own_model, embedded, doctor, name, harm):
    harm(own_model / name)
    assert ask(vault, "mortgage") == (["Money.md"], ["no_meaning"])
    assert doctor()["state"] == "broken"
    assert f"{own_model} cannot be used" in doctor()["reason"]


def test_the_model_is_downloaded_and_a_damaged_one_again(vault, root, model_folder, tmp_path):
    def index():
        hub = {"HF_ENDPOINT": address, "HF_HUB_CACHE": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "0"}
        return run_apart(root, "index", "--meaning", no_proxy="127.0.0.1", **hub)["data"]

    write_files(root, NOTES)
    with local_hub(model_folder) as address:
        assert index()["embedded"] == 4
        (network,) = (tmp_path / "hub").glob(f"*/snapshots/*/{NETWORK}")
        damage(network)
        assert "no_meaning" in ask(vault)[1]
        assert index()["embedded"] == 0
    assert ask(vault)[0] == ["garage/Monday.md"]


def test_damaged_vectors_are_made_again(vault, embedded, index, doctor, tmp_path):
    (store,) = (tmp_path / "state").rglob("meaning.sqlite")
    store.write_bytes(b"not a database" * 100)
    assert ask(vault, "mortgage") == (["Money.md"], ["no_meaning"])
    assert "is damaged" in doctor()["reason"]
    assert index()["embedded"] == 4
    assert ask(vault)[0] == ["garage/Monday.md"]


@pytest.mark.parametrize(
    "prelude",
    [
        without("numpy", "onnxruntime", "tokenizers", "huggingface_hub"),
        "import tokenizers; del tokenizers.Truncation",  # as before its version 1
    ],
)
def test_without_the_extra_recall_goes_by_words(root, embedded, prelude):
    def run(*words):
        return run_apart(root, *words, prelude=prelude)

    recalled = run("notes", "recall", "--query", "mortgage")
    assert [hit["path"] for hit in recalled["data"]["hits"]] == ["Money.md"]
    assert recalled["warning_codes"] == ["no_meaning"]
    assert ".[meaning]" in run("doctor")["data"]["meaning"]["reason"]
    assert ".[meaning]" in run("index", "--meaning")["error"]["hint"]


def test_without_the_hubs_client_index_names_the_extra(root):
    answer = run_apart(root, "index", "--meaning", prelude=without("huggingface_hub"))
    assert ".[meaning]" in answer["error"]["hint"]


def test_vectors_are_kept_for_each_way_of_embedding(vault, embedded, index, doctor, machine_config):
    machine_config("[plugins.meaning]\npassage_prefix = 'passage: '\npooling = 'cls'\n")
    assert "the settings have changed" in doctor()["reason"]
    assert index()["embedded"] == 4
    assert ask(vault)[0][0] == "garage/Monday.md"
    machine_config("")
    assert index()["embedded"] == 0


@pytest.mark.parametrize(
    ("setting", "named"),
    [("modle = 'x'", "modle"), ("pooling = 'max'", "pooling"), ("model = '.'", "no ONNX model")],
)
def test_a_wrong_setting_is_refused(cli, root, machine_config, setting, named):
    machine_config(f"[plugins.meaning]\n{setting}\n")
    error = cli("index", "--meaning", "--vault", root, "--json").json["error"]
    assert error["code"] == "config"
    assert named in error["message"]


@settings(max_examples=60)
@given(ANY_QUERY)
@example("word " * 5000)
def test_no_query_raises_an_error(vault, embedded, query):
    result = notes.recall(vault, query=query)
    assert all(0 <= hit["score"] <= 1 for hit in result.data["hits"])
    assert {each.code for each in result.warnings} <= {"no_match", "long_query"}


@pytest.mark.slow
def test_recall_at_5_on_paraphrased_questions(vault, root, reference, index):
    questions = write_set(reference, "faq", root)
    index()
    answers = [ask(vault, each["question"])[0] for each in questions]
    assert share_answered(questions, answers) >= 0.87
