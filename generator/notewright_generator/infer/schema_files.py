"""Schemas that a vault already keeps for another writer, as `_meta/schema/<kind>.yml`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from notewright.errors import Fault, NotewrightError
from notewright.markdown import YamlFault, load_yaml
from notewright_generator.infer.fields import FieldDraft
from notewright_generator.infer.survey import Survey

SCHEMA_FOLDER = "_meta/schema"
_TYPES: dict[str, dict[str, Any]] = {
    **{name: {"type": name} for name in ("string", "integer", "number", "boolean", "object")},
    "date": {"type": "string", "format": "date"},
    "datetime": {"type": "string", "format": "date-time"},
    "array": {"type": "array"},
}
_STAMPS = ("created", "updated")


@dataclass(frozen=True)
class SchemaFile:
    name: str
    path: str
    extends: str | None
    fields: Mapping[str, FieldDraft]


def read_schema_files(survey: Survey) -> dict[str, SchemaFile]:
    """By name. A file that is no such schema is added to the survey's `unreadable`."""
    found = {}
    for path in survey.view.walk(survey.view.locate(SCHEMA_FOLDER)):
        name, _, ending = path.rpartition("/")[2].rpartition(".")
        try:
            if ending in ("yml", "yaml") and (file := survey.view.note(path)):
                found[name] = _schema_file(name, path, load_yaml(file.text.removeprefix("\ufeff")))
        except (NotewrightError, YamlFault, TypeError) as error:
            line = error.line if isinstance(error, YamlFault) else None
            fault = Fault("schema", f"not a schema that can be read: {error}", path=path, line=line)
            survey.unreadable.append(fault)
    return found


def lineage(schema: SchemaFile, schemas: Mapping[str, SchemaFile]) -> list[SchemaFile]:
    """`schema` and those that it extends, the most general first."""
    chain = [schema]
    while (parent := schemas.get(chain[0].extends or "")) and parent not in chain:
        chain.insert(0, parent)
    return chain


def _schema_file(name: str, path: str, document: Any) -> SchemaFile:
    if not isinstance(document, dict):
        raise TypeError("it is not a map")
    declared, required = document.get("fields") or {}, document.get("required") or []
    if not (isinstance(declared, dict) and isinstance(required, list)):
        raise TypeError("`fields` must be a map, and `required` a list")
    fields = {}
    for key in dict.fromkeys([*declared, *map(str, required)]):
        keywords = _keywords(declared.get(key))
        if key in _STAMPS and keywords.get("format") in ("date", "date-time"):
            keywords["stamp"] = key
        if keywords.get("type") == "array":
            keywords["merge"] = "union"
            keywords["items"] |= {"format": "tag"} if key == "tags" else {}
        fields[key] = FieldDraft(key, keywords, key in required)
    extends = document.get("extends")
    parent = str(extends).removesuffix(".yml") if extends else None
    return SchemaFile(name, path, parent, fields)


def _keywords(declared: Any) -> dict[str, Any]:
    declared = declared if isinstance(declared, dict) else {"type": declared}
    keywords = dict(_TYPES.get(str(declared.get("type")), {}))
    if isinstance(declared.get("enum"), list) and declared["enum"]:
        keywords["enum"] = declared["enum"]
    if keywords.get("type") == "array":
        keywords["items"] = _keywords(declared.get("items")) or {"type": "string"}
    if isinstance(members := declared.get("fields"), dict):
        keywords["properties"] = {key: _keywords(each) for key, each in members.items()}
    if isinstance(declared.get("note"), str):
        keywords["description"] = " ".join(declared["note"].split())
    return keywords
