"""AsciiDoc: Markdown's forms, anchors that are ids, and OpenFastTrace's `specitem` blocks.

Its headings and examples are rewritten as Markdown's, in the same lines and columns.
"""

import re
from collections.abc import Iterator

from reqlens.model import Naming, Role, Span
from reqlens.sources import ids, rules
from reqlens.sources.formats import fields, markdown_items, markdown_tables, openfasttrace, sections
from reqlens.sources.formats.columns import Cell
from reqlens.sources.formats.sections import MarkdownDocument, Section
from reqlens.sources.reading import Reading

_LITERAL = re.compile(r"(?:-{4,}|\.{4,}|/{4,}|\+{4,}|```)(?=\w*$)")
_DELIMITER = re.compile(r"(?:--|={4,}|\*{4,}|_{4,}|-{4,}|\.{4,}|\|={3,})$")
_HEADING = re.compile(r"^={1,6}(?= +\S)")
_ATTRIBUTES = re.compile(r"\[.*\]$|\.[^\s.]")
_OFT_OPTION = re.compile(r"""\boft-(\w+) *= *(?:"([^"]*)"|([^,\]]*))""")
_ANCHOR = re.compile(r"\[(?:\[|#|(?:.*, ?)?id=\"?)(?P<id>[\w.-]+)[^\]]*+\]\]? *(?P<text>.*)")
_TITLED = re.compile(rf"\.(?P<id>{ids.NUMBERED}):?(?: +(?P<title>.*))?(?P<text>)$")
_ENDS_A_PARAGRAPH = re.compile(r"\s*$|\[.*\]$|={4}|--$|endif::")
_MOST_ATTRIBUTES = 10
_NAMED_VALUE, _VALUE = re.compile(r"\{([\w-]++)\}"), re.compile(r"^:([\w-]++):(.*)", re.MULTILINE)
_COLUMNS = re.compile(r"""\bcols="?([^"\]]*)""")
_CELL = re.compile(r"(?:(?<!\S)[\d.+*<^>adehlms]{1,8})?(?<!\\)\|")


def read(reading: Reading) -> None:
    reading.own_lines = _as_markdown(reading)
    document = MarkdownDocument(reading, reading.own_lines, bold=r"\*\*?|__")
    document.read_dialects(
        {
            "specitem blocks": _read_specitems,
            "OpenFastTrace": openfasttrace.read,
            "tables": _read_tables,
            "anchors": _read_anchors,
            "headings": markdown_items.read,
        }
    )
    reading.format = "AsciiDoc"
    fields.add_definitions(reading, _NAMED_VALUE, _VALUE)


def _as_markdown(reading: Reading) -> list[str]:
    kept, closer, opened = list[str](), "", 0
    for number, line in enumerate(map(str.rstrip, reading.typed_lines)):
        is_hidden = bool(closer) or line.startswith("//")
        if closer:
            closer = "" if line == closer or (closer == "oft:on" and closer in line) else closer
        elif literal := _LITERAL.match(line):
            closer, opened, is_hidden = literal[0], number, True
        elif line.startswith("//") and "oft:off" in line:
            closer = "oft:on"
        is_rule = bool(_DELIMITER.match(line)) and line[0] == "="  # Markdown's underline
        kept.append("" if is_hidden or is_rule else _HEADING.sub(lambda m: "#" * len(m[0]), line))
    if closer not in ("", "oft:on"):
        reading.miss_the_rest(opened)
    return kept


def _block_below(document: MarkdownDocument, number: int) -> tuple[str, range]:
    """The title and the lines of what a line of attributes applies to."""
    lines, title, start = document.reading.typed_lines, "", number + 1
    stop = min(len(lines), start + _MOST_ATTRIBUTES)
    while start < stop and (not lines[start].strip() or _ATTRIBUTES.match(lines[start])):
        title, start = lines[start][1:] if lines[start][:1] == "." else title, start + 1
    opening, below = "".join(lines[start : start + 1]).rstrip(), range(start + 1, len(lines))
    if _DELIMITER.match(opening):
        return title, range(
            start + 1, next((n for n in below if lines[n].rstrip() == opening), len(lines))
        )
    if hashes := _HEADING.match(opening):
        end = next((n for n in below if document.lines[n].startswith("#")), len(lines))
        while end > start + 1 and _ATTRIBUTES.match(lines[end - 1]):
            end -= 1
        return opening[hashes.end() :].strip(), range(start + 1, end)
    return title, range(
        start, next((n for n in below if _ENDS_A_PARAGRAPH.match(lines[n])), len(lines))
    )


