"""Where a source file's units, comments and strings lie. Offsets count UTF-8 bytes."""

import re
import time
from collections import Counter
from dataclasses import dataclass, field

from tree_sitter import Node, Parser, QueryCursor, Tree

from reqlens import limits
from reqlens.model import Shape
from reqlens.sources.code.languages import Language, compiled
from reqlens.sources.reading import Unreadable

Extent = tuple[int, int]

_WRAPPERS = frozenset({
    "decorated_definition", "export_statement", "template_declaration", "lexical_declaration",
    "variable_declaration", "expression_statement", "type_declaration", "type_definition",
})  # fmt: skip
_PREAMBLES = ("comment", "attribute_item", "decorator")
_TEST_MACROS = re.compile(r"(?:TYPED_)?TEST(?:_[FP]|_CASE)?|Z?TEST(?:_USER)?")
_TEST_ATTRIBUTE = re.compile(rb"#\[(?:\w+::)?(?:test|rstest|cfg\(test\))|@Test\b|\[(?:Test|Fact)\b")
_ANY_COMMENT = rb"/\*(?s:.*?)(?:\*/|\Z)|<!--(?s:.*?)(?:-->|\Z)|(?:^|(?<=\s))(?://|%s).*"
_LONGEST_NAME = 200
_CHUNK_BYTES = 16_384


@dataclass(slots=True)
class Unit:
    shape: Shape
    name: str
    """Qualified by the classes around it, and unique in the file."""
    name_at: Extent
    start: int
    """Where the comments and attributes above it begin."""
    end: int
    is_test: bool
    parent: "Unit | None"


@dataclass
class ParsedSource:
    comments: list[Extent]
    units: list[Unit] = field(default_factory=list)
    strings: list[Extent] = field(default_factory=list)
    block_ends: list[int] = field(default_factory=list)
    brackets: list[Extent] = field(default_factory=list)


def parse(source: bytes, language: Language) -> ParsedSource:
    if not language.grammar:
        pattern = _ANY_COMMENT % re.escape(language.comment[0].encode())
        return ParsedSource([found.span() for found in re.finditer(pattern, source, re.MULTILINE)])
    grammar, query = compiled(language)
    cursor = QueryCursor(query)
    cursor.set_max_start_depth(8 * limits.NESTING)  # a query's time grows with the square of depth
    captured = cursor.captures(_syntax_tree(Parser(grammar), source).root_node)

    def extents(name: str) -> list[Extent]:
        return sorted({node.byte_range for node in captured.get(name, ())})

    nodes = [
        (n, sort) for sort in ("namespace", "class", "function") for n in captured.get(sort, ())
    ]
    nodes.sort(key=lambda pair: (pair[0].start_byte, -pair[0].end_byte))
    return ParsedSource(
        comments=extents("comment"),
        units=_units(nodes, source),
        strings=extents("string"),
        block_ends=sorted(node.end_byte for node in captured.get("block", ())),
        brackets=extents("brackets"),
    )


def _syntax_tree(parser: Parser, source: bytes) -> Tree:
    """Recovering from a long run of syntax errors can take the parser hours."""
    seconds = limits.PARSING_SECONDS
    seconds += limits.PARSING_SECONDS_PER_MEGABYTE * len(source) // limits.MEGABYTE
    deadline = time.thread_time() + seconds
    try:
        return parser.parse(
            lambda offset, _: source[offset : offset + _CHUNK_BYTES],
            progress_callback=lambda *_: time.thread_time() > deadline,
        )
    except ValueError as error:
        raise Unreadable(f"its syntax is too broken to parse in {seconds} s") from error


@dataclass(slots=True)
class _Scope:
    end: int
    prefix: str
    unit: Unit | None
    is_test: bool


