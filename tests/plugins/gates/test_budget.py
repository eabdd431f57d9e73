"""Which callout the `budget` gate counts."""

from gate_examples import findings

LONG = "> [!summary] Facts\n" + "> - One more.\n" * 30
SHORT = "> [!summary] Facts\n> - One.\n"


def over_budget(text):
    return [finding.rule for finding in findings("budget", text, callouts={"Facts": 20})]


def test_a_callout_in_a_comment_is_not_counted():
    assert over_budget(f"%%\n{LONG}%%\n\n{SHORT}") == []


def test_a_callout_in_a_comment_does_not_stand_in_for_the_one_that_is_shown():
    assert over_budget(f"%%\n{SHORT}%%\n\n{LONG}") == ["callout"]