def _read_specitems(document: MarkdownDocument) -> None:
    reading = document.reading
    for number, line in enumerate(document.lines):
        found = _OFT_OPTION.finditer(line) if line.startswith("[") else ()
        options = {option[1]: option.span(option.lastindex or 0) for option in found}
        if "sid" not in options:
            continue
        values = {key: line[start:end] for key, (start, end) in options.items()}
        name, revision = ids.split_revision(values["sid"])
        title, block = _block_below(document, number)
        section = Section(
            name=name, revision=revision, title=values.get("title", title),
            span=Span(number, *options["sid"]), first_line=number, body=block.start, end=block.stop,
            naming=Naming.GLOBAL, type=name.partition("~")[0],
        )  # fmt: skip
        owner = sections.add(document, section)
        item = reading.artifacts[owner]
        item.needs += tuple(re.findall(r"[A-Za-z]+", values.get("needs", "")))
        item.status = values.get("status", item.status)
        if "tags" in options:
            item.tags = fields.tags(values["tags"], number, options["tags"][0])
        for key, role in (("covers", Role.REFINES), ("depends", Role.RELATES)):
            if key in options:
                at = Span(number, *options[key])
                fields.cite_ids(reading, owner, values[key], at, (role, False))


def _read_anchors(document: MarkdownDocument) -> None:
    reading, form = document.reading, document.reading.id_form
    anchors = {}
    for number, line in enumerate(document.lines):
        found = _ANCHOR.match(line) or _TITLED.match(line)
        name = found["id"] if found and number not in document.taken else ""
        is_likely = reading.id_pattern or name.isupper() or ids.kind_of(name)
        if found and form.fullmatch(name) and is_likely:
            anchors[number] = found
    likely = reading.likely_ids([found["id"] for found in anchors.values()], rules.Form.SECTION)
    for number, found in anchors.items():
        title, block = _block_below(document, number)
        if found["text"]:
            end = sections.end_of_bullet(document.lines, number, len(document.lines))
            title, block = "", range(number + 1, end)
        # A heading or paragraph that opens with the same id defines it.
        opening = [title, *document.lines[block.start : block.start + 1]]
        title = found.groupdict().get("title") or title
        if found["id"] in likely and not any(found["id"] in text[:60] for text in opening):
            section = Section(
                name=found["id"], title=title, lead=found["text"], first_line=number,
                span=Span(number, *found.span("id")), body=block.start, end=block.stop,
            )  # fmt: skip
            sections.add(document, section)
        elif not found["text"]:
            document.lines[number] = ""


def _read_tables(document: MarkdownDocument) -> None:
    fences = [number for number, line in enumerate(document.lines) if line.startswith("|===")]
    for start, end in zip(fences[::2], fences[1::2], strict=False):
        cells = list(_cells(document, range(start + 1, end)))
        if not cells or start in document.taken:
            continue
        stated = _COLUMNS.search(" ".join(document.lines[max(0, start - 2) : start]))
        width = (
            _width(stated[1]) if stated else sum(c.span.line == cells[0].span.line for c in cells)
        )
        markdown_tables.add_rows(
            document, [cells[n : n + width] for n in range(0, len(cells), width)]
        )


def _width(columns: str) -> int:
    """Of `3`, `1,2,1` or `2*,1`."""
    if columns.isdecimal():
        return max(1, int(columns[:3]))
    counts = (re.match(r" *([1-9]\d?)\*", part) for part in re.split("[,;]", columns))
    return sum(int(count[1]) if count else 1 for count in counts)


def _cells(document: MarkdownDocument, extent: range) -> Iterator[Cell]:
    """A cell runs from its bar to the next, on whichever line that is."""
    text, span = "", None
    for number in extent:
        line = document.reading.lines[number]
        bars = list(_CELL.finditer(document.lines[number]))
        text += "\n" + line[: bars[0].start() if bars else None]
        for bar, end in zip(bars, [*(bar.start() for bar in bars[1:]), len(line)], strict=False):
            if span:
                yield Cell(text.strip(), span)
            text = line[bar.end() : end]
            start = bar.end() + len(text) - len(text.lstrip())
            span = Span(number, start, start + len(text.strip()))
    if span:
        yield Cell(text.strip(), span)
