"""What speaks for a link to a unit before anybody has answered. One module per family."""
