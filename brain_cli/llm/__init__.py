"""The language model: one client, and a typed function for each task."""
