import re

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from notewright.host import Settings
from notewright.results import Notice, ReadResult
from notewright_plugins.server.bounds import RESULT_BYTES, bounded, size_of
from notewright_plugins.server.toolbox import Toolbox
from support import text_of, write_files


@pytest.fixture
def call(root):
    toolbox = Toolbox(Settings.load(root), ["notes", "research"])

    def within_bounds(tool, **arguments):
        result = toolbox.call(tool, arguments)
        jsonschema.validate(result, toolbox.tools[tool].output)
        assert size_of(result) <= RESULT_BYTES
        return result

    return within_bounds


@pytest.mark.parametrize("line", ["plain words\r\n", '緑"茶\\🍵'])
def test_a_long_body_comes_in_parts_under_another_name(call, root, line):
    body = "".join(f"{number} {line}" for number in range(8000))
    write_files(root, {"Long.md": f"---\nn: 1\n---\n{body}"})
    parts, start = [], 0
    while start is not None:
        result = call("notes_read_note", note="Long", text_from=start)
        assert "body" not in result["data"]
        assert result["data"]["frontmatter"] == {"n": 1}
        assert f"of {len(body)}" in result["warnings"][0]
        parts.append(result["data"]["body_part"])
        more = re.search(r"text_from (\d+)", result["warnings"][0])
        start = more and int(more[1])
    assert "".join(parts) == body


def test_links_give_way_before_a_body_does(call, root):
    body = "".join(f"[[n{number}]]\n" for number in range(3000))
    write_files(root, {"Hub.md": body})
    result = call("notes_read_note", note="Hub")
    assert result["data"]["body"] == body
    kept = len(result["data"]["links"])
    assert result["warnings"] == [f"cut to fit: data.links has the first {kept} of 3000 items"]


def test_paging_by_the_warnings_offset_skips_no_note(call):
    for number in range(25):
        body = "word " * (12_000 if number == 7 else 900)
        call("research_write_insight", title=f"n{number:02}", body=body)
    seen, offset = {}, 0
    while offset is not None:
        page = call("research_list", surface="insight", offset=offset)
        seen |= {note["title"]: "body" in note for note in page["data"]}
        more = re.search(r"offset (\d+)", " ".join(page["warnings"]))
        offset = more and int(more[1])
    assert seen == {f"n{number:02}": number != 7 for number in range(25)}


def test_a_cut_preview_names_every_note_and_its_token_writes_them_whole(call, root):
    body = "a line of text\n" * 600
    steps = [
        {
            "pack": "research",
            "operation": "write_insight",
            "input": {"title": f"n{n}", "body": body},
        }
        for n in range(12)
    ]
    preview = call("batch", operations=steps, execute=False)
    assert len(preview["changes"]) == len(preview["versions"]) == 12
    assert all(change["diff"].endswith("more characters]") for change in preview["changes"])
    assert preview["warnings"] == ["cut to fit: long diffs end early"]
    assert call("batch", operations=steps, execute=True, token=preview["token"])["executed"]
    assert text_of(root / "insights/n11.md").endswith(body)


def test_an_error_is_bounded_too(call):
    error = call("history", **{f"unknown_{number}": 1 for number in range(900)})["error"]
    assert f"error.details has the first {len(error['details'])} of 900" in error["hint"]


def test_a_bad_text_from_is_refused(call):
    assert call("notes_read_note", note="a", text_from=-1)["error"]["code"] == "validation"


TEXTS = st.builds(
    str.__mul__, st.sampled_from(["a", "茶\n", '"']), st.sampled_from([1, 900, 50_000])
)
NAMES = st.sampled_from(["body", "items", "a.b"])
DATA = st.recursive(
    TEXTS | st.sampled_from([None, list(range(20_000)), {f"k{n}": n for n in range(9000)}]),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(NAMES, inner),
    max_leaves=6,
)


@settings(max_examples=30)
@given(DATA)
def test_any_result_fits_and_none_changes_silently(data):
    result = {"ok": True, "data": {"found": data}, "warnings": []}
    shorter = bounded(result, 0)
    assert size_of(shorter) <= RESULT_BYTES
    assert (shorter == result) == (size_of(result) <= RESULT_BYTES) == (not shorter["warnings"])


@pytest.mark.parametrize("code_length", [1, 300])
def test_each_warning_that_is_kept_keeps_its_code(code_length):
    warnings = [Notice(f"{n}{'c' * code_length}", f"{n} {'w' * 50}") for n in range(2000)]
    shorter = bounded(ReadResult({}, tuple(warnings)).to_json())
    kept = warnings[: len(shorter["warnings"]) - 1]
    assert shorter["warnings"] == [
        f"cut to fit: warnings has the first {len(kept)} of 2000 items",
        *kept,
    ]
    assert shorter["warning_codes"] == ["cut", *(warning.code for warning in kept)]
    assert size_of(shorter) <= RESULT_BYTES


def test_a_list_that_is_left_out_whole_is_still_a_list():
    record = {f"{'k' * 900}{number}": 1 for number in range(90)}
    shorter = bounded(ReadResult([record]).to_json())
    assert (shorter["data"], shorter["warning_codes"]) == ([], ["cut"])
