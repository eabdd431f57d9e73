"""A large scan uses other cores, and gives the same whatever becomes of them."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from notewright._index import cache, workers
from notewright.host import Host, Settings
from notewright.plugin import Indexer
from notewright_plugins.indexes import notes
from support import write_files

NOTES = {f"{number:03}.md": f"#tag{number} [[{number + 1:03}#Top]] café\n" for number in range(60)}
# What a worker imports by name. The scan's own process dawdles, so that a worker has a turn.
EXTRACTORS = """
import os, pathlib, time

def _is_worker():
    sign = pathlib.Path(__file__).with_suffix(".seen")
    if os.environ["SCANNER"] != str(os.getpid()):
        sign.touch()
        return True
    time.sleep(0.02 if sign.exists() else 0.5)
    return False

def chatty(path, data):
    print("no reply")
    return f"{_is_worker()} {data.decode()}", None

def dying(path, data):
    if _is_worker():
        os._exit(1)
    return data.decode(), None

def frozen(path, data):
    if _is_worker():
        time.sleep(600)
    return data.decode(), None

def faulty(path, data):
    _is_worker()
    return str(1 / (path != "059.md")), None
"""


@pytest.fixture
def scan(root, tmp_path, monkeypatch):
    """Scans with one of EXTRACTORS, as if the vault were large and there were a core to spare."""
    write_files(root, NOTES)
    write_files(tmp_path / "code", {"extractors.py": EXTRACTORS})
    monkeypatch.syspath_prepend(tmp_path / "code")
    monkeypatch.setenv("SCANNER", str(os.getpid()))
    monkeypatch.setattr(cache, "_BATCH", 2)
    monkeypatch.setattr(cache, "_FILES_PER_WORKER", 50)
    monkeypatch.setattr(workers, "_spare_cores", lambda: 1)
    import extractors

    def values(name):
        indexer = Indexer(name, "1", getattr(extractors, name), parallel=True)
        with Host(Settings.load(root)).looking() as call:
            return call.consult(indexer, list(NOTES), ask).answer

    def ask(database):
        return [value for (value,) in database.execute("SELECT value FROM files ORDER BY id")]

    yield values
    del sys.modules["extractors"]


@pytest.fixture
def started(monkeypatch):
    processes = []
    popen = subprocess.Popen

    def start(*words, **options):
        processes.append(popen(*words, **options))
        return processes[-1]

    monkeypatch.setattr(subprocess, "Popen", start)
    return processes


def test_workers_share_the_scan_in_order_and_then_end(scan, started, tmp_path, monkeypatch):
    write_files(tmp_path / "stranger", {"pickle.py": "raise SystemExit"})
    monkeypatch.chdir(tmp_path / "stranger")
    where, texts = zip(*(value.split(" ", 1) for value in scan("chatty")), strict=True)
    assert list(texts) == list(NOTES.values())
    assert set(where) == {"True", "False"}
    assert [process.poll() is None for process in started] == [False]


def test_no_code_comes_from_the_working_folder(scan, tmp_path, monkeypatch):
    """A prompt and `python -c` have it on their import path, wherever they go next."""
    ran = tmp_path / "ran"
    names = ("pickle.py", "linecache.py", "sitecustomize.py")
    write_files(tmp_path / "stranger", dict.fromkeys(names, f"open({str(ran)!r}, 'w').close()"))
    monkeypatch.chdir(tmp_path / "stranger")
    monkeypatch.setattr(sys, "path", ["", *sys.path])
    monkeypatch.setenv("PYTHONPATH", ".")
    values = scan("chatty")
    assert not ran.exists()
    assert any(value.startswith("True") for value in values)


@pytest.mark.posix
def test_a_script_that_a_broken_pipe_would_end_outlives_its_worker():
    script = """
import signal, time
from notewright._index import workers
signal.signal(signal.SIGPIPE, signal.SIG_DFL)
workers._spare_cores = lambda: 1
workers._PROGRAM = "import os, pickle; os.close(0); os.write(1, pickle.dumps([]))"
def batches():
    for _ in range(10):
        time.sleep(0.1)
        yield [("a.md", "b.md")]
print(sum(made == ["b.md"] for _, made in workers.spread(max, batches(), 1)))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "10\n")


def test_the_batches_of_a_worker_that_dies_are_done_here(scan, tmp_path):
    assert scan("dying") == list(NOTES.values())
    assert (tmp_path / "code/extractors.seen").exists()


@pytest.mark.parametrize("most_waiting", [4, 32])
@pytest.mark.slow
def test_the_batches_of_a_worker_that_stops_answering_are_done_here(
    scan, started, tmp_path, monkeypatch, most_waiting
):
    monkeypatch.setattr(workers, "_MOST_BATCHES_WAITING", most_waiting)
    assert scan("frozen") == list(NOTES.values())
    assert (tmp_path / "code/extractors.seen").exists()
    assert [process.poll() is None for process in started] == [False]


def test_a_worker_starts_without_the_engine():
    modules = f"{workers.__name__}, {notes._INDEXER.extract.__module__}"
    program = f"import sys, {modules}; print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    loaded = set(done.stdout.split())
    assert "notewright.markdown" in loaded
    assert not loaded & {"notewright.model", "notewright.plugin", "notewright._engine"}


def test_a_fault_is_raised_as_without_workers(scan, started):
    with pytest.raises(ZeroDivisionError):
        scan("faulty")
    assert [process.poll() is None for process in started] == [False]


@pytest.mark.parametrize("program", ["import time; time.sleep(600)", "print('Welcome!')", None])
def test_a_python_that_hangs_babbles_or_is_gone_holds_nothing_up(scan, monkeypatch, program):
    if program:
        monkeypatch.setattr(workers, "_PROGRAM", program)
    else:
        monkeypatch.setattr(sys, "executable", str(Path("gone/python").resolve()))
    monkeypatch.setattr(time, "sleep", lambda _: None)
    assert scan("dying") == list(NOTES.values())


@pytest.mark.parametrize(
    ("name", "value"), [("frozen", True), ("executable", "/opt/blender"), ("executable", None)]
)
def test_an_app_is_never_started_in_place_of_python(started, monkeypatch, name, value):
    monkeypatch.setattr(sys, name, value, raising=False)
    batch = [("a.md", b"a")]
    assert list(workers.spread(lambda _, data: data, [batch], 4)) == [(batch, [b"a"])]
    assert not started


@pytest.mark.parametrize("ending", ["thread.join()", "pass  # the thread outlives the script"])
def test_a_threaded_script_with_no_main_guard_runs_once(root, tmp_path, ending):
    write_files(root, {f"{number}.md": f"[[{number}0]] café" for number in range(60)})
    script = f"""
import threading
from notewright import Vault
from notewright._index import cache
cache._FILES_PER_WORKER = 50
def audit():
    print(Vault.open({str(root)!r}).run("health", "audit").data["broken_links"]["count"])
thread = threading.Thread(target=audit)
thread.start()
{ending}
"""
    write_files(tmp_path, {"script.py": script})
    done = subprocess.run(
        [sys.executable, "-X", "dev", tmp_path / "script.py"], capture_output=True, text=True
    )
    assert (done.stdout, done.stderr) == ("55\n", "")
