"""The nightly consolidation: a runner, and a file for each phase."""
