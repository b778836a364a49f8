"""Dense and sparse arithmetic. Knows nothing of artifacts."""
