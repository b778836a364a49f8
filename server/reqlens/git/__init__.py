"""Read-only questions to git.

Only plumbing that never runs a repository's hooks, filters or monitors belongs here: `git status`
and `git diff` do run them.
"""
