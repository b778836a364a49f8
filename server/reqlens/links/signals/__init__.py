"""What speaks for a link before anybody has answered. One module per family of signals."""
