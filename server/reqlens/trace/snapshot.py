from collections.abc import Sequence
from dataclasses import dataclass, field

from reqlens.config import Config
from reqlens.index.catalog import Catalog
from reqlens.model import Role
from reqlens.sources.junit import Outcome
from reqlens.trace.contents import Contents
from reqlens.trace.link import Link, Pair
from reqlens.trace.matrix import Matrix
from reqlens.trace.results import Results


@dataclass(frozen=True)
class Snapshot:
    """The files and the decisions at one moment. Never changes, so any thread may read it."""

    contents: Contents
    matrix: Matrix
    damaged_decisions: dict[str, str]
    history_doubt: str = ""
    """Why links that nobody has reviewed could not be compared with git."""
    results: Results | None = None
    """None unless the configuration or the command line asks for test results."""
    proposed: dict[Pair, Link] = field(default_factory=dict)
    """The undecided, stale and disputed links on which an agent has given a verdict."""
    damaged_proposals: Sequence[str] = ()

    def outcome_of(self, link: Link) -> Outcome | None:
        """Of the test at its lower end. None without results, and for any other link."""
        if self.results and Role.VERIFIES in link.roles:
            return self.results.outcome_of(link.target, self.matrix)
        return None

    @property
    def catalog(self) -> Catalog:
        return self.contents.catalog

    @property
    def config(self) -> Config:
        return self.contents.config
