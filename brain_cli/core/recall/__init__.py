"""The one retrieval pipeline."""
