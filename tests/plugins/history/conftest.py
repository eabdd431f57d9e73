import pytest

from notewright.host import Host, Settings
from support import write_files


@pytest.fixture
def by(root):
    """Writes as a caller, and gives the write's id."""

    def write(caller, pack, operation, **given):
        host = Host(Settings.load(root), caller=caller)
        try:
            return host.run(pack, operation, given, execute=True).id
        finally:
            host.close()

    return write


@pytest.fixture
def append(by, root):
    write_files(root, {"lists/Tea.md": "# Tea\n"})
    return lambda caller, line: by(caller, "notes", "edit_note", note="Tea", content=line)


@pytest.fixture
def run(cli, root):
    return lambda *words: cli(*words, "--vault", root, "--json").json
