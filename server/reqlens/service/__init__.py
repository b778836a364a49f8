"""The workspace, its background work, and each operation once, for every front end to call."""
