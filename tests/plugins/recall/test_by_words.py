import os
import time

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from notewright import NotFoundError, ValidationError
from notewright.markdown import Note
from notewright_packs import brain, memory, notes, research
from notewright_plugins.recall.passages import passages_of
from retrieval import ANY_QUERY, SETS, share_answered, write_set
from support import snapshot, write_files

NOTES = {
    "api.md": "Pagination uses a cursor.\n",
    "deploy.md": "We roll back by hand.\n",
    "login.md": "The checkout is slow, says Ada.\n",
    "mail.md": "Bo's e-mail is a well-known trap.\n",
    "Tea.md": "---\naliases: [Chai]\norigin: Assam\n---\nLeaves, steeped.\n",
    "cake.md": "Goes with tea.\n",
    "ja.md": "明日の東京の天気は晴れです。",
    "zh.md": "我们在北京学习Python编程。我有一只猫",
    "th.md": "แมวชอบกินปลาและนอนกลางวัน",
    "ko.md": "서울에서 친구를 만났다",
    "ar.md": "ذهبنا بالسيارة إلى المدرسةِ",
    "he.md": "גרנו בירושלים",
    "ru.md": "Мы говорили о библиотеках",
    "hi.md": "आज मौसम अच्छा है",
}


def hits_for(vault, query, **given):
    return notes.recall(vault, query=query, **given).data["hits"]


def found(vault, query, **given):
    return [hit["path"] for hit in hits_for(vault, query, **given)]


def codes(result):
    return [warning.code for warning in result.warnings]


def test_a_persons_own_words_find_the_note(vault, root):
    write_files(root, NOTES)
    wanted = {
        "how are the leaves kept?": "Tea.md",
        "tea": "Tea.md",
        "chai": "Tea.md",
        "paginaton": "api.md",
        "cusror": "api.md",
        "kursor": "api.md",
        "rollback": "deploy.md",
        "roll-back": "deploy.md",
        "check out": "login.md",
        "Ada’s": "login.md",
        "bo": "mail.md",
        "email": "mail.md",
        "known": "mail.md",
        "東京はどうですか": "ja.md",
        "他们在哪里学习编程？": "zh.md",
        "猫": "zh.md",
        "python": "zh.md",
        "แมวกินอะไร": "th.md",
        "서울은 어때요": "ko.md",
        "سيارة": "ar.md",
        "ومدرسة": "ar.md",
        "ירושלים": "he.md",
        "где библиотека": "ru.md",
        "मौसम कैसा": "hi.md",
    }
    assert {query: (found(vault, query) or [None])[0] for query in wanted} == wanted


def test_a_number_is_not_taken_for_another(vault, root):
    write_files(root, {"a.md": "Take 15 mg.", "b.md": "Take 1.5 mg, daily.", "c.md": "Paid 2500."})
    assert found(vault, "1.5") == ["b.md"]
    assert found(vault, "15") == ["a.md"]
    assert found(vault, "2,500") == ["c.md"]


def test_an_acronym_is_no_common_word(vault, root):
    write_files(root, {"a.md": "The food budget.", "b.md": "The IT budget of the office."})
    assert found(vault, "how large is the IT budget?") == ["b.md", "a.md"]
    assert found(vault, "is it in the budget?") == ["a.md", "b.md"]
    assert found(vault, "IS IT IN THE BUDGET?") == ["a.md", "b.md"]


def test_a_word_that_a_note_has_is_not_taken_for_a_slip(vault, root):
    write_files(root, {"a.md": "The house.", "b.md": "The horse."})
    assert found(vault, "house") == ["a.md"]


@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_a_hit_has_its_best_passage_with_heading_and_line(vault, root, start, newline):
    filler = [f"Remark {number} is about nothing much at all." for number in range(40)]
    lines = ["---", "tags: [pump]", "---", "# Log", *filler, "## Repairs", "```", "# code", "```"]
    lines += [*filler, "The pump seal was replaced.", *filler]
    write_files(root, {"log.md": start + newline.join(lines)})
    (hit,) = hits_for(vault, "who replaced the pump?")
    shown = hit["excerpt"].split("\n")
    assert "The pump seal was replaced." in shown
    assert shown == lines[hit["line"] - 1 :][: len(shown)]
    assert len(hit["excerpt"]) < 500
    assert (hit["heading"], hit["score"]) == ("Repairs", 1)


def test_the_properties_are_shown_only_if_nothing_else_matches(vault, root):
    write_files(root, NOTES)
    assert hits_for(vault, "assam")[0]["excerpt"] == "aliases: [Chai]\norigin: Assam"
    assert hits_for(vault, "assam leaves")[0]["excerpt"] == "Leaves, steeped."
    assert hits_for(vault, "tea")[0]["excerpt"] == "Leaves, steeped."


