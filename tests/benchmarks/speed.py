"""Times whole commands beside other tools, on a JSON Lines file of notes."""

import argparse
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from brain_cli.core.ingest import embedding
from brain_cli.encoders.download import ModelFiles
from tests.benchmarks import support
from tests.benchmarks.support import BRAIN, environment, report, timed, warm_process
from tests.scripted_model import ScriptedModel

QUESTIONS = (
    "how do I extract a tar archive",
    "list open network ports",
    "convert a video to mp4",
    "show the disk usage of a folder",
    "undo the last git commit",
    "how to kill a process by name",
    "copy files to a remote server over ssh",
    "what is the command to resize an image",
    "find files larger than a given size",
    "schedule a job to run every day",
    "compare two directories",
)


def side_by_side(commands):
    """Median seconds and peak MB for each name. They take turns, so that noise falls on all."""
    runs = {name: [] for name in commands}
    for question in QUESTIONS:
        for name, (command, env) in commands.items():
            runs[name].append(timed([part.format(question) for part in command], env))
            time.sleep(0.2)
    return {
        name: (median(s for s, _ in got), max(mb for _, mb in got)) for name, got in runs.items()
    }


def warm_commands(env):
    return {
        "warm search": ([BRAIN, "search", "{}"], env),
        "warm ask": ([BRAIN, "ask", "{}"], env),
        "warm add": ([BRAIN, "add", "I looked up {} for the Apollo server today"], env),
    }


def until_the_request(env):
    """Median seconds until a language model has a warm `ask`'s request, and for a `search`."""
    model, waits, searches = ScriptedModel(), [], []
    model.replies["answer"] = lambda _: waits.append(time.perf_counter() - started) or "Yes [1]."
    with warm_process(env | {"BRAIN_MODEL": "openai/any", "BRAIN_API_BASE": model.url}) as env:
        for question in QUESTIONS:
            time.sleep(0.3)
            searches.append(timed([BRAIN, "search", question], env)[0])
            time.sleep(0.3)
            started = time.perf_counter()
            subprocess.run([BRAIN, "ask", question], env=env, capture_output=True, check=False)
    model.stop()
    return median(waits), median(searches)


def embedding_rates(db):
    """Passages a second on an even sample: ours, then sentence-transformers'."""
    from sentence_transformers import SentenceTransformer

    brain = support.open_store(db)
    ids = brain._store.db.column("SELECT id FROM passages")
    texts = list(
        map(embedding.as_embedded, brain._store.keywords.passages(ids[:: len(ids) // 640]))
    )
    ours = support.vectors_of(brain).embedder
    (files := ModelFiles(ours.name)).fetch_weights()
    theirs = SentenceTransformer(str(files.folder), device="cpu")
    brain.close()
    for embed in (ours.embed_passages, theirs.encode):
        started = time.perf_counter()
        embed(texts)
        yield len(texts) / (time.perf_counter() - started)


def timed_import(db, notes):
    """In this process, so that the embedder's share can be told from the rest."""
    brain, spent = support.open_store(db), []
    embedder = support.vectors_of(brain).embedder
    embed = embedder.embed_passages

    def watched(texts):
        started = time.perf_counter()
        vectors = embed(texts)
        spent.append(time.perf_counter() - started)
        return vectors

    embedder.embed_passages = watched
    started = time.perf_counter()
    brain.add_files(notes)
    seconds = time.perf_counter() - started
    brain.close()
    report(work="import", seconds=seconds, share_not_embedding=1 - sum(spent) / seconds)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notes", type=Path)
    parser.add_argument("--peer", action="append", default=[], help="a command, with {} in it")
    parser.add_argument("--store", type=Path, default=Path(".cache/stores/speed.db"))
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        seconds, _ = timed([BRAIN, "add", "--defer", args.notes], environment(f"{folder}/new.db"))
        report(work="add --defer", notes_a_second=len(support.read_rows(args.notes)) / seconds)
        if not args.store.exists():
            timed_import(args.store, args.notes)
        env = environment(db := Path(folder, "copy.db"))
        db.write_bytes(args.store.read_bytes())
        cold = env | {"BRAIN_DAEMON": "0"}
        commands = {peer: (shlex.split(peer), env) for peer in args.peer}
        commands["import"] = [sys.executable, "-c", "import sentence_transformers"], env
        commands |= {f"cold {name}": ([BRAIN, name, "{}"], cold) for name in ("search", "ask")}
        with warm_process(env) as warm:
            for name, (seconds, megabytes) in side_by_side(commands | warm_commands(warm)).items():
                report(work=name, seconds=seconds, megabytes=megabytes)
        wait, search = until_the_request(env)
        report(work="warm ask, until the request", seconds=wait, times_a_search=wait / search)
        ours, theirs = embedding_rates(db)
        report(work="embedding", passages_a_second=ours, times_the_library=ours / theirs)


if __name__ == "__main__":
    main()
