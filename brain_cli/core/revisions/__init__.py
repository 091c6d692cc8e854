"""What no longer holds: the resolver, and the corrections and edits that feed it."""