def test_words_that_stand_together_beat_words_far_apart(vault, root):
    filler = "Nothing much happened on that day.\n" * 30
    apart = f"The pump is old.\n{filler}The seal is new.\n"
    write_files(root, {"a.md": apart, "b.md": f"The pump is old.\nThe seal is new.\n{filler}"})
    assert found(vault, "pump seal") == ["b.md", "a.md"]


def test_a_word_that_most_notes_have_still_counts_for_the_leaders(vault, root, monkeypatch):
    monkeypatch.setattr("notewright_plugins.recall.by_words._MOST_NOTES_WITH_A_FORM", 1)
    files = {f"{number}.md": "plain filler" for number in range(330)}
    files |= {f"r{number}.md": "rare other" for number in range(105)}
    write_files(root, files | {"r0 both.md": "plain rare"})
    assert found(vault, "rare plain")[0] == "r0 both.md"
    assert len(found(vault, "plain", limit=0)) == 331


def test_the_date_is_the_notes_own_or_its_files(vault, root):
    files = {
        "2020-01-01 a.md": "---\ndate: 2021-02-03T10:00\nupdated: 2022-01-01\n---\ntea",
        "2020-01-02.md": "---\ncreated: 2019-01-01\n---\ntea",
        "c.md": "---\ndate: 2021-13-45\nCreated: '[[2019-03-04]]'\n---\ntea",
        "d.md": "tea",
    }
    write_files(root, files)
    os.utime(root / "d.md", (time.mktime((2018, 6, 7, 12, 0, 0, 0, 0, -1)),) * 2)
    dates = {hit["path"]: hit["date"] for hit in hits_for(vault, "tea")}
    assert [dates[path] for path in files] == [
        "2021-02-03",
        "2020-01-02",
        "2019-03-04",
        "2018-06-07",
    ]


def test_filters_come_before_the_limit(vault, root):
    files = {f"{number}.md": "tea tea" for number in range(120)}
    files["f/a.md"] = "---\nrating: 8\n---\nSome tea with a cake. #drink/hot"
    files["f/b.md"] = "---\nrating: 2\n---\nSome tea with a cake, and a very long walk."
    write_files(root, files)
    assert len(found(vault, "tea")) == 5
    assert found(vault, "tea", folder="F") == ["f/a.md", "f/b.md"]
    for filters in ({"tag": "drink"}, {"where": "rating > 5"}, {"where": {"rating": {"gte": 8}}}):
        assert found(vault, "tea", limit=1, **filters) == ["f/a.md"]
    with pytest.raises(NotFoundError):
        found(vault, "tea", folder="g")


def test_excluded_files_show_only_when_their_folder_is_asked_for(vault, root):
    write_files(root, {".obsidian/app.json": '{"userIgnoreFilters": ["old/"]}', "old/a.md": "tea"})
    assert found(vault, "tea") == []
    assert found(vault, "tea", folder="old") == ["old/a.md"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('superseded_by: "[[new]]"', ""),
        ("superseded-by: [[new]]", ""),
        ("status: Superseded by [[new]]", ""),
        ("status: superseded by [the next](new.md)", ""),
        ("status: accepted", "supersedes: [old]"),
        ("status: Superseded", 'supersedes: "[[old|it]]"'),
    ],
)
def test_a_superseded_note_ranks_below_its_successor(vault, root, old, new):
    files = {"old.md": f"---\n{old}\n---\nThe queue is Redis.", "new.md": f"---\n{new}\n---\nNATS."}
    write_files(root, files)
    first, second = hits_for(vault, "redis queue")
    assert (first["path"], second["path"], second["superseded_by"]) == (
        "new.md",
        "old.md",
        "new.md",
    )
    assert first["score"] > second["score"]


def test_successions_may_be_long_circular_filtered_or_only_proposed(vault, root):
    def note(successor, body=""):
        return f'---\nsuperseded_by: "[[{successor}]]"\n---\n{body}'

    files = {"a.md": note("b", "queue"), "b.md": note("c"), "c.md": "", "f/d.md": note("c", "pump")}
    files |= {"x.md": note("y", "circle"), "y.md": note("x")}
    files |= {"kept.md": "cache", "idea.md": "---\nstatus: proposed\nsupersedes: kept\n---\n"}
    write_files(root, files)
    assert found(vault, "queue") == ["c.md", "b.md", "a.md"]
    assert found(vault, "pump", folder="f") == ["f/d.md"]
    assert sorted(found(vault, "circle")) == ["x.md", "y.md"]
    assert found(vault, "cache") == ["kept.md"]


def test_a_note_that_was_split_ranks_below_each_successor(vault, root):
    old = '---\nsuperseded_by: ["[[z]]", 12]\n---\nThe monolith.'
    write_files(root, {"a.md": old, "z.md": "", "12.md": "", "b.md": "---\nsupersedes: a\n---\n"})
    hits = hits_for(vault, "monolith")
    assert [hit["path"] for hit in hits] == ["12.md", "b.md", "z.md", "a.md"]
    assert hits[-1]["superseded_by"] == "z.md"


