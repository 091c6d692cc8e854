"""Writes the held-out people as cases of the `everyday` benchmark.

python -m training.as_cases DATA
"""

from __future__ import annotations

import json
import random
import shutil
import sys
from pathlib import Path

from training.people import HERE, Row, people


def question(label: Row) -> Row:
    wordings, group = random.Random(str(label)).sample(label["questions"], 2), label["group"]
    values = [words for _, words in label["answers"]]
    expect = list(dict.fromkeys(values)) if group == "list" else values[:1]
    stale = [words for _, words in label.get("earlier", ())]
    row = {"group": group, "question": wordings[0]}
    if group == "corrected":
        expect, stale, beside = [label["new"]], expect, label["bystander"]
        row |= {
            "first_question": wordings[1],
            "correction": label["correction"],
            "bystander": {"question": beside["question"], "expect": [beside["answers"][0][1]]},
        }
    # An event of a series may be labelled with the very words of the last one.
    stale = [old for old in stale if not any(old.casefold() in new.casefold() for new in expect)]
    return row | {"expect": expect, "stale": stale}


def main() -> None:
    for person in people(held_out=True):
        case = Path(sys.argv[1], "everyday", person.name)
        case.mkdir(parents=True, exist_ok=True)
        shutil.copy(HERE / "people" / person.name / "notes.jsonl", case / "memories.jsonl")
        rows = map(question, person.labels)
        (case / "questions.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))


if __name__ == "__main__":
    main()
