import pytest


@pytest.mark.parametrize(
    ("field", "advice"),
    [
        ("{type: date}", "did you mean {type: string, format: date}?"),
        ("{type: list}", "did you mean {type: array}?"),
        ("{type: array, items: {type: str}}", "did you mean {type: string}?"),
        ("text", "did you mean {type: string}?"),
        ("{type: string, required: true}", "beside `fields` (write required: [due] there)"),
    ],
)
def test_habits_from_other_schema_languages_get_advice(make_project, cli, field, advice):
    spec = f"surface: task\npath: Tasks.md\nidempotency: error\nfields:\n  due: {field}\n"
    project = make_project({"task.yaml": spec}, check=False)
    (fault,) = cli("generate", "--project", project, "--json").json["error"]["details"]
    assert advice in fault["message"]


@pytest.mark.parametrize(("key", "is_advised"), [("description", True), ("immutable", False)])
def test_quotes_are_advised_only_where_text_is_wanted(make_project, cli, key, is_advised):
    spec = f"surface: task\npath: Tasks.md\nidempotency: error\n{key}: {{title}}\n"
    project = make_project({"task.yaml": spec}, check=False)
    (fault,) = cli("generate", "--project", project, "--json").json["error"]["details"]
    assert ("put quotes around" in fault["message"]) is is_advised
