"""Finds a source file's units, comments and constants in its syntax tree."""

import re
import time
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tree_sitter import Node, Parser, QueryCursor, Tree

from reqlens import limits
from reqlens.model import Shape
from reqlens.sources.code import lexing, macros, robot
from reqlens.sources.code.languages import Language, compiled
from reqlens.sources.code.macros import TEST_MACRO, TestMacro
from reqlens.sources.code.parsed import Extent, ParsedSource, Unit
from reqlens.sources.reading import Unreadable

_WRAPPERS = frozenset({
    "decorated_definition", "export_statement", "template_declaration", "lexical_declaration",
    "variable_declaration", "expression_statement", "type_declaration", "type_definition",
})  # fmt: skip
_DECLARATIONS = ("declaration", "field_declaration")
_NAMED_WITHIN = frozenset({
    "subprogram_body", "expression_function_declaration", "task_body", "entry_body",
    "number_declaration", "full_type_declaration", "subtype_declaration", "property_declaration",
    "variable_declaration", "enum_entry",
})  # fmt: skip
"""In Ada's and Kotlin's grammars, their first part is or has their name."""
_BEFORE_A_NAME = ("modifiers", "overriding_indicator", "type_parameters", "user_type", "comment")
_ENUMERATED = ("enumerator", "const_spec", "enum_member_declaration")
_PREAMBLES = ("comment", "attribute_item", "decorator")
_TEST_ANNOTATION = re.compile(
    rb"#\[(?:\w+::)*(?:test|test_case|rstest|proptest|\w+_test)\b"
    rb"|@(?:[\w.]+\.)?(?:Test|ParameterizedTest|RepeatedTest|TestFactory|TestTemplate)\b"
    rb"|(?:Test|TestCase|TestCaseSource|(?:Data)?TestMethod|Fact|Theory)\b"
)
_DIRECTIVE = re.compile(rb"(?:[^\n\\]|\\(?s:.))*+")
_GUARD = re.compile(rb"#\s*ifndef\s+(\w+)\s+#\s*define\s+\1\b")
_PARAMETERS = re.compile(rb"\s*+\((?:[^()]|\([^()]*+\)){0,400}+\)")
_SHAPES = {"class": Shape.CLASS, "function": Shape.FUNCTION}
_LONGEST_NAME = 200
_CHUNK_BYTES = 16_384


def parse(source: bytes, language: Language) -> ParsedSource:
    if language.name == "Robot Framework":
        return robot.parse(source)
    if not language.grammar:
        return lexing.lex(source, language)
    grammar, query = compiled(language)
    cursor = QueryCursor(query)
    cursor.set_max_start_depth(8 * limits.NESTING)  # a query's time grows with the square of depth
    is_c = language.name in ("C", "C++")
    plain, tests = macros.disguised(source, is_cpp=language.name == "C++") if is_c else (source, {})
    root = _syntax_tree(Parser(grammar), plain).root_node
    captured = cursor.captures(root)

    def extents(name: str) -> list[Extent]:
        return sorted({node.byte_range for node in captured.get(name, ())})

    nodes = [
        (n, sort) for sort in ("namespace", "class", "function") for n in captured.get(sort, ())
    ]
    nodes.sort(key=lambda pair: (pair[0].start_byte, -pair[0].end_byte))
    units = _units(nodes, source, extents("annotation"), tests)
    parsed = ParsedSource(
        comments=extents("comment"),
        strings=sorted(
            [*extents("string"), *(at for test in tests.values() for at in test.strings)]
        ),
        units=[unit for unit in units if unit.shape],
        groups=[unit for unit in units if not unit.shape],
        conditions=list(_conditions(extents("condition"), source)),
        block_ends=sorted(node.end_byte for node in captured.get("block", ())),
        brackets=extents("brackets"),
        significant=extents("significant"),
        root=root,
    )
    parsed.constants = sorted(_constants(captured.get("constant", ()), parsed, source))
    return parsed


