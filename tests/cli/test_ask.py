import pytest

from tests.shell import EXAMPLE_NOTES

HOW_TO = """# Postgres tricks

We run Postgres on the small server in the cupboard. It has been reliable for years, and nobody
has needed to look at it much. The version is whatever the distribution ships.

To list the slowest queries, run this:

```sql
SELECT query FROM pg_stat_statements ORDER BY mean_exec_time DESC;
```

Backups go to the external disk each Sunday. The vacuum runs by itself.
"""


def test_the_answer_is_the_part_that_answers(brain):
    brain.add(HOW_TO)
    code = brain.answer("how do I list the slowest queries?")
    assert "pg_stat_statements" in code
    assert "cupboard" not in code
    assert brain.answer("where do backups go?") == "Backups go to the external disk each Sunday."


def test_it_answers_what_it_knows_and_refuses_the_rest(brain):
    brain("add", EXAMPLE_NOTES)
    assert "735 mm" in brain.answer("how high is my saddle?")
    assert "1 July" in brain.answer("when does the insurance renew")
    for question in ("what is the wifi password", "What is the Zeus frontend?"):
        reply = brain.json("ask", question, status=3)
        assert (reply["found"], reply["answer"], reply["sources"]) == (False, None, [])
        assert reply["confidence"] < 0.5
        assert reply["nearest"]
    assert brain("ask", "who is my landlord", status=3).out.startswith("I don't know.\n")


@pytest.mark.parametrize(
    ("older", "newer", "question"),
    [
        (
            "Bins go out on Monday",
            "Bins go out on Thursday from now on",
            "which day do bins go out?",
        ),
        (
            "The shed key is under the blue pot",
            "The shed key is now on the hall hook",
            "where is the shed key",
        ),
        ("The rent is 900 a month", "The rent is 950 a month", "how much is the rent?"),
    ],
)
def test_the_newer_statement_leads_and_the_older_is_history(brain, older, newer, question):
    brain.add(newer, "--at", "2024-06-01")
    old = brain.add(older, "--at", "2024-01-01")
    assert brain.answer(question) == newer
    assert f"{old[:6]} · note · 1 Jan 2024 · earlier" in brain("ask", question).out
    assert brain.answer(question, "--as-of", "2024-03-01") == older


def test_an_old_note_that_nothing_contradicts_loses_nothing(brain):
    brain.add("The Apollo frontend is React", "--at", "2019-01-01")
    brain.add("The Apollo backend is now Python")
    brain.add("The Zeus frontend is now Vue")
    assert brain.answer("what is the Apollo frontend?") == "The Apollo frontend is React"


def test_as_of_sees_a_note_before_its_correction(brain):
    brain.add("Standup is at nine", "--at", "2024-01-01")
    brain.ask("when is standup?")
    brain("correct", "No, it's at ten")
    assert brain.answer("when is standup?", "--as-of", "2024-06-01") == "Standup is at nine"
    assert brain.answer("when is standup?", "--as-of", "2023-01-01") is None


def test_other_answers_show_as_sources(brain):
    ids = {brain.add("I am allergic to penicillin"), brain.add("I am also allergic to walnuts")}
    assert {hit["id"] for hit in brain.ask("what am I allergic to?")["sources"]} == ids


def test_asking_records_an_episode_and_no_evidence(brain):
    note = brain.add("The boiler is serviced in March")
    episodes = [brain.ask("when is the boiler serviced?")["episode"] for _ in range(5)]
    assert brain.counts() == {"episode": 5, "note": 1}
    assert brain.found("when is the boiler serviced?") == [note]
    assert [q["episode"] for q in brain.show("questions")] == episodes[::-1]
    assert brain.edges(episodes[0], "cites")[0]["other"] == note


def test_a_follow_up_keeps_the_subject(brain):
    for text in ("The Apollo frontend is React", "The Apollo database is Postgres",
                 "The Zeus database is SQLite", "The Zeus frontend is Vue"):  # fmt: skip
        brain.add(text)
    brain.ask("what is the Apollo frontend?")
    assert brain.answer("and the database?", "-c") == "The Apollo database is Postgres"
    assert brain.answer("what about Zeus?", "-c") == "The Zeus database is SQLite"


def test_open_needs_a_model(quick):
    assert "language model" in quick("ask", "--open", "why?", status=2).err


def test_a_provider_key_is_not_consent(quick, model):
    quick.add("Oil the hinge yearly")
    reply = quick.json("ask", "oil the hinge?", BRAIN_MODEL="", OPENAI_API_KEY="sk-test")
    assert (reply["model"], model.requests) == (None, [])


def test_a_note_that_is_named_answers_with_its_opening(brain):
    brain.add(
        f"See also [[Kilns]]\n\nA way of firing pots in sawdust.\n\n{'Raku pots crack. ' * 30}",
        "--title",
        "Raku",
    )
    assert brain.answer("what is raku?") == "A way of firing pots in sawdust."


def test_a_question_about_a_time_alone_gives_that_times_notes(brain):
    brain.add("In March 2022 I wrote a lot", "--at", "2023-01-01")
    brain.add("Repotted the fig", "--at", "2022-03-10")
    assert brain.answer("what did I write in March 2022?") == "Thu 10 Mar: Repotted the fig"


def test_a_follow_up_names_its_subject_in_lower_case(brain):
    brain.add("Anna lives in Leeds")
    brain.add("Ben lives in York")
    brain.ask("where does anna live")
    assert brain.answer("and ben?", "-c") == "Ben lives in York"


def test_an_empty_scope_names_the_others(quick):
    quick.add("The badge code is 4410", "--scope", "work")
    assert "--scope with work" in quick("ask", "badge code", "--scope", "wrok", status=3).err
