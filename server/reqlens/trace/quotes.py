"""Finds the requirements that a Duvet marker quotes."""

from msgspec.structs import replace

from reqlens.index.catalog import Catalog
from reqlens.model import Artifact, Citation, SourceFile
from reqlens.sources import passages


def document_of(citation: Citation, catalog: Catalog) -> SourceFile | None:
    found = catalog.documents.by_address.get(passages.document_key(citation.name), ())
    return min(found, key=lambda file: len(file.path), default=None)


def quoted(citation: Citation, document: SourceFile) -> list[tuple[Citation, Artifact]] | None:
    """None if the words are not in that section. Many quotes touch no requirement."""
    if not document.passages:
        return []
    passage = document.passages.get(passages.section_key(citation.within))
    start = passage.text.find(citation.quote) if passage else -1
    if not passage or start < 0:
        return None
    # Without a quote, a marker names the section and none of its requirements.
    touched = {
        name: not (start <= first and last - 1 <= start + len(citation.quote))
        for name, first, last in passage.sentences
        if first < start + len(citation.quote) and start < last
    }
    items = (item for item in document.artifacts if item.name in touched) if touched else ()
    return [(replace(citation, is_partial=touched[item.name]), item) for item in items]
