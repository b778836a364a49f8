"""Learners that suggest tags."""
