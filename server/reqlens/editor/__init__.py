"""Editor features, as pure functions from a view to plain data. Knows nothing of the protocol."""
