"""Sets up `.venv` from the lock file, with nothing but Python, then runs the demo or the tests.

python bootstrap.py demo
python bootstrap.py test [PYTEST OPTION...]
python bootstrap.py wheel   (installs the built wheel elsewhere, and runs the README's session)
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
PIP = (PYTHON, "-m", "pip")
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


def install_torch(python: str) -> None:
    """The CPU build if any source offers it: the default one brings gigabytes of CUDA."""
    with_uv = (*UV_INSTALL, "--python", python)
    if not (
        succeeds(PYTHON, "-m", "uv", "pip", "show", "--python", python, "torch")
        or succeeds(*PIP, "--python", python, "install", "--no-deps", f"{TORCH}+cpu")
        or succeeds(*with_uv, "--no-deps", "--torch-backend", "cpu", TORCH)
    ):
        print("No CPU build of torch is on offer, so taking the default one.", flush=True)
        run(*with_uv, TORCH)


def set_up() -> None:
    wanted = LOCK.read_bytes() + (ROOT / "pyproject.toml").read_bytes()
    stamp = ENVIRONMENT / "installed"
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    print(f"Installing into {ENVIRONMENT}", flush=True)
    if not PROGRAMS.exists():
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    run(*PIP, "install", "--quiet", "--constraint", str(LOCK), "uv")
    install_torch(PYTHON)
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


def try_the_wheel() -> None:
    """In a new environment, so that a file or a dependency which the wheel lacks is missed."""
    with tempfile.TemporaryDirectory() as folder:
        run(PYTHON, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder)
        wheel = str(next(Path(folder).glob("*.whl")))
        venv.create(folder, symlinks=os.name != "nt")
        programs = Path(folder, PROGRAMS.name)
        install_torch(python := str(programs / "python"))
        run(*UV_INSTALL, "--python", python, "--constraint", str(LOCK), wheel)
        env = os.environ | {"INSTALLED_BRAIN": str(programs / "brain"), "INSTALLED_CACHE": folder}
        run(PYTHON, "-m", "pytest", "tests/test_docs.py", "-k", "examples and README", env=env)


def main(arguments: list[str]) -> None:
    if not (3, 11) <= sys.version_info < (3, 15):
        sys.exit("The dependencies need Python 3.11 to 3.14. `uv python install 3.12` gets one.")
    if arguments[:1] not in (["demo"], ["test"], ["wheel"]):
        sys.exit(__doc__)
    set_up()
    if arguments[0] == "demo":
        demo()
    elif arguments[0] == "wheel":
        try_the_wheel()
    else:
        run(PYTHON, "-m", "pytest", "--numprocesses", "auto", *arguments[1:])


if __name__ == "__main__":
    main(sys.argv[1:])
