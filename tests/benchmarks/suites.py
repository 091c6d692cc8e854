"""The quality suites. Each takes an open store and a case's questions, and returns samples."""

from brain_cli.model import Filters


def sleep(brain):
    report = brain.sleep()
    if report.failed:
        raise SystemExit(f"sleep failed: {report.phases}")
    return report


def ranked_refs(brain, question):
    return [hit.memory.ref for hit in brain.search(question)]


def gold_found(brain, questions, *depths, rank=ranked_refs):
    """For each depth, the share of each question's gold notes that rank within it."""
    rankings = [(set(q["gold"]), rank(brain, q["question"])) for q in questions if q["gold"]]
    return [[len(gold & set(refs[:n])) / len(gold) for gold, refs in rankings] for n in depths]


def notes(brain, questions):
    first, five = gold_found(brain, questions, 1, 5)
    found = [(bool(q["gold"]), brain.ask(q["question"]).found) for q in questions]
    return {
        "hit@1": first,
        "hit@5": five,
        "answered": [answered for answerable, answered in found if answerable],
        "refused": [not answered for answerable, answered in found if not answerable],
    }


def conversations(brain, questions):
    (ten,) = gold_found(brain, questions, 10)
    return {"all@10": [share == 1 for share in ten], "recall@10": ten}


def multihop(brain, questions):
    return {"recall@5": gold_found(brain, questions, 5)[0]}


def facts(brain, questions):
    samples = {}
    wrong = [(q, brain.ask(q["first_question"])) for q in questions if "correction" in q]
    for question, answer in wrong:
        brain.correct(question["correction"], episode=answer.episode)
    for moment in ("awake", "slept"):
        if moment == "slept":
            sleep(brain)
        for q in questions:
            text = brain.ask(q["question"]).text or ""
            stale = bool(q.get("stale")) and q["stale"] in text
            right = not text if q["group"] == "absent" else q["expect"] in text and not stale
            samples.setdefault(f"{q['group']}.{moment}", []).append(right)
    return samples


def judged(question, answer):
    """Right, refused, hedged (what is right is on the screen, but not as the answer) or misled."""
    wanted = [value.casefold() for value in question["expect"]]
    if not answer.found or not wanted:
        return "misled" if answer.found else "refused" if wanted else "right"
    text = answer.text.casefold()
    is_stale = any(value.casefold() in text for value in question.get("stale", ()))
    if all(value in text for value in wanted) and not is_stale:
        return "right" if len(text) <= 200 * (len(wanted) + 1) else "hedged"
    shown = " ".join([text, *(hit.text.casefold() for hit in answer.sources[: len(wanted) + 2])])
    return "hedged" if all(value in shown for value in wanted) else "misled"


def everyday_answers(brain, questions):
    """Sleep and ask; then make the corrections, and ask about them and the facts beside them."""
    sleep(brain)
    wrong = [q for q in questions if "correction" in q]
    yield from ((q, brain.ask(q["question"])) for q in questions if q not in wrong)
    for question, answer in [(q, brain.ask(q["first_question"])) for q in wrong]:
        brain.correct(question["correction"], episode=answer.episode)
    for question in (*wrong, *(q["bystander"] | {"group": "bystander"} for q in wrong)):
        yield question, brain.ask(question["question"])


def everyday(brain, questions):
    samples = {}
    for question, answer in everyday_answers(brain, questions):
        outcome = judged(question, answer)
        samples.setdefault(f"group.{question['group']}", []).append(outcome == "right")
        for name in ("right", "refused", "hedged", "misled"):
            samples.setdefault(name, []).append(outcome == name)
    return samples


def learning(brain, questions):
    """Feedback on the taught half, measured before it, after it, and after each part of sleep."""
    samples = {}
    ids = {memory.ref: memory.id for memory in brain._store.nodes.stream(Filters())}
    taught = [q for q in questions if q["taught"]]
    unseen = [q for q in questions if not q["taught"]]
    reworded = [q | {"question": q["reworded"]} for q in taught if "reworded" in q]

    def measure(moment):
        (first,) = gold_found(brain, reworded, 1)
        unseen_first, unseen_ten = gold_found(brain, unseen, 1, 10)
        samples[f"reworded.hit@1.{moment}"] = [share > 0 for share in first]
        samples[f"unseen.hit@1.{moment}"] = [share > 0 for share in unseen_first]
        samples[f"unseen.recall@10.{moment}"] = unseen_ten

    measure("before")
    for question, answer in [(q, brain.ask(q["question"])) for q in taught]:
        right = answer.found and answer.sources[0].memory.ref in question["gold"]
        useful = [ids[ref] for ref in question["gold"] if ref in ids]
        brain.feedback(answer.episode, "good" if right else "bad", useful=useful)
    measure("awake")
    sleep(brain)
    measure("slept")
    with brain._store.write():
        brain._store.db.execute("DELETE FROM judgements")
        brain._store.db.execute("DELETE FROM state WHERE key = 'ranking weights'")
    measure("edges_alone")
    return samples


SUITES = {
    suite.__name__: suite for suite in (everyday, notes, conversations, multihop, facts, learning)
}


def cases(data, suite):
    return sorted((data / ("conversations" if suite == "learning" else suite)).iterdir())
