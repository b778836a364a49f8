"""Word documents, as they read with all tracked changes accepted.

Each paragraph and each row of a table becomes one line of Markdown, so a line number counts those.
"""

import re
from collections import Counter
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from reqlens.sources import ids
from reqlens.sources.formats import archives, markdown_items, plain_text, xml_trees
from reqlens.sources.formats.sections import MarkdownDocument
from reqlens.sources.reading import Reading, Unreadable, joined

_GONE = frozenset({"del", "moveFrom", "pPr", "rPr", "Fallback", "txbxContent"})
_SIGNS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_MARKS = {"superscript": "^", "subscript": "~"}
_HEADING_STYLE = re.compile(r"heading ([1-6])", re.IGNORECASE)
_CONTENTS_STYLE = re.compile(r"toc |contents |index ", re.IGNORECASE)
_ID_AND_TEXT = re.compile(rf"{ids.NUMBERED}:?\s+(?:\S+\s+){{3}}")
_BREAK_BEFORE_AN_ID = re.compile(rf"\n(?=\[?{ids.NUMBERED}[:\]\t])")
_DASH_IN_AN_ID = re.compile(r"(?<=[A-Z])–(?=\d)")
_STRUCK_ID = re.compile(rf"^~~({ids.NUMBERED}:?\s+)")
_COUNTER = re.compile(r"%([1-9])")


def read(reading: Reading) -> None:
    reading.format = "Word"
    parts = {
        name: xml_trees.parse(data)
        for name in ("document", "styles", "numbering", "footnotes")
        for data in archives.members(reading.data, f"word/{name}.xml")
    }
    if (body := parts.get("document", Element("")).find("{*}body")) is None:
        raise Unreadable("it is no Word document")
    reading.text = "\n".join(_Document(parts).lines(body))
    reading.own_lines = reading.typed_lines
    if reading.whole_file:
        plain_text.read(reading)
    else:
        markdown_items.read(MarkdownDocument(reading, reading.own_lines, has_plain_ids=True))


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _attribute(element: Element | None, name: str = "val") -> str:
    entries = element.items() if element is not None else ()
    return next((value for key, value in entries if key.rpartition("}")[2] == name), "")


def _value(element: Element | None, path: str) -> str:
    steps = "/".join(f"{{*}}{step}" for step in path.split("/"))
    return _attribute(element.find(steps) if element is not None else None)


def _by(part: Element | None, tag: str, key: str) -> dict[str, Element]:
    return {_attribute(e, key): e for e in (() if part is None else part.iterfind(f"{{*}}{tag}"))}


def _children(parent: Element, *tags: str) -> Iterator[Element]:
    """Also those inside a content control or a tracked insertion."""
    for child in parent:
        if _tag(child) in tags:
            yield child
        elif _tag(child) in ("sdt", "sdtContent", "customXml", "ins", "moveTo"):
            yield from _children(child, *tags)


