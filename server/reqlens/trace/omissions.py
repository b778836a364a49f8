"""The faults of what was not read, or names nothing. None of it may pass in silence."""

import os
import re
from collections.abc import Iterator, Sequence

from reqlens.config import DATA_FOLDER, FILE_NAME
from reqlens.model import Problem, Severity, SourceFile, Syntax, line_span
from reqlens.sources import ids, ignoring, places
from reqlens.sources.readers import Assignment
from reqlens.trace import quotes
from reqlens.trace.declared import Unresolved
from reqlens.trace.fault import Fault
from reqlens.trace.snapshot import Snapshot

DID_YOU_MEAN = " Did you mean "
_MEANINGS_SHOWN = 3
_MOST_COMPARISONS = 2_000_000
"""Of unknown ids with known ones. Past this, nobody reads the guesses anyway."""
_FOREIGN = (
    "No item has an id with such a prefix. If those ids are kept in another tool or repository, "
    "list their prefixes under `external` in reqlens.toml."
)
_ABSENT = "Quoted specifications are not in the workspace. Add copies, or list them as `external`."
_SUBMODULE = re.compile(r"^\s*path\s*=\s*(\S.*?)\s*$", re.MULTILINE)


def in_workspace(snapshot: Snapshot) -> Iterator[Fault]:
    resolutions = snapshot.contents.declared.by_path.values()
    count = sum(len(resolution.unresolved) for resolution in resolutions)
    may_guess = count * len(snapshot.catalog.names.items) <= _MOST_COMPARISONS
    for resolution in (r for r in resolutions if r.unresolved or r.file.problems):
        yield from in_file(snapshot, resolution.file, resolution.unresolved, may_guess=may_guess)
    yield from _in_checkout(snapshot)
    yield from _in_submodules(snapshot)
    yield from _in_includes(snapshot)


def in_file(
    snapshot: Snapshot,
    file: SourceFile,
    unresolved: Sequence[Unresolved],
    *,
    may_guess: bool = True,
) -> Iterator[Fault]:
    """The faults that one file's own text causes."""
    for p in (problem for problem in file.problems if not _is_moot(problem, file, snapshot)):
        subject = f"{file.path} {p.message}"
        yield Fault(p.code, p.message, file.path, p.span, subject, p.severity, in_common=p.cause)
    may_guess &= len(unresolved) * len(snapshot.catalog.names.items) <= _MOST_COMPARISONS
    for found in unresolved:
        message, in_common = _why_unresolved(snapshot, found, may_guess=may_guess)
        rule = "broken-marker" if found.severity is Severity.ERROR else "unread"
        subject = f"{file.path} {found.citation.name}"
        yield Fault(
            rule, message, file.path, found.citation.span, subject, found.severity, found, in_common
        )


def _is_moot(problem: Problem, file: SourceFile, snapshot: Snapshot) -> bool:
    names = snapshot.catalog.names
    if problem.unless == file.path:  # such as a PDF that is made from a document which was read
        return places.stem(file.path) in snapshot.catalog.documents.stems
    return bool(names.called(problem.unless) or names.called(problem.unless.rpartition(".")[0]))


