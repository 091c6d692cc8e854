"""Kills commands at random, then crowds a new store, and checks that nothing is lost."""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.benchmarks.support import BRAIN, environment, report, write_rows

ACTIONS = ("add", "import", "correct", "sleep", "forget", "encrypt")
_ROWS_IN_AN_IMPORT = 30


def brain(env, *arguments, kill_after=None):
    """The command's JSON, or None if it was killed before it printed any."""
    pipe = subprocess.PIPE
    command = [BRAIN, *map(str, arguments), "--json"]
    with subprocess.Popen(
        command, env=env, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe
    ) as run:
        try:
            out, err = run.communicate(timeout=kill_after)
        except subprocess.TimeoutExpired:
            run.kill()
            out, err = run.communicate()
    if run.returncode not in (0, 3, -9):
        raise AssertionError(f"{arguments} exited {run.returncode}: {out.decode()}{err.decode()}")
    return json.loads(out) if out.endswith(b"\n") else None


class Crashes:
    def __init__(self, folder, env, seed):
        self._folder = folder
        self._env = env | {"BRAIN_DAEMON": "0", "BRAIN_PASSPHRASE": "stress"}
        self._random = random.Random(seed)
        self._seconds = {}
        self.acknowledged = set()
        self.erased = set()
        self.killed = Counter()

    def _run(self, action, *arguments):
        """An action's first run is timed, so that later kills fall anywhere in it."""
        started, usual = time.monotonic(), self._seconds.get(action)
        limit = usual and usual * self._random.uniform(0.25, 1.05)
        done = brain(self._env, *arguments, kill_after=limit)
        if done is None:
            self.killed[action] += 1
        else:
            self._seconds[action] = time.monotonic() - started
        return done

    def _memories(self):
        return brain(self._env, "show", "recent", "-n", 10**6)["recent"]

    def step(self, number, action):
        text = f"Stress note {number} is about topic{number % 7}"
        if action == "add":
            if self._run(action, "add", text):
                self.acknowledged.add(text)
        elif action == "import":
            texts = [f"{text}, row {row}" for row in range(_ROWS_IN_AN_IMPORT)]
            path = write_rows(self._folder / f"{number}.jsonl", ({"text": t} for t in texts))
            if not self._run(action, "add", path):
                brain(self._env, "add", "--defer", path)
            self.acknowledged.update(texts)
        elif action == "sleep":
            self._run(action, "sleep")
        elif action == "encrypt":
            plain = Path(self._env["BRAIN_DB"]).read_bytes().startswith(b"SQLite")
            self._run(f"{action} {plain}", "encrypt" if plain else "decrypt")
        else:
            self._change(action, self._random.choice(self._memories()), text)

    def _change(self, action, memory, text):
        if action == "correct":
            if self._run(action, "correct", "--memory", memory["id"], text):
                self.acknowledged.add(text)
        else:
            self.acknowledged.discard(memory["text"])
            if self._run(action, "forget", memory["id"], "--yes"):
                self.erased.add(memory["text"])

    def verify(self):
        texts = Counter(memory["text"] for memory in self._memories())
        assert not self.acknowledged - texts.keys(), "an acknowledged write was lost"
        assert not self.erased & texts.keys(), "an erased note came back"
        assert max(texts.values()) == 1, "a note was stored twice"
        assert brain(self._env, "doctor")["ok"]


def crash(folder, env, kills, seed=1):
    crashes, number = Crashes(folder, env, seed), 0
    while crashes.killed.total() < kills:
        crashes.step(number, ACTIONS[number % len(ACTIONS)])
        if number >= len(ACTIONS):
            crashes.verify()
        number += 1
    return crashes


def crowd(env, writers, rounds):
    """Writers, readers and a sleeper, from before the store exists. Returns the notes stored."""
    env = env | {"BRAIN_DAEMON": "0"}
    scripts = [[("add", f"Crowd {n} round {r}") for r in range(rounds)] for n in range(writers)]
    scripts += [[(command, "crowd")] * rounds for command in ("search", "ask")]
    scripts.append([("sleep",)] * rounds)
    with ThreadPoolExecutor(len(scripts)) as pool:
        list(pool.map(lambda script: [brain(env, *command) for command in script], scripts))
    assert brain(env, "doctor")["ok"]
    return brain(env, "show")["memories"]["note"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--writers", type=int, default=16)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        crashes = crash(folder, environment(folder / "crash.db"), args.kills, args.seed)
        report(killed=crashes.killed, acknowledged=len(crashes.acknowledged))
        stored = crowd(environment(folder / "crowd.db"), args.writers, rounds=5)
        report(writers=args.writers, added=args.writers * 5, stored=stored)
    sys.exit(stored != args.writers * 5)


if __name__ == "__main__":
    main()
