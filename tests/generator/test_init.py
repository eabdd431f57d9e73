from support import snapshot, write_files


def test_init_overwrites_nothing(cli, tmp_path):
    write_files(tmp_path / "work", {"README.md": "mine"})
    assert cli("init", "--from", "research", "--json").json["data"]["packs"] == [
        "myresearch",
        "notebook",
    ]
    before = snapshot(tmp_path / "work")
    assert cli("init", "--json").json["error"]["code"] == "collision"
    assert snapshot(tmp_path / "work") == before
    assert before["README.md"] == b"mine"
    assert cli("init", "other", "--from", "nope", "--json").json["error"]["code"] == "not_found"
