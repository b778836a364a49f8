"""The programming languages. Adding one is adding a row."""

from dataclasses import dataclass
from functools import cache
from importlib import import_module

import tree_sitter


@dataclass(frozen=True)
class Language:
    name: str
    suffixes: str
    comment: tuple[str, str] = ("//", "")
    """What opens and closes a comment on one line."""
    grammar: str = ""
    """`module.function` of the tree-sitter grammar. Without one, a file is a single unit."""
    query: str = ""
    """Captures @class, @function, @comment and @string, and where the language needs them:
    @namespace (only qualifies names), @block (indentation is syntax), @brackets (redundant)."""


_C_BASICS = """
    (comment) @comment [(string_literal) (char_literal)] @string (function_definition) @function
    (struct_specifier name: (_) body: (_)) @class
"""
_SCRIPT = """
    (comment) @comment [(string) (template_string)] @string (class_declaration) @class
    [(function_declaration) (generator_function_declaration) (method_definition)] @function
    (variable_declarator name: (identifier)
        value: [(arrow_function) (function_expression)]) @function
    (assignment_expression right: [(arrow_function) (function_expression)]) @function
    (call_expression function: (identifier) @_call arguments: (arguments . (string))
        (#any-of? @_call "it" "test")) @function
    (call_expression function: (identifier) @_call arguments: (arguments . (string))
        (#eq? @_call "describe")) @namespace
    (arrow_function parameters: (formal_parameters) @brackets)
    [(return_statement (parenthesized_expression) @brackets)
     (variable_declarator value: (parenthesized_expression) @brackets)]
"""
_TYPESCRIPT = f"""{_SCRIPT}
    [(abstract_class_declaration) (interface_declaration)] @class
    (public_field_definition value: (arrow_function)) @function
"""
_HASH, _DASHES, _MARKUP = ("#", ""), ("--", ""), ("<!--", "-->")

LANGUAGES = (
    Language(
        "Python", ".py .pyw", _HASH, "tree_sitter_python.language",
        """
        (comment) @comment (expression_statement (string) @comment) (string) @string
        (class_definition) @class (function_definition) @function (block) @block
        [(return_statement (parenthesized_expression) @brackets)
         (assignment right: (parenthesized_expression) @brackets)
         (assert_statement (parenthesized_expression) @brackets)
         (_ condition: (parenthesized_expression) @brackets)]
        """,
    ),
    Language(
        "Java", ".java", grammar="tree_sitter_java.language",
        query="""
        [(line_comment) (block_comment)] @comment [(string_literal) (character_literal)] @string
        [(class_declaration) (interface_declaration) (enum_declaration) (record_declaration)] @class
        [(method_declaration body: (_)) (constructor_declaration)] @function
        """,
    ),
    Language("C", ".c", ("/*", "*/"), "tree_sitter_c.language", _C_BASICS),
    Language(
        "C++", ".cpp .cc .cxx .h .hpp .hh .hxx .ino", grammar="tree_sitter_cpp.language",
        query=f"{_C_BASICS} (class_specifier name: (_) body: (_)) @class",
    ),
    Language(
        "C#", ".cs", grammar="tree_sitter_c_sharp.language",
        query="""
        [(comment) (documentation_comment)] @comment
        [(string_literal) (verbatim_string_literal)] @string
        [(class_declaration) (interface_declaration) (struct_declaration)
         (record_declaration)] @class
        [(method_declaration body: (_)) (constructor_declaration)] @function
        """,
    ),
    Language(
        "JavaScript", ".js .jsx .mjs .cjs", grammar="tree_sitter_javascript.language", query=_SCRIPT
    ),
    Language(
        "TypeScript", ".ts .mts .cts", grammar="tree_sitter_typescript.language_typescript",
        query=_TYPESCRIPT,
    ),
    Language("TSX", ".tsx", grammar="tree_sitter_typescript.language_tsx", query=_TYPESCRIPT),
    Language(
        "Go", ".go", grammar="tree_sitter_go.language",
        query="""
        (comment) @comment [(interpreted_string_literal) (raw_string_literal)] @string
        (type_spec type: [(struct_type) (interface_type)]) @class
        [(function_declaration) (method_declaration)] @function
        """,
    ),
    Language(
        "Rust", ".rs", grammar="tree_sitter_rust.language",
        query="""
        [(line_comment) (block_comment)] @comment [(string_literal) (raw_string_literal)] @string
        [(struct_item) (enum_item) (trait_item)] @class (function_item) @function
        [(impl_item) (mod_item body: (_))] @namespace
        """,
    ),
    Language("source", ".kt .kts .swift .scala .dart .php .groovy .zig .v .sv .proto .st .pas .mm"),
    Language("source", ".rb .sh .bash .pl .r .jl .ex .exs .ps1 .tcl .nim .robot .resource", _HASH),
    Language("source", ".lua .hs .sql .adb .ads .vhd .vhdl .elm", _DASHES),
    Language("source", ".m .erl", ("%", "")),
    Language("source", ".f90 .f95", ("!", "")),
    Language("source", ".asm .s .clj .lisp", (";", "")),
    Language("source", ".vb .bas", ("'", "")),
    Language("source", ".vue .svelte .jsp", _MARKUP),
)  # fmt: skip
UNKNOWN = Language("source", "", _HASH)
"""For any other file that the configuration includes as code."""

BY_SUFFIX = {suffix: row for row in LANGUAGES for suffix in row.suffixes.split()}


@cache
def compiled(language: Language) -> tuple[tree_sitter.Language, tree_sitter.Query]:
    module, function = language.grammar.split(".")
    grammar = tree_sitter.Language(getattr(import_module(module), function)())
    return grammar, tree_sitter.Query(grammar, language.query)
