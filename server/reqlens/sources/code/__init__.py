"""Splits source files into classes and functions, and finds their markers."""
