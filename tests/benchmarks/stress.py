"""Kills commands at random, then crowds a new store, and checks that nothing is lost."""

import argparse
import gzip
import json
import os
import random
import select
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.benchmarks.support import BRAIN, environment, report, write_rows
from tests.shell import ROOT, Shell

ACTIONS = ("add", "import", "correct", "sleep", "forget", "encrypt", "migrate")
_FORMAT_1 = ROOT / "tests/fixtures/revised-store-1.sqlite.gz"
_ROWS_IN_AN_IMPORT = 30


def brain(env, *arguments):
    done = subprocess.run(
        [BRAIN, *map(str, arguments), "--json"], env=env, stdin=subprocess.DEVNULL,
        capture_output=True, check=False,
    )  # fmt: skip
    assert done.returncode in (0, 3), done
    return json.loads(done.stdout)


def forked(shell, arguments, kill_after):
    """Whether it finished. A fork has the models loaded, so the kill falls in the work itself."""
    ours, theirs = os.pipe()
    if (child := os.fork()) == 0:
        try:
            os.write(theirs, bytes([shell(*arguments, status=None).status]))
        finally:
            os._exit(0)
    os.close(theirs)
    has_ended = select.select([ours], [], [], kill_after)[0]
    os.kill(child, signal.SIGKILL)
    os.waitpid(child, 0)
    with os.fdopen(ours, "rb") as pipe:
        status = pipe.read()
    assert status == b"\0" or not (status or has_ended), f"{arguments} exited {status}"
    return bool(status)


class Crashes:
    def __init__(self, folder, env, seed):
        self._brain = Shell(folder, env | {"BRAIN_DAEMON": "0", "BRAIN_PASSPHRASE": "stress"})
        self._random = random.Random(seed)
        self._seconds = {}
        self._migrated = None
        self.acknowledged = set()
        self.erased = set()
        self.killed = Counter()
        self._brain.add("The first note loads the models")
        self._brain.ask("what loads the models?")

    def _run(self, action, *arguments, shell=None):
        """An action's first run is timed, so that later kills fall anywhere in it."""
        started, usual = time.monotonic(), self._seconds.get(action)
        limit = usual and usual * self._random.uniform(0.05, 1.2)
        if done := forked(shell or self._brain, arguments, limit):
            self._seconds[action] = time.monotonic() - started
        else:
            self.killed[action] += 1
        return done

    def _memories(self):
        return self._brain.show("recent", "-n", 10**6)

    def _migrate(self, number):
        shell = self._brain.another(f"format-1-{number}")
        shell.write("store/brain.db", gzip.decompress(_FORMAT_1.read_bytes())).chmod(0o600)
        self._run("migrate", "show", shell=shell)
        memories = shell.show("recent", "-n", 999)
        self._migrated = self._migrated or memories
        assert memories == self._migrated, "a killed migration changed the memories"
        shell("doctor")

    def step(self, number, action):
        text = f"Stress note {number} is about topic{number % 7}"
        if action == "add":
            if self._run(action, "add", text):
                self.acknowledged.add(text)
        elif action == "import":
            texts = [f"{text}, row {row}" for row in range(_ROWS_IN_AN_IMPORT)]
            path = write_rows(self._brain.folder / f"{number}.jsonl", ({"text": t} for t in texts))
            if not self._run(action, "add", path):
                self._brain("add", "--defer", path)
            self.acknowledged.update(texts)
        elif action == "migrate":
            self._migrate(number)
        elif action == "sleep":
            self._run(action, "sleep")
        elif action == "encrypt":
            plain = self._brain.db.read_bytes().startswith(b"SQLite")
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
        self._brain("doctor")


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
    parser.add_argument("--kills", type=int, default=1_000)
    parser.add_argument("--writers", type=int, default=32)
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
