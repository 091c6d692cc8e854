"""What `show` draws."""
