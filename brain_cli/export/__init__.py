"""Values to text, a file for each format."""
