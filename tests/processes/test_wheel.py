import subprocess
import sys
import zipfile

from tests.shell import ROOT


def test_the_wheel_has_every_file_and_runs_outside_the_checkout(brain):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", brain.folder]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(brain.folder.glob("*.whl"))) as wheel:
        wheel.extractall(site := brain.folder / "site")
    sources = (path for path in (ROOT / "brain_cli").rglob("*.*") if path.suffix != ".pyc")
    assert all((site / path.relative_to(ROOT)).exists() for path in sources)
    shared = {path.read_text() for path in site.glob("*.data/data/share/*/*/*")}
    assert shared == {path.read_text() for path in (ROOT / "completions").iterdir()}
    log = brain.spawn("export", "graph.html", PYTHONPATH=str(site), PYTHONVERBOSE="1").err
    assert str(site / "brain_cli/launcher.py") in log
    assert "ForceGraph" in (brain.folder / "graph.html").read_text()
