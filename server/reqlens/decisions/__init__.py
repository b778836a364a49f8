"""The users' decisions: the only data that reqlens writes into a workspace."""
