"""What the workspace's files hold, kept current and cached."""
