from dataclasses import dataclass

from reqlens.config import Config
from reqlens.index.catalog import Catalog
from reqlens.trace.contents import Contents
from reqlens.trace.matrix import Matrix


@dataclass(frozen=True)
class Snapshot:
    """The files and the decisions at one moment. Never changes, so any thread may read it."""

    contents: Contents
    matrix: Matrix
    damaged_decisions: dict[str, str]
    history_doubt: str = ""
    """Why links that nobody has reviewed could not be compared with git."""

    @property
    def catalog(self) -> Catalog:
        return self.contents.catalog

    @property
    def config(self) -> Config:
        return self.contents.config
