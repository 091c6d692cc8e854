"""Looking after the store: views, undo, forget, export, checks and the schedule."""