def _why_unresolved(snapshot: Snapshot, found: Unresolved, *, may_guess: bool) -> tuple[str, str]:
    """The message, and what it has in common with others."""
    names, citation = snapshot.catalog.names, found.citation
    name, feature = citation.name, citation.within or found.owner.scope
    if found.namesakes:
        meanings = [item.id for item in found.namesakes[:_MEANINGS_SHOWN]]
        meanings += [f"{more} more"] if (more := len(found.namesakes) - len(meanings)) else []
        advice = " Write `Feature: NAME` above it." if name[0].isdigit() and not feature else ""
        return f"{name} could mean {' or '.join(meanings)}.{advice}", ""
    if citation.syntax is Syntax.PATH:
        return _why_no_code(snapshot, found), ""
    if citation.syntax is Syntax.QUOTE:
        if document := quotes.document_of(citation, found.owner, snapshot.catalog):
            return f"These words are not in the section {feature} of {document.path}.", ""
        return f"{name} is not in the workspace, so this quote of it was not read.", _ABSENT
    if feature and (name[0].isdigit() or names.called(name)):
        return f"No item is called {name} in {feature}.", ""
    if names.called(name) and citation.syntax is not Syntax.BRACKET:
        return f"No item is called {name} in this project.", ""
    if (whole := names.called(name.rpartition(".")[0])) and citation.syntax is not Syntax.BRACKET:
        return f"No item is called {name}: {whole[0].name} has no such part.", ""
    similar = names.misspelt(name) if ids.is_numbered(name) else None
    is_foreign = not similar and ids.prefix(name.casefold()) not in names.prefixes
    if may_guess and not similar:
        similar = next(iter(names.similar(citation, found.owner)), None)
    guess = f"{DID_YOU_MEAN}{similar.name}?" if similar else ""
    if not is_foreign:
        return f"No item is called {name}.{guess}", ""
    advice = guess or " If it is kept elsewhere, list its prefix under `external`."
    return f"No item is called {name}.{advice}", _FOREIGN


def _why_no_code(snapshot: Snapshot, found: Unresolved) -> str:
    name, symbol = found.citation.name, found.citation.within
    if name and not (snapshot.catalog.in_file(name) or (snapshot.contents.root / name).exists()):
        return f"There is no file {name}."
    wanted = f"{symbol}, which is" if symbol else "lines that are"
    return f"{found.owner.label} refers to {wanted} not in {name or 'any file'}."


def _in_checkout(snapshot: Snapshot) -> Iterator[Fault]:
    """What a sparse checkout leaves out could hide any fault."""
    discovery = snapshot.contents.discovery
    absent = sorted(discovery.git.not_checked_out) if discovery.git else []
    vital = [path for path in absent if path.startswith(f"{DATA_FOLDER}/") or path == FILE_NAME]
    others: list[str] = []
    for found in (a for a in map(discovery.assign, absent) if isinstance(a, Assignment)):
        is_vital = found.format != "code" and places.sounds_like_specification(found.path)
        (vital if is_vital else others).append(found.path)
    for paths, severity in ((vital, Severity.ERROR), (others, Severity.WARNING)):
        if paths:
            more = f" and {len(paths) - 1:,} more" if paths[1:] else ""
            message = f"This sparse checkout leaves out {paths[0]}{more}. Check them out too."
            yield Fault("unreadable", message, paths[0], line_span(0), "sparse checkout", severity)


def _in_submodules(snapshot: Snapshot) -> Iterator[Fault]:
    """Most hold other people's code, so an absent one matters only beside unknown ids."""
    root, resolutions = snapshot.contents.root, snapshot.contents.declared.by_path.values()
    if any(resolution.unresolved for resolution in resolutions):
        for path in _SUBMODULE.findall(ignoring.text_of(root / ".gitmodules")):
            if not os.path.exists(root / path / ".git"):
                message = (
                    f"The submodule {path} is not checked out, so none of its items were read."
                )
                cause = "Submodules are not checked out, so none of their items were read."
                yield Fault(
                    "unread",
                    message,
                    ".gitmodules",
                    line_span(0),
                    path,
                    Severity.WARNING,
                    in_common=cause,
                )


def _in_includes(snapshot: Snapshot) -> Iterator[Fault]:
    for pattern in (
        p for group in snapshot.config.artifacts for p in group.include if p[:1] != "!"
    ):
        if not snapshot.contents.discovery.includes_any(pattern, snapshot.catalog.files):
            text = ignoring.text_of(snapshot.contents.root / FILE_NAME)
            line = text.count("\n", 0, max(0, text.find(pattern)))
            message = f"The pattern {pattern} includes no file."
            yield Fault("unread", message, FILE_NAME, line_span(line), pattern, Severity.WARNING)
