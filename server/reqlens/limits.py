"""Bounds on input. The manual's page on configuration states each of them."""

MEGABYTE = 1 << 20

TEXT_FILE_BYTES = 8 * MEGABYTE
EXPORT_FILE_BYTES = 128 * MEGABYTE
UNZIPPED_BYTES = 256 * MEGABYTE
NESTING = 64
YAML_ALIASED_VALUES = 10_000
LINE_CHARACTERS = 5_000
"""Past this, a line of a document is only text: it is not searched for ids or fields."""
SHEET_CELLS = 10_000_000
PARSING_SECONDS = 1
PARSING_SECONDS_PER_MEGABYTE = 5
"""Of processor time, and added up. Valid code needs about a twentieth of it."""
CACHE_BYTES = 1024 * MEGABYTE
