"""A field for each property, from its values. A few exceptions are taken for mistakes."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from notewright.markdown import Note
from notewright.model import as_list, as_text, is_blank, validator
from notewright_generator.infer.words import misspellings

# The share of values that may break a type, and of notes that may lack a required property.
_WRONG_SHARE, _MISSING_SHARE = 0.05, 0.03
_FEWEST_FOR_REQUIRED, _FEWEST_FOR_ENUM, _MANY = 5, 8, 100
_LARGEST_ENUM, _LONGEST_ENUM_VALUE = 12, 30  # twice as many values where the notes are many
_OPEN_ENDED = ("aliases", "author", "authors", "cssclasses", "name", "tags", "title")
_LIST_TYPES = ("aliases", "multitext", "tags")
_TEXT: dict[str, Any] = {"type": "string"}
# The narrowest first.
_SHAPES: dict[str, dict[str, Any]] = {
    "checkbox": {"type": "boolean"},
    "integer": {"type": "integer"},
    "number": {"type": "number"},
    "date": {**_TEXT, "format": "date"},
    "datetime": {**_TEXT, "format": "date-time"},
    "link": {**_TEXT, "format": "link"},
    "url": {**_TEXT, "format": "url"},
    "map": {"type": "object"},
}
_TAG = {**_TEXT, "format": "tag"}
_NOT_A_NUMBER = "[^0-9.-]"


@dataclass
class FieldDraft:
    """`keywords` are the field's in the spec, and `remark` its comment there."""

    key: str
    keywords: dict[str, Any]
    required: bool = False
    remark: str = ""

    @property
    def is_date(self) -> bool:
        return self.keywords.get("format") == "date"


@dataclass
class Values:
    """What one property holds in some notes. `items` has single values and lists' items alike."""

    notes: int = 0
    lists: int = 0
    items: list[Any] = field(default_factory=list)


def gather_values(notes: Iterable[Note]) -> dict[str, Values]:
    found: dict[str, Values] = defaultdict(Values)
    for note in notes:
        for key, (_, node) in note.tree.pairs().items() if note.tree else ():
            values = found[key]
            if not is_blank(node.value):
                values.notes += 1
                values.lists += isinstance(node.value, list)
                pairs = zip(as_list(node.value), as_list(node.spelled()), strict=False)
                values.items += (_as_meant(*pair) for pair in pairs if not is_blank(pair[0]))
    return dict(found)


def _as_meant(value: Any, spelled: Any) -> Any:
    """`01234` is a code, not a number."""
    is_code = isinstance(value, int) and isinstance(spelled, str) and re.match(r"0\d", spelled)
    return spelled if is_code else value


def field_from(key: str, values: Values, total: int, declared: str | None) -> FieldDraft:
    """`total` counts the kind's notes; `declared` is the property's type in `types.json`."""
    is_list = values.lists > values.notes * _WRONG_SHARE or declared in _LIST_TYPES
    remarks = [f"in {values.notes:,} of {total:,}"]
    item = _item_schema(key, values.items, declared)
    if item == _TEXT and key.lower() not in _OPEN_ENDED:
        item |= _enum(values.items, remarks) or _against_other_types(values.items, remarks)
    required = total >= _FEWEST_FOR_REQUIRED and total - values.notes <= total * _MISSING_SHARE
    keywords = _listed(item) if is_list else item
    if is_list and required and (always := _in_every_note(values, item)):
        keywords["always"] = always
    return FieldDraft(key, keywords, required, "; ".join(remarks))


def _in_every_note(values: Values, item: Mapping[str, Any]) -> list[str]:
    """Such as the tag that marks a kind."""
    counts = Counter(each for each in values.items if isinstance(each, str))
    usual = [each for each, count in counts.items() if count == values.notes]
    return [each for each in usual if item and validator(item).is_valid(each)]


