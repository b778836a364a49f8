"""Words, their stems and their language. Knows nothing of files or artifacts."""
