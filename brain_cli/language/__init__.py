"""Pure functions over text: terms, sentences, passages, names, dates and secrets."""
