"""Fine-tunes the reranker into the reader, and writes it into the package as int8 ONNX.

python -m training.train

Each epoch is kept in .cache/training, and a run that was stopped goes on from the last.
"""

from __future__ import annotations

import random
import tempfile
import time
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
from tokenizers import Encoding, Tokenizer
from torch.nn import functional
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from brain_cli.encoders import to_onnx
from brain_cli.encoders.manifest import MODEL_FILE, READER_FOLDER, TOKENIZER_FILE
from brain_cli.encoders.reader import MOST_TOKENS
from training import changes, examples, todos
from training.examples import Example
from training.people import WORK, people, topics

BASE = "cross-encoder/ms-marco-MiniLM-L6-v2"
# Each stage has its own rise and fall of the rate.
_STAGES = ("people",) * 3 + ("within topics",) * 3 + ("across topics", "every job")
_PEOPLE_BESIDE_TOPICS = {"within topics": 0.3, "across topics": 0.45, "every job": 0.3}
_UNCHANGED_PAIRS_OF_A_PERSON = 120
_BATCH = 24
_RATE, _HEAD_RATE = 8e-5, 1e-3
_WARM_UP = 0.05
_SPAN_WEIGHT, _KIND_WEIGHT = 0.25, 0.3

Encoded = tuple[Example, Encoding]


class Network(torch.nn.Module):  # type: ignore[misc]
    """Marks where the value starts and ends, and gives the pair the four logits of a `Mark`."""

    def __init__(self) -> None:
        super().__init__()
        self.base = AutoModelForSequenceClassification.from_pretrained(
            BASE, attention_probs_dropout_prob=0.0
        )
        size = self.base.config.hidden_size
        self.span, self.kinds = torch.nn.Linear(size, 2), torch.nn.Linear(size, 3)
        self.base.bert.embeddings.word_embeddings.requires_grad_(False)

    def forward(self, input_ids: Any, token_type_ids: Any, mask: Any = None) -> tuple[Any, Any]:
        mask = torch.ones_like(input_ids) if mask is None else mask
        out = self.base.bert(input_ids, attention_mask=mask, token_type_ids=token_type_ids)
        hidden, weights = out.last_hidden_state, mask.unsqueeze(-1)
        # The reranker's logits run to ±11, which is far surer than it should be here.
        answers = 0.4 * self.base.classifier(out.pooler_output)
        kinds = self.kinds((hidden * weights).sum(1) / weights.sum(1))
        return torch.cat([answers, kinds], dim=1), self.span(hidden)


def batches(tokenizer: Tokenizer, epoch: int) -> list[Sequence[Encoded]]:
    """Examples of one length go together, so that little is padding."""
    chance = random.Random(epoch)
    found = [
        e for person in people(held_out=False) for e in examples.of_person(person, epoch, chance)
    ]
    found += examples.of_families(epoch, chance)
    if (stage := _STAGES[epoch]) != "people":
        found += (e for one in people(held_out=False) for e in examples.in_own_words(one, chance))
        found = chance.sample(found, int(len(found) * _PEOPLE_BESIDE_TOPICS[stage]))
        found += examples.of_plain_notes(chance)
    if stage == "within topics":
        for topic in topics(held_out=False, batch=epoch - _STAGES.index(stage) + 1):
            found += examples.of_topic(topic, chance)
    elif stage == "across topics":
        found += examples.across_topics(list(topics(held_out=False, batch="[123]")), 0.5, chance)
    elif stage == "every job":
        found += examples.across_topics(list(topics(held_out=False, batch="[123]")), 0.2, chance)
        found += examples.across_topics(list(topics(held_out=False, batch=4)), 3.0, chance)
        found += _of_the_night(chance)
    encoded = [(example, tokenizer.encode(example.question, example.text)) for example in found]
    encoded.sort(key=lambda pair: len(pair[1]) + chance.random() * 4)
    grouped: list[Sequence[Encoded]] = [
        encoded[i : i + _BATCH] for i in range(0, len(encoded), _BATCH)
    ]
    chance.shuffle(grouped)
    return grouped


def _of_the_night(chance: random.Random) -> Iterator[Example]:
    for person in people(held_out=False):
        yield from changes.of_person(person, _UNCHANGED_PAIRS_OF_A_PERSON, chance)
        yield from todos.of_person(person, chance)
    for topic in topics(held_out=False):
        yield from changes.of_person(topic, 1, chance)
    yield from changes.of_families(chance)
    for _ in range(2):
        yield from todos.of_intentions(chance)


