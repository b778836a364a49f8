"""The only importer of pygls: handlers, and conversion to and from the protocol."""
