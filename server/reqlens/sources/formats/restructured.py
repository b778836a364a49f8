"""reStructuredText: directives, OpenFastTrace's items, and ids in headings or in bold."""

import re

from reqlens.sources.formats import directives, fields, markdown_items, openfasttrace
from reqlens.sources.formats.sections import MarkdownDocument
from reqlens.sources.reading import Reading

_SUBSTITUTION = re.compile(r"\|([\w-]++)\|")
_REPLACEMENT = re.compile(rf"^\.\. +{_SUBSTITUTION.pattern}(.*(?:\n .+)*)", re.MULTILINE)
_DIALECTS = {
    "Sphinx directives": directives.read_rst,
    "OpenFastTrace": openfasttrace.read,
    "reStructuredText": markdown_items.read,
}


def read(reading: Reading) -> None:
    reading.own_lines = directives.without_examples(reading.typed_lines)
    MarkdownDocument(reading, reading.own_lines).read_dialects(_DIALECTS)
    fields.add_definitions(reading, _SUBSTITUTION, _REPLACEMENT)