def loss_of(network: Network, batch: Sequence[Encoded]) -> Any:
    width = max(len(encoding) for _, encoding in batch)
    ids, types, mask = (
        torch.tensor([getattr(e, name) + [0] * (width - len(e)) for _, e in batch])
        for name in ("ids", "type_ids", "attention_mask")
    )
    classes, spans = network(ids, types, mask)
    wanted = torch.tensor(
        [[e.answers, e.leads_on, e.wants_list, e.wants_first] for e, _ in batch]
    ).float()
    each = functional.binary_cross_entropy_with_logits(classes, wanted, reduction="none")
    loss = each.mean(0) @ torch.tensor([1.0, 1.0, _KIND_WEIGHT, _KIND_WEIGHT])
    if marked := list(_value_tokens(batch)):
        rows, starts, ends = torch.tensor(marked).T
        logits = spans[rows].masked_fill(types[rows].unsqueeze(-1) == 0, -1e4)
        for end, targets in enumerate((starts, ends)):
            loss = loss + _SPAN_WEIGHT * functional.cross_entropy(logits[..., end], targets)
    return loss


def _value_tokens(batch: Sequence[Encoded]) -> Iterator[tuple[int, int, int]]:
    for row, (example, encoding) in enumerate(batch):
        if value := example.value:
            inside = [
                number
                for number, (start, stop) in enumerate(encoding.offsets)
                if encoding.sequence_ids[number] == 1 and start < value.stop and value.start < stop
            ]
            if inside:
                yield row, inside[0], inside[-1]


def train(network: Network, tokenizer: Tokenizer) -> None:
    heads = [*network.span.parameters(), *network.kinds.parameters()]
    body = [weights for weights in network.base.parameters() if weights.requires_grad]
    optimiser = torch.optim.AdamW([{"params": body}, {"params": heads}], fused=True)
    network.train()
    for epoch, stage in enumerate(_STAGES):
        if (kept := WORK / f"reader-{epoch}.pt").exists():
            network.load_state_dict(torch.load(kept))
            continue
        if epoch:
            # The lowest layers have settled by now, and leaving them saves a fifth of the time.
            bert = network.base.bert
            for part in (bert.embeddings, *bert.encoder.layer[:2]):
                part.requires_grad_(False).eval()
        steps, started, recent = batches(tokenizer, epoch), time.monotonic(), 0.0
        for step, batch in enumerate(steps):
            done = (epoch - _STAGES.index(stage) + step / len(steps)) / _STAGES.count(stage)
            share = min(done / _WARM_UP + 0.01, (1 - done) / (1 - _WARM_UP))
            for group, rate in zip(optimiser.param_groups, (_RATE, _HEAD_RATE), strict=True):
                group["lr"] = rate * share
            loss = loss_of(network, batch)
            optimiser.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_([*body, *heads], 1.0)
            optimiser.step()
            recent += (loss.item() - recent) / min(step + 1, 50)
            if step % 50 == 0:
                seconds = time.monotonic() - started
                print(
                    f"epoch {epoch} {step}/{len(steps)} loss {recent:.3f} {seconds:.0f} s",
                    flush=True,
                )
        torch.save(network.state_dict(), kept)


def export(network: Network, tokenizer: Tokenizer) -> None:
    sample = tokenizer.encode("where is the key?", "The key is in the shed.")
    names = ["input_ids", "token_type_ids"]
    READER_FOLDER.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"):
        exact, small = Path(scratch, "float.onnx"), Path(scratch, "int8.onnx")
        torch.onnx.export(
            network.eval(),
            (torch.tensor([sample.ids]), torch.tensor([sample.type_ids])),
            str(exact),
            input_names=names,
            output_names=["classes", "spans"],
            dynamic_axes={name: {1: "tokens"} for name in (*names, "spans")},
            opset_version=17,
            dynamo=False,
        )
        to_onnx.quantise(exact, small)
        to_onnx.optimise(small, READER_FOLDER / MODEL_FILE)
    tokenizer.save(str(READER_FOLDER / TOKENIZER_FILE), pretty=False)


def main() -> None:
    torch.manual_seed(0)
    tokenizer = AutoTokenizer.from_pretrained(BASE).backend_tokenizer
    tokenizer.no_padding()
    tokenizer.enable_truncation(MOST_TOKENS)
    train(network := Network(), tokenizer)
    export(network, tokenizer)


if __name__ == "__main__":
    main()
