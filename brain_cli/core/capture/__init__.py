"""From input to stored, embedded and linked notes."""
