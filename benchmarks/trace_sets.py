"""Opens public trace sets.

A set is a folder with `sources/`, `targets/` and a `links.csv` whose columns `source` and `target`
hold paths. Sets whose names start alike (`etour`, `etour-du`) come from one project.
"""

import csv
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import click
import numpy as np
from scipy.sparse import csr_array

from reqlens.evaluation.links import Trial
from reqlens.links.corpus import Corpus
from reqlens.links.inputs import Inputs
from reqlens.numeric.vectors import Flags
from reqlens.service.workspace import Workspace
from reqlens.trace.contents import Contents
from reqlens.trace.link import Pair
from reqlens.trace.snapshot import Snapshot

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

    @cached_property
    def corpus(self) -> Corpus:
        return Corpus(self.snapshot.contents.directions[0], self.snapshot.catalog)

    @cached_property
    def truth_table(self) -> Flags:
        """Documents by sources."""
        corpus = self.corpus
        table = np.zeros((len(corpus.documents), len(corpus.sources)), bool)
        for source, target in self.truth:
            table[corpus.document_numbers[target], corpus.source_numbers[source]] = True
        return table

    def inputs(self, known: Flags | None = None) -> Inputs:
        """`known` is the part of the truth table that stands for markers."""
        marks = self.truth_table.shape if known is None else known
        return Inputs(self.corpus, csr_array(marks, dtype=np.float32))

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


def load_all(folder: Path, names: Sequence[str] = ()) -> list[TraceSet]:
    """Those of the named sets that are there. Without names, all that are."""
    present = sorted(path.parent.name for path in folder.glob("*/links.csv"))
    if missing := [name for name in names if name not in present]:
        click.echo(f"Left out, as not in {folder}: {', '.join(missing)}", err=True)
    if not (found := [load(folder / name) for name in names or present if name in present]):
        raise click.UsageError(f"No set to use in {folder}. trace_sets.py describes the layout.")
    return found
