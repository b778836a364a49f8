"""Ranks functions, classes and tests, with weights fitted on projects that mark theirs."""
