"""The programs that the backends talk to. Those that are slow to start are shared."""

import json
import os
import shutil
import subprocess
import sys
from functools import cache

import pytest

from notewright.host import Host, Settings
from notewright_plugins.backends.mcp.address import Program
from support import IS_WINE, REPOSITORY

SERVERS = REPOSITORY / "tests/servers"
REAL_SERVERS = {
    "mcpvault": "@bitbonsai/mcpvault/dist/server.js",
    "filesystem": "@modelcontextprotocol/server-filesystem/dist/index.js",
}


def pytest_configure(config):
    config.addinivalue_line("markers", "every_backend: runs only if chosen with -m every_backend")
    config.addinivalue_line("markers", "spaced: keeps the pause between calls of Obsidian's CLI")


def pytest_collection_modifyitems(config, items):
    if "every_backend" not in config.getoption("markexpr"):
        left_out = [item for item in items if item.get_closest_marker("every_backend")]
        items[:] = [item for item in items if not item.get_closest_marker("every_backend")]
        config.hook.pytest_deselected(items=left_out)


def unavailable(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def node():
    if IS_WINE:
        pytest.skip("needs a Windows Node, and Wine has none")
    return shutil.which("node") or unavailable("Node is not installed")


@pytest.fixture(scope="session")
def server_command(node):
    """The command that starts a real server, by the name of its profile."""

    def command(profile, folder="{vault}"):
        script = SERVERS / "node_modules" / REAL_SERVERS[profile]
        if not script.exists():
            unavailable("the MCP servers are not installed: run `nox -s servers`")
        return [node, str(script), str(folder)]

    return command


@pytest.fixture(scope="session")
def shared_connection(server_command, tmp_path_factory):
    """One real server for each profile, which serves the folder above all test vaults."""
    from notewright_plugins.backends.mcp.connection import Connection

    class Shared(Connection):
        def close(self):
            pass

    made = []

    @cache
    def connection(profile):
        command = server_command(profile, tmp_path_factory.getbasetemp())
        made.append(Shared(Program(command, {}), 60))
        return made[-1]

    yield connection
    for each in made:
        Connection.close(each)


@pytest.fixture(scope="session")
def app_port(node):
    command = [node, SERVERS / "obsidian/app.js"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as app:
        yield int(app.stdout.readline())


class StandIn:
    """The stand-in for Obsidian, as one test has set it up. See app.js."""

    def __init__(self, port, folder):
        self._setup = folder / "obsidian.json"
        cli = str(SERVERS / "obsidian/cli.py")
        self.command = [sys.executable, "-I", "-S", cli, str(port), str(self._setup)]

    def set_up(self, *roots, **setup):
        vaults = [{"name": root.name, "path": str(root)} for root in roots]
        self._setup.write_text(json.dumps({"vaults": vaults, **setup}))
        return {"command": self.command}

    def run(self, *words):
        return subprocess.run([*self.command, *words], capture_output=True, encoding="utf-8")

    @property
    def calls(self):
        log = self._setup.with_suffix(".json.calls")
        return [json.loads(line) for line in log.read_bytes().splitlines()] if log.exists() else []


@pytest.fixture
def obsidian(app_port, tmp_path, monkeypatch, request):
    if not request.node.get_closest_marker("spaced"):
        monkeypatch.setattr("notewright_plugins.backends.obsidian_cli.program._PAUSE_SECONDS", 0)
    return StandIn(app_port, tmp_path)


@pytest.fixture
def reach(request, monkeypatch):
    """`reach(way, root)` is the name and options of a backend for the vault at `root`."""

    def backend_for(way, root):
        if way == "file":
            return way, {}
        if way == "obsidian-cli":
            return way, request.getfixturevalue("obsidian").set_up(root)
        shared = request.getfixturevalue("shared_connection")(way)
        target = "notewright_plugins.backends.mcp.connection.Connection"
        monkeypatch.setattr(target, lambda address, seconds: shared)
        return "mcp", {"profile": way, "command": ["shared"]}

    return backend_for


@pytest.fixture
def open_vault(root, tmp_path):
    """Opens `root` on a backend with its options, and closes it after the test."""
    hosts = []

    def opened(backend="file", options=None, folder=root, **host_options):
        backends = {backend: options or {}}
        settings = Settings.isolated(folder, tmp_path / "state", backend, backends=backends)
        hosts.append(Host(settings, **host_options))
        return hosts[-1]

    yield opened
    for host in hosts:
        host.close()


@pytest.fixture
def append():
    """`append(vault, "a.md", "b.md")` adds a line to each note, as one transaction."""

    def in_one_transaction(vault, *paths, text="added"):
        steps = [
            {"pack": "notes", "operation": "edit_note", "input": {"note": path, "content": text}}
            for path in paths
        ]
        return vault.batch(steps, execute=True)

    return in_one_transaction


@pytest.fixture
def history():
    """`history(vault)` is the ids of the writes that the vault's history lists."""
    return lambda vault: [entry["id"] for entry in vault.history().data["entries"]]


@pytest.fixture
def is_running():
    def running(pid):
        try:
            os.kill(pid, 0)
        except ProcessLookupError:
            return False
        return True

    if sys.platform == "win32":
        pytest.skip("on Windows, signal 0 is no harmless question")
    return running
