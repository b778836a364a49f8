"""Learners that guess the links which nobody has decided yet."""
