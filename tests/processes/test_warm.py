import json
import os
import signal
import stat
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from brain_cli.system import rendezvous
from tests.processes.test_process import eventually
from tests.shell import PROGRAM
from tests.terminal import Terminal

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def status(brain):
    return json.loads(brain.spawn("daemon", "status", "--json").out)


@pytest.fixture
def warm(brain):
    # A socket's path must be short, which pytest's folders are not.
    with tempfile.TemporaryDirectory() as runtime:
        brain.add("The gate code is 1111")
        cold = dict(brain.env)
        brain.env |= {"XDG_RUNTIME_DIR": runtime, "BRAIN_DAEMON": "1"}
        try:
            brain.spawn("search", "gate")
            eventually(lambda: status(brain)["state"] == "running")
            yield brain
        finally:
            brain.spawn("daemon", "stop")
            assert not status(brain)["running"]
            brain.env = cold


def served_warm(brain, *arguments, **env):
    result = brain.spawn(*arguments, PYTHONPROFILEIMPORTTIME="1", **env)
    assert "typer" not in result.err
    return result.out


def test_it_gives_each_caller_what_the_cold_path_would(warm):
    warm.write("relative.md", "The shed code is 2222")
    served_warm(warm, "add", "relative.md", "--db", "other.db", BRAIN_SCOPE="shed")
    for options, env in (([], {}), (["--db", "other.db"], {"BRAIN_SCOPE": "shed", "TZ": "JST-9"})):
        command = ["search", "code", "--json", "--why", *options]
        assert (
            served_warm(warm, *command, **env) == warm.spawn(*command, BRAIN_DAEMON="0", **env).out
        )
    for command in (["-h"], ["search", "-h"], ["show", "--help"]):
        assert served_warm(warm, *command) == warm.spawn(*command, BRAIN_DAEMON="0").out
    assert warm.spawn("ask", "who is my landlord?", status=3).out.startswith("I don't know.")
    socket = Path(f"{rendezvous.address(warm.env)}.socket")
    assert [stat.S_IMODE(path.stat().st_mode) for path in (socket, socket.parent)] == [0o600, 0o700]


def test_there_is_none_on_macos(brain, monkeypatch):
    with tempfile.TemporaryDirectory() as runtime:
        assert rendezvous.address({"XDG_RUNTIME_DIR": runtime}, create=True)
        monkeypatch.setattr(sys, "platform", "darwin")
        assert rendezvous.address({"XDG_RUNTIME_DIR": runtime}, create=True) is None


def test_it_keeps_no_passphrase_and_no_text(warm):
    secret = {"BRAIN_PASSPHRASE": "zqxjvsecret"}
    warm.spawn("encrypt", **secret)
    served_warm(warm, "add", "Locker word is zqxjvmarker", **secret)
    assert "encrypted" in warm.spawn("search", "locker", status=1).err
    process = Path(f"/proc/{status(warm)['pid']}")
    try:
        memory = (process / "mem").open("rb", buffering=0)
    except PermissionError:
        pytest.skip("this kernel does not let one process read another")
    with memory:
        for span, mode, *_ in map(str.split, (process / "maps").read_text().splitlines()):
            start, stop = (int(end, 16) for end in span.split("-"))
            if mode == "rw-p":
                assert b"zqxjv" not in os.pread(memory.fileno(), stop - start, start)


def test_a_command_runs_once_when_it_is_killed_and_it_comes_back(warm):
    killed = status(warm)["pid"]
    os.killpg(killed, signal.SIGKILL)
    eventually(lambda: not status(warm)["running"])
    warm.spawn("add", stdin=b"Oil the hinge")
    assert json.loads(warm.spawn("show", "log", "--json").out)["log"][0]["kind"] == "add"
    assert warm.sql("SELECT count(*), sum(strength) FROM nodes") == [(2, 2.0)]
    assert status(warm)["pid"] not in (None, killed)


def test_ctrl_c_and_the_editor_reach_through(warm):
    with subprocess.Popen([PROGRAM, "add", "--format", "lines"], stdin=-1, env=warm.env) as run:
        run.stdin.write(b"first line\n")
        run.stdin.flush()
        eventually(lambda: warm.sql("SELECT count(*) FROM nodes") == [(2,)])
        eventually(lambda: not warm.sql("SELECT 1 FROM pending WHERE task = 'index'"))
        run.send_signal(signal.SIGINT)
        assert run.wait(60) == 130
    ((note,),) = warm.sql("SELECT id FROM nodes WHERE text = 'first line'")
    warm.spawn("edit", note, EDITOR=warm.editor('echo edited > "$1"'))
    assert warm.sql("SELECT text FROM nodes WHERE id = ?", note) == [("edited",)]


def test_it_links_a_new_note_in_the_background(warm, model):
    model.replies["facts"] = {"facts": ["The kiln needs a thermocouple."]}
    served_warm(warm, "add", "The kiln is hot. It needs a thermocouple.")
    eventually(lambda: warm.sql("SELECT 1 FROM nodes WHERE kind = 'fact'"))
    assert warm.sql("SELECT DISTINCT channel FROM operations WHERE kind = 'link'") == [
        ("background",)
    ]


def test_it_exits_when_idle_or_when_brain_is_upgraded(brain):
    serve = """if True:
        import os, sys
        from brain_cli.warm import server, worker
        if sys.argv[2] == "upgraded":
            worker.source_stamps = lambda: {server.__file__: 1}
        server.IDLE_SECONDS = 0.2 if sys.argv[2] == "idle" else 100
        server.serve(sys.argv[1], os.dup(0), [])"""
    with tempfile.TemporaryDirectory() as runtime:
        brain.env |= {"XDG_RUNTIME_DIR": runtime, "BRAIN_DAEMON": "1"}
        address = rendezvous.address(brain.env, create=True)
        assert subprocess.call([sys.executable, "-c", serve, address, "idle"], timeout=60) == 0
        with subprocess.Popen([sys.executable, "-c", serve, address, "upgraded"]) as stale:
            eventually(Path(f"{address}.socket").exists)
            assert brain.spawn("--version").out.startswith("brain ")
            assert stale.wait(60) == 0


@pytest.mark.parametrize("closed", ["<&-", ">&-", "<&- >&- 2>&-"])
def test_a_command_with_a_stream_closed_ends(warm, closed):
    for command, status in (("search gate", 0), ("add --format lines", 1)):
        done = subprocess.run(["sh", "-c", f"{PROGRAM} {command} {closed}"], env=warm.env,
                              stdin=subprocess.DEVNULL, timeout=60)  # fmt: skip
        assert done.returncode == status


def test_the_launcher_pages_what_a_warm_worker_found(warm):
    long = warm.add("\n".join(f"line {number}" for number in range(40)))
    shown = Terminal(
        warm, "show", long, PAGER="sed 's/^/paged /'", PYTHONPROFILEIMPORTTIME="1"
    ).finish()
    assert ("paged line 39" in shown, "typer" in shown) == (True, False)
