"""What a report says, whatever its format."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from reqlens import git
from reqlens.config import FILE_NAME
from reqlens.decisions.store import FOLDER
from reqlens.model import Artifact
from reqlens.trace.coverage import Covered, coverage, percent
from reqlens.trace.faults import Fault, faults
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

    @property
    def project(self) -> str:
        return self.snapshot.contents.root.name

    def shares(self) -> dict[str, tuple[int, float]]:
        """How many requirements are implemented and tested, and what percentage."""
        columns = {
            "implemented": [row.implemented for row in self.coverage],
            "tested": [row.tested for row in self.coverage],
        }
        return {
            name: (sum(status.is_covered for status in statuses), percent(statuses))
            for name, statuses in columns.items()
        }

    def matrix_rows(self) -> Iterator[list[str]]:
        """One for each link, and one for each requirement that has none."""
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


def build(snapshot: Snapshot, suggestions: Sequence[Link] = ()) -> Report:
    links = [link for link in snapshot.matrix if link.state is not State.REJECTED]
    links.sort(key=lambda link: (*place(link.source), *place(link.target)))
    return Report(
        snapshot, _stamp(snapshot), coverage(snapshot), links, suggestions, faults(snapshot)
    )


def place(artifact: Artifact) -> tuple[str, int, str]:
    return artifact.path, artifact.line, artifact.id


def role_of(link: Link) -> str:
    return ", ".join(sorted(link.roles))


def _link_cells(link: Link) -> list[str]:
    target = link.target
    about = [role_of(link), link.state.value, "yes" if link.stale else "no", link.provenance]
    return [target.id, target.kind.value, target.title, target.location, *about]


def _stamp(snapshot: Snapshot) -> str:
    root = snapshot.contents.root
    if not (commit := git.commit_of(root, "HEAD")):
        return "no commit"
    blobs = git.blobs_at(root, commit)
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
        git.is_unchanged(root / path, blobs[path]) for path in committed
    )
    return commit if is_same and not differing_files(snapshot, blobs) else f"{commit}+changes"
