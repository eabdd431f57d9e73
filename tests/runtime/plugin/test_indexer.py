from notewright.host import Host, Settings
from notewright.plugin import Indexer
from support import write_files


def test_store_is_called_only_when_there_are_new_rows(root):
    stored = []

    def store(_database, rows):
        stored.append([share for _, share in rows])

    def consult(*paths):
        indexer = Indexer("own", "1", lambda _path, data: ("", data), store)
        with Host(Settings.load(root)).looking() as call:
            call.consult(indexer, paths, lambda _: None)

    write_files(root, {"a.md": "a", "b.md": "b"})
    consult("a.md", "b.md")
    write_files(root, {"a.md": "a"})
    consult("a.md", "b.md")
    (root / "b.md").unlink()
    consult("a.md")
    write_files(root, {"a.md": "new"})
    consult("a.md")
    assert stored == [[b"a", b"b"], [b"new"]]
