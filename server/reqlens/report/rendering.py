"""An item's text as a tree of paragraphs, lists and tables. It has no attributes, so no links."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from reqlens import prose
from reqlens.index.cache import Cache
from reqlens.model import Artifact
from reqlens.text.fingerprints import text_digest

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

type Node = str | list[Node]
"""Text, or a tag followed by its children."""

_PART = "rendered"
_LONGEST_TEXT = 50_000
_MARKUP = re.compile(r"[*`|~\\]|(?<!\w)_|^\s*(?:[-+#>=]|\d+[.)])", re.MULTILINE)
_OWN_LINE = re.compile(
    r"\n(?=[ *_]*[A-Z][\w ]{0,30}[*_]*: )|^(.{1,45})\n(?= *[^\sa-z])", re.MULTILINE
)
_DRAWN_TABLE = re.compile(
    r"^ *\+[-=+]{3,}\n(?: *[+|].*\n?)+|^\|===\n(?s:.*?)\n\|===|^ *=+(?: +=+)+\n(?:.+\n?)+",
    re.MULTILINE,
)
_ARITHMETIC = re.compile(r"\*(?<=[\w)].)\**(?=[\w(])")
_STAR, _BACKSLASH = "\ue000", "\ue001"
"""Stand for signs that the parser must not take as markup."""
_RESTORED = str.maketrans({_STAR: "*", _BACKSLASH: "\\"})
_FENCE = re.compile(r"^\s*(?:```|~~~)\S*$", re.MULTILINE)
_NO_LETTER = re.compile(r"[\W_]+")


def tree(
    item: Artifact, pieces: Callable[[str], Sequence[Node]] = lambda text: [text]
) -> list[Node]:
    """`pieces` may mark words in each run of text."""
    text = prose.printable(item.text[:_LONGEST_TEXT]) + " …" * (len(item.text) > _LONGEST_TEXT)
    if not (_MARKUP.search(text) or _OWN_LINE.search(text)):
        paragraphs = (" ".join(part.split()) for part in re.split(r"\n\s*\n", text))
        return [["p", *pieces(paragraph)] for paragraph in paragraphs if paragraph]
    source = _DRAWN_TABLE.sub(lambda table: f"```\n{table[0].rstrip()}\n```\n", text)
    source = _OWN_LINE.sub(r"\1  \n", source)
    source = _ARITHMETIC.sub(lambda stars: _STAR * len(stars[0]), source)
    source = source if item.path.endswith(".md") else source.replace("\\", _BACKSLASH)
    tokens = list(_flattened(_parser().parse(source)))
    # Markdown drops some things, such as a row's surplus cells. A requirement must lose nothing.
    kept = "".join(t.info if t.type == "list_item_open" else t.content for t in tokens)
    if _NO_LETTER.sub("", kept) != _NO_LETTER.sub("", _FENCE.sub("", text)):
        return [["pre", *pieces(text)]]
    return _nested(tokens, pieces)


def trees(items: Sequence[Artifact], store: Cache) -> dict[str, list[Node]]:
    """By id. Parsing is slow, and few texts change from one report to the next."""
    known = store.load_part(_PART, dict[str, list[Any]]) or {}
    keys = [text_digest(item.path + item.text) for item in items]
    found = {
        key: known[key] if key in known else tree(item)
        for key, item in zip(keys, items, strict=True)
    }
    if found.keys() != known.keys():
        store.save_part(_PART, found)
    return {item.id: found[key] for key, item in zip(keys, items, strict=True)}


@cache
def _parser() -> MarkdownIt:
    from markdown_it import MarkdownIt

    rules = "list table fence blockquote heading newline escape backticks emphasis strikethrough"
    return MarkdownIt("zero").enable(rules.split())


def _flattened(tokens: Sequence[Token]) -> Iterator[Token]:
    for token in tokens:
        yield from token.children or () if token.type == "inline" else [token]


def _nested(tokens: Sequence[Token], pieces: Callable[[str], Sequence[Node]]) -> list[Node]:
    around: list[list[Node]] = [[]]
    for token in (token for token in tokens if not token.hidden):
        text = token.content.translate(_RESTORED)
        if token.markup == "__":  # more often part of a name than bold
            around[-1].append(token.markup)
        elif token.nesting > 0:
            node: list[Node] = ["h4" if token.type == "heading_open" else token.tag]
            if token.info:  # the typed number, by which a clause is cited
                node.append(["b", f"{token.info}{token.markup} "])
            around[-1].append(node)
            around.append(node)
        elif token.nesting < 0:
            around.pop()
        elif token.type in ("fence", "code_inline"):
            around[-1].append(["pre" if token.block else "code", *pieces(text.rstrip("\n"))])
        elif token.type.endswith("break"):
            around[-1].append(["br"] if token.type == "hardbreak" else " ")
        elif text:
            around[-1] += pieces(text)
    return around[0]
