"""Opens public trace sets.

A set is a folder with `sources/`, `targets/` and a `links.csv` whose columns `source` and `target`
hold paths. Sets whose names start alike (`etour`, `etour-du`) come from one project.
"""

import csv
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from reqlens.evaluation.links import Trial
from reqlens.trace.link import Pair
from reqlens.trace.snapshot import Contents, Snapshot
from reqlens.workspace import Workspace

CONFIGURATION = """
[[artifacts]]
name = "sources"
kind = "requirement"
include = ["sources/**"]
unit = "file"

[[artifacts]]
name = "targets"
kind = "{kind}"
include = ["targets/**"]
unit = "file"

[[trace]]
source = "sources"
target = "targets"
"""


@dataclass(frozen=True)
class TraceSet:
    name: str
    snapshot: Snapshot
    truth: set[Pair]
    """Source id and target id."""

    @property
    def project(self) -> str:
        return self.name.partition("-")[0]

    def trial(self, contents: Contents | None = None) -> Trial:
        by_id = {artifact.id: artifact for artifact in self.snapshot.catalog}
        links = [(by_id[source], by_id[target]) for source, target in self.truth]
        return Trial(contents or self.snapshot.contents, links)


def load(folder: Path) -> TraceSet:
    is_prose = all(p.suffix == ".txt" for p in (folder / "targets").rglob("*") if p.is_file())
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        for side in ("sources", "targets"):
            shutil.copytree(folder / side, root / side)
        kind = "requirement" if is_prose else "code"
        (root / "reqlens.toml").write_text(CONFIGURATION.format(kind=kind))
        snapshot = Workspace(root).snapshot
    id_of = {artifact.path: artifact.id for artifact in snapshot.catalog}
    with (folder / "links.csv").open(encoding="utf-8") as stream:
        truth = {(id_of[row["source"]], id_of[row["target"]]) for row in csv.DictReader(stream)}
    return TraceSet(folder.name, snapshot, truth)


def load_all(folder: Path, names: tuple[str, ...] = ()) -> list[TraceSet]:
    found = [folder / name for name in names] or sorted(folder.iterdir())
    return [load(path) for path in found if (path / "links.csv").exists()]
