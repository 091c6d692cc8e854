"""Episodes, the verdicts on them, and the user's profile."""
