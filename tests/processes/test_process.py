import json
import re
import resource
import signal
import subprocess
import sys
import time

import pytest

from tests.benchmarks import stress
from tests.shell import EXAMPLE_NOTES, PROGRAM, need_program

PIPE = subprocess.PIPE


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def imported(brain, *arguments):
    log = brain.spawn(*arguments, PYTHONPROFILEIMPORTTIME="1").err
    return {line.rpartition("|")[2].strip() for line in log.splitlines()}


def test_help_and_daily_commands_import_nothing_heavy(brain):
    heavy = {"torch", "litellm", "igraph", "sentence_transformers"}
    assert "typer" in (modules := imported(brain, "--help"))
    assert not modules & {*heavy, "onnxruntime", "numpy"}
    brain.add("The gate code is 1111")
    assert not imported(brain, "ask", "what is the gate code?") & {*heavy, "pydantic"}


def test_an_open_silent_pipe_is_left_unread(brain):
    with subprocess.Popen(
        [PROGRAM, "add", "-q", "oil the hinge"], stdin=PIPE, env=brain.env
    ) as run:
        assert run.wait(60) == 0
    loop = f'printf "a\\nb\\n" | while read line; do {PROGRAM} add --defer -q "note $line"; done'
    subprocess.run(["sh", "-c", loop], env=brain.env, check=True)
    assert brain.counts() == {"note": 3}


def test_lines_are_saved_as_they_arrive_and_ctrl_c_loses_none(brain):
    with subprocess.Popen([PROGRAM, "add", "--format", "lines"], stdin=PIPE, env=brain.env) as run:
        run.stdin.write(b"first line\n")
        run.stdin.flush()
        eventually(lambda: brain.counts() == {"note": 1} and not brain.json("show")["pending"])
        run.send_signal(signal.SIGINT)
        assert run.wait(60) == 130
    assert brain.show("recent")[0]["text"] == "first line"


def test_text_round_trips_whatever_the_locale(brain):
    odd = {"PYTHONIOENCODING": "cp1252", "LC_ALL": "C"}
    brain.spawn("add", stdin="Żółw → 🐢".encode(), **odd)
    found = json.loads(brain.spawn("search", "Żółw", "--json", **odd).out)
    assert found["hits"][0]["text"] == "Żółw → 🐢"


def test_a_closed_pipe_ends_quietly(brain):
    brain.add_records(({"text": f"note {n} " * 40} for n in range(500)), "--defer")
    done = subprocess.run(
        f"{PROGRAM} export | head -1", shell=True, env=brain.env, capture_output=True
    )
    assert (done.stdout, done.stderr) == (b'{"brain_export": 2}\n', b"")


def limited(brain, limit, size, command):
    return subprocess.run(
        command, shell=True, env=brain.env, capture_output=True, text=True, timeout=120,
        preexec_fn=lambda: resource.setrlimit(limit, (size, size)),
    )  # fmt: skip


@pytest.mark.parametrize("format_", ["text", "jsonl", "csv"])
def test_oversized_input_is_refused_under_a_memory_cap(brain, format_):
    huge = f"yes word | tr -d '\\n' | head -c 3000000000 | {PROGRAM} add --format {format_}"
    done = limited(brain, resource.RLIMIT_AS, 1_500 << 20, huge)
    assert (done.returncode, "limit" in done.stderr) == (1, True), done.stderr


def test_a_full_disk_loses_nothing_and_hands_the_text_back(brain):
    brain.add("Oil the hinge")
    note = f"seq 20000 | {PROGRAM} add"
    done = limited(brain, resource.RLIMIT_FSIZE, 64 << 10, note)
    assert (done.returncode, "This was not saved:\n1\n2\n" in done.stderr) == (1, True)
    assert brain.counts() == {"note": 1}
    brain("doctor")


def connections(brain, script, **env):
    """Where the script tried to connect or send to, as the kernel saw it."""
    log = brain.folder / "strace.log"
    trace = [need_program("strace"), "-fqo", log, "-e", "trace=connect,sendto,sendmsg,sendmmsg"]
    subprocess.run([*trace, "sh", "-ec", script], env=brain.env | env, cwd=brain.folder, check=True)
    return set(re.findall(r"AF_INET6?, sin6?_port=htons\((\d+)\)", log.read_text()))


def test_with_the_models_cached_nothing_connects(brain):
    commands = (f"add {EXAMPLE_NOTES}", "ask stopcock", "sleep", "doctor", "export graph.html")
    assert connections(brain, "\n".join(f"{PROGRAM} {command}" for command in commands)) == set()


def test_with_a_model_named_only_that_is_reached(brain, model):
    model.replies["answer"] = "It is 1111 [1]."
    rehearse = f"{sys.executable} -c 'from brain_cli.llm.library import rehearse; rehearse()'"
    script = f"{PROGRAM} add --wait The gate code is 1111; {PROGRAM} ask gate code; {rehearse}"
    assert connections(brain, script) == {str(model.server_port)}


def test_kills_lose_no_acknowledged_write(brain):
    brain.add("The first note")
    assert stress.crash(brain.folder, brain.env, kills=6).acknowledged


def test_a_crowd_shares_a_new_store(brain):
    assert stress.crowd(brain.env, writers=12, rounds=1) == 12
    assert len(brain.sql("SELECT * FROM _sqlite_migrations")) == 2


@pytest.mark.parametrize("writer", ["atomic_file", "atomic_folder"])
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_an_export_that_is_told_to_end_leaves_no_draft(tmp_path, writer, number):
    (folder := tmp_path / "exports").mkdir()
    script = f"""import pathlib, signal, time
signal.signal(signal.SIGHUP, signal.SIG_DFL)
from brain_cli.export.atomic import {writer}
with {writer}(pathlib.Path("out")):
    print(flush=True)
    time.sleep(60)"""
    with subprocess.Popen([sys.executable, "-c", script], cwd=folder, stdout=PIPE) as run:
        run.stdout.readline()
        assert len(list(folder.iterdir())) == 1
        run.send_signal(number)
        assert (run.wait(30), list(folder.iterdir())) == (-number, [])