def admit(draft: FieldDraft, offered: Any) -> None:
    """Loosen a field until it takes what its template puts into every new note."""
    is_list = draft.keywords.get("type") == "array"
    item = draft.keywords.get("items", {}) if is_list else draft.keywords
    for value in as_list(offered):
        if "enum" in item and isinstance(value, str) and value not in item["enum"]:
            item["enum"] = [*item["enum"], value]
        is_text = item.get("type") == "string" and not isinstance(value, (list, dict))
        spelled = as_text(value).removeprefix("#") if is_text else value
        if not (is_blank(value) or validator(dict(item)).is_valid(spelled)):
            item.clear()
            item |= {} if isinstance(value, (list, dict)) else _TEXT
    if isinstance(offered, list) and not (is_list or is_blank(offered)):
        draft.keywords = _listed(item)


def unused_field(key: str, sample: Any, elsewhere: Values, declared: str | None) -> FieldDraft:
    """For a property that the kind's notes leave blank: `sample` is what its template holds."""
    item = _item_schema(key, elsewhere.items or [*filter(None, as_list(sample))], declared)
    is_list = isinstance(sample, list) or declared in _LIST_TYPES
    is_list |= elsewhere.lists * 2 > elsewhere.notes
    return FieldDraft(key, _listed(item) if is_list else item, remark="not filled in yet")


def _listed(item: Mapping[str, Any]) -> dict[str, Any]:
    return {"type": "array", **({"items": dict(item)} if item else {}), "merge": "union"}


def _item_schema(key: str, items: Sequence[Any], declared: str | None) -> dict[str, Any]:
    if key == "tags" and _nearly_all([str(item).removeprefix("#") for item in items], _TAG):
        return dict(_TAG)
    if not items:
        return dict(_SHAPES.get(declared or "", _TEXT))
    for name, shape in _SHAPES.items():
        if declared == "text" and name in ("checkbox", "integer", "number"):
            continue
        if _nearly_all(items, shape):
            has_fractions = name == "integer" and any(isinstance(item, float) for item in items)
            return dict(_SHAPES["number"] if has_fractions else shape)
    nested = sum(isinstance(item, (list, dict)) for item in items)
    return dict(_TEXT) if nested <= len(items) * _WRONG_SHARE else {}


def _nearly_all(items: Sequence[Any], schema: Mapping[str, Any]) -> bool:
    fits, allowed = validator(schema).is_valid, len(items) * _WRONG_SHARE
    for item in items:
        allowed -= not fits(item)
        if allowed < 0:
            return False
    return True


def _enum(items: Sequence[Any], remarks: list[str]) -> dict[str, Any]:
    counts = Counter(item for item in items if isinstance(item, str))
    total = counts.total()
    largest = _LARGEST_ENUM * (2 if total >= _MANY * 2 else 1)
    if total < max(_FEWEST_FOR_ENUM, len(items) * (1 - _WRONG_SHARE)):
        return {}
    if len(counts) > largest + total * _WRONG_SHARE:
        return {}
    common = dict(counts.most_common(largest + 1))
    if total - sum(common.values()) > total * _WRONG_SHARE:
        return {}
    slips = misspellings(counts)
    wrong = [word for word in counts if word in slips or (counts[word] == 1 and total >= _MANY)]
    kept = sorted(counts.keys() - wrong)
    # With a long tail of rare words, the next note will bring another.
    is_open = len(kept) * 4 > total or len(wrong) - len(slips) > total * 0.02
    is_open |= total >= _FEWEST_FOR_ENUM * 2 and sum(counts[w] == 1 for w in kept) * 3 > len(kept)
    if is_open or not (1 if slips else 2) <= len(kept) <= largest:
        return {}
    if max(map(len, kept)) > _LONGEST_ENUM_VALUE:
        return {}
    if wrong:
        remarks.append(f"{sum(counts[word] for word in wrong):,} with another value")
    return {"enum": kept}


def _against_other_types(items: Sequence[Any], remarks: list[str]) -> dict[str, Any]:
    """Where text is declared a number or a checkbox is read as text, so a stray needs a rule."""
    rules: dict[str, Any] = {}
    texts = [item for item in items if isinstance(item, str)]
    if len(items) - len(texts) > len(items) * _MISSING_SHARE:
        return rules
    types = set(map(type, items))
    if types & {int, float} and all(re.search(_NOT_A_NUMBER, text) for text in texts):
        rules["pattern"] = _NOT_A_NUMBER
        remarks.append("the pattern refuses a bare number")
    if bool in types and not {"true", "false"} & set(texts):
        rules["not"] = {"enum": ["true", "false"]}
    return rules