def prototype_at(parsed: ParsedSource, source: bytes, offset: int) -> str:
    """The name of the function whose bodiless declaration the comment at an offset belongs to."""
    if not (node := parsed.node_at(offset)):
        return ""
    start = node.start_byte
    is_trailing = bool(source[source.rfind(b"\n", 0, start) + 1 : start].strip())
    while node and node.type == "comment":
        node = node.prev_named_sibling if is_trailing else node.next_named_sibling
    if not node or not (is_trailing or _extent(node, source)[0] <= start):
        return ""
    declarator = node.child_by_field_name("declarator") if node.type in _DECLARATIONS else None
    while declarator and declarator.type in ("pointer_declarator", "reference_declarator"):
        declarator = declarator.named_children[-1]
    is_function = declarator and declarator.type == "function_declarator"
    if not is_function or node.child_by_field_name("default_value"):  # as in `= 0`
        return ""
    owner = parsed.unit_at(node.start_byte)
    name = _text(_name_node(node), source).replace("::", ".")
    if owner and owner.shape is Shape.FUNCTION:
        return ""
    return f"{owner.name}.{name}" if owner else name


def _constants(
    nodes: Sequence[Node], parsed: ParsedSource, source: bytes
) -> Iterator[tuple[Extent, Extent]]:
    for node in nodes:
        start, end = node.byte_range
        owner = parsed.unit_at(start)
        if (owner and owner.shape is Shape.FUNCTION) or not (named := _name_node(node)):
            continue
        text = source[start:end]
        is_counted = node.type in _ENUMERATED and (b"=" not in text or b"iota" in text)
        if node.parent and (is_counted or node.type.endswith("declarator")):
            # Its value depends on those before it, and its type stands before it.
            start = node.parent.start_byte
        names = node.children_by_field_name("name") or [named]
        yield (names[0].start_byte, names[-1].end_byte), (start, end)


def _conditions(extents: list[Extent], source: bytes) -> Iterator[tuple[Extent, int]]:
    for start, end in extents:
        if (header := _DIRECTIVE.match(source, start)) and not _GUARD.match(source, start):
            yield header.span(), end


def _syntax_tree(parser: Parser, source: bytes) -> Tree:
    """Recovering from a long run of syntax errors can take the parser hours."""
    seconds = limits.PARSING_SECONDS
    seconds += limits.PARSING_SECONDS_PER_MEGABYTE * len(source) // limits.MEGABYTE
    earliest, deadline = time.monotonic() + seconds, time.thread_time() + seconds
    try:
        return parser.parse(
            lambda offset, _: source[offset : offset + _CHUNK_BYTES],
            # Asking for the thread's time is a system call, and took a third of all parsing.
            progress_callback=lambda *_: (
                time.monotonic() > earliest and time.thread_time() > deadline
            ),
        )
    except ValueError as error:
        raise Unreadable(f"its syntax is too broken to parse in {seconds} s") from error


@dataclass(slots=True)
class _Scope:
    end: int
    prefix: str
    unit: Unit | None
    is_test: bool
    labels: Sequence[Extent] = ()
    titles: Sequence[str] = ()


