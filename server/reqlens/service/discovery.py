"""Tells the user what was read, what was not, and why."""

import os
from collections import Counter
from collections.abc import Iterator

from reqlens import prose
from reqlens.config import FILE_NAME
from reqlens.decisions.store import FOLDER
from reqlens.model import Artifact
from reqlens.sources import rules
from reqlens.trace import demands, omissions
from reqlens.trace.snapshot import Snapshot


def explain(snapshot: Snapshot, path: str) -> str:
    full_path = snapshot.contents.root / path
    if path.split("/")[0] == ".." or os.path.isabs(path):
        return f"not read: it lies outside the workspace, {snapshot.contents.root}"
    if file := snapshot.catalog.files.get(path):
        problems = [
            f for f in omissions.in_file(snapshot, file, ()) if f.span.line or file.artifacts
        ]
        kinds = Counter(artifact.kind.value for artifact in file.artifacts)
        found = ", ".join(prose.counted(count, f"{kind} artifact") for kind, count in kinds.items())
        flaws = "".join(f"\n  line {p.span.line + 1}: {p.message}" for p in problems)
        counts = Counter(artifact.rule for artifact in file.artifacts if artifact.rule)
        why = "".join(f"\n  {count:,} because {rules.explained(r)}" for r, count in counts.items())
        read = f"read as {file.format or 'quoted sentences'}: {found}{why}"
        return (read if found else f"not read: {file.skipped}") + flaws
    if not os.path.lexists(full_path):
        return "not read: there is no such file, and no artifact has that id"
    if full_path.is_dir() and not full_path.is_symlink():
        return "not read: it is a folder; name a file in it"
    assignment = snapshot.contents.discovery.assign(path)
    cause = assignment if isinstance(assignment, str) else "it is a symbolic link or a special file"
    return f"not read: {cause}"


def explain_artifact(snapshot: Snapshot, artifact: Artifact) -> str:
    file = snapshot.catalog.files[artifact.path]
    whole = file.artifacts[0]
    if artifact.rule or artifact.kind is whole.kind:
        why = rules.explained(artifact.rule or whole.rule)
    else:
        why = "a test framework declares it"
    inactive = snapshot.contents.declared.why_inactive(artifact)
    said = f"{artifact.kind} at {artifact.location}, because {why}"
    return f"{said}; it does not count, because {inactive}" if inactive else said


def gaps(snapshot: Snapshot) -> Iterator[str]:
    """What any result lacks, because it could not be read."""
    for path, cause in snapshot.damaged_decisions.items():
        yield f"{path}: this decision was left out: {cause}."
    for file in snapshot.catalog.annotated:
        for problem in (p for p in file.problems if p.code == "unreadable"):
            yield f"{file.path}:{problem.span.line + 1}: {problem.message}"
    if unread := sum(fault.rule == "unread" for fault in omissions.in_workspace(snapshot)):
        places = prose.counted(unread, "place")
        yield f"Something was not read in {places}. `reqlens check` says what, and why."
    yield from caveats(snapshot)
    yield from (fault.message for fault in demands.doubts_about_results(snapshot))
    for folder in sub_projects(snapshot):
        yield f"{folder} has settings or decisions of its own, which count only in that folder."


def caveats(snapshot: Snapshot) -> Iterator[str]:
    if snapshot.history_doubt:
        yield (
            "Links that nobody has reviewed were not checked for reworded requirements: "
            f"{snapshot.history_doubt}."
        )
    if message := nothing_found(snapshot):
        yield message


def sub_projects(snapshot: Snapshot) -> list[str]:
    """The outermost folders that are workspaces of their own, and of which files were read."""
    folders = sorted(snapshot.contents.discovery.projects)
    outermost = (f for f in folders if not any(f.startswith(f"{other}/") for other in folders))
    files = snapshot.catalog.files.values()
    return [
        f
        for f in outermost
        if any(file.artifacts and file.path.startswith(f"{f}/") for file in files)
    ]


def why_decisions_are_ignored(snapshot: Snapshot) -> str:
    discovery = snapshot.contents.discovery
    if not (discovery.git and os.path.isdir(snapshot.contents.root / FOLDER)):
        return ""
    rule_file = discovery.ignoring(f"{FOLDER}/new.json")
    return (
        rule_file
        and f"{rule_file} makes git ignore {FOLDER}, so decisions will not reach the team."
    )


def nothing_found(snapshot: Snapshot) -> str:
    """What was looked for and where, if the workspace has no items."""
    if snapshot.catalog.names.items:
        return ""
    start = f"No requirements, use cases or work items were found in {snapshot.contents.root}."
    if groups := snapshot.config.artifacts:
        patterns = ", ".join(pattern for group in groups for pattern in group.include)
        return f"{start} {FILE_NAME} limits the search to {patterns}."
    return (
        f"{start} reqlens looked outside ignored, hidden, test and template folders for Markdown "
        "with ids (## REQ-1: Title) or front matter, text files in folders such as requirements/, "
        "use-cases/ and issues/, and Doorstop, StrictDoc, Sphinx-Needs, OpenFastTrace, tracey, "
        "TRLC, AsciiDoc, Word, ReqIF, CSV and xlsx files. "
        f"`reqlens list --why FILE` explains a file; {FILE_NAME} can name it."
    )
