"""Runs the command line against a real store, in this process or in its own."""

import io
import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import pytest

from brain_cli.cli.main import run
from brain_cli.cli.session import Session
from brain_cli.model import DAY
from brain_cli.store.connection import Connection
from tests.stand_ins import Loaded

ROOT = Path(__file__).parents[1]
EXAMPLE_NOTES = ROOT / "docs/example-notes/notes.jsonl"
PROGRAM = os.environ.get("INSTALLED_BRAIN") or str(Path(sys.executable).with_name("brain"))
STAND_INS = {"BRAIN_EMBEDDING_MODEL": "stand-in-64", "BRAIN_RERANKER_MODEL": "none"}
_REAL_MODELS = {}


def need_program(name):
    if not (found := shutil.which(name)):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{name} is not on PATH")
    return found


class Result(NamedTuple):
    status: int
    out: str
    err: str


class _Keyboard(io.BytesIO):
    def isatty(self):
        return True


class Shell:
    """Calling it runs `brain`, and checks the exit status unless that is given as None."""

    def __init__(self, folder, env):
        folder.mkdir(exist_ok=True)
        self.folder = folder
        self.db = folder / "store" / "brain.db"
        self.env = {**env, "BRAIN_DB": str(self.db), "BRAIN_CONFIG": str(folder / "config.toml")}
        self.loaded = Loaded(_REAL_MODELS)
        self.terminal = None
        self.ahead = 0.0

    def another(self, name="another"):
        return Shell(self.folder / name, self.env)

    def wait(self, *, days=0.0, seconds=0.0):
        self.ahead += days * DAY + seconds

    def now(self):
        return time.time() + self.ahead

    def __call__(self, *arguments, stdin=b"", status=0, typing=False, **env):
        given = stdin.encode() if isinstance(stdin, str) else stdin
        session = Session(
            (_Keyboard if typing else io.BytesIO)(given), io.StringIO(), io.StringIO(),
            self.env | env, self.folder, self.terminal, self.now,
            self.loaded,
        )  # fmt: skip
        words = [str(argument) for argument in arguments]
        debug = ["--debug"] if words and not words[0].startswith("-") else []
        code = run([*words[:1], *debug * (status != 1), *words[1:]], session)
        result = Result(code, session.stdout.getvalue(), session.stderr.getvalue())
        assert status in (None, code), f"{words} exited {code}\n{result.out}{result.err}"
        assert "brain: Unexpected" not in result.err, result.err
        return result

    def json(self, command, *arguments, **options):
        return json.loads(self(command, "--json", *arguments, **options).out)

    def spawn(self, *arguments, stdin=b"", status=0, **env):
        command = [PROGRAM, *map(str, arguments)]
        done = subprocess.run(
            command, input=stdin, env=self.env | env, cwd=self.folder, capture_output=True,
            timeout=200, check=False,
        )  # fmt: skip
        result = Result(done.returncode, done.stdout.decode(), done.stderr.decode())
        assert status in (None, result.status), result
        return result

    def add(self, text, *options):
        report = self.json("add", "--text", text, *options)
        return (report["added"] or report["unchanged"])[0]["id"]

    def add_records(self, records, *options, **more):
        lines = "".join(json.dumps(record) + "\n" for record in records)
        return self.json("add", "--format", "jsonl", *options, stdin=lines, **more)

    def ask(self, question, *options):
        return self.json("ask", question, *options, status=None)

    def answer(self, question, *options):
        return self.ask(question, *options)["answer"]

    def hits(self, query, *options):
        return self.json("search", *options, "--", query, status=None)["hits"]

    def found(self, query, *options):
        return [hit["id"] for hit in self.hits(query, *options)]

    def show(self, what, *options):
        document = self.json("show", what, *options)
        return document.get(what, document)

    def edges(self, id_, type_):
        return [edge for edge in self.show(id_)["edges"] if edge["type"] == type_]

    def counts(self):
        return self.json("show")["memories"]

    def phases(self, *options, **more):
        return {p["name"]: p["changed"] for p in self.json("sleep", *options, **more)["phases"]}

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def sql(self, statement, *parameters):
        with closing(Connection(self.db)) as connection:
            return connection.rows(statement, parameters)

    def bytes_on_disk(self):
        return b"".join(path.read_bytes() for path in self.db.parent.iterdir())

    def editor(self, script):
        """An $EDITOR that runs this shell script on the file, which is "$1"."""
        return f"sh {self.write('editor.sh', script)}"
