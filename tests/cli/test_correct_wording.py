"""However a correction is worded, it changes the fact that it means or none, and reads well."""

import pytest

OWNERS = "priya owns billing, marco owns search"
KEY = "The spare key is under the blue pot by the back door"
DOSES = "Take 20 mg of lisinopril in the morning and 500 mg of metformin at night"
WITH_UNITS = [
    ("the warranty lasts 6 months", "how long is the warranty", "no, 2 years",
     "the warranty lasts 2 years"),
    ("rent is 1200 per month incl bills", "how much is rent", "no, 300 a week",
     "rent is 300 a week incl bills"),
    ("rent is 1200 with a garage", "how much is rent", "no 300 a week",
     "rent is 300 a week with a garage"),
    ("I take 20mg citalopram", "how much citalopram do I take", "no, 30 mg",
     "I take 30 mg citalopram"),
    ("yoga is tuesday evenings", "when is yoga", "no, thursday mornings",
     "yoga is thursday mornings"),
    ("bins go out monday", "when do bins go out", "no, every other friday",
     "bins go out every other friday"),
    ("Nina lives at 14 Elm Road", "where does nina live", "no, 7 Oak Lane",
     "Nina lives at 7 Oak Lane"),
    ("the staging db is postgres 14", "what is the staging db", "no, mysql 8",
     "the staging db is mysql 8"),
    ("shoe size 9 uk", "what's my shoe size", "no, 43 eu", "shoe size 43 eu"),
    ("tyre pressure 33 front 30 rear", "front tyre pressure?", "35 psi",
     "tyre pressure 35 psi front 30 rear"),
    ("standup 9:30 zoom", "when is standup", "no, 10:15 sharp", "standup 10:15 zoom"),
    ("lunch with jo tuesday 1pm", "when is lunch with jo", "no, next friday",
     "lunch with jo next friday 1pm"),
]  # fmt: skip
WITH_SHARED_WORDS = [
    ("we buy semi skimmed milk", "what milk do we buy?", "no, oat milk", "we buy oat milk"),
    ("my car is a red Honda Civic", "what car do I have?", "no, it's a red Honda Jazz",
     "my car is a red Honda Jazz"),
    ("Ben works as a senior data engineer", "what is ben's job", "no, lead data engineer",
     "Ben works as a lead data engineer"),
    ("spare key is in the top kitchen drawer", "where is the spare key?",
     "no, bottom kitchen drawer", "spare key is in the bottom kitchen drawer"),
    ("The team meeting is on Tuesday", "when is the team meeting", "no, it's Tuesday",
     "The team meeting is on Tuesday"),
]  # fmt: skip
WITH_MORE_TO_KEEP = [
    ("sertraline 50mg mornings", "what dose of sertraline?", "doc upped it to 100",
     "sertraline 100mg mornings"),
    ("rent is £1200 pcm", "how much is rent", "1250", "rent is £1250 pcm"),
    ("the budget is 40k", "what is the budget?", "45", "the budget is 45k"),
    ("the budget is 40k", "what is the budget?", "45000", "the budget is 45000"),
    ("backups are kept 90 days", "how long are backups kept?", "a year",
     "backups are kept a year"),
    ("call the vet by friday", "when do i need to call the vet?",
     "by monday, theyre shut friday", "call the vet by monday"),
    ("my manager is dana", "who is my manager?", "Dana moved teams. It's Yusuf.",
     "my manager is Yusuf"),
    ("my seat is 14C", "what is my seat?", "no, 22", "my seat is 22"),
    ("the omelette takes 2-3 eggs", "how many eggs for the omelette?", "4",
     "the omelette takes 4 eggs"),
    ("dinner is at 6pm", "when is dinner?", "7pm, an hour later", "dinner is at 7pm"),
    ("collar size 16", "what's my collar size", "16.5, who am I kidding", "collar size 16.5"),
    ("my manager is Jo", "who is my manager?", "Jo Smith, from accounts",
     "my manager is Jo Smith"),
    ("the neighbours are pat and linda", "who are the neighbours?", "it's Lynda with a y",
     "the neighbours are pat and Lynda"),
    ("oil is 5w-30. tyres 33 psi front 30 rear", "rear tyre pressure?", "32",
     "tyres 33 psi front 32 rear"),
    ("car takes 5w-30, 4.2 litres", "how much oil does the car take?", "more like 4.5",
     "car takes 5w-30, 4.5 litres"),
    ("book club is first wednesday of the month", "when is book club?",
     "last wednesday not first", "book club is last wednesday of the month"),
]  # fmt: skip


