"""What a change touches, following declared and accepted links."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

from reqlens.errors import ReqlensError
from reqlens.git import branches, commands
from reqlens.index.catalog import Catalog
from reqlens.model import SPECIFYING, Artifact, Kind, Role, Shape, SourceFile, UnitKind
from reqlens.sources import places
from reqlens.trace import backward, revisions
from reqlens.trace.snapshot import Snapshot


@dataclass(frozen=True)
class Change:
    artifact: Artifact
    what: str
    """One of added, changed and removed."""


@dataclass(frozen=True)
class Touched:
    artifact: Artifact
    chain: tuple[Artifact, ...]
    """From the artifact that changed, up to the one that links to this one."""


@dataclass(frozen=True)
class Impact:
    base: str
    changes: list[Change]
    touched: list[Touched]
    tests: list[Touched]
    """The test cases to run: those that have changed, and those that the change touches."""
    untraced: list[Artifact]
    """The changed functions and tests that trace to nothing."""


def impact(snapshot: Snapshot, revision: str) -> Impact:
    """Compares the files on disk with the point at which HEAD left the revision."""
    commit = revisions.commit_named(snapshot, re.sub(r"\.{2,3}(?:HEAD)?$", "", revision))
    if not (base := commands.ask_line(snapshot.contents.root, "merge-base", commit, "HEAD")):
        raise ReqlensError(
            f"git cannot tell where this branch left {revision}. {branches.FETCH_MORE}."
        )
    differing = revisions.revision(snapshot, base).differing
    old_files = [file for file in differing.values() if file]
    new = [artifact for path in differing for artifact in snapshot.catalog.in_file(path)]
    names = {(artifact.path, artifact.name) for artifact in new}
    old = [artifact for file in old_files for artifact in file.artifacts]
    old += [part for file in old_files for part in file.clauses if (part.path, part.name) in names]
    changes = _compare(old, new)
    touched = _follow(snapshot, changes, _former_links(snapshot, old_files))
    changes = _innermost(changes)
    present = [change.artifact for change in changes if change.what != "removed"]
    tests = _test_cases(snapshot, [*(Touched(artifact, ()) for artifact in present), *touched])
    return Impact(base, changes, touched, tests, _untraced(snapshot, present))


def _test_cases(snapshot: Snapshot, reached: list[Touched]) -> list[Touched]:
    found: dict[str, Touched] = {}
    for each in (each for each in reached if each.artifact.kind is Kind.TEST):
        for case in _cases_for(each.artifact, snapshot.catalog):
            chain = each.chain if case is each.artifact else (*each.chain, each.artifact)
            found.setdefault(case.id, Touched(case, chain))
    return sorted(found.values(), key=lambda t: (t.artifact.path, t.artifact.line))


def _cases_for(test: Artifact, catalog: Catalog) -> list[Artifact]:
    """Those inside a class; else those of its file; else those of the nearest folder with any."""
    own = catalog.in_file(test.path)
    is_unsplit = len(own) == 1 and test.unit_kind is not UnitKind.RECORD
    if test.shape is Shape.ITEM or test.unit_kind is UnitKind.TEST_CASE or is_unsplit:
        return [test]
    found = [a for a in own if a.unit_kind is UnitKind.TEST_CASE]
    found, folder = [a for a in found if test.encloses(a)] or found, test.path
    while folder and not found:
        folder = places.folder_of(folder)
        tests = catalog.code.of_kind(Kind.TEST).items()
        near = (
            a for path, some in tests if not folder or path.startswith(f"{folder}/") for a in some
        )
        found = [a for a in near if a.unit_kind is UnitKind.TEST_CASE]
    return found


def _untraced(snapshot: Snapshot, changed: list[Artifact]) -> list[Artifact]:
    """A link that the change has made stale still says what the code is for."""
    ids, files = {artifact.id for artifact in changed}, snapshot.catalog.files
    paths = dict.fromkeys(a.path for a in changed if a.shape is not Shape.ITEM)
    units = (unit for path in paths for unit in backward.units_in(files[path], snapshot))
    return [u.artifact for u in units if u.artifact.id in ids and u.traced is backward.Traced.NO]


def _compare(old: list[Artifact], new: list[Artifact]) -> list[Change]:
    """What was only moved, renamed or reformatted has not changed."""
    before = {(artifact.path, artifact.name): artifact for artifact in old}
    after = {(artifact.path, artifact.name): artifact for artifact in new}
    left = {a.id: a for key, a in before.items() if key not in after}
    left_content = {(a.shape, a.fingerprint): a for a in left.values()}
    changes = []
    for key, artifact in after.items():
        same_content = left_content.get((artifact.shape, artifact.fingerprint))
        earlier = before.get(key) or left.get(artifact.id) or same_content
        left.pop(earlier.id if earlier and key not in before else "", None)
        if not earlier:
            changes.append(Change(artifact, "added"))
        elif (earlier.fingerprint, earlier.revision) != (artifact.fingerprint, artifact.revision):
            changes.append(Change(artifact, "changed"))
    return changes + [Change(artifact, "removed") for artifact in left.values()]


def _innermost(changes: list[Change]) -> list[Change]:
    """A changed function also changes its class and its file, which says nothing more."""
    with_units = {c.artifact.path for c in changes if c.artifact.shape is not Shape.FILE}
    outer = {
        (c.artifact.path, c.artifact.name.partition("(")[0].rpartition(".")[0]) for c in changes
    }
    return [
        change
        for change, a in ((change, change.artifact) for change in changes)
        if not (a.shape is Shape.FILE and a.path in with_units)
        and not (a.shape is Shape.CLASS and (a.path, a.name) in outer)
    ]


def _former_links(snapshot: Snapshot, old_files: list[SourceFile]) -> dict[str, list[Artifact]]:
    """By id, what an artifact was linked to before it or its marker went."""
    declared, found = snapshot.contents.declared, dict[str, list[Artifact]]()
    for file in old_files:
        for declaration in declared.resolve(file).declarations:
            found.setdefault(declaration.owner.id, []).append(declaration.cited)
    for placed in snapshot.matrix.dangling:
        decision = placed.ruling.decision
        for gone, left in ((decision.source, placed.target), (decision.target, placed.source)):
            if gone and left:
                found.setdefault(gone.id, []).append(left)
    for resolution in declared.by_path.values():
        for broken in resolution.unresolved:
            found.setdefault(broken.citation.name, []).append(broken.owner)
    return found


def _follow(
    snapshot: Snapshot, changes: list[Change], former: dict[str, list[Artifact]]
) -> list[Touched]:
    """Up to all that the change serves, and down to all that serves it.

    Changed code also touches its requirements' other code and tests. Beyond that, turning round
    would spread every change over the whole project.
    """

    def steps(artifact: Artifact, way: str, is_first: bool) -> Iterator[tuple[Artifact, str]]:
        for link in snapshot.matrix.of(artifact):
            if not link.is_linked or link.roles == {Role.RELATES}:
                continue
            if link.target.id == artifact.id:
                if way != "down":
                    yield link.source, "up" if artifact.kind in SPECIFYING else "around"
            elif way in ("both", "down") or (
                way == "around" and link.target.kind not in SPECIFYING
            ):
                yield link.target, "down"
        for partner in former.get(artifact.id, ()) if is_first else ():
            is_lower = artifact.kind in SPECIFYING and partner.kind not in SPECIFYING
            yield partner, "down" if is_lower else "up" if artifact.kind in SPECIFYING else "around"

    changed = {change.artifact.id for change in changes}
    waiting = deque((Touched(change.artifact, ()), "both") for change in changes)
    seen: set[tuple[str, str]] = set()
    touched: dict[str, Touched] = {}
    while waiting:
        here, way = waiting.popleft()
        for partner, onwards in steps(here.artifact, way, not here.chain):
            if (partner.id, onwards) not in seen and partner.id not in changed:
                seen.add((partner.id, onwards))
                reached = Touched(partner, (*here.chain, here.artifact))
                touched.setdefault(partner.id, reached)
                waiting.append((reached, onwards))
    return sorted(touched.values(), key=lambda t: (t.artifact.path, t.artifact.line))
