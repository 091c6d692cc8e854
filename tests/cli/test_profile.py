import json

SURVEYOR = {"evidence": "I work as a surveyor", "kind": "profile", "text": "Works as a surveyor."}


def traits(brain):
    return [trait["text"] for trait in brain.show("profile")]


def test_a_newer_wish_replaces_the_older_and_repetition_strengthens(quick):
    for wish in (
        "Keep answers short",
        "Use metric units",
        "Give detailed answers",
        "Use metric units",
    ):
        quick.add(wish, "--kind", "preference")
    assert traits(quick) == ["Use metric units", "Give detailed answers"]


def test_correct_and_forget_change_the_profile(quick):
    trait = quick.add("I live in Leeds", "--kind", "profile")
    correction = quick.json("correct", "--memory", trait, "I live in York")["correction"]["id"]
    assert traits(quick) == ["I live in York"]
    quick("forget", trait, correction, "--yes")
    assert traits(quick) == []


def test_an_inferred_trait_is_marked_has_evidence_and_fades(quick, model):
    pilot = SURVEYOR | {"text": "Works as a pilot."}
    model.replies["facts"] = {"facts": [], "user": [SURVEYOR, pilot]}
    note = quick.add("I work as a surveyor, mostly outdoors", "--wait")
    (trait,) = quick.show("profile")
    assert (trait["text"], trait["origin"], trait["evidence"]) == (
        SURVEYOR["text"],
        "derived",
        [note],
    )
    assert "inferred" in quick("show", "profile").out
    quick.wait(days=70)
    quick("sleep")
    assert (traits(quick), quick.counts()) == ([], {"note": 1})


def test_an_assistants_words_never_count_as_the_users(quick, model):
    model.replies["facts"] = {"facts": [], "user": [SURVEYOR]}
    turn = {"uuid": "m", "sender": "assistant", "text": "I work as a surveyor",
            "created_at": "2024-01-01T00:00:00Z"}  # fmt: skip
    chat = [{"uuid": "c", "name": "Chat", "chat_messages": [turn]}]
    quick("add", quick.write("conversations.json", json.dumps(chat)), "--wait")
    assert (quick.show("recent")[0]["origin"], traits(quick)) == ("assistant", [])


def test_interests_are_inferred_from_repeated_questions(quick, model):
    interest = {"evidence": "", "kind": "profile", "text": "Is interested in stoneware."}
    model.replies["interests"] = {"user": [interest]}
    for question in ("how hot for stoneware", "why did the stoneware crack", "bin day"):
        quick.ask(question)
    quick("sleep")
    assert traits(quick) == ["Is interested in stoneware."]
    assert quick.json("show", "profile")["topics"] == ["stoneware"]
