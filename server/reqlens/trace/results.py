"""What became of each test, by the JUnit files."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from reqlens.git import commands, objects
from reqlens.git.objects import Blob
from reqlens.model import Artifact, Kind, Shape
from reqlens.sources.junit import Case, Outcome
from reqlens.trace.contents import Contents
from reqlens.trace.matrix import Matrix
from reqlens.trace.result_files import ResultFile

if TYPE_CHECKING:
    from reqlens.trace.cases.matching import Match


class Results:
    """Never changes. Given its predecessor, it matches again only if a test file has changed."""

    def __init__(
        self, files: Sequence[ResultFile], contents: Contents, previous: Results | None = None
    ) -> None:
        self.files, self._contents = files, contents
        self._tests = contents.catalog.of_kind(Kind.TEST)
        is_same_run = previous is not None and previous.files == files
        self._tested_tree: _TestedTree = (
            previous._tested_tree if previous and is_same_run else _TestedTree(files, contents)
        )
        self.matches: list[tuple[str, Match]]
        """Each with the path of its results."""
        if previous and is_same_run and previous._tests == self._tests:
            self.matches = previous.matches
        else:
            from reqlens.trace.cases import matching  # most workspaces never need it

            paths = (file.path for file in files for _ in file.cases)
            found = matching.match(
                [case for file in files for case in file.cases], contents.catalog
            )
            self.matches = list(zip(paths, found, strict=True))
        self._by_path: dict[str, list[tuple[Artifact, Case]]] = {}
        for _, match in self.matches:
            if match.test:
                self._by_path.setdefault(match.test.path, []).append((match.test, match.case))

    def cases_of(self, test: Artifact, matrix: Matrix) -> list[Case]:
        """Also those of the tests inside it, and any failure of the class or file around it.

        A test specification has the cases of the tests that are linked to it.
        """
        own = [
            case
            for other, case in self._by_path.get(test.path, ())
            if test.encloses(other) or (case.outcome is Outcome.FAILED and other.encloses(test))
        ]
        for link in matrix.of(test) if test.shape is Shape.ITEM else ():
            partner = link.partner(test)
            if link.is_trace and partner.kind is Kind.TEST and partner.shape is not Shape.ITEM:
                own += self.cases_of(partner, matrix)
        return own

    def outcome_of(self, test: Artifact, matrix: Matrix) -> Outcome:
        return outcome(self.cases_of(test, matrix))

    def predates(self, path: str) -> bool:
        """Whether the file has changed since the oldest of the runs."""
        root, tree = self._contents.root, self._tested_tree
        blob, file = tree.blobs.get(path), self._contents.catalog.files[path]
        with suppress(OSError):
            is_newer = (not blob or blob.name != file.blob) and (
                os.path.getmtime(root / path) > tree.time
            )
            return is_newer and not (blob and objects.is_unchanged(root / path, blob))
        return False

    @cached_property
    def newer_files(self) -> list[str]:
        code = self._contents.catalog.code.files if self.files else ()
        return [file.path for file in code if file.artifacts and self.predates(file.path)]


class _TestedTree:
    """The last commit before the run. A later checkout of that commit changes no code."""

    def __init__(self, files: Sequence[ResultFile], contents: Contents) -> None:
        self.time = min((file.time for file in files if not file.flaw), default=float("inf"))
        self.blobs: dict[str, Blob] = {}
        if contents.discovery.git and self.time != float("inf"):
            before = f"--before=@{self.time:.0f} +0000"
            commit = commands.ask_line(contents.root, "rev-list", "-1", before, "HEAD")
            self.blobs = (commit and objects.tree(contents.root, commit)) or {}


def outcome(some: Iterable[Case]) -> Outcome:
    found = {case.outcome for case in some}
    if Outcome.FAILED in found:
        return Outcome.FAILED
    return Outcome.PASSED if Outcome.PASSED in found else Outcome.NOT_RUN
