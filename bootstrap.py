"""Sets up `.venv` from the lock file, with nothing but Python, then runs the demo or the tests.

python bootstrap.py demo
python bootstrap.py test [PYTEST OPTION...]
"""

import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(PROGRAMS / "python")
LOCK = ROOT / "requirements.lock"
TORCH = "torch==2.13.0"
PIP_INSTALL = (PYTHON, "-m", "pip", "install", "--quiet")
UV_INSTALL = (PYTHON, "-m", "uv", "pip", "install", "--quiet", "--compile-bytecode")
DEMO = (
    ("add", "docs/example-notes/notes.jsonl"),
    ("ask", "where is the stopcock?"),
    ("ask", "what is the Apollo frontend?"),
    ("correct", "We moved Apollo to Svelte in June; the client found React slow"),
    ("sleep",),
    ("ask", "which UI framework does Apollo use?"),
)


def succeeds(*command: str) -> bool:
    return subprocess.run(command, cwd=ROOT, capture_output=True, check=False).returncode == 0


def run(*command: str, env: dict[str, str] | None = None) -> None:
    if status := subprocess.call(command, cwd=ROOT, env=env):
        sys.exit(status)


def install_torch() -> None:
    """The CPU build if any source offers it: the default one brings gigabytes of CUDA."""
    if not (
        succeeds(PYTHON, "-m", "uv", "pip", "show", "torch")
        or succeeds(*PIP_INSTALL, "--no-deps", f"{TORCH}+cpu")
        or succeeds(*UV_INSTALL, "--no-deps", "--torch-backend", "cpu", TORCH)
    ):
        print("No CPU build of torch is on offer, so taking the default one.", flush=True)
        run(*UV_INSTALL, TORCH)


def set_up() -> None:
    wanted = LOCK.read_bytes() + (ROOT / "pyproject.toml").read_bytes()
    stamp = ENVIRONMENT / "installed"
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    print(f"Installing into {ENVIRONMENT}", flush=True)
    if not PROGRAMS.exists():
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    run(*PIP_INSTALL, "--constraint", str(LOCK), "uv")
    install_torch()
    run(*UV_INSTALL, "--constraint", str(LOCK), "--editable", ".", "--group", "dev")
    run(PYTHON, "-m", "compileall", "-q", "brain_cli")
    stamp.write_bytes(wanted)


def demo() -> None:
    """In a store of its own, so that the user's is left alone."""
    with tempfile.TemporaryDirectory() as folder:
        env = {name: value for name, value in os.environ.items() if not name.startswith("BRAIN_")}
        env |= {"BRAIN_DB": f"{folder}/demo.db", "BRAIN_CONFIG": f"{folder}/config.toml"}
        for arguments in DEMO:
            print("\n$ brain", subprocess.list2cmdline(arguments), flush=True)
            run(str(PROGRAMS / "brain"), *arguments, env=env | {"BRAIN_DAEMON": "0"})
    print(f'\nNow your own: {PROGRAMS / "brain"} add "a note"')


def main(arguments: list[str]) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036 (any Python may be the one that runs this)
        sys.exit("brain needs Python 3.11 or later.")
    if arguments[:1] not in (["demo"], ["test"]):
        sys.exit(__doc__)
    set_up()
    if arguments[0] == "demo":
        demo()
    else:
        run(PYTHON, "-m", "pytest", "--numprocesses", "auto", *arguments[1:])


if __name__ == "__main__":
    main(sys.argv[1:])
