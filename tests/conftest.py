"""No test reaches the real home, crontab or keyring. Models are kept in the checkout's .cache."""

import os

import pytest
from hypothesis import settings

from tests.scripted_model import ScriptedModel
from tests.shell import ROOT, STAND_INS, Shell

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

_OF_THE_USER = ("_API_KEY", "_API_BASE", "_BASE_URL", "EDITOR", "VISUAL")
_CRONTAB = """#!/bin/sh
if [ "$1" = - ]; then cat > "$HOME/crontab"; exit; fi
[ -e "$HOME/crontab" ] || { echo "no crontab for $USER" >&2; exit 1; }
cat "$HOME/crontab"
"""


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("home")
    (home / "bin").mkdir()
    (home / "bin/crontab").write_text(_CRONTAB)
    (home / "bin/crontab").chmod(0o755)
    for name in list(os.environ):
        if name.startswith(("BRAIN_", "XDG_")) or name.endswith(_OF_THE_USER):
            monkeypatch.delenv(name)
    for name, value in {
        "HOME": home,
        "PATH": f"{home / 'bin'}{os.pathsep}{os.environ['PATH']}",
        "BRAIN_DAEMON": 0,
        "BRAIN_CACHE_DIR": os.environ.get("INSTALLED_CACHE") or ROOT / ".cache/brain",
        "HF_HOME": ROOT / ".cache/huggingface",
        "PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring",
    }.items():
        monkeypatch.setenv(name, str(value))
    return home


@pytest.fixture
def brain(tmp_path, home):
    """With the default models."""
    return Shell(tmp_path, os.environ)


@pytest.fixture
def quick(brain, monkeypatch):
    """The same shell, with a stand-in embedder, and with no reranker or reader."""
    monkeypatch.setattr("brain_cli.encoders.models.Models.reader_or_warn", lambda *_: None)
    brain.env |= STAND_INS
    return brain


@pytest.fixture
def model(brain):
    server = ScriptedModel()
    brain.env |= {"BRAIN_MODEL": "openai/scripted", "BRAIN_API_BASE": server.url}
    yield server
    server.stop()
