"""The tools. Their docstrings and descriptions are what the agent reads."""

import os
import shlex
from pathlib import Path
from typing import Annotated, Literal

from mcp.server.mcpserver import Context
from pydantic import Field

from reqlens.agent import answers
from reqlens.errors import ReqlensError
from reqlens.index import lookup
from reqlens.model import Artifact, SourceFile
from reqlens.report import runners
from reqlens.service import (
    deciding,
    discovery,
    gate,
    proposing,
    queries,
    reporting,
    sheets,
    tagging,
)
from reqlens.service.polled import PolledWorkspace
from reqlens.service.view import View
from reqlens.trace import impact
from reqlens.trace.snapshot import Snapshot

Page = Annotated[int, Field(ge=1, le=1000, description="The answer says if there is another.")]
Name = Annotated[str, Field(description="An id as the tools print it, or FILE::NAME or FILE:LINE.")]
Runner = Literal["", "pytest", "gtest", "jest", "vitest", "go", "maven", "nextest"]

_ROWS = 8
_TAGS = 5
_ALL_OFFERED = "No requirement is left. Another call starts again with those that have no proposal."


class Tools:
    def __init__(self, workspace: PolledWorkspace) -> None:
        self._workspace = workspace
        self._offered: set[str] = set()
        """The requirements that `candidates` has shown, so that it moves on."""
        self._shown: dict[str, str] = {}
        """By id, the version that the agent was last shown."""

    def status(self) -> str:
        """Coverage of the requirements, the faults that fail CI, and what to do next."""
        return answers.status(reporting.report(self._workspace.current().snapshot))

    def context(
        self,
        path: Annotated[str, Field(description="Absolute, or from the workspace's root.")],
        line: Annotated[
            int, Field(ge=0, description="From 1. Leave it out for the whole file.")
        ] = 0,
        page: Page = 1,
    ) -> str:
        """The requirements that govern some code, with their text. Call it before you edit.

        Linked ones are evidence; likely ones are only guesses. On a requirement, it lists the
        code and tests.
        """
        view = self._learned()
        path = self._relative(path)
        file = view.snapshot.catalog.files.get(path)
        if not (file and file.artifacts):
            raise ReqlensError(f"{path} was {discovery.explain(view.snapshot, path)}.")
        if line and not (here := file.artifact_at(line - 1)):
            last = max(artifact.last_line for artifact in file.artifacts) + 1
            raise ReqlensError(f"Nothing is at line {line}. What {path} holds ends at line {last}.")
        found = _governing(file, here, line - 1) if line and here else file.artifacts
        return answers.paged(answers.context(view, found), page)

    def candidates(
        self,
        id: Annotated[str, Field(description="A requirement. Leave it out for the next.")] = "",
        scope: Annotated[
            str, Field(description="Take the next from this file, folder or item.")
        ] = "",
        search: Annotated[
            str,
            Field(description="List the units that have this in their name, path or code instead."),
        ] = "",
        page: Page = 1,
    ) -> str:
        """A requirement, and the code of its likeliest functions and tests, for you to judge.

        Without an id, each call gives the next requirement that lacks code or a test and has no
        proposal. Record what you find with `propose`.
        """
        if not id and (search or page > 1):
            raise ReqlensError("`search` and `page` need the requirement's `id`.")
        view = self._learned()
        done = self._offered | {link.source.id for link in view.proposed}
        scope = (
            self._relative(scope) if scope and (self._workspace.root / scope).exists() else scope
        )
        request = sheets.Request(
            id, scope, done, search=search, searches_code=True, rows=_ROWS * page + 1
        )
        sheet = sheets.sheet(view, request)
        if not sheet.requirement:
            self._offered.clear()
            return discovery.nothing_found(view.snapshot) or _ALL_OFFERED
        self._offered.add(sheet.requirement.id)
        units = (row.link.target for row in (*sheet.code, *sheet.tests, *sheet.found))
        self._shown |= deciding.versions_of([sheet.requirement, *units])
        return answers.candidates(sheet, search, slice(_ROWS * (page - 1), _ROWS * page), page)

    def read(
        self,
        id: Name,
        line: Annotated[int, Field(ge=0, description="Start at this line of the file.")] = 0,
        page: Page = 1,
    ) -> str:
        """The whole text of a function, test, file or requirement, with its links."""
        snapshot = self._workspace.current().snapshot
        found = self._find(snapshot, id)
        if line > (last := found.last_line + 1):
            raise ReqlensError(f"{found.id} ends at line {last}.")
        self._shown[found.id] = found.version
        return answers.paged(answers.whole(snapshot, found, line), page)

    def propose(
        self,
        source: Annotated[str, Field(description="The requirement's id.")],
        target: Annotated[
            str | list[str], Field(description="A unit's id, or several that share the reason.")
        ],
        linked: Annotated[
            bool, Field(description="True if it implements, verifies or refines it.")
        ],
        reason: Annotated[
            str, Field(description="One sentence, for the person who will check it.")
        ],
        context: Context[None, None],
    ) -> str:
        """Record your verdict on a pair, or on whether a stale link still holds.

        It is no evidence until a person confirms it, and lapses if either end changes, so
        propose after your last edit. Proposing again replaces your verdict.
        """
        workspace, client = self._workspace.current(), context.session.client_params
        name = client.client_info.name if client else ""
        item = self._find(workspace.snapshot, source)
        typed = [target] if isinstance(target, str) else target
        others = [self._find(workspace.snapshot, each) for each in typed]
        for end in (item, *others):
            if self._shown.get(end.id, end.version) != end.version:
                raise ReqlensError(f"{end.id} has changed since you saw it. `read` it first.")
        links = proposing.propose(
            workspace, item, others, linked=linked, reason=reason, client=name
        )
        pairs = "; ".join(f"{link.source.id} → {link.target.id}" for link in links)
        verdict = "for" if linked else "against"
        return f"Proposed {verdict}: {pairs}. A person must confirm it."

    def impact(
        self,
        rev: Annotated[
            str, Field(description="Such as main, to take in the branch's commits.")
        ] = "HEAD",
        runner: Annotated[Runner, Field(description="Also give the tests as its arguments.")] = "",
        page: Page = 1,
    ) -> str:
        """What the uncommitted changes touch. Call it after you edit.

        It lists the stale links, the changed code that traces to nothing, and the tests to run.
        """
        workspace = self._workspace.current()
        snapshot = workspace.snapshot
        found = impact.impact(snapshot, rev)
        view = self._workspace.learned(workspace) if found.untraced else View(snapshot)
        lines = answers.impact(view, found, queries.guesses_for(view, found.untraced))
        if runner and found.tests:
            tests = [test.artifact for test in found.tests]
            selection = runners.arguments(runner, tests, snapshot.catalog)
            lines[:0] = [
                f"Arguments for {runner}: {shlex.join(selection.arguments) or 'none'}",
                *(f"{runner} cannot run {test.id}." for test in selection.left_out),
            ]
        return answers.paged(lines, page)

    def check(self, page: Page = 1) -> str:
        """The faults that fail CI, such as stale links, broken markers and failed tests."""
        return answers.paged(answers.check(gate.check(self._workspace.current().snapshot)), page)

    def tags(
        self,
        path: Annotated[
            str, Field(description="A work item's file or id, or a folder of them.")
        ] = "",
        page: Page = 1,
    ) -> str:
        """The tags that work items probably lack, learned from the project's other items."""
        snapshot = self._workspace.current().snapshot
        items = (
            tagging.items_below(snapshot, self._relative(path))
            if path
            else [item for item in snapshot.catalog.names.work_items if not item.inactive]
        )
        if not (items := items or ([self._find(snapshot, path)] if path else [])):
            raise ReqlensError(f"No work items were found in {self._workspace.root}.")
        shown = items[(page - 1) * answers.LINES : page * answers.LINES]
        found = tagging.Backlog(snapshot, shown).suggestions(_TAGS) if shown else []
        return answers.tags(shown, found, page, len(items))

    def _learned(self) -> View:
        return self._workspace.learned(self._workspace.current())

    def _relative(self, path: str) -> str:
        root = self._workspace.root
        whole = Path(os.path.normpath(root / path.replace("\\", "/")))
        inside = next((p for p in (whole, whole.resolve()) if p.is_relative_to(root)), None)
        return inside.relative_to(root).as_posix().removesuffix(".") if inside else str(whole)

    def _find(self, snapshot: Snapshot, name: str) -> Artifact:
        return lookup.find(snapshot.catalog, self._relative(name) if os.path.isabs(name) else name)


def _governing(file: SourceFile, here: Artifact, line: int) -> list[Artifact]:
    """A constant is part of each unit that names it."""
    users = [a for a in file.artifacts if any(first <= line <= last for first, last in a.constants)]
    return [a for a in file.artifacts if a.encloses(here) or a in users] if users else [here]
