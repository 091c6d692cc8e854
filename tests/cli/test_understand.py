import json

import pytest

from brain_cli.language.pieces import count_tokens
from tests.scripted_model import HANG, Failure, link

KILN = "The kiln reaches 1200 degrees. It needs a new thermocouple."
FACTS = {"facts": ["The kiln needs a new thermocouple."]}


def facts(brain):
    return [fact["text"] for fact in brain.show("recent", "--kind", "fact")]


def test_add_never_waits_and_sleep_works_through_a_budget(quick, model):
    for word in ("kiln", "canoe", "ferry", "choir"):
        quick.add(word)
    assert (model.requests, quick.json("show")["pending"]) == ([], 4)
    usage = quick.json("sleep", BRAIN_SLEEP_CALLS="5")["usage"]
    assert (usage["calls"], usage["tokens"], quick.json("show")["pending"]) == (2, 30, 2)


def test_supported_facts_are_kept_and_count_for_their_note(quick, model):
    invented = [
        "User is a pilot",
        "The kiln reaches 1400 degrees.",
        "The kiln needs no thermocouple.",
    ]
    model.replies["facts"] = {"facts": [*FACTS["facts"], *invented, None, 3]}
    note = quick.add(KILN, "--wait")
    assert facts(quick) == FACTS["facts"]
    assert [(hit["id"], hit["text"]) for hit in quick.hits("kiln thermocouple")] == [(note, KILN)]


def test_a_translation_is_dropped_and_the_original_found(quick, model):
    model.replies["facts"] = {"facts": ["The spare key is in the cellar"]}
    note = quick.add("Der Ersatzschlüssel liegt im Keller", "--wait")
    assert (facts(quick), quick.found("Ersatzschlüssel")) == ([], [note])


@pytest.mark.parametrize(
    "wrapping", ["Sure {see below}: %s", "```json\n%s\n```", '<think>{"facts": []}</think>%s']
)
def test_wrapped_json_is_read(quick, model, wrapping):
    model.replies["facts"] = wrapping % json.dumps(FACTS)
    quick.add(KILN, "--wait")
    assert facts(quick) == FACTS["facts"]


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ('{"facts": ["The ki', "not JSON"),
        ({"type": "object", "properties": {}}, "not JSON"),
        ({"facts": "none"}, "not a list"),
        (Failure(400, "This model's maximum context length is 8 tokens"), "did not fit"),
        (Failure(401), "refused the key"),
        (Failure(429, retry_after="999"), "429"),
        (Failure(503), "503"),
        (HANG, "no reply"),
    ],
)
def test_a_fault_leaves_the_note_whole_and_the_work_pending(quick, model, fault, reason):
    model.replies["facts"] = fault
    quick("add", KILN, "--wait", BRAIN_MODEL_TIMEOUT="1")
    assert quick.show("recent")[0]["text"] == KILN
    assert reason in "".join(quick.json("show")["pending_reasons"])
    model.replies["facts"] = FACTS
    quick("sleep")
    assert (facts(quick), quick.json("show")["pending"]) == (FACTS["facts"], 0)


def test_one_bad_note_does_not_block_the_queue(quick, model):
    model.replies["facts"] = lambda request: "no" if "poison" in request.prompt else FACTS
    quick.add("poison")
    quick.add(KILN)
    quick("sleep")
    assert facts(quick) == FACTS["facts"]


def test_with_the_model_down_sleep_does_all_else_and_fails(quick, model):
    quick.add(KILN, "--defer")
    model.stop()
    phases = {phase["name"]: phase for phase in quick.json("sleep", status=1)["phases"]}
    assert phases["pending"]["changed"] == 1
    assert [name for name, phase in phases.items() if phase["error"]] == ["understand"]


def test_a_refused_json_mode_is_not_sent_again(quick, model):
    model.replies["facts"] = lambda r: Failure(400) if "response_format" in r.body else FACTS
    quick.add(KILN)
    quick.add("canoe")
    quick("sleep")
    modes = [request.body.get("response_format", {}).get("type") for request in model.requests]
    assert (modes, facts(quick)) == (["json_schema", "json_object", None, None], FACTS["facts"])


