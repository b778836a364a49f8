"""A specification without ids, as Duvet reads it: each sentence with MUST, SHOULD or MAY is a
requirement, and code cites it by quoting it."""

import re
from collections.abc import Iterator
from itertools import groupby

from reqlens.model import Artifact, Naming, Passage, Span
from reqlens.sources import places
from reqlens.sources.formats import outline
from reqlens.sources.reading import Reading

_KEYWORD = re.compile(r"\b(?:MUST|SHALL|REQUIRED|SHOULD|RECOMMENDED|MAY|OPTIONAL)\b(?!\")")
_RFC_HEADING = re.compile(r"(?:Appendix )?((?:\d+|[A-Z](?=\.))(?:\.\d+)*)\.? +(\S.*)")
_PAGE_BREAK = re.compile(r"\f|\S.*\[Page \d+\]$|(?:RFC \d+|Internet-Draft) {2,}")
_LIST_ENTRY = re.compile(r"\s*(?:[-*+o]|\d+\.) +")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!etc\.)(?<!vs\.) (?![a-z])")
_SECTION_WORD = re.compile(r"^(?:section|appendix)-")


def compact(text: str) -> str:
    return "".join(text.split())


def section_key(fragment: str) -> str:
    """`section-4.1` and `4.1` are one section, and so are `Dry boil` and `dry-boil`."""
    key = _SECTION_WORD.sub("", fragment.lower())
    return key if re.fullmatch(r"\w(?:[.\d])*", key) else re.sub(r"[\W_]", "", key)


def document_key(path: str) -> str:
    """The same for a specification's address and for the end of its copy's path."""
    return re.sub(r"^\w+://|^\.?/|\.(?:txt|md|html)$", "", path)


def read(reading: Reading) -> None:
    if not _KEYWORD.search(reading.text):
        return
    is_rfc = places.suffix(reading.path) == ".txt"
    lines = ["" if is_rfc and _PAGE_BREAK.match(line) else line for line in reading.lines]
    headings = list(_rfc_headings(lines) if is_rfc else _markdown_headings(reading))
    ends = [number for number, _, _ in headings[1:]] + [len(lines)]
    for (start, anchor, title), end in zip(headings, ends, strict=False):
        passage = Passage(compact("".join(lines[start + 1 : end])), [])
        reading.passages[section_key(anchor)] = passage
        at = 0
        for sentence, first, last in _sentences(lines, range(start + 1, end)):
            own = range(first, last + 1)
            is_example = not is_rfc and not any(reading.own_lines[number] for number in own)
            at = passage.text.find(compact(sentence), at)
            if (keyword := _KEYWORD.search(sentence)) and not is_example:
                name = f"{places.stem(reading.path)}#{anchor}:{len(passage.sentences) + 1}"
                passage.sentences.append((name, at, at + len(compact(sentence))))
                reading.chapters[name] = title
                reading.clauses.append(
                    Artifact(
                        name=name, rule="format", type=keyword[0], title="", text=sentence,
                        span=Span(first, 0, 0), first_line=first, last_line=last,
                        naming=Naming.DERIVED,
                    )
                )  # fmt: skip


def _rfc_headings(lines: list[str]) -> Iterator[tuple[int, str, str]]:
    for number, line in enumerate(lines):
        if found := _RFC_HEADING.match(line):
            yield (
                number,
                f"{'section' if found[1][0].isdigit() else 'appendix'}-{found[1]}",
                found[2],
            )


def _markdown_headings(reading: Reading) -> Iterator[tuple[int, str, str]]:
    for heading in outline.headings(reading.own_lines):
        yield heading.line, "-".join(re.findall(r"\w+", heading.text.lower())), heading.text


def _sentences(lines: list[str], extent: range) -> Iterator[tuple[str, int, int]]:
    """Each with its first and last line."""
    for paragraph in _paragraphs(lines, extent):
        words = [(word, number) for number, line in paragraph for word in line.split()]
        at = 0
        for sentence in _SENTENCE_END.split(" ".join(word for word, _ in words)) if words else ():
            count = sentence.count(" ") + 1
            yield sentence, words[at][1], words[at + count - 1][1]
            at += count


def _paragraphs(lines: list[str], extent: range) -> Iterator[list[tuple[int, str]]]:
    """A page may break in the middle of a sentence, and an entry of a list stands alone."""
    paragraph: list[tuple[int, str]] = []
    for is_filled, numbers in groupby(extent, lambda number: bool(lines[number].strip())):
        for index, number in enumerate(numbers if is_filled else ()):
            entry = _LIST_ENTRY.match(lines[number])
            runs_on = (
                paragraph and number - paragraph[-1][0] > 3 and paragraph[-1][1][-1] not in ".:"
            )
            if entry or not (index or runs_on):
                yield paragraph
                paragraph = []
            paragraph.append((number, lines[number][entry.end() if entry else 0 :] or " "))
    yield paragraph
