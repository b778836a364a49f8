"""The table of formats, and the one way from a file's content to a `SourceFile`."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pkgutil import resolve_name

from msgspec import Struct

from reqlens import limits
from reqlens.config import Group
from reqlens.git.objects import blob_name
from reqlens.model import SPECIFYING, Artifact, Kind, Naming, Problem, Shape, SourceFile, line_span
from reqlens.sources import clauses, leftovers, meaning, passages, places, standing
from reqlens.sources.code import languages as code_languages
from reqlens.sources.reading import Reading, Unreadable, opening_words
from reqlens.text import languages
from reqlens.text.fingerprints import text_digest
from reqlens.text.words import analyzer

log = logging.getLogger(__name__)
_resolved = cache(resolve_name)


@dataclass(frozen=True)
class Format:
    reader: str
    """`module:function` below `reqlens.sources`, imported when a file needs it."""
    suffixes: tuple[str, ...] = ()
    is_export: bool = False
    """Exports may be large, and are never edited."""
    is_opened: bool = True
    is_only_for_items: bool = False

    @property
    def size_limit(self) -> int:
        return limits.EXPORT_FILE_BYTES if self.is_export else limits.TEXT_FILE_BYTES

    def load(self) -> Callable[[Reading], None]:
        reader: Callable[[Reading], None] = _resolved(f"reqlens.sources.{self.reader}")
        return reader


FORMATS = {
    "markdown": Format("formats.markdown:read", (".md", ".markdown", ".mdx")),
    "text": Format("formats.plain_text:read", (".txt",)),
    "rst": Format("formats.restructured:read", (".rst",)),
    "asciidoc": Format("formats.asciidoc:read", (".adoc", ".asciidoc")),
    "trlc": Format("formats.trlc:read", (".trlc",), is_only_for_items=True),
    "strictdoc": Format("formats.strictdoc:read", (".sdoc",), is_only_for_items=True),
    "gherkin": Format("formats.gherkin_features:read", (".feature",), is_only_for_items=True),
    "doorstop": Format("formats.doorstop:read", is_only_for_items=True),
    "csv": Format("formats.spreadsheets:read_csv", (".csv", ".tsv"), is_export=True),
    "xlsx": Format("formats.spreadsheets:read_workbook", (".xlsx",), is_export=True),
    "reqif": Format("formats.reqif:read", (".reqif",), is_export=True, is_only_for_items=True),
    "reqifz": Format(
        "formats.reqif:read_zipped", (".reqifz",), is_export=True, is_only_for_items=True
    ),
    "docx": Format("formats.word:read", (".docx",), is_export=True),
    "needs": Format("formats.needs_json:read", is_export=True, is_only_for_items=True),
    "github": Format("formats.issue_json:read_github", (".json",), is_export=True),
    "beads": Format(
        "formats.issue_json:read_beads", (".jsonl",), is_export=True, is_only_for_items=True
    ),
    "code": Format("code.reader:read"),
    "unknown": Format(
        "leftovers:read_nothing",
        (".doc", ".docm", ".odt", ".ods", ".pdf", ".rtf", ".tex", ".xls", ".xlsm"),
        is_export=True,
        is_opened=False,
    ),
}


class Assignment(Struct, frozen=True, array_like=True, gc=False):
    """How a file is to be read."""

    path: str
    format: str
    group: Group | None = None
    options: tuple[str, ...] = ()
    """What its reader must know of the settings around it."""
    id_pattern: str = ""


def read(assignment: Assignment, content: bytes | str, language: str) -> SourceFile:
    """Never raises: a file that cannot be read yields the problem instead.

    Without a language its words are not counted, which only ranking needs.
    """
    words = analyzer(language) if language else None
    reading = Reading(
        assignment.path, content, assignment.group, words, assignment.options, assignment.id_pattern
    )
    reader = FORMATS[assignment.format]
    try:
        if len(content) > reader.size_limit:
            raise Unreadable(f"it is larger than {reader.size_limit // limits.MEGABYTE} MB")
        if reading.whole_file and assignment.format not in ("markdown", "code", "docx", "unknown"):
            reader = FORMATS["text"]
        reader.load()(reading)
        return _finish(reading, assignment, language)
    except Unreadable as error:
        return unreadable(assignment, str(error), error.line)
    except RecursionError:
        return unreadable(assignment, "it is nested too deeply")
    except Exception as error:
        log.exception("Reading %s failed", assignment.path)
        return unreadable(assignment, f"reqlens failed on it ({error!r})")


def unreadable(assignment: Assignment, cause: str, line: int = 0) -> SourceFile:
    """A fault if the file was meant to hold items; otherwise just one more file to pass over."""
    path = assignment.path
    language = code_languages.BY_SUFFIX.get(places.suffix(path))
    is_data = language is not None and language.only_if_marked and not assignment.group
    is_meant = (
        FORMATS[assignment.format].is_only_for_items
        or (
            assignment.format in ("markdown", "rst", "asciidoc") and not places.in_test_folder(path)
        )
        or (assignment.group is not None and "binary" not in cause)
        or (assignment.format == "code" and "binary" not in cause and not is_data)
        or (assignment.format != "code" and places.sounds_like_specification(path))
        or (assignment.format != "code" and places.kind_of_folder(path) is not None)
    )
    problem = Problem("unreadable", f"This file was not read: {cause}.", line_span(max(line, 0)))
    return SourceFile(path=path, skipped=cause, problems=(problem,) if is_meant else ())


def _finish(reading: Reading, assignment: Assignment, language: str) -> SourceFile:
    is_prose = assignment.format != "code"
    is_text = not FORMATS[assignment.format].is_export
    if not reading.group and _is_example(reading, assignment):
        return SourceFile(path=reading.path, skipped="it is an example in a folder of tests")
    if is_prose and is_text and reading.artifacts and (conflict := _conflict_line(reading.text)):
        reading.warn(conflict - 1, "This merge conflict is unresolved; both sides were read.")
    if reading.own_lines:
        leftovers.report(reading)
    if is_prose and (is_text or assignment.format == "csv"):
        leftovers.report_encoding(reading)
    if assignment.format in ("markdown", "text") and reading.own_lines and not _has_ids(reading):
        passages.read(reading)
    if not is_text:  # a cell's or a value's columns are not the file's
        for citation in reading.citations:
            citation.span = line_span(citation.span.line)
        for problem in reading.problems:
            problem.span = line_span(problem.span.line)
        for tag in (tag for artifact in reading.artifacts for tag in artifact.tags):
            tag.span = line_span(tag.span.line)
    sample = " ".join(f"{a.title} {a.text[:600]}" for a in reading.artifacts[:5] if is_prose)
    parts = reading.clauses
    for part in parts:
        part.path = reading.path
        _finish_item(part, reading, reading.chapters[part.name])
    for number, artifact in enumerate(reading.artifacts):
        artifact.path = reading.path
        if artifact.shape is Shape.ITEM:
            own_parts = clauses.of(artifact, reading.lines if is_text else [])
            _finish_item(artifact, reading, reading.chapters.get(number, ""))
            for part in own_parts:
                _finish_item(part, reading, artifact.title)
                part.inactive = artifact.inactive or part.inactive
            parts += own_parts
    kinds = {artifact.kind for artifact in reading.artifacts}
    return SourceFile(
        path=reading.path,
        format=reading.format,
        group=reading.group.name if reading.group else "",
        artifacts=tuple(reading.artifacts),
        clauses=tuple(parts),
        passages=reading.passages,
        code_ids=tuple(reading.code_ids),
        sole_kind=kinds.pop() if len(kinds) == 1 else None,
        citations=tuple(reading.citations),
        problems=tuple(reading.problems),
        link_fields=tuple(reading.link_fields),
        comments=tuple(reading.comments),
        skipped="" if reading.artifacts else reading.skipped or "it defines no items",
        digest=text_digest(reading.text) if is_text else "",
        blob=blob_name(reading.data) if reading.artifacts or parts else "",
        language=language,
        vote=languages.vote(sample),
        defines=reading.defines,
        prototypes=reading.prototypes,
    )


def _finish_item(item: Artifact, reading: Reading, chapter: str) -> None:
    item.id = f"{item.scope}/{item.name}" if item.scope else item.name
    item.may_restate |= places.may_be_a_copy(reading.path)
    item.chapter = chapter
    meaning.settle(item)
    item.inactive = item.inactive or standing.why_inactive(item)
    if reading.analyzer is not None:
        terms = reading.analyzer.terms(f"{item.title}\n{item.text}")
        item.terms, item.title_terms = reading.analyzer.bags(terms, item.title, chapter)
    item.title = item.title or opening_words(item.text)


def _has_ids(reading: Reading) -> bool:
    is_plain_page = (a.naming is Naming.DERIVED and a.kind in SPECIFYING for a in reading.artifacts)
    return not all(is_plain_page)


def _is_example(reading: Reading, assignment: Assignment) -> bool:
    """Among tests, a document is the project's own only if it specifies tests."""
    return (
        assignment.format == "markdown"
        and places.in_test_folder(reading.path)
        and not all(artifact.kind is Kind.TEST for artifact in reading.artifacts)
    )


def _conflict_line(text: str) -> int:
    """The line, counted from 1, on which a merge conflict starts; 0 if there is none."""
    start = f"\n{text}".find("\n<<<<<<< ")
    return text.count("\n", 0, start) + 1 if start >= 0 and "\n=======" in text else 0