def corrected(brain, note, question, correction):
    id_ = brain.add(note)
    brain.ask(question)
    return brain.json("correct", correction)["effect"], brain.show(id_).get("current_text") or note


@pytest.mark.parametrize(
    ("note", "question", "correction", "reading"),
    [
        ("garage keypad 4417, shed padlock 2093", "shed padlock", "the keypad is 4471",
         "garage keypad 4471, shed padlock 2093"),
        ("tyre pressure 33 front 30 rear", "rear tyre pressure?", "rear is 32",
         "tyre pressure 33 front 32 rear"),
        ("tyre pressure 33 front 30 rear", "front tyre pressure?", "35",
         "tyre pressure 35 front 30 rear"),
        ("tyre pressure front 33 rear 30 psi", "rear tyre pressure?", "32",
         "tyre pressure front 33 rear 32 psi"),
        ("class sizes 24 juniors 31 seniors", "class size for the seniors?", "no, 29",
         "class sizes 24 juniors 29 seniors"),
        ("Standup is at 9:30 in room Oak", "when is standup", "the room is Birch",
         "Standup is at 9:30 in room Birch"),
        (DOSES, "when do I take metformin", "no, at lunch", DOSES.replace("night", "lunch")),
        (OWNERS, "who owns search", "billing is Tom's", "billing is Tom's, marco owns search"),
        ("The boiler was serviced by Hartley & Sons for £95", "who serviced the boiler",
         "no, Gasco", "The boiler was serviced by Gasco for £95"),
    ],
)  # fmt: skip
def test_only_the_fact_that_is_meant_changes(brain, note, question, correction, reading):
    assert corrected(brain, note, question, correction) == ("replaces", reading)


@pytest.mark.parametrize(
    ("note", "question", "correction", "answer"),
    [
        (KEY, "where is the spare key", "no, it's with Mrs Patel next door",
         "The spare key is with Mrs Patel next door"),
        (KEY, "where is the spare key", "Joan next door has it", "Joan next door has it"),
        ("The lights are in the green bin in the attic", "where are the lights",
         "it's the gray one actually", "The lights are in the gray bin in the attic"),
        ("Admin password is tulip", "admin password", "no, Tr0ub4dor!",
         "Admin password is Tr0ub4dor!"),
        ("Shopping: eggs, milk, bread, butter", "what is on the shopping list", "no, oat milk",
         "Shopping: eggs, oat milk, bread, butter"),
        ("ledger runs on port 8443", "what port does billing run on", "that's ledger, not billing",
         None),
        ("Ben's plate is AB12 CDE", "Ben's plate", "that's Jo's plate, not Ben's", None),
        *WITH_UNITS, *WITH_SHARED_WORDS, *WITH_MORE_TO_KEEP,
    ],
)  # fmt: skip
def test_the_next_answer_keeps_the_users_meaning(brain, note, question, correction, answer):
    corrected(brain, note, question, correction)
    assert brain.answer(question) == answer


def test_a_unit_is_replaced_when_the_note_is_named_too(brain):
    id_ = brain.add("Boiler fitted by Gasco. The warranty lasts 6 months from delivery.")
    brain("correct", "--memory", id_, "warranty is 2 years")
    assert brain.show(id_)["current_text"].endswith("warranty lasts 2 years from delivery.")


@pytest.mark.parametrize(
    ("note", "question", "correction"),
    [
        ("the flight leaves at 07:25", "when does the flight leave?", "they put it back an hour"),
        ("plumber 07700 900412", "plumber's number?", "last three digits are 421"),
        ("offsite is in brighton", "where is the offsite?", "its cancelled"),
        ("priya is vegetarian and allergic to cashews", "is priya vegetarian?", "no she eats fish"),
    ],
)
def test_what_cannot_stand_in_the_values_place_is_not_put_there(brain, note, question, correction):
    assert corrected(brain, note, question, correction) == ("ambiguous", note)


def test_a_correction_does_not_answer_for_the_next_line_of_its_list(brain):
    note = "xmas gifts\nmum - scarf\ndad - whisky\njo - pottery class"
    corrected(brain, note, "what am i getting dad for xmas?", "no, a jigsaw")
    assert "jigsaw" in brain.answer("what am i getting dad for xmas?")
    answer = brain.answer("what am i getting mum for xmas?")
    assert answer is None or "scarf" in answer


def test_a_correction_does_not_outdate_a_note_that_fits_better(brain):
    brain.add("todo: return the library books by 4 jan")
    corrected(brain, "book club is on wednesday", "when is book club?", "no, thursday")
    assert "thursday" not in (brain.answer("when are the library books due?") or "")


