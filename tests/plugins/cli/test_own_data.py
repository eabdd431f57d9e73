"""An own operation may return any JSON, and both front ends show all of it."""

import json
import re
import sys

import jsonschema
import pytest

from notewright.host import Settings
from notewright_plugins.server.toolbox import Toolbox
from support import write_files

SPEC = """
operation: {name}
description: Returns what it is given.
writes: {writes}
handler: echoing:echo
input:
  value: {{type: string, description: JSON.}}
required: [value]
"""
HANDLER = """
import json

def echo(call, given):
    call.warn("echoed", "only an echo")
    return json.loads(given["value"])
"""


@pytest.fixture
def project(make_project, cli, tmp_path):
    specs = {
        "look.yaml": SPEC.format(name="look", writes="false"),
        "do.yaml": SPEC.format(name="do", writes="true"),
    }
    write_files(tmp_path / "project", {"echoing.py": HANDLER})
    folder = make_project(specs)
    assert cli("trust", "--project", folder).status == 0
    yield folder
    sys.modules.pop("echoing", None)


SHOWN = [
    (["a", "b"], "a, b\n"),
    ([{"n": 1}, {"n": 2}], "- n: 1\n- n: 2\n"),
    ("results\x1b[2J", "results\\x1b[2J\n"),
    (0, "0\n"),
    (False, "false\n"),
    ({"results": []}, "results:\n"),
    ({"results": [{"action": "watered"}]}, "results:\n  - action: watered\n"),
    ("", ""),
    ([], ""),
]


def test_data_of_any_shape_is_printed_and_served(project, root, cli):
    toolbox = Toolbox(Settings.load(root, project=project), ["shelf"])
    for data, shown in SHOWN:
        value = json.dumps(data)
        words = ["--value", value, "--project", project, "--vault", root]
        assert cli("shelf", "look", *words).out == (shown or "nothing found\n")
        assert cli("shelf", "do", *words, "--execute").out == f"{shown}nothing to change\n"
        for name in ("shelf_look", "shelf_do"):
            served = toolbox.call(name, {"value": value})
            jsonschema.validate(served, toolbox.tools[name].output)
            assert (served["data"], served["warning_codes"]) == (data, ["echoed"])


def test_data_that_is_one_long_text_is_served_in_parts(project, root):
    toolbox = Toolbox(Settings.load(root, project=project), ["shelf"])
    text = "".join(f"line {number}\n" for number in range(9000))
    parts, start = [], 0
    while start is not None:
        served = toolbox.call("shelf_look", {"value": json.dumps(text), "text_from": start})
        assert "data" not in served
        assert served["warning_codes"] == ["cut", "echoed"]
        parts.append(served["data_part"])
        more = re.search(r"text_from (\d+)", served["warnings"][0])
        start = more and int(more[1])
    assert "".join(parts) == text
