"""What became of the requirements, and of their coverage, since a commit."""

from dataclasses import dataclass, replace

from reqlens.model import Artifact
from reqlens.trace import revisions, wording
from reqlens.trace.coverage import Covered, coverage
from reqlens.trace.snapshot import Snapshot


@dataclass(frozen=True)
class Development:
    what: str
    """One of added, changed, removed, and `coverage` where only that has changed."""
    before: Covered | None
    after: Covered | None
    words: list[wording.Piece]
    remark: str = ""

    @property
    def requirement(self) -> Artifact:
        row = self.after or self.before
        assert row
        return row.requirement


@dataclass(frozen=True)
class Release:
    name: str
    commit: str
    before: list[Covered]
    developments: list[Development]


def since(snapshot: Snapshot, name: str) -> Release:
    """Test results are left aside on both sides, since the commit has none."""
    commit = revisions.commit_named(snapshot, name)
    then = revisions.snapshot_at(revisions.revision(snapshot, commit), snapshot)
    before, after = coverage(then), coverage(replace(snapshot, results=None))
    old = {row.requirement.id: row for row in before}
    pairs = [(old.pop(row.requirement.id, None), row) for row in after]
    renumbered = {row.requirement.fingerprint: row for row in old.values()}
    developments = []
    for earlier, row in pairs:
        item = row.requirement
        if not earlier and (earlier := renumbered.pop(item.fingerprint, None)):
            del old[earlier.requirement.id]
        was = earlier.requirement if earlier else then.catalog.documents.latent_clauses.get(item.id)
        developments.append(_development(was, item, earlier, row))
    for id_, row in old.items():
        if part := snapshot.catalog.documents.latent_clauses.get(id_):
            developments.append(_development(row.requirement, part, row, None))
            continue
        left = snapshot.catalog.names.by_id.get(id_)
        why = snapshot.contents.declared.why_inactive(left) if left else ""
        words = wording.differences(wording.statement(row.requirement), "")
        developments.append(Development("removed", row, None, words, why))
    return Release(name, commit, before, [found for found in developments if found])


def _development(
    old: Artifact | None, new: Artifact, before: Covered | None, after: Covered | None
) -> Development | None:
    """A numbered part has a row of its own only while one of its item's parts is cited."""
    if not old:
        return Development("added", None, after, wording.differences("", wording.statement(new)))
    remarks = [
        f"its {name} was {was or 'none'}"
        for name in ("id", "revision", "status")
        if (was := getattr(old, name)) != getattr(new, name)
    ]
    if remarks or old.fingerprint != new.fingerprint:
        words = wording.differences(wording.statement(old), wording.statement(new))
        return Development("changed", before, after, words, "; ".join(remarks))
    if not (before and after):
        how = "on its own" if after else "only as a part of its item"
        return Development("coverage", before, after, [], f"it now counts {how}")
    is_same = (before.implemented, before.tested) == (after.implemented, after.tested)
    return None if is_same else Development("coverage", before, after, [])
