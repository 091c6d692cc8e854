"""Shows a language model pairs of notes, and counts which first notes end up retired.

Thirty second notes replace the first, and thirty are compatible with it. The pairs are
model-written and model-labelled.
"""

import argparse
import os
import tempfile
from collections import Counter
from datetime import datetime, timedelta
from pathlib import Path

from brain_cli.llm import tasks
from brain_cli.model import AddOptions, Record
from tests.benchmarks import support
from tests.benchmarks.support import read_rows, report


def outcome(brain, pair, scope):
    earlier = Record(pair["first"], at=datetime.now().astimezone() - timedelta(days=30))
    (first,) = brain.take(earlier, AddOptions(scope=scope)).added
    links = brain.take(Record(pair["second"]), AddOptions(scope=scope, wait=True)).links
    if brain.show(first.id).memory.status == "superseded":
        return "retired"
    return "conflict" if any(link.type == "contradicts" for link in links) else "kept"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="as litellm names it; BRAIN_API_KEY is its key")
    parser.add_argument("--api-base", default="")
    args = parser.parse_args()
    # Facts play no part in the outcome, and would double the calls.
    tasks.extract = lambda *_: ([], [])
    counts = {True: Counter(), False: Counter()}
    with tempfile.TemporaryDirectory() as folder:
        brain = support.open_store(
            Path(folder, "brain.db"), model=args.model, api_base=args.api_base,
            api_key=os.environ.get("BRAIN_API_KEY", ""), model_timeout=300,
        )  # fmt: skip
        for number, pair in enumerate(
            read_rows(Path(__file__).with_name("supersession_pairs.jsonl"))
        ):
            counts[pair["replaces"]][result := outcome(brain, pair, f"pair {number}")] += 1
            report(**pair, outcome=result)
        brain.close()
    report(replacements=counts[True], compatible=counts[False], calls=brain.upkeep.usage.calls)


if __name__ == "__main__":
    main()
