"""Bounds on input. The manual's page on limits states each of them."""

MEGABYTE = 1 << 20

TEXT_FILE_BYTES = 8 * MEGABYTE
EXPORT_FILE_BYTES = 128 * MEGABYTE
UNZIPPED_BYTES = 256 * MEGABYTE
NESTING = 64
YAML_ALIASED_VALUES = 10_000
LINE_CHARACTERS = 5_000
"""A longer line is text only: nobody types a heading, a field or a marker on it."""
SHEET_CELLS = 10_000_000