def _units(
    nodes: list[tuple[Node, str]],
    source: bytes,
    annotations: list[Extent],
    tests: dict[int, TestMacro],
) -> list[Unit]:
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
        name, declared_by = _name(node, named, source)
        start, end = _extent(node, source)
        first, last = (bisect_left(annotations, (at,)) for at in (start, named.start_byte))
        labels, name_at = annotations[first:last], named.byte_range
        if test := tests.get(named.start_byte - len("T ")):
            name, declared_by, labels = test.name or test.macro, test.macro, [test.arguments]
            name_at = named.start_byte - len("T "), test.arguments[0]
        is_case = bool(declared_by) or any(_TEST_ANNOTATION.match(source, *x) for x in labels)
        is_for_tests = any(source.startswith(b"#[cfg(test)", at) for at, _ in labels)
        titles = []
        if node.type == "call_expression":
            title = source[named.start_byte + 1 : named.end_byte - 1].decode(errors="replace")
            titles = [*scope.titles, title]
            labels += _title_and_options(named)
            declared_by += "" if named.next_named_sibling else ".todo"  # it has no body
        unit = Unit(
            _SHAPES.get(sort), scope.prefix + name, name_at, start, end, scope.unit,
            is_test_case=is_case and sort == "function",
            is_test=scope.is_test or is_case or is_for_tests,
            declared_by=declared_by, labels=labels, inherited_labels=scope.labels, titles=titles,
        )  # fmt: skip
        units.append((unit, node, named))
        around, inherited = (
            (unit, scope.labels) if unit.shape else (scope.unit, [*scope.labels, *labels])
        )
        scopes.append(
            _Scope(node.end_byte, f"{scope.prefix}{name}.", around, unit.is_test, inherited, titles)
        )
    _tell_namesakes_apart([entry for entry in units if entry[0].shape], source)
    return [unit for unit, _, _ in units]


def _title_and_options(title: Node) -> list[Extent]:
    options = title.next_named_sibling
    return [
        title.byte_range,
        *([options.byte_range] if options and options.type == "object" else []),
    ]


def _text(node: Node | None, source: bytes) -> str:
    text = source[node.start_byte : node.end_byte][:_LONGEST_NAME] if node else b""
    return " ".join(text.decode(errors="replace").split())


def _name_node(node: Node) -> Node | None:
    if node.type == "call_expression":
        arguments = node.child_by_field_name("arguments")
        return arguments.named_children[0] if arguments else None
    if node.type == "impl_item":
        return node.child_by_field_name("type")
    for field in ("name", "left", "property"):
        if named := node.child_by_field_name(field):
            return named
    if node.type in _NAMED_WITHIN:
        inner = next(
            (child for child in node.named_children if child.type not in _BEFORE_A_NAME), None
        )
        return inner if not inner or inner.type == "identifier" else _name_node(inner)
    # C wraps a function's name in a declarator for each pointer, reference and parameter list.
    inner = node.child_by_field_name("declarator")
    while inner and inner.type.endswith("declarator") and inner.named_child_count:
        inner = inner.child_by_field_name("declarator") or inner.named_children[-1]
    return inner


def _name(node: Node, named: Node, source: bytes) -> tuple[str, str]:
    """A unit's name, and the test framework's call or macro that declares it, if any."""
    name = _text(named, source)
    if node.type == "call_expression":
        return name[1:-1], _text(node.child_by_field_name("function"), source)
    name = name.strip("`")  # Kotlin and Swift may quote one
    if node.type == "function_definition":
        if TEST_MACRO.fullmatch(name):
            return ".".join(
                re.findall(r"\w+", _text(named.next_named_sibling, source))
            ) or name, name
        # With one argument, C's grammar takes the macro for a return type.
        if TEST_MACRO.fullmatch(macro := _text(node.child_by_field_name("type"), source)):
            return name, macro
    receiver = _text(node.child_by_field_name("receiver"), source)
    if owner := re.search(r"(\w+)(?:\[.*\])?\)", receiver):
        return f"{owner[1]}.{name}", ""
    return (name.partition("<")[0] if node.type == "impl_item" else name.replace("::", ".")), ""


def _signature(node: Node, named: Node, source: bytes) -> str:
    parameters = node.child_by_field_name("parameters")
    if not parameters and node.type == "function_definition":
        parameters = named.next_named_sibling
    text = _text(parameters, source)
    if not parameters and (listed := _PARAMETERS.match(source, named.end_byte)):
        text = " ".join(listed[0].decode(errors="replace").split())[:_LONGEST_NAME]
    return re.sub(r" ?([^\w ]) ?", r"\1", text)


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
