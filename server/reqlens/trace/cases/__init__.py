"""Which test each case of a test run is about."""