def test_it_says_when_nothing_is_a_good_match(vault, root):
    write_files(root, NOTES)
    for query in ("how does paginaton work?", "東京の天気はどうですか"):
        assert codes(notes.recall(vault, query=query)) == []
    weak = notes.recall(vault, query="slow trains across northern Norway")
    assert (weak.data["hits"][0]["path"], codes(weak)) == ("login.md", ["no_match"])
    nothing = notes.recall(vault, query="zebra")
    assert (nothing.data["hits"], codes(nothing)) == ([], ["no_match"])
    assert "long_query" in codes(notes.recall(vault, query="tea " * 300))


def test_edits_show_at_once_and_nothing_is_written(vault, root):
    write_files(root, {"a.md": "pagination", "b.md": "other", "c.md": "tea".encode("utf-16")})
    assert found(vault, "paginaton") == ["a.md"]
    write_files(root, {"b.md": "pagination"})
    (root / "a.md").unlink()
    before = snapshot(root)
    result = notes.recall(vault, query="paginaton")
    assert [hit["path"] for hit in result.data["hits"]] == ["b.md"]
    assert codes(result) == ["unreadable"]
    assert snapshot(root) == before


@settings(max_examples=150)
@given(ANY_QUERY)
@example("")
@example("x " * 5000)
@example("".join(map(chr, range(0x4E00, 0x5600))))
def test_no_query_raises_an_error(vault, root, query):
    if not (root / "Tea.md").exists():
        write_files(root, NOTES)
    scores = [hit["score"] for hit in hits_for(vault, query)]
    assert scores == sorted(scores, reverse=True)
    assert all(0 <= score <= 1 for score in scores)


@pytest.mark.parametrize("query", ["\0tea\0", "tea\ud83d"])
def test_a_query_may_hold_what_a_note_cannot(vault, root, query):
    memory.init(vault, project="atlas")
    write_files(root, {"atlas/notes/a.md": "tea"})
    answers = [
        hits_for(vault, query),
        notes.search(vault, query=query).data["hits"],
        memory.recall(vault, project="atlas", query=query).data["notes"],
        brain.recall(vault, query=query, scope="docs").data["hits"],
    ]
    assert [hits[0]["path"] for hits in answers] == ["atlas/notes/a.md"] * 4
    with pytest.raises(ValidationError, match="tag holds"):
        found(vault, query, tag=query)


@given(st.lists(st.sampled_from(["word ", "x" * 450, "天" * 150, ". ", "。", "\n", "\r\n"])))
def test_passages_are_short_and_leave_nothing_out(pieces):
    note = Note("a.md", "".join(pieces))
    passages = [each for each in passages_of(note) if not each.is_bridge]
    assert all(note.text.startswith(each.text, each.start) for each in passages)
    assert max(len(each.text) for each in passages) <= 400
    assert "".join("".join(each.text for each in passages).split()) == "".join(note.text.split())


def test_the_packs_share_the_ranking(vault, root):
    memory.init(vault, project="atlas")
    write_files(root, {f"atlas/notes/{number}.md": "We roll back." for number in range(5)})
    asked = {"project": "atlas", "query": "rollback"}
    assert len(memory.recall(vault, **asked).data["notes"]) == 3
    assert len(memory.recall(vault, **asked, limit=4).data["notes"]) == 4
    assert len(brain.recall(vault, query="rollback", scope="docs").data["hits"]) == 3
    assert len(research.suggest_links(vault, text="A rollback").data["hits"]) == 5


def test_a_users_pack_called_index_keeps_its_commands(cli, make_project, root):
    spec = "surface: card\npath: '{name}.md'\nfields: {name: {type: string}}\nidempotency: error\n"
    shared = ("--project", make_project({"card.yaml": spec}, pack="index"), "--vault", root)
    assert cli("index", "write-card", "--name", "A", *shared).status == 0
    assert cli("index", "--json", *shared).json["data"] == {"notes": 1}


@pytest.mark.parametrize("name", SETS)
@pytest.mark.slow
def test_recall_at_5_on_public_questions(vault, root, reference, name):
    questions = write_set(reference, name, root)
    if name != "faq":
        questions = questions[::4]  # the benchmark asks them all
    results = [notes.recall(vault, query=each["question"]) for each in questions]
    answers = [[hit["path"] for hit in result.data["hits"]] for result in results]
    false_alarms = [result for result in results if "no_match" in codes(result)]
    assert len(false_alarms) < 0.15 * len(results)
    assert share_answered(questions, answers) >= (0.72 if name == "faq" else 0.93)
