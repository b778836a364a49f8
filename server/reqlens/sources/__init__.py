"""Finds files and reads them. Knows nothing of learning or of the protocol."""