def test_a_label_after_its_figure_is_found_with_no_question(brain):
    id_ = brain.add("desk height 72cm sitting 108cm standing")
    brain("correct", "--memory", id_, "standing should be 112")
    assert brain.show(id_)["current_text"] == "desk height 72cm sitting 112cm standing"


@pytest.mark.parametrize(
    "correction", ["$250 in NYC, and dinner is $60", "dinner is $60, hotel is $250"]
)
def test_of_two_facts_the_one_that_was_asked_for_changes(brain, correction):
    id_ = brain.add("expense limit: dinner $50, hotel $220 a night")
    brain.ask("how much can the hotel cost?")
    assert "$60 changed nothing" in brain("correct", correction).err
    assert brain.show(id_)["current_text"] == "expense limit: dinner $50, hotel $250 a night"


def test_agreeing_with_the_answer_keeps_it(brain):
    note = "the exam is on Tuesday"
    reply = corrected(brain, note, "when is the exam?", "Tuesday is right, also bring a pencil")
    assert reply == ("adds", note)


def test_what_a_correction_says_beyond_its_value_is_shown(brain):
    brain.add("mia shoe size 12, theo is a 3")
    brain.ask("what shoe size is mia?")
    assert "4 changed nothing" in brain("correct", "she's a 13 now and theo's a 4").err
    assert "theo's a 4" in brain("ask", "what shoe size is mia?").out
    assert not brain("correct", "no, 11").err
    assert "you said" not in brain("ask", "what shoe size is mia?").out


@pytest.mark.parametrize("correction", ["I don't know who owns it now", "it's the other way round"])
def test_words_that_are_no_value_overrule_nothing(brain, correction):
    assert corrected(brain, OWNERS, "who owns search", correction) == ("ambiguous", OWNERS)


def test_a_neighbours_value_may_be_the_new_value(brain):
    _, reading = corrected(brain, OWNERS, "who owns search", "priya is the owner now")
    assert reading == "priya owns billing, priya owns search"


def test_a_later_note_outranks_a_correction_of_the_same_question(brain):
    corrected(brain, "gym locker 880", "gym locker code", "808")
    brain.add("gym locker 555")
    assert brain.answer("gym locker code") == "gym locker 555"


def test_a_bare_value_answers_no_other_kind_of_question(brain):
    brain.add("The boiler is serviced in March")
    brain.ask("what time is dad's podiatrist appointment")
    brain("correct", "no, 3:45")
    assert brain.answer("who is dad's podiatrist") is None


def test_the_rest_of_a_list_stands(brain):
    brain.add("I am allergic to penicillin")
    corrected(brain, "I am allergic to walnuts", "what am I allergic to", "not walnuts, pecans")
    assert brain.answer("what am I allergic to").splitlines() == [
        "I am allergic to penicillin",
        "I am allergic to pecans",
    ]


def test_the_last_event_answers_and_no_correction_retires_it(brain):
    brain.add("descaled the coffee machine", "--at", "2024-01-10")
    last = brain.add("coffee machine descaled", "--at", "2024-10-03")
    assert "3 Oct 2024" in brain.answer("when did I last descale the coffee machine")
    brain("correct", "no, 5 November")
    assert brain.show(last)["status"] == "current"


@pytest.mark.parametrize(
    "correction",
    [
        "no, that's sam, not me",
        "that's about sam",
        "no that's sam",
        "that's sam's allergy, not mine",
        "no, wrong person",
        "that's someone else",
    ],
)
def test_to_say_that_it_is_about_another_leaves_the_note_alone(brain, correction):
    note, question = "sam is allergic to shellfish", "what am i allergic to?"
    assert corrected(brain, note, question, correction) == ("rejects", note)
    assert brain.answer(question) is None
    assert brain.answer("what is sam allergic to?") == note


def test_to_disown_an_answer_and_give_another_leaves_the_note_alone(brain):
    note, question = "sam is allergic to shellfish", "what am i allergic to?"
    assert corrected(brain, note, question, "not me, i'm allergic to nuts") == ("answers", note)
    assert "nuts" in brain.answer(question)


def test_a_word_of_the_statement_does_not_take_the_values_place(brain):
    note = "priya handed billing over to tom"
    assert corrected(brain, note, "who has billing?", "no, priya")[1] == note


def test_a_password_with_a_sign_in_it_is_replaced_whole(brain):
    corrected(brain, "wifi password is blueHeron!42", "wifi password?", "no, it's 7741")
    reply = brain.ask("wifi password?")
    assert reply["answer"] == "wifi password is 7741"
    assert [was["text"] for was in reply["earlier"]] == ["blueHeron!42"]
