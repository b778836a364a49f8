"""What a report says, whatever its format."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from reqlens.config import FILE_NAME
from reqlens.decisions.store import FOLDER
from reqlens.git import commands, objects
from reqlens.model import Artifact
from reqlens.sources import ids
from reqlens.trace.coverage import Covered, coverage, left_out, tally
from reqlens.trace.fault import Fault
from reqlens.trace.faults import faults
from reqlens.trace.impact import differing_files
from reqlens.trace.link import Link, State
from reqlens.trace.snapshot import Snapshot

MATRIX_HEADER = (
    "source", "source title", "source location", "implemented", "tested", "target", "target kind",
    "target title", "target location", "role", "state", "stale", "evidence", "commit",
)  # fmt: skip


@dataclass(frozen=True)
class Report:
    snapshot: Snapshot
    commit: str
    """Ends in `+changes` if the files or decisions differ from it."""
    coverage: list[Covered]
    links: list[Link]
    """Declared, accepted and disputed ones, in the order of their sources."""
    suggestions: Sequence[Link]
    faults: list[Fault]
    left_out: list[tuple[Artifact, str]]
    """The items that need no coverage, and why."""
    notes: Sequence[str]
    """What the report lacks, or could not check."""

    @property
    def project(self) -> str:
        return self.snapshot.contents.root.name

    @property
    def external(self) -> list[tuple[str, Artifact, str]]:
        """Each id that is kept elsewhere, with what cites it and where."""
        found = self.snapshot.contents.declared.external
        rows = (
            (x.citation.name, x.owner, f"{x.owner.path}:{x.citation.span.line + 1}") for x in found
        )
        return sorted(rows, key=lambda row: (ids.natural_order(row[0]), *place(row[1])))

    def tallies(self) -> dict[str, tuple[int, int]]:
        """How many requirements are implemented and tested, and how many should be."""
        return {
            "implemented": tally(row.implemented for row in self.coverage),
            "tested": tally(row.tested for row in self.coverage),
        }

    def matrix_rows(self) -> Iterator[list[str]]:
        """One for each link, for each requirement that has none, and for each external citation."""
        by_source: dict[str, list[Link]] = {row.requirement.id: [] for row in self.coverage}
        for link in self.links:
            by_source.setdefault(link.source.id, []).append(link)
        covered = {row.requirement.id: row for row in self.coverage}
        for id_, links in by_source.items():
            row = covered.get(id_)
            source = row.requirement if row else links[0].source
            statuses = [row.implemented.value, row.tested.value] if row else ["", ""]
            start = [source.id, source.title, source.location, *statuses]
            for rest in [_link_cells(link) for link in links] or [[""] * 8]:
                yield [*start, *rest, self.commit]
        for name, by, location in self.external:
            cited = [by.id, by.kind.value, by.title, by.location, "", "external", ""]
            yield [name, "", "", "", "", *cited, f"declared at {location}", self.commit]


def build(
    snapshot: Snapshot, suggestions: Sequence[Link] = (), notes: Sequence[str] = ()
) -> Report:
    links = [link for link in snapshot.matrix if link.state is not State.REJECTED]
    links.sort(key=lambda link: (*place(link.source), *place(link.target)))
    return Report(
        snapshot,
        _stamp(snapshot),
        coverage(snapshot),
        links,
        suggestions,
        faults(snapshot),
        left_out(snapshot),
        notes,
    )


def percentage(covered: int, wanted: int) -> int:
    """Rounded down, so that only all is 100."""
    return 100 * covered // max(wanted, 1)


def place(artifact: Artifact) -> tuple[str, int, str]:
    return artifact.path, artifact.line, artifact.id


def role_of(link: Link) -> str:
    return ", ".join(sorted(link.roles))


def state_of(link: Link) -> str:
    return "inactive" if link.inactive else link.state.value


def _link_cells(link: Link) -> list[str]:
    target = link.target
    about = [
        role_of(link),
        state_of(link),
        "yes" if link.stale else "no",
        link.provenance,
    ]
    return [target.id, target.kind.value, target.title, target.location, *about]


def _stamp(snapshot: Snapshot) -> str:
    root = snapshot.contents.root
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
    return commit if is_same and not differing_files(snapshot, blobs) else f"{commit}+changes"
