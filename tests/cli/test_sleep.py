import math

import pytest
from filelock import FileLock

from brain_cli.core.recall.weights import DEFAULTS
from brain_cli.core.sleep import refit
from tests.shell import EXAMPLE_NOTES

TABLES = ("nodes", "edges", "episodes", "judgements", "passages", "vectors", "pending")
HOP = "In which town is the maker of the garden gate?"


def contents(brain, tables=TABLES):
    return {table: sorted(brain.sql(f"SELECT * FROM {table}"), key=str) for table in tables}


def learned(brain):
    return [value for (value,) in brain.sql("SELECT learned FROM edges WHERE learned != 0")]


@pytest.fixture
def taught(brain):
    """A verdict on an answer that was reached along two edges."""
    brain.add("The garden gate was made by Fenwick Forge")
    forge = brain.add("Fenwick Forge has its workshop in Hexham")
    episode = brain.ask(HOP)["episode"]
    brain("feedback", "bad", "--useful", forge)
    return episode, forge


def test_communities_become_insights_that_answer_broad_questions(brain):
    brain("add", EXAMPLE_NOTES)
    assert "New insights" in brain("sleep").out
    titles = " ".join(insight["title"] for insight in brain.show("insights")).lower()
    assert all(topic in titles for topic in ("apollo", "spanish", "bike"))
    overview = brain.ask("give me an overview of Apollo")["sources"][0]
    assert (overview["kind"], "Apollo" in overview["title"]) == ("insight", True)
    specific = brain.ask("which database does Apollo use?")
    assert ("PostgreSQL" in specific["answer"], specific["sources"][0]["kind"]) == (True, "note")
    assert len(brain.answer("what are my notes about?").splitlines()) == 5


def test_insights_keep_their_ids_and_change_only_with_their_members(brain):
    brain("add", EXAMPLE_NOTES)
    brain("sleep")
    before = {insight["id"]: insight for insight in brain.show("insights")}
    note = brain.add("The Spanish subjunctive follows ojalá; make Spanish flashcards for it")
    brain("sleep")
    after = {insight["id"]: insight for insight in brain.show("insights")}
    assert after.keys() == before.keys()
    (changed,) = [id_ for id_ in after if after[id_] != before[id_]]
    assert [edge["other"] for edge in brain.edges(note, "derived_from")] == [changed]


def test_a_recurring_question_gets_an_insight(quick):
    quick.add("The gate code is 1111")
    for question in ("what is the gate code?", "gate code", "the gate code is what"):
        quick.ask(question)
    quick("sleep")
    assert [insight["title"][:11] for insight in quick.show("insights")] == ["Often asked"]


def test_a_second_sleep_changes_nothing_and_calls_no_model(quick, model, taught):
    quick("add", EXAMPLE_NOTES)
    quick("correct", "--memory", taught[1], "Fenwick Forge has moved to Corbridge")
    quick("sleep", BRAIN_SLEEP_CALLS="500")
    before, calls = contents(quick), len(model.requests)
    embedded = list(quick.loaded.stand_ins["stand-in-64"].embedded)
    assert not any(quick.phases().values())
    assert (contents(quick), len(model.requests)) == (before, calls)
    assert quick.loaded.stand_ins["stand-in-64"].embedded == embedded


def test_a_dry_run_writes_and_pays_for_nothing(quick, model):
    quick("add", EXAMPLE_NOTES, "--defer")
    before = quick.db.read_bytes()
    assert quick.phases("--dry-run")["pending"] == 79
    assert (quick.db.read_bytes(), model.requests) == (before, [])


def test_undo_takes_back_a_sleep_and_keeps_later_notes(quick, taught):
    quick("add", EXAMPLE_NOTES)
    before = contents(quick, ["nodes"])["nodes"]
    operation = quick.json("sleep")["operation"]
    assert learned(quick)
    later = quick.add("zzz")
    quick("undo", operation)
    assert [row for row in contents(quick, ["nodes"])["nodes"] if row[0] != later] == before
    assert (learned(quick), quick.found("zzz")[0]) == ([], later)
    assert quick.phases()["abstract"]


def test_each_verdict_moves_the_walked_edges_once(brain, taught):
    assert brain.json("sleep")["check"]["questions"] == 1
    assert learned(brain) == [0.1, 0.1]
    brain("sleep")
    assert learned(brain) == [0.1, 0.1]
    brain("feedback", "bad", "--episode", taught[0], "--misleading", taught[1])
    brain("sleep")
    assert learned(brain) == [-0.1, -0.1]
    assert "on your judged questions" in brain("show").out


def test_learning_is_bounded(brain, taught):
    for _ in range(12):
        brain.ask(HOP)
        brain("feedback", "good", "--useful", taught[1])
    brain("sleep")
    assert max(learned(brain)) == 0.7


@pytest.mark.parametrize("sleeps", [1, 6])
def test_decay_goes_by_time_and_not_by_runs(brain, taught, sleeps):
    brain("sleep")
    for _ in range(sleeps):
        brain.wait(days=90 / sleeps)
        brain("sleep")
    assert learned(brain) == pytest.approx([0.05, 0.05], abs=1e-4)
    assert brain.edges(taught[1], "mentions")[0]["weight"] == round(math.exp(0.05), 4)


def test_learning_that_makes_recall_worse_is_rolled_back(quick, monkeypatch):
    quick("add", EXAMPLE_NOTES)
    for topic in ("saddle height", "water butt", "pizza dough", "smoke alarms", "git reflog"):
        quick.ask(topic)
        quick("feedback", "good")
    monkeypatch.setattr(refit, "differences", lambda *_: {n: -2 * w for n, w in DEFAULTS.items()})
    assert "rolled back" in quick("sleep").out
    assert quick.hits("saddle height")[0]["title"] == "Saddle height"


def test_pruning_takes_old_unjudged_episodes_and_never_notes(quick):
    note = quick.add("The gate code is 1111")
    quick.ask("gate code")
    judged = quick.ask("what is the code")["episode"]
    quick("feedback", "good")
    quick.wait(days=31)
    unused = quick.add("Oil the hinge", "--at", "2020-01-01")
    quick("sleep")
    assert [q["episode"] for q in quick.show("questions")] == [judged]
    assert quick.show(unused)["status"] == "current"
    quick("sleep", BRAIN_ARCHIVE_AFTER_DAYS="10")
    assert (quick.show(unused)["status"], quick.show(note)["status"]) == ("archived", "current")


def test_two_sleeps_never_overlap_but_add_and_ask_go_on(quick):
    quick.add("Oil the hinge")
    with FileLock(f"{quick.db}-sleep"):
        assert "Another sleep" in quick("sleep", status=1).err
        quick.add("The gate code is 1111")
        assert quick.ask("gate code")["found"]


def test_quiet_prints_nothing_and_only_runs_one_phase(quick):
    quick.add("Oil the hinge", "--defer")
    assert quick.phases("--only", "decay") == {"decay": 0}
    assert quick("sleep", "-q")[1:] == ("", "")


def test_notes_with_nothing_in_common_get_no_insight(brain):
    for text in (
        "Sam is allergic to peanuts",
        "Yoga is on Tuesday",
        "Rent is £900",
        "Bins: Monday",
    ):
        brain.add(text)
    brain("sleep")
    assert brain.show("insights") == []
