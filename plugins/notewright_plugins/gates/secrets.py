"""The `secrets` gate: keys, tokens and passwords are refused; placeholders pass."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import ClassVar

from notewright.markdown import Span
from notewright.model import Json, Schema
from notewright.plugin import Draft, Finding, Gate, Mask, hookimpl
from notewright_plugins.gates.masking import SpanMask, letters, texts_in
from notewright_plugins.gates.patterns import Hit, search

_PLACEHOLDER = (
    r"(?i)\.\.\.|…|x{5}|\*{3}|0{12}|example|placeholder|redacted|change.?(?:me|it)|your[_-]|dummy"
)
_STAND_IN = (
    r"^(?:[<{\[]|\$[{(]|\$(?:[A-Z_][A-Z0-9_]*+|[a-z_]++|env:\w++)\W*+$|%[(\w]\w*+[%)]|%s|#\{)"
    r"|(?i:^(?:my|the|some|a|db|user|test)?[_-]?(?:pass(?:word|wd)?|pwd?|secret|token|key|bar|xyz)$)"
    r"|^[A-Z]++(?:_[A-Z]++)++$"
)
# In `name: value`, these are code, addresses, dates, sizes and words, not values.
_NOT_A_VALUE = (
    r"^[\w.]++[(\[<]|^[A-Za-z_]\w*+(?:\.[A-Za-z_]\w{0,30}+)++\W*+$|^[A-Z][A-Z0-9]*+(?:_[A-Z0-9]++)++\W*+$"
    r"|://|^[~.]{0,2}/[\w.]{1,15}+/|^\.{1,2}/|^\d{4}-\d\d-\d\d|^[a-z]++(?:[_-][a-z]++\d?)++\W*+$"
    r"|^\W*+\d[\d.,]*+-?[A-Za-z]{0,10}+\W*+$|^[\w.+-]++@[\w-]++\.[a-z]|^arn:"
    r"|(?i:^(?:sha|md|aes|rsa|base|utf|[hre]s|ed|argon|pbkdf|oauth|pkcs|x|v)-?[\d.]++(?:-?[a-z]{1,9}+)?$)"
)
_LONG_ENOUGH_WITHOUT_DIGITS = 20
_LONGEST_NAMING_INPUT = 2000
_LETTERS_IN_PATH = slice(0, 16)
_FEWEST_LETTERS_IN_PATH = 6


def _looks_made_up(value: str) -> bool:
    value = value.rstrip(".!?:)]}*_")
    if re.search(_NOT_A_VALUE, value) or not value.isascii():
        return False
    if re.search(r"\d", value):
        return re.search(r"[A-Za-z]", value) is not None
    if re.search(r"\w[!@#$%^&]\w", value):
        return True
    case_flips = len(re.findall(r"[a-z][A-Z]", value))
    return len(value) >= _LONG_ENOUGH_WITHOUT_DIGITS and case_flips * 6 > len(value)


def _is_secret(value: str, hit: Hit) -> bool:
    if hit.rule.name == "private-key":  # long enough to spell any word by chance
        return not re.match(r"(?i)x{8}|your|redacted", value)
    if re.search(_PLACEHOLDER, value):
        return False
    if "chosen" in hit.rule.traits and re.search(_STAND_IN, value):
        return False
    return "guessed" not in hit.rule.traits or _looks_made_up(value)


def _secrets(text: str) -> Iterator[Hit]:
    # In quoted YAML and JSON an escape stands where a space or a quote would.
    if "\\" in text:
        text = re.sub(r'\\[nrt"]', "  ", text)
    taken = bytearray(len(text))
    for hit in search("secrets", text):
        rule, start, end = hit
        value = text[start:end]
        if taken.find(1, start, end) < 0 and _is_secret(value, hit):
            taken[start:end] = b"\1" * len(value)
            # What closes the sentence, the bracket or the emphasis is not part of it.
            closers = ".*" if "(" in value else ".*)"
            yield Hit(rule, start, start + len(value.rstrip(closers)))


def _in_path(draft: Draft) -> Iterator[Hit]:
    """A slug lowers the case that most patterns rely on, so the inputs are searched too."""
    yield from _secrets(draft.path)
    texts = (text for text in texts_in(draft.arguments) if len(text) < _LONGEST_NAMING_INPUT)
    inputs = "\n\0\n".join(texts)  # one search, in which no pattern reaches from one to the next
    for hit in _secrets(inputs):
        spelled = letters(inputs[hit.start : hit.end])[_LETTERS_IN_PATH]
        if len(spelled) >= _FEWEST_LETTERS_IN_PATH and spelled in letters(draft.path):
            yield hit


class Secrets(Gate):
    """Refuses a secret in a note's text or name, or redacts it where the caller asks."""

    heuristic = True
    guards_links = True  # a move can put a secret into a name, and into every link to it
    options_schema: ClassVar[Schema] = {
        "type": "object",
        "properties": {
            "redact_when": {
                "type": "string",
                "format": "field",
                "description": "A boolean input that stores <PLACEHOLDER> instead of refusing.",
            }
        },
        "additionalProperties": False,
    }

    def check(self, draft: Draft) -> Iterable[Finding]:
        redacts = draft.arguments.get(draft.options.get("redact_when", ""))
        for rule, start, end in _secrets(draft.text):
            if redacts:
                message = f"{rule.what} was replaced with <PLACEHOLDER>"
                yield Finding(rule.name, message, "", start, end, "rewrite", "<PLACEHOLDER>")
            else:
                remedy = "write a placeholder such as <API_KEY>, or say where it is kept"
                yield Finding(rule.name, f"this looks like {rule.what}", remedy, start, end)
        in_path = {hit.rule.name: hit.rule.what for hit in _in_path(draft)}
        for name, what in in_path.items():
            yield Finding(name, f"its name looks like {what}", "choose another name")

    def offending_body(self, options: Mapping[str, Json]) -> str:
        # Not a provider's format, so that no scanner objects to the generated tests.
        return "- The database password: " + "Tr0ub4dor-h0rse\n"


def _secret_spans(text: str) -> list[Span]:
    return [(start, end) for _, start, end in _secrets(text)]


@hookimpl
def notewright_masks() -> Mapping[str, Mask]:
    """Offer the mask that keeps secrets out of what a call reports."""
    return {"secrets": SpanMask(_secret_spans)}


@hookimpl
def notewright_gates() -> Mapping[str, Gate]:
    """Offer this module's gate."""
    return {"secrets": Secrets()}
