"""The names that tests have in their languages."""

import re
from functools import cache
from typing import NamedTuple

from reqlens.model import Artifact, SourceFile

type Words = tuple[str, ...]
SCRIPTS = ("JavaScript", "TypeScript", "TSX")
C_FAMILY = ("C", "C++")
"""Runners of these and of scripts may name no file, as a test's name is meant to be enough."""
_WORD = re.compile(r"[^./\\:$+]+")
_SIGNATURE = re.compile(r"(?<! )\(.*")
_PACKAGE = re.compile(r"^[ \t]*(?:package|namespace)[ \t]+([\w.]+)\s*(?:[;{]|//|$)", re.MULTILINE)


class RustModule(NamedTuple):
    folder: str
    """That of its crate."""
    target: str
    """`lib`, `main`, `bin/NAME` or an integration test's name; empty if `lib` or `main`."""
    modules: Words


@cache
def rust_module(path: str) -> RustModule:
    parts = path.removesuffix(".rs").split("/")
    start = "src" if "src" in parts[:-1] else "tests"
    at = max((n for n, part in enumerate(parts[:-1]) if part == start), default=-1)
    folder, inner, target = "/".join(parts[: max(at, 0)]), parts[at + 1 :], ""
    if start == "tests" or inner in (["lib"], ["main"]):
        target, inner = inner[0], inner[1:]
    elif inner[0] == "bin" and inner[1:]:
        target, inner = f"bin/{inner[1]}", inner[2:]
    return RustModule(folder, target, tuple(p for p in inner if p not in ("mod", "main")))


def package_of(file: SourceFile) -> str:
    return ".".join(_PACKAGE.findall(file.artifacts[0].text))


def declared_name(test: Artifact, file: SourceFile) -> str:
    """Without the parameters and the number that tell it from a namesake in its file."""
    name, _, number = test.name.rpartition("#")
    is_numbered = number.isdigit() and any(other.name == name for other in file.artifacts)
    name = name if is_numbered else test.name
    return name if has_title(test, file) else _SIGNATURE.sub("", name)


def has_title(test: Artifact, file: SourceFile) -> bool:
    is_macro = file.format in C_FAMILY and " " in test.name.partition("(")[0]
    return bool(test.alias) or is_macro or file.format == "Robot Framework"


def words_of(name: str) -> Words:
    return tuple(_WORD.findall(name))


def unescaped(literal: str) -> str:
    return re.sub(r"\\u([\da-fA-F]{4})|\\(.)", _character, literal) if "\\" in literal else literal


def _character(escape: re.Match[str]) -> str:
    return chr(int(escape[1], 16)) if escape[1] else " " if escape[2] in "nrt" else escape[2]
