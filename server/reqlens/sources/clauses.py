"""The numbered parts of an item, which a marker may cite as `REQ-2.1`."""

import re
from itertools import pairwise

from msgspec.structs import replace

from reqlens.model import SPECIFYING, Artifact, Naming, Span
from reqlens.sources.rules import NORMATIVE

RULE = "clause"
_NUMBERED = re.compile(
    r"^(\d{1,3}|[a-z])[.)] +(.+(?:\n(?![^\W_]{1,3}[.)] )(?:\n*[ \t])?.+)*)", re.M
)
_SENTENCE = re.compile(r"\S.*?(?:[.!:](?=\s)|\n\n|\Z)", re.DOTALL)
_LEAD_IN = re.compile(r":\s*$|\b(?:the following|as follows|below)\b", re.IGNORECASE)
_NEED_PART = re.compile(r":(?:np|need_part):`\((\w+)\) *([^`]*)`")


def whole_of(name: str) -> str:
    return name.rpartition(".")[0]


def demands_more(item: Artifact) -> bool:
    """Whether a sentence outside its numbered parts states a requirement, and leads to none."""
    sentences = _SENTENCE.findall(_NUMBERED.sub("", item.text))
    return any(NORMATIVE.search(each) and not _LEAD_IN.search(each) for each in sentences)


def of(item: Artifact, lines: list[str]) -> list[Artifact]:
    """`lines` are those of its file. Each part also depends on the text around the parts."""
    if item.kind not in SPECIFYING or item.naming is Naming.DERIVED:
        return []
    pattern = _NEED_PART if ":n" in item.text and _NEED_PART.search(item.text) else _NUMBERED
    found = list(pattern.finditer(item.text))
    numbers = _numbers(found, item.text)
    if len(set(numbers)) < len(found):  # two lists, so a number is ambiguous
        return []
    around = (
        "\n".join(filter(None, [item.title, pattern.sub("", item.text).strip()])) if found else ""
    )
    parts, line = [], item.line
    for label, part in zip(numbers, found, strict=True):
        opening = part[0].partition("\n")[0]
        below = range(line, min(item.last_line + 1, len(lines)))
        line = next((number for number in below if opening in lines[number]), line)
        parts.append(
            replace(
                item,
                name=f"{item.name}.{label}",
                alias="",
                rule=RULE,
                title="",
                text=part[2],
                fields=(("Part of", around), *item.fields),
                span=Span(line, 0, 0),
                first_line=line,
                last_line=min(line + part[0].count("\n"), item.last_line),
                needs=(),
                tags=(),
                tag_field=None,
            )
        )
    return parts


def _numbers(parts: list[re.Match[str]], text: str) -> list[str]:
    """Markdown counts a list that is typed as `1.` throughout."""
    typed = [part[1] for part in parts]
    is_one_list = not any(text[a.end() : b.start()].strip() for a, b in pairwise(parts))
    is_counted = is_one_list and set(typed) == {"1"}
    return [str(number) for number, _ in enumerate(typed, 1)] if is_counted else typed
