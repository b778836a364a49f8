"""What a report says, whatever its format."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from reqlens.config import FILE_NAME
from reqlens.decisions.store import FOLDER
from reqlens.git import commands, objects
from reqlens.model import Artifact, Kind, Role
from reqlens.sources import attributes, ids, junit
from reqlens.sources.junit import Outcome
from reqlens.trace import backward, coverage
from reqlens.trace.coverage import Status
from reqlens.trace.fault import Fault
from reqlens.trace.link import Link, State
from reqlens.trace.release import Release
from reqlens.trace.revisions import differing_files
from reqlens.trace.snapshot import Snapshot

_MOST_ATTRIBUTES = 20


@dataclass(frozen=True)
class Row:
    requirement: Artifact
    implemented: Status
    tested: Status
    reservations: tuple[str, str]
    """For each of the two, what weakens it: only whole files or fixtures, or tests not run."""
    level: str
    component: str
    attributes: dict[str, str]

    @property
    def statuses(self) -> list[str]:
        pairs = zip((self.implemented, self.tested), self.reservations, strict=True)
        return [f"{status} ({why})" if why else status.value for status, why in pairs]


@dataclass(frozen=True)
class Group:
    level: str
    component: str
    """Empty for the whole level."""
    rows: Sequence[Row]

    @property
    def implemented(self) -> tuple[int, int]:
        return coverage.tally(row.implemented for row in self.rows)

    @property
    def tested(self) -> tuple[int, int]:
        return coverage.tally(row.tested for row in self.rows)


@dataclass(frozen=True)
class Report:
    snapshot: Snapshot
    faults: Sequence[Fault]
    """Those that fail the gate."""
    warnings: Sequence[Fault]
    excused: int
    notes: Sequence[str]
    """What the report lacks, or could not check."""
    suggestions: Sequence[Link] = ()
    release: Release | None = None

    @property
    def project(self) -> str:
        return self.snapshot.contents.root.name

    @cached_property
    def rows(self) -> list[Row]:
        levels = self.snapshot.contents.levels
        found = []
        for each in sorted(
            coverage.coverage(self.snapshot), key=lambda x: place(x.requirement)[:2]
        ):
            item, statuses = each.requirement, (each.implemented, each.tested)
            links = [x for x in self.snapshot.matrix.of(item) if x.source.id == item.id]
            reservations = (
                self._reservation(links, Role.IMPLEMENTS) * (each.implemented is Status.YES),
                self._reservation(links, Role.VERIFIES) * (each.tested is Status.YES),
            )
            level, stated = levels.of(item), attributes.of(item)
            component = stated.pop("component", "") or levels.component_of(item)
            found.append(
                Row(item, *statuses, reservations, level.name if level else "", component, stated)
            )
        return found

    @cached_property
    def attributes(self) -> list[str]:
        """The names of those that get a column, the commonest first."""
        counts = Counter(name for row in self.rows for name in row.attributes)
        return [name for name, _ in counts.most_common(_MOST_ATTRIBUTES)]

    @property
    def whole(self) -> Group:
        return Group("", "", self.rows)

    @cached_property
    def groups(self) -> list[Group]:
        """Each level from the top down, followed by its components if it has several."""
        found = []
        for level in self.snapshot.contents.levels:
            rows = [row for row in self.rows if row.level == level.name]
            in_order = sorted(rows, key=lambda row: row.component)
            parts = [
                Group(level.name, name, list(some))
                for name, some in groupby(in_order, lambda row: row.component)
            ]
            found += [Group(level.name, "", rows)] * bool(rows) + parts * (len(parts) > 1)
        return found

    @cached_property
    def links(self) -> list[Link]:
        """Declared, accepted and disputed ones, in the order of their sources."""
        links = (link for link in self.snapshot.matrix if link.state is not State.REJECTED)
        return sorted(links, key=lambda link: (*place(link.source), *place(link.target)))

    @cached_property
    def units(self) -> list[backward.Unit]:
        return backward.units(self.snapshot)

    @cached_property
    def left_out(self) -> list[tuple[Artifact, str]]:
        """The items that need no coverage, and why."""
        return coverage.left_out(self.snapshot)

    @property
    def external(self) -> list[tuple[str, Artifact, str]]:
        """Each id that is kept elsewhere, with what cites it and where."""
        found = self.snapshot.contents.declared.external
        rows = (
            (x.citation.name, x.owner, f"{x.owner.path}:{x.citation.span.line + 1}") for x in found
        )
        return sorted(rows, key=lambda row: (ids.natural_order(row[0]), *place(row[1])))

    @property
    def meaning_of_tested(self) -> str:
        if not (results := self.snapshot.results):
            return "No test results were read, so “tested” means only that a test is linked."
        outcomes = Counter(match.case.outcome for _, match in results.matches)
        counts = ", ".join(f"{count:,} {name}" for name, count in sorted(outcomes.items()))
        unmatched = sum(not match.test for _, match in results.matches)
        return (
            "“Tested” means that a linked test passed and none failed. "
            f"Cases: {counts or 'none'}; {unmatched:,} matched no test."
        )

    def tallies(self) -> dict[str, tuple[int, int]]:
        """How many are covered or traced, and how many should be."""
        return {
            "implemented": self.whole.implemented,
            "tested": self.whole.tested,
            "code traced": backward.tally(self.units, Kind.CODE),
            "tests traced": backward.tally(self.units, Kind.TEST),
        }

    @cached_property
    def commit(self) -> str:
        """Ends in `+changes` if the files or decisions differ from it."""
        root = self.snapshot.contents.root
        if not (commit := commands.commit_of(root, "HEAD")):
            return "no commit"
        blobs = objects.tree(root, commit) or {}
        on_disk = {
            file.relative_to(root).as_posix()
            for file in (*root.glob(f"{FOLDER}/*.json"), *root.glob(FILE_NAME))
        }
        committed = {
            path
            for path in blobs
            if path == FILE_NAME or (path.startswith(f"{FOLDER}/") and path.endswith(".json"))
        }
        is_same = on_disk == committed and all(
            objects.is_unchanged(root / path, blobs[path]) for path in committed
        )
        is_same = is_same and not any(differing_files(self.snapshot, blobs))
        return commit if is_same else f"{commit}+changes"

    def _reservation(self, links: Iterable[Link], role: Role) -> str:
        own = [link for link in links if link.is_trace and role in link.roles]
        counted = (x for x in own if self.snapshot.outcome_of(x) is not Outcome.NOT_RUN)
        found = {link.reservation for link in counted if not link.is_partial}
        remarks = sorted(found) if all(found) else []
        if role is Role.VERIFIES and (results := self.snapshot.results):
            runs = [results.cases_of(link.target, self.snapshot.matrix) for link in own]
            is_whole = all(
                run and all(c.outcome is junit.Outcome.PASSED for c in run) for run in runs
            )
            remarks += [] if is_whole else ["some not run"]
        return ", ".join(remarks)


def percentage(covered: int, wanted: int) -> int:
    """Rounded down, so that only all is 100."""
    return 100 * covered // max(wanted, 1)


def place(artifact: Artifact) -> tuple[str, int, str]:
    return artifact.path, artifact.line, artifact.id
