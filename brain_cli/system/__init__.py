"""The operating system around the store: cron, the keyring and the warm process."""