def _units(nodes: list[tuple[Node, str]], source: bytes) -> list[Unit]:
    units: list[tuple[Unit, Node, Node]] = []
    scopes = [_Scope(len(source) + 1, "", None, False)]
    for node, sort in nodes:
        while node.start_byte >= scopes[-1].end:
            scopes.pop()
        scope = scopes[-1]
        if len(scopes) > limits.NESTING:
            line = source.count(b"\n", 0, node.start_byte)
            raise Unreadable(f"its classes are nested more than {limits.NESTING} deep", line)
        is_local = scope.unit is not None and scope.unit.shape is Shape.FUNCTION
        if is_local or not (named := _name_node(node)):
            continue
        name, is_test_call = _name(node, named, source)
        start, end = _extent(node, source)
        has_attribute = bool(_TEST_ATTRIBUTE.search(source, start, named.start_byte))
        is_test = scope.is_test or is_test_call or has_attribute
        unit = scope.unit
        if sort != "namespace":
            shape = Shape.CLASS if sort == "class" else Shape.FUNCTION
            unit = Unit(shape, scope.prefix + name, named.byte_range, start, end, is_test, unit)
            units.append((unit, node, named))
        scopes.append(_Scope(node.end_byte, f"{scope.prefix}{name}.", unit, is_test))
    _tell_namesakes_apart(units, source)
    return [unit for unit, _, _ in units]


def _text(node: Node | None, source: bytes) -> str:
    text = source[node.start_byte : node.end_byte][:_LONGEST_NAME] if node else b""
    return " ".join(text.decode(errors="replace").split())


def _name_node(node: Node) -> Node | None:
    if node.type == "call_expression":
        arguments = node.child_by_field_name("arguments")
        return arguments.named_children[0] if arguments else None
    if node.type == "impl_item":
        return node.child_by_field_name("type")
    if named := node.child_by_field_name("name") or node.child_by_field_name("left"):
        return named
    # C wraps a function's name in a declarator for each pointer, reference and parameter list.
    inner = node.child_by_field_name("declarator")
    while inner and inner.type.endswith("declarator") and inner.named_child_count:
        inner = inner.child_by_field_name("declarator") or inner.named_children[-1]
    return inner


def _name(node: Node, named: Node, source: bytes) -> tuple[str, bool]:
    """A unit's name, and whether it was declared through a test framework's call or macro."""
    name = _text(named, source)
    if node.type == "call_expression":
        return name[1:-1], True
    if _TEST_MACROS.fullmatch(name) and node.type == "function_definition":
        return ".".join(re.findall(r"\w+", _text(named.next_named_sibling, source))) or name, True
    receiver = _text(node.child_by_field_name("receiver"), source)
    if owner := re.search(r"(\w+)(?:\[.*\])?\)", receiver):
        return f"{owner[1]}.{name}", False
    return (name.partition("<")[0] if node.type == "impl_item" else name.replace("::", ".")), False


def _signature(node: Node, named: Node, source: bytes) -> str:
    parameters = node.child_by_field_name("parameters")
    if not parameters and node.type == "function_definition":
        parameters = named.next_named_sibling
    return re.sub(r" ?([^\w ]) ?", r"\1", _text(parameters, source))


def _extent(node: Node, source: bytes) -> Extent:
    """From the comments directly above a unit to its end."""
    while (parent := node.parent) and parent.type in _WRAPPERS:
        node = parent
    start, end = node.byte_range
    # In Python, a comment above a class's first method hangs before the block and not in it.
    above = node.prev_sibling or (parent.prev_sibling if parent else None)
    while above and above.type.endswith(_PREAMBLES):
        line_start = source.rfind(b"\n", 0, above.start_byte) + 1
        on_own_line = not source[line_start : above.start_byte].strip()
        is_adjacent = source.count(b"\n", above.end_byte - 1, start) <= 1
        is_about_the_file = source.startswith((b"//!", b"#!"), above.start_byte)
        if is_about_the_file or not (on_own_line and is_adjacent):
            break
        start, above = above.start_byte, above.prev_sibling
    return start, end


def _tell_namesakes_apart(units: list[tuple[Unit, Node, Node]], source: bytes) -> None:
    """Overloads get their parameters; what still clashes gets a number."""
    names = Counter(unit.name for unit, _, _ in units)
    seen: Counter[str] = Counter()
    for unit, node, named in units:
        if names[unit.name] > 1:
            unit.name += _signature(node, named, source)
            seen[unit.name] += 1
            if seen[unit.name] > 1:
                unit.name += f"#{seen[unit.name]}"
