"""The optional background process that keeps the models loaded."""