class _Document:
    def __init__(self, parts: dict[str, Element]) -> None:
        self._styles = _by(parts.get("styles"), "style", "styleId")
        self._footnotes = _by(parts.get("footnotes"), "footnote", "id")
        self._lists = _by(parts.get("numbering"), "num", "numId")
        self._schemes = _by(parts.get("numbering"), "abstractNum", "abstractNumId")
        self._counts: Counter[tuple[str, int]] = Counter()

    def lines(self, parent: Element) -> Iterator[str]:
        carried = ""
        for block in _children(parent, "p", "tbl"):
            if _tag(block) == "tbl":
                yield from self._table(block)
                continue
            text = carried + self._text(block)
            # A paragraph whose end is deleted runs on into the next.
            is_joined = any(_tag(mark) in _GONE for mark in block.iterfind("{*}pPr/{*}rPr/*"))
            carried = text if is_joined else ""
            if not is_joined:
                first, *others = map(_as_typed, _BREAK_BEFORE_AN_ID.split(text))
                yield from (self._paragraph(block, first), *others)
            # Word stores each text box twice, for old and for new versions of itself.
            boxes = {"".join(box.itertext()): box for box in block.iterfind(".//{*}txbxContent")}
            for box in boxes.values():
                yield from self.lines(box)
                box.clear()
        yield from [carried] if carried else []

    def _paragraph(self, paragraph: Element, text: str) -> str:
        styles = list(self._styles_of(paragraph))
        names = [_value(style, "name") for style in styles]
        if any(_CONTENTS_STYLE.match(name) for name in names):
            return ""
        label = self._label([paragraph, *styles])
        if not text:  # a cell may hold nothing but its number
            return label.strip() if ids.could_be_cited(label) else ""
        levels = [_value(holder, "pPr/outlineLvl") for holder in (paragraph, *styles)]
        depths = [int(found[1]) for name in names if (found := _HEADING_STYLE.fullmatch(name))]
        depths += [int(level) + 1 for level in levels if level in ("0", "1", "2", "3", "4", "5")]
        if depths:  # a chapter's number changes with every chapter that is put in before it
            return f"{'#' * depths[0]} {label if ids.could_be_cited(label) else ''}{text}"
        return label + (f"\\{text}" if text[0] in "#|" else text)

    def _styles_of(self, paragraph: Element) -> Iterator[Element]:
        name, seen = _value(paragraph, "pPr/pStyle"), set()
        while name in self._styles and name not in seen:
            seen.add(name)
            yield self._styles[name]
            name = _value(self._styles[name], "basedOn")

    def _label(self, holders: list[Element]) -> str:
        """The bullet or number that Word puts in front, which may be the id."""
        list_id, level = (
            next(filter(None, (_value(holder, f"pPr/numPr/{key}") for holder in holders)), "0")
            for key in ("numId", "ilvl")
        )
        scheme = _value(self._lists.get(list_id), "abstractNumId")
        levels = _by(self._schemes.get(scheme), "lvl", "ilvl")
        if level not in levels or not re.fullmatch(r"\d", level):
            return ""
        for override in self._lists[list_id].iterfind("{*}lvlOverride"):
            start = _value(override, "startOverride")
            if start.isdecimal() and _attribute(override, "ilvl") == level:
                self._counts[scheme, int(level)] = int(start[:9]) - _start_of(levels[level])
                self._lists[list_id].remove(override)
        self._counts[scheme, int(level)] += 1
        for deeper in range(int(level) + 1, 9):
            self._counts[scheme, deeper] = 0

        def counted(counter: re.Match[str]) -> str:
            own = levels.get(str(int(counter[1]) - 1))
            number = _start_of(own) + max(1, self._counts[scheme, int(counter[1]) - 1]) - 1
            style = _value(own, "numFmt")
            if style == "lowerLetter":
                return chr(ord("a") + (number - 1) % 26)
            return str(number).zfill(2 if style == "decimalZero" else 1)

        if _value(levels[level], "numFmt") == "bullet":
            return f"{'  ' * int(level)}- "
        label = _COUNTER.sub(counted, _value(levels[level], "lvlText"))
        return label + ("\t" if ids.could_be_cited(label) else " ") if label else ""

    def _text(self, element: Element) -> str:
        tag = _tag(element)
        if tag == "t":
            return element.text or ""
        if tag == "sym":  # as ≤ or ± of the font Symbol
            return f"&#x{_attribute(element, 'char')};"
        if tag == "footnoteReference":
            note = self._footnotes.pop(_attribute(element, "id"), None)
            return f" ({self._text(note).strip()})" if note is not None else ""
        if tag in _GONE or tag in _SIGNS:
            return _SIGNS.get(tag, "")
        text = "".join(map(self._text, element))
        strike = element.find("{*}rPr/{*}strike") if tag == "r" else None
        if strike is not None and _attribute(strike) not in ("0", "false") and text.strip():
            return f"~~{text}~~"
        return _MARKS.get(_value(element, "rPr/vertAlign"), "") + text if text else ""

    def _table(self, table: Element) -> Iterator[str]:
        rows = [
            [joined(self.lines(cell)) for cell in _children(row, "tc")]
            for row in _children(table, "tr")
            if row.find("{*}trPr/{*}del") is None
        ]
        rows = [row for row in rows if any(row)]
        width = max(map(len, rows), default=0)
        if any(_ID_AND_TEXT.match(row[0]) for row in rows):  # the table only lays paragraphs out
            yield from (line for row in rows for cell in row for line in cell.split("\n"))
            return
        while rows and len(rows[0]) == 1:  # a title above the header, or a box around paragraphs
            yield from rows.pop(0)[0].split("\n")
        if rows and ids.is_numbered(rows[0][0]):
            rows.insert(0, ["ID", "Text", *(f"Column {n}" for n in range(3, width + 1))])
        for row in [*rows[:1], ["-"] * width, *rows[1:]] if rows else ():
            yield f"| {' | '.join(_in_one_line(cell) for cell in row)} |"
        yield ""


def _as_typed(text: str) -> str:
    """Undoes what Word's corrections and its runs of formatting do to an id."""
    plain = _DASH_IN_AN_ID.sub("-", text).replace("‑", "-").replace("~~~~", "").replace("\n", " ")
    return _STRUCK_ID.sub(r"\1~~", plain.strip())


def _start_of(level: Element | None) -> int:
    start = _value(level, "start")
    return int(start[:9]) if start.isdecimal() else 1


def _in_one_line(cell: str) -> str:
    return cell.replace("|", "\\|").replace("\n", "<br>")
