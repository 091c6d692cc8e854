"""Takes words in, and then indexes and links them."""
