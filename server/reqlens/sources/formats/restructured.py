"""reStructuredText: directives, OpenFastTrace's items, and ids in headings or in bold."""

from reqlens.sources.formats import directives, markdown_items, openfasttrace
from reqlens.sources.formats.sections import MarkdownDocument
from reqlens.sources.reading import Reading

_DIALECTS = {
    "Sphinx directives": directives.read_rst,
    "OpenFastTrace": openfasttrace.read,
    "reStructuredText": markdown_items.read,
}


def read(reading: Reading) -> None:
    reading.own_lines = directives.without_examples(reading.typed_lines)
    MarkdownDocument(reading, reading.own_lines).read_dialects(_DIALECTS)
