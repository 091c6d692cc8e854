"""Measurements, not tests. Run one with `python -m tests.benchmarks.NAME --help`."""
