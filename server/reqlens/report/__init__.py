"""Coverage and the trace matrix, in each output format."""
