"""Trains the reader, and fits the weights that choose among what it marks. See README.md."""
