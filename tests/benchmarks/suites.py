"""The quality suites. Each takes an open store and a case's questions, and returns samples."""

from brain_cli.api import Brain
from brain_cli.core.sleep import runner
from brain_cli.model import Filters


def sleep(ctx):
    report = runner.sleep(ctx, (), (), dry_run=False)
    if report.failed:
        raise SystemExit(f"sleep failed: {report.phases}")
    return report


def ranked_refs(ctx, question):
    return [hit.memory.ref for hit in Brain._over(ctx).search(question)]


def gold_found(ctx, questions, *depths, rank=ranked_refs):
    """For each depth, the share of each question's gold notes that rank within it."""
    rankings = [(set(q["gold"]), rank(ctx, q["question"])) for q in questions if q["gold"]]
    return [[len(gold & set(refs[:n])) / len(gold) for gold, refs in rankings] for n in depths]


def notes(ctx, questions):
    first, five = gold_found(ctx, questions, 1, 5)
    found = [(bool(q["gold"]), Brain._over(ctx).ask(q["question"]).found) for q in questions]
    return {
        "hit@1": first,
        "hit@5": five,
        "answered": [answered for answerable, answered in found if answerable],
        "refused": [not answered for answerable, answered in found if not answerable],
    }


def conversations(ctx, questions):
    (ten,) = gold_found(ctx, questions, 10)
    return {"all@10": [share == 1 for share in ten], "recall@10": ten}


def multihop(ctx, questions):
    return {"recall@5": gold_found(ctx, questions, 5)[0]}


def facts(ctx, questions):
    brain, samples = Brain._over(ctx), {}
    wrong = [(q, brain.ask(q["first_question"])) for q in questions if "correction" in q]
    for question, answer in wrong:
        brain.correct(question["correction"], episode=answer.episode)
    for moment in ("awake", "slept"):
        if moment == "slept":
            sleep(ctx)
        for q in questions:
            text = brain.ask(q["question"]).text or ""
            stale = bool(q.get("stale")) and q["stale"] in text
            right = not text if q["group"] == "absent" else q["expect"] in text and not stale
            samples.setdefault(f"{q['group']}.{moment}", []).append(right)
    return samples


def learning(ctx, questions):
    """Feedback on the taught half, measured before it, after it, and after each part of sleep."""
    brain, samples = Brain._over(ctx), {}
    ids = {memory.ref: memory.id for memory in ctx.store.nodes.stream(Filters())}
    taught = [q for q in questions if q["taught"]]
    unseen = [q for q in questions if not q["taught"]]
    reworded = [q | {"question": q["reworded"]} for q in taught if "reworded" in q]

    def measure(moment):
        (first,) = gold_found(ctx, reworded, 1)
        unseen_first, unseen_ten = gold_found(ctx, unseen, 1, 10)
        samples[f"reworded.hit@1.{moment}"] = [share > 0 for share in first]
        samples[f"unseen.hit@1.{moment}"] = [share > 0 for share in unseen_first]
        samples[f"unseen.recall@10.{moment}"] = unseen_ten

    measure("before")
    for question, answer in [(q, brain.ask(q["question"])) for q in taught]:
        right = answer.found and answer.sources[0].memory.ref in question["gold"]
        useful = [ids[ref] for ref in question["gold"] if ref in ids]
        brain.feedback(answer.episode, "good" if right else "bad", useful=useful)
    measure("awake")
    sleep(ctx)
    measure("slept")
    with ctx.store.write():
        ctx.store.db.execute("DELETE FROM judgements")
        ctx.store.db.execute("DELETE FROM state WHERE key = 'ranking weights'")
    measure("edges_alone")
    return samples


SUITES = {suite.__name__: suite for suite in (notes, conversations, multihop, facts, learning)}


def cases(data, suite):
    return sorted((data / ("conversations" if suite == "learning" else suite)).iterdir())
