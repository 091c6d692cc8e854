"""What a program could rely on in each release, as that release printed it, still holds."""

from tests.shell import ROOT
from tests.surface import surface


def test_nothing_that_was_released_is_gone_or_changed():
    now = surface()
    releases = sorted((ROOT / "tests/fixtures").glob("surface-*.txt"))
    broken = {path.name: set(path.read_text().splitlines()) - now for path in releases}
    assert broken == {"surface-1.txt": set(), "surface-2.txt": set()}
