"""Stores and processes for the benchmarks, apart from the user's own."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from datetime import date
from pathlib import Path

from brain_cli import config, wiring
from brain_cli.brain import Brain
from brain_cli.core.ingest import embedding
from brain_cli.core.recall.pipeline import Request, recall
from brain_cli.core.sleep.replay import RememberingEncoders
from brain_cli.model import Caller, Reporter

BRAIN = str(Path(sys.executable).with_name("brain"))
EXAMPLE_NOTES = Path(__file__).parents[2] / "docs/example-notes/notes.jsonl"
_LOADED = {}
# In a small process of its own, because a child's peak memory starts from its parent's.
_STOPWATCH = """import resource, subprocess, sys, time
started = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
print(status, time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def read_rows(path):
    return [json.loads(line) for line in Path(path).read_bytes().splitlines()]


def write_rows(path, rows):
    Path(path).write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def report(**figures):
    rounded = {k: round(v, 3) if isinstance(v, float) else v for k, v in figures.items()}
    print(json.dumps(rounded), flush=True)


def environment(db, **settings):
    """Default settings, whatever the user's are."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("BRAIN_")}
    settings = {"db": db, "config": Path(db).with_suffix(".toml"), **settings}
    return env | {config.variable(name): str(value) for name, value in settings.items()}


def open_store(db, clock=time.time, encoders=None, **settings):
    env = environment(db, **settings)
    around = wiring.Surroundings(
        env, Caller("batch"), _LOADED, clock, Reporter(warn=print), encoders=encoders
    )
    return Brain.within(config.load(env, Path.cwd()).settings, around)


def recalled(brain, question, **options):
    request = Request(question, date.today(), **options)
    return recall(brain._store, brain._models, request, print)


def vectors_of(brain):
    return embedding.current(brain._store, brain._models)


class Stores:
    """Imports each case once into `folder`, and gives out copies of it."""

    def __init__(self, folder, **settings):
        self._folder = Path(folder)
        self._settings = settings
        self._encoders = None
        self._folder.mkdir(parents=True, exist_ok=True)

    @contextmanager
    def copy_of(self, case):
        kept = self._folder / f"{case.name}.db"
        with tempfile.TemporaryDirectory() as scratch:
            db = Path(scratch, "brain.db")
            if not kept.exists():
                with open_store(db, **self._settings) as brain:
                    brain.add_files(
                        case / "notes" if (case / "notes").is_dir() else case / "memories.jsonl"
                    )
                shutil.copy(db, kept)
            with open_store(
                shutil.copy(kept, db), encoders=self._encoders, **self._settings
            ) as brain:
                self._encoders = self._encoders or RememberingEncoders(brain._models.encoders)
                yield brain


def timed(command, env):
    """Seconds for the whole process, and its peak memory in MB."""
    done = subprocess.run(
        [sys.executable, "-Sc", _STOPWATCH, *command], env=env, capture_output=True, text=True
    )
    status, seconds, kilobytes = map(float, done.stdout.split())
    if status not in (0, 3):
        sys.exit(f"{command} exited {status:.0f}: {done.stderr[-400:]}")
    return seconds, kilobytes / 1024


@contextmanager
def warm_process(env):
    """A warm process of its own. Yields the environment that reaches it."""
    with tempfile.TemporaryDirectory() as runtime:
        env = env | {"XDG_RUNTIME_DIR": runtime}
        timed([BRAIN, "search", "anything"], env)
        while b"is running" not in subprocess.check_output([BRAIN, "daemon"], env=env):
            time.sleep(0.2)
        try:
            yield env
        finally:
            timed([BRAIN, "daemon", "stop"], env)
