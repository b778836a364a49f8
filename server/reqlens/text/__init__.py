"""Words, their stems and their language."""