def test_ollama_gets_its_context_size_and_every_request_fits(quick, model):
    quick.env["BRAIN_MODEL"] = "ollama/scripted"
    quick.add("The kiln is hot.")
    quick.add("".join(f"The kiln reached {n} degrees on day {n}.\n" for n in range(700)), "--wait")
    assert 1 < len(model.requests) <= 3
    for request in model.requests:
        size = count_tokens(" ".join(message["content"] for message in request.body["messages"]))
        assert size + request.body["options"]["num_predict"] < request.body["options"]["num_ctx"]


def test_typed_links_are_printed_and_invented_ids_ignored(quick, model):
    kiln = quick.add("We are building a kiln in the yard")
    proposed = (link("replaces", old=0), link("delete"), link("part_of", reason="One piece."))
    model.replies["links"] = {"links": [reply["links"][0] for reply in proposed]}
    out = quick("add", "The kiln's chimney in the yard is firebrick", "--wait").out
    assert f'part of {kiln[:6]} "We are building a kiln in the yard"\n    One piece.' in out
    assert quick.show(kiln)["status"] == "current"


def test_the_apollo_story(brain, model):
    def verdict(request):
        shown = request.prompt.splitlines()
        if "Svelte" not in shown[-1]:
            return link("related")
        # As a small model does, it says that the new note replaces everything.
        words = [json.loads(line.partition(": ")[2]) for line in shown[:-1]]
        each = (
            link("replaces", old, "moving Apollo's frontend to Svelte", n)
            for n, old in enumerate(words, 1)
        )
        return {"links": [reply["links"][0] for reply in each]}

    model.replies |= {
        "links": verdict,
        "answer": lambda r: f"Svelte, because the client found React slow {r.number('Svelte')}.",
    }
    *others, react, svelte = (
        brain.add(text, "--wait")
        for text in (
            "The Apollo project tracks solar panel efficiency",
            "Apollo's backend must be Python",
            "We chose React for Apollo's frontend",
            "We're moving Apollo's frontend to Svelte because the client found React slow",
        )
    )
    assert brain.show(react)["superseded_by"] == svelte
    assert [brain.show(id_)["status"] for id_ in others] == ["current", "current"]
    question = "What is Apollo's frontend, and why did it change?"
    assert f"replaces {react[:6]}" in brain("ask", question).out
    assert 'replaced by [4]) "We chose React' in model.prompts("answer")[0]
    assert "Svelte because the client found React slow" in brain.answer(question, "--no-llm")


def test_an_unconfirmed_replacement_is_a_conflict_for_the_user(quick, model):
    old = quick.add("The treasurer chairs the allotment club")
    model.replies["links"] = link(
        "replaces", "chairs the allotment club", "orders the club's seeds"
    )
    new = quick.add("The treasurer orders the club's seeds", "--wait")
    assert quick.show(old)["status"] == "current"
    listed = quick("show", "conflicts")
    assert (old[:6] in listed.out, new[:6] in listed.out) == (True, True)
    assert "brain review" in listed.err
    quick("edit", old, "--status", "current")
    assert quick.show("conflicts") == []


@pytest.mark.parametrize(
    ("first", "second", "was", "became"),
    [
        ("Walked 4 miles on Friday", "Walked 6 miles on Sunday", "4 miles", "6 miles"),
        ("The choir meets in the crypt", "The choir meets a new tenor", "the crypt", "a new tenor"),
    ],
)
def test_one_more_of_a_kind_retires_nothing(quick, model, first, second, was, became):
    old = quick.add(first)
    model.replies["links"] = link("replaces", was, became)
    quick.add(second, "--wait")
    assert quick.show(old)["status"] == "current"
    assert len(quick.show("conflicts")) == 1


def test_one_stale_line_does_not_retire_a_long_note(quick, model):
    old = quick.add("The shed key is under the blue pot. The mower needs petrol. The gate sticks.")
    model.replies["links"] = link("replaces", "under the blue pot", "now on the hall hook")
    new = quick.add("The shed key is now on the hall hook", "--wait")
    assert (quick.found("shed key")[0], quick.found("mower petrol")[0]) == (new, old)
    assert "blue pot" not in quick.hits("mower petrol")[0]["text"]


def test_a_models_insight_is_used_only_if_its_notes_bear_it_out(quick, model):
    for topic in ("kiln glaze", "canoe paddle"):
        quick.add_records({"text": f"The {topic} note, number {n}"} for n in range(4))
    model.replies["insight"] = {"title": "Glazing", "summary": "The kiln glaze."}
    quick("sleep")
    assert sorted(insight["title"] == "Glazing" for insight in quick.show("insights")) == [
        False,
        True,
    ]
