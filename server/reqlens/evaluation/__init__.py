"""Measures the learners that ship against known answers."""
