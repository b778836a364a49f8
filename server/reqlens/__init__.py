"""Trace links and tags for requirements that live beside the code."""

__version__ = "0.2.0"
