"""The stateful test of two stores, over many more steps than CI takes."""

import argparse
import tempfile
from pathlib import Path
from unittest import mock

from tests.benchmarks.support import environment, report
from tests.shell import STAND_INS, Shell
from tests.two_stores import TwoStores

_STEPS_IN_A_RUN = 250


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=5_000)
    runs = parser.parse_args().steps // _STEPS_IN_A_RUN
    no_reader = mock.patch("brain_cli.encoders.models.Models.reader_or_warn", lambda *_: None)
    with tempfile.TemporaryDirectory() as folder, no_reader:
        brain = Shell(Path(folder), environment(Path(folder, "none"), daemon=0) | STAND_INS)
        for seed in range(100, 100 + runs):
            TwoStores(brain, seed).run(_STEPS_IN_A_RUN)
    report(runs=runs, steps=runs * _STEPS_IN_A_RUN)


if __name__ == "__main__":
    main()
