"""Turns ranked memories into an answer, in their own words or a language model's."""
