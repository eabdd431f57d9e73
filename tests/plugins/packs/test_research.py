"""What the research pack's own examples do not cover."""

import pytest

from notewright import CollisionError, ValidationError
from notewright_packs import research
from support import snapshot, text_of, write_files

FACT = {"entity": "Acme", "predicate": "size", "value": "small"}


def test_confidence_rises_by_one_for_each_new_host_up_to_three(vault):
    def confidence_after(*urls, **more):
        path = research.write_fact(
            vault, **FACT | more, source_url=[f"https://{url}" for url in urls]
        ).path
        return research.read_fact(vault, path=path).data.confidence

    assert confidence_after("a.example", confidence=1) == 1
    assert confidence_after("WWW.A.example:443/other") == 1
    assert confidence_after("b.example", "c.example") == 2
    assert confidence_after("d.example") == 3
    assert confidence_after("e.example") == 3
    assert confidence_after("f.example", value="large") == 2


def test_a_vault_made_by_another_system_works_as_it_is(vault, root):
    write_files(
        root,
        {
            "_meta/tags.md": "---\ntags: [meta]\n---\n## Domain\r\n"
            "- `#vendor` — a seller, like `acme`\r\n",
            "_meta/conventions.md": "Keys: `a`, `b`, `c`, `d`.\n\n"
            "## Research topics\n\n`appsec`,\n`vendor`, and `sources`.\n",
            "_meta/schema/default.yml": "fields:\n  confidence: {type: integer, enum: [1, 2, 3]}\n",
            "_meta/schema/fact.yml": "extends: default\nfields:\n"
            "  source_url: {type: string}\n  mood: {type: string}\n",
            "_meta/schema/event.yml": "required: [participants]\nfields:\n"
            "  event_type: {type: string, enum: [party]}\n",
            "_meta/schema/person.yml": "fields: [\n",
        },
    )
    assert research.init(vault).action == "unchanged"
    found = research.conventions(vault)
    assert found.data["vocabularies"]["topics"] == ["appsec", "vendor", "sources"]
    assert "acme" not in found.data["vocabularies"]["tags"]
    assert len(found.warnings) == 4
    for word in ("mood", "party", "participants", "person.yml"):
        assert any(word in warning for warning in found.warnings)
    assert research.write_research(vault, topic="appsec", question="Why?", tags="vendor").executed
    with pytest.raises(ValidationError, match="decision note first"):
        research.write_research(vault, topic="apsec", question="Why?")


def test_vocabularies_are_read_at_each_call(vault, root):
    research.init(vault)
    with pytest.raises(ValidationError):
        research.write_insight(vault, title="T", tags="new")
    write_files(root, {"_meta/tags.md": text_of(root / "_meta/tags.md") + "* #new\n"})
    assert research.write_insight(vault, title="T", tags="new").executed


def test_a_refused_promotion_leaves_the_item(vault, root):
    decision = {"title": "Go", "status": "accepted", "decided_on": "2031-01-09"}
    research.write_decision(vault, **decision)
    item = research.stage_to_inbox(vault, agent_id="a", payload=decision).path
    before = snapshot(root)
    with pytest.raises(ValidationError, match="suggests no surface"):
        research.promote(vault, note=item)
    with pytest.raises(CollisionError):
        research.promote(vault, note=item, surface="decision")
    with pytest.raises(ValidationError, match="not an inbox item"):
        research.drop(vault, note="decisions/2031-01-09-go.md", reason="No.")
    assert snapshot(root) == before


def test_an_item_that_ends_in_open_code_can_be_dropped(vault, root):
    item = research.stage_to_inbox(vault, agent_id="a", payload="```\ncut sho").path
    text = text_of(root / research.drop(vault, note=item, reason="Cut short.").path)
    assert text.index("Cut short.") < text.index("```\ncut sho")


def test_promoting_into_a_merge_loses_none_of_the_items_text(vault, root):
    path = research.write_fact(vault, **FACT, source_url="https://a.example", body="Old.").path
    item = research.stage_to_inbox(
        vault, agent_id="a", payload="See [[More]].", source_url="https://b.example"
    ).path

    promoted = research.promote(vault, note=item, surface="fact", fields=FACT)

    assert [change.action for change in promoted.changes] == ["updated", "removed"]
    fact = research.read_fact(vault, path=path).data
    assert (fact.body, fact.links, fact.confidence) == ("Old.\n\nSee [[More]].\n", ["More"], 3)
