def test_after_bad_the_next_best_answer_is_tried(brain):
    brain.add("A spare key is under the mat")
    brain.add("The neighbour keeps a spare key")
    first = brain.answer("where is the spare key?")
    brain("feedback", "bad")
    second = brain.answer("where is the spare key?")
    assert second not in (None, first)
    brain("undo")
    assert brain.answer("where is the spare key?") == first


def test_feedback_belongs_to_the_question(brain):
    house = brain.add("The house insurance renews on 1 July")
    brain.ask("when does the car insurance renew?")
    brain("feedback", "bad", "--misleading", house)
    brain("sleep")
    assert brain.answer("when does the car insurance renew?") is None
    assert "1 July" in brain.answer("when does the house insurance renew?")


def test_a_useful_memory_is_lent_to_a_rewording(brain):
    brain.add("The staging server runs Debian")
    useful = brain.add("Run make bounce in the ops folder")
    brain.ask("how do I restart the staging server")
    brain("feedback", "bad", "--useful", useful)
    assert brain.answer("steps to reboot staging") == "Run make bounce in the ops folder"
    assert "judged for a question like this" in brain("search", "reboot staging", "--why").out
    assert brain.answer("what does the staging server run?") == "The staging server runs Debian"


def test_an_outside_answer_comes_back_only_once_accepted(brain):
    record = {"question": "how do I rotate the logs", "answer": "Run logrotate -f", "tools": ["sh"]}
    episode = brain.add_records([record])["added"][0]["id"]
    assert brain.answer("what's the procedure for log rotation?") is None
    brain("feedback", "good", "--episode", episode)
    reply = brain.ask("what's the procedure for log rotation?")
    assert (reply["answer"], reply["sources"][0]["origin"]) == ("Run logrotate -f", "agent")


def test_an_accepted_quotation_counts_for_its_note(brain):
    note = brain.add("The boiler is serviced in March")
    brain.ask("when is the boiler serviced?")
    brain("feedback", "good")
    assert brain.found("boiler service") == [note]


def test_behaviour_nudges_but_never_judges(brain):
    brain.add("Bins go out on Monday")
    brain.terminal = "/dev/pts/1"
    for question in ("when do the bins go out?", "what day should I put the bins out", "my PIN?"):
        brain.ask(question)
    nudges = brain.sql("SELECT nudge, verdict FROM episodes ORDER BY rowid")
    assert nudges == [(-0.3, None), (0.1, None), (0.0, None)]


def test_a_bad_verdict_is_a_usage_error(quick):
    quick.add("Oil the hinge")
    quick.ask("hinge")
    assert "good or bad" in quick("feedback", "great", status=2).err
