"""Functions from a snapshot to plain data, shared by the server and the command line."""
