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
    """Captures @class, @function, @comment, @string, @constant and @annotation, and where the
    language needs them: @namespace (only qualifies names), @block (indentation is syntax),
    @brackets (redundant), @significant (looks like what a formatter would add), @condition
    (decides whether what it holds is compiled)."""
    block_comment: tuple[str, str] | None = ("/*", "*/")
    """For a language without a grammar."""
    is_loose: bool = False
    """A formatter may swap its quotes, and add or drop its semicolons."""
    ignores_case: bool = False
    is_indented: bool = False
    """It has no grammar here, and its indentation is syntax."""
    only_if_marked: bool = False
    """Most such files are settings or data. One is code only if it has a marker."""


_C_BASICS = """
    (comment) @comment [(string_literal) (char_literal)] @string (function_definition) @function
    (struct_specifier name: (_) body: (_)) @class
    [(preproc_def) (preproc_function_def) (enumerator)] @constant
    (declaration declarator: (init_declarator) @constant)
    [(preproc_if) (preproc_ifdef) (preproc_elif) (preproc_else)] @condition
"""
_MODIFIERS = "skip|only|todo|each|for|concurrent|serial|sequential|fail|fixme|if|runIf"
_SCRIPT = f"""
    (comment) @comment [(string) (template_string)] @string (class_declaration) @class
    [(function_declaration) (generator_function_declaration) (method_definition)] @function
    (variable_declarator name: (identifier)
        value: [(arrow_function) (function_expression)]) @function
    (assignment_expression right: [(arrow_function) (function_expression)]) @function
    (call_expression function: (_) @_call arguments: (arguments . [(string) (template_string)])
        (#match? @_call "^[xf]?(it|test)($|[.]({_MODIFIERS}))")) @function
    (call_expression function: (_) @_call arguments: (arguments . [(string) (template_string)])
        (#match? @_call "^([xf]?describe|test[.]describe)($|[.])")) @namespace
    (arrow_function parameters: (formal_parameters) @brackets)
    [(return_statement (parenthesized_expression) @brackets)
     (variable_declarator value: (parenthesized_expression) @brackets)]
    (variable_declarator value: (_)) @constant (decorator) @annotation
    [(regex) @significant (_ body: (empty_statement) @significant)
     (if_statement consequence: (empty_statement) @significant)
     (else_clause (empty_statement) @significant)]
"""
_JAVASCRIPT = f"{_SCRIPT} (field_definition value: (_)) @constant"
_TYPESCRIPT = f"""{_SCRIPT}
    [(abstract_class_declaration) (interface_declaration)] @class
    (public_field_definition value: (arrow_function)) @function
    [(public_field_definition value: (_)) (enum_declaration)] @constant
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
        [(assignment right: (_)) (augmented_assignment)] @constant (decorator) @annotation
        (tuple . (_) .) @significant
        """,
        is_loose=True,
    ),
    Language(
        "Java", ".java", grammar="tree_sitter_java.language",
        query="""
        [(line_comment) (block_comment)] @comment [(string_literal) (character_literal)] @string
        [(class_declaration) (interface_declaration) (enum_declaration) (record_declaration)] @class
        [(method_declaration body: (_)) (constructor_declaration)] @function
        (field_declaration declarator: (variable_declarator value: (_)) @constant)
        (enum_constant) @constant [(annotation) (marker_annotation)] @annotation
        """,
    ),
    Language("C", ".c", ("/*", "*/"), "tree_sitter_c.language", _C_BASICS),
    Language(
        "C++", ".cpp .cc .cxx .h .hpp .hh .hxx .ino", grammar="tree_sitter_cpp.language",
        query=f"""{_C_BASICS} (class_specifier name: (_) body: (_)) @class
        (field_declaration default_value: (_)) @constant
        """,
    ),
    Language(
        "C#", ".cs", grammar="tree_sitter_c_sharp.language",
        query="""
        [(comment) (documentation_comment)] @comment
        [(string_literal) (verbatim_string_literal)] @string
        [(class_declaration) (interface_declaration) (struct_declaration)
         (record_declaration)] @class
        [(method_declaration body: (_)) (constructor_declaration)] @function
        (field_declaration (variable_declaration (variable_declarator) @constant))
        [(enum_member_declaration) (property_declaration)] @constant (attribute) @annotation
        """,
    ),
    Language(
        "JavaScript", ".js .jsx .mjs .cjs", grammar="tree_sitter_javascript.language",
        query=_JAVASCRIPT, is_loose=True,
    ),
    Language(
        "TypeScript", ".ts .mts .cts", grammar="tree_sitter_typescript.language_typescript",
        query=_TYPESCRIPT, is_loose=True,
    ),
    Language(
        "TSX", ".tsx", grammar="tree_sitter_typescript.language_tsx", query=_TYPESCRIPT,
        is_loose=True,
    ),
    Language(
        "Go", ".go", grammar="tree_sitter_go.language",
        query="""
        (comment) @comment [(interpreted_string_literal) (raw_string_literal)] @string
        (type_spec type: [(struct_type) (interface_type)]) @class
        [(function_declaration) (method_declaration)] @function
        [(const_spec) (var_spec value: (_))] @constant
        """,
    ),
    Language(
        "Rust", ".rs", grammar="tree_sitter_rust.language",
        query="""
        [(line_comment) (block_comment)] @comment [(string_literal) (raw_string_literal)] @string
        [(struct_item) (enum_item) (trait_item)] @class (function_item) @function
        [(impl_item) (mod_item body: (_))] @namespace
        [(const_item) (static_item) (macro_definition) (enum_variant value: (_))] @constant
        (attribute_item) @annotation
        """,
    ),
    Language(
        "Kotlin", ".kt .kts", grammar="tree_sitter_kotlin.language",
        query="""
        [(line_comment) (block_comment)] @comment (annotation) @annotation
        [(string_literal) (multiline_string_literal) (character_literal)] @string
        [(class_declaration) (object_declaration)] @class
        (function_declaration (function_body)) @function
        [(property_declaration) (enum_entry)] @constant
        """,
    ),
    Language(
        "Swift", ".swift", grammar="tree_sitter_swift.language",
        query="""
        [(comment) (multiline_comment)] @comment (attribute) @annotation
        [(line_string_literal) (multi_line_string_literal) (raw_string_literal)] @string
        (class_declaration declaration_kind: "extension") @namespace
        [(class_declaration declaration_kind: ["actor" "class" "enum" "struct"])
         (protocol_declaration)] @class
        [(function_declaration) (init_declaration)] @function
        [(property_declaration) (enum_entry raw_value: (_))] @constant
        """,
    ),
    Language(
        "Ada", ".adb .ads", _DASHES, "tree_sitter_ada.language",
        """
        (comment) @comment [(string_literal) (character_literal)] @string
        [(subprogram_body) (expression_function_declaration) (task_body) (entry_body)] @function
        [(object_declaration) (number_declaration) (full_type_declaration) (subtype_declaration)]
        @constant
        """,
        ignores_case=True,
    ),
    Language("Robot Framework", ".robot", _HASH, block_comment=None),
    Language("source", ".scala .dart .php .groovy .zig .v .sv .proto .mm"),
    Language("source", ".st .pas", block_comment=("(*", "*)")),
    Language("source", ".sh .bash .pl .r .ex .exs .tcl .nim .resource", _HASH, block_comment=None),
    Language("source", ".rb", _HASH, block_comment=("=begin", "=end")),
    Language("source", ".jl", _HASH, block_comment=("#=", "=#")),
    Language("source", ".ps1", _HASH, block_comment=("<#", "#>")),
    Language("source", ".sql .vhd .vhdl", _DASHES),
    Language("source", ".lua", _DASHES, block_comment=("--[[", "]]")),
    Language("source", ".hs .elm", _DASHES, block_comment=("{-", "-}")),
    Language("source", ".m .erl", ("%", "")),
    Language("source", ".f90 .f95", ("!", "")),
    Language("source", ".asm .s .clj .lisp", (";", "")),
    Language("source", ".vb .bas", ("'", "")),
    Language("source", ".vue .svelte .jsp", _MARKUP),
    Language("source", ".tf .hcl", _HASH, only_if_marked=True),
    Language("source", ".toml .cmake", _HASH, block_comment=None, only_if_marked=True),
    Language(
        "source", ".yml .yaml", _HASH, block_comment=None, is_indented=True, only_if_marked=True
    ),
    Language("source", ".md .markdown", _MARKUP, block_comment=None),  # only if configured as code
    Language("source", ".adoc .asciidoc", block_comment=None),
    Language("source", ".rst", ("..", ""), block_comment=None),
    Language("source", ".xml .arxml .html", _MARKUP, block_comment=None, only_if_marked=True),
)  # fmt: skip
UNKNOWN = Language("source", "", _HASH)
"""For any other file that the configuration includes as code."""

BY_SUFFIX = {suffix: row for row in LANGUAGES for suffix in row.suffixes.split()}


@cache
def compiled(language: Language) -> tuple[tree_sitter.Language, tree_sitter.Query]:
    module, function = language.grammar.split(".")
    grammar = tree_sitter.Language(getattr(import_module(module), function)())
    return grammar, tree_sitter.Query(grammar, language.query)
