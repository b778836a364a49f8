"""Changes to users' files: each is computed here, and applied by an editor or by `disk`."""
