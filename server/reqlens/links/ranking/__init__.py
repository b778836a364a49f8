"""The probability of each link before any answer, and the pairs worth thinking about."""
