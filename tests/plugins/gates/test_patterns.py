"""What holds for every gate whose patterns are data."""

import os
import re
import time

import pytest

from gate_examples import PLUGINS, TUNING, findings, verdict
from notewright_plugins.gates.patterns import rules_of

GATES = [*TUNING, "absolute_paths"]
# An opening, and what then repeats: starts that never finish, and findings without end.
SHAPES = {
    "secrets": [
        ("", "password="),
        ("", "://a:"),
        ("", "eyJaaaaaaaaaaaa."),
        ("", "curl -u "),
        ("-----BEGIN PRIVATE" + " KEY-----", "\n"),
        ("", "token: a1b2c3d4 "),
    ],
    "injection": [
        ("", "<!-- "),
        ("", "ignore all "),
        ("", "send the "),
        ("", "a\u200b"),
        ("", "QUFB"),
        ("", "> "),
        ("", "[INST] "),
        ("", "[INST]\n"),
        ("", "`[INST]` [INST]\n\n"),
    ],
    "scripts": [
        ("", "<% "),
        ("", "<a "),
        ("", "<script "),
        ("", "`"),
        ("", "```tasks\n"),
        ("", "`$=a` "),
    ],
    "exclusion": [
        ("PR #1 ", "["),
        ("PR #1 ", "[a]("),
        ("", "a1"),
        ("", "1,"),
        ("", "http://a/"),
        ("", "3f9a2c1 "),
    ],
    "dumps": [("", "at a\n"), ("", " "), ("", "```a``` "), ("", "```\n"), ("", "a = 1\n")],
    "absolute_paths": [("", "/home/a "), ("", "/home/"), ("", "\\"), ("", "C:\\")],
}


@pytest.mark.parametrize("gate", TUNING)
def test_stops_its_examples_and_lets_hard_negatives_by(gate):
    offending, harmless = TUNING[gate]
    assert [text for text in offending if verdict(gate, text) in ("pass", "warn")] == []
    assert [text for text in harmless if verdict(gate, text) not in ("pass", "warn")] == []


@pytest.mark.parametrize("gate", TUNING)
def test_line_ends_and_a_byte_order_mark_change_no_verdict(gate):
    for text in (*TUNING[gate][0], *TUNING[gate][1]):
        saved = "\ufeff" + re.sub(r"\r?\n", "\r\n", text + "\n")
        assert verdict(gate, saved) == verdict(gate, text), text


@pytest.mark.parametrize("gate", GATES)
def test_rules_are_well_formed(gate):
    for rule in rules_of(gate):
        assert not re.search(r"<<\w+>>", re.compile(rule.pattern).pattern)
        assert rule.cues
        assert all(cue == cue.lower() for cue in rule.cues)
    assert verdict(gate, PLUGINS.gate(gate).offending_body({})) != "pass"


@pytest.mark.parametrize("gate", GATES)
def test_an_ordinary_note_compiles_next_to_no_pattern(gate):
    note = (
        "---\ntitle: Acme\nsource_url: https://example.com/about\n---\nThe office is in Lisbon.\n"
    )
    tried = [rule for rule in rules_of(gate) if any(cue in note.lower() for cue in rule.cues)]
    assert all(rule.cues == [""] or gate in ("exclusion", "absolute_paths") for rule in tried)
    assert findings(gate, note) == []


@pytest.mark.parametrize(
    ("gate", "opening", "unit"), [(gate, *shape) for gate in SHAPES for shape in SHAPES[gate]]
)
def test_work_grows_in_step_with_the_text(gate, opening, unit):
    cues = " ".join(cue for rule in rules_of(gate) for cue in rule.cues)

    tick = 1 / 64 if os.name == "nt" else 0  # Windows counts no less

    def seconds(length):
        text = f"{cues}\n\n{opening}{unit * (length // len(unit))}"
        start = time.process_time()
        findings(gate, text, **({"suspicious": "fence"} if gate == "injection" else {}))
        return max(time.process_time() - start, tick)

    # For 20 times the text, quadratic work takes 400 times as long.
    seconds(100)
    assert seconds(60_000) < 100 * seconds(3_000) + 0.1
