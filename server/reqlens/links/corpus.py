"""One direction's artifacts as vectors.

A *document* is a whole file of code, or an item. A *target* is what can be suggested: a document's
classes and functions if it was split into any, or else the document itself.
"""

from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np
from scipy.sparse import csr_array

from reqlens.index.catalog import Catalog
from reqlens.model import Artifact, Kind, Shape
from reqlens.numeric import vectors
from reqlens.numeric.vectors import Flags, Floats, Integers, Sparse
from reqlens.sources import clauses, ids, places
from reqlens.text import words
from reqlens.trace.directions import Direction

TF_EXPONENT = 0.6
IDF_EXPONENT = 0.6
_ONE_SIDED_WORD = 0.6
"""The weight of a word that the other side never uses. It can only dilute a match."""


class Side:
    """The sources, or the documents."""

    def __init__(self, artifacts: Sequence[Artifact], counts: Sparse, titles: Sparse) -> None:
        self.artifacts = artifacts
        self.counts = counts
        self.titles = titles
        self.idf = vectors.idf(counts)

    def __len__(self) -> int:
        return len(self.artifacts)

    @cached_property
    def size(self) -> Floats:
        """Each artifact's length, in logs and against the mean."""
        logs = np.log(vectors.row_sums(self.counts) + 5)
        return np.asarray(np.minimum(logs - logs.mean(), 3))

    @cached_property
    def texts(self) -> Sparse:
        """Vectors for comparing artifacts within this side."""
        return vectors.weighted(self.counts, self.idf**IDF_EXPONENT, TF_EXPONENT)

    @cached_property
    def names(self) -> Sparse:
        return vectors.weighted(self.titles, vectors.idf(self.titles) ** IDF_EXPONENT, 0)

    @cached_property
    def places(self) -> Integers:
        """Numbers the folders of files, and the files of items that share one."""
        is_shared = len({artifact.path for artifact in self.artifacts}) < len(self)
        found = [a.path if is_shared else places.folder_of(a.path) for a in self.artifacts]
        return vectors.numbered(found)


class Corpus:
    def __init__(self, direction: Direction, catalog: Catalog, *, is_split: bool = False) -> None:
        """`is_split` is for a few files of a corpus that is."""
        self.catalog, self.refined = catalog, direction.refined
        self._units: dict[int, dict[str, int]] = {}
        self.source_artifacts = sorted(direction.sources, key=lambda a: _reading_order(a.path))
        documents, self.targets, sizes = _split(direction, catalog)
        self.document_artifacts = documents
        self.document_of: Integers = np.repeat(np.arange(len(documents)), sizes)
        """Ascending, so that a document's targets are contiguous."""
        self.is_split = is_split or len(self.targets) != len(documents) or self.targets != documents
        self.is_code = sum(d.shape is not Shape.ITEM for d in documents) * 2 > len(documents)

    @cached_property
    def _counts(self) -> list[Sparse]:
        sides = self.source_artifacts, self.document_artifacts
        return [vectors.counts([artifact.terms for artifact in side]) for side in sides]

    @cached_property
    def vocabulary(self) -> vectors.Vocabulary:
        return vectors.Vocabulary(*self._counts)

    @cached_property
    def sources(self) -> Side:
        return self._side(self.source_artifacts, self._counts[0])

    @cached_property
    def documents(self) -> Side:
        return self._side(self.document_artifacts, self._counts[1])

    def _side(self, artifacts: list[Artifact], counts: Sparse) -> Side:
        titles = self.counted([artifact.title_terms for artifact in artifacts])
        return Side(artifacts, self.vocabulary.narrow(counts), titles)

    @cached_property
    def _two_sided(self) -> Floats:
        is_shared = np.ones(len(self.vocabulary), bool)
        for side in (self.sources, self.documents):
            is_shared &= np.bincount(side.counts.indices, minlength=len(is_shared)) > 0
        weights = np.where(is_shared, 1, _ONE_SIDED_WORD).astype(np.float32)
        weights[0] = 0
        return weights

    @cached_property
    def source_vectors(self) -> Sparse:
        return self.across(self.sources.counts)

    @cached_property
    def is_active(self) -> Flags:
        """For each target, whether a link to it could be evidence."""
        return np.array([not target.inactive for target in self.targets], bool)

    @cached_property
    def kinds(self) -> set[Kind]:
        return {target.kind for target in self.targets}

    def language_of(self, artifact: Artifact) -> str:
        return self.catalog.files[artifact.path].language

    def target_terms(self) -> list[bytes]:
        """A function's include those of the comment on its prototype."""
        described = self.catalog.code.prototypes
        return [
            words.joined(each.terms, described[each.name]) if each.name in described else each.terms
            for each in self.targets
        ]

    def prepare(self) -> object:
        """Computes ahead what takes longest, in the order in which it will be asked for."""
        documents = self.documents
        return self.calls, documents.names, documents.texts, documents.places

    def counted(self, bags: Sequence[bytes]) -> Sparse:
        return self.vocabulary.narrow(vectors.counts(bags))

    def weights(self, idf_exponent: float = IDF_EXPONENT) -> Floats:
        return np.asarray(
            ((self.sources.idf + self.documents.idf) / 2) ** idf_exponent * self._two_sided
        )

    def across(self, counts: Sparse, idf_exponent: float = IDF_EXPONENT) -> Sparse:
        """Vectors for comparing one side with the other."""
        return vectors.weighted(counts, self.weights(idf_exponent), TF_EXPONENT)

    def shared_only(self, counts: Sparse) -> Sparse:
        """Vectors over the words that both sides use."""
        weights = self.weights() * (self._two_sided == 1)
        found = vectors.weighted(counts, weights, TF_EXPONENT).copy()
        found.eliminate_zeros()
        return found

    @cached_property
    def document_vectors(self) -> Sparse:
        return self.across(self.documents.counts)

    @cached_property
    def first_target(self) -> Integers:
        """Where each document's targets start, and at the end where they all stop."""
        return np.searchsorted(self.document_of, np.arange(len(self.document_artifacts) + 1))

    @cached_property
    def source_numbers(self) -> dict[str, int]:
        return {artifact.id: number for number, artifact in enumerate(self.source_artifacts)}

    @cached_property
    def document_numbers(self) -> dict[str, int]:
        return {artifact.id: number for number, artifact in enumerate(self.document_artifacts)}

    def target_number(self, artifact: Artifact) -> int | None:
        """A file that was split goes by its first target."""
        is_whole = artifact.shape in (Shape.ITEM, Shape.FILE)
        document = self.document_numbers.get(artifact.id if is_whole else artifact.path)
        if document is None:
            return None
        if document not in self._units:
            first, end = self.first_target[document : document + 2].tolist()
            units = {unit.id: at for at, unit in enumerate(self.targets[first:end], first)}
            self._units[document] = {self.document_artifacts[document].id: first} | units
        return self._units[document].get(artifact.id)

    def whole_of(self, source: int) -> list[int]:
        """The source of which it is a clause, if there is one."""
        item = self.source_artifacts[source]
        whole = (
            self.source_numbers.get(clauses.whole_of(item.id))
            if item.rule == clauses.RULE
            else None
        )
        return [] if whole is None else [whole]

    def has(self, artifact: Artifact) -> bool:
        return artifact.id in self.source_numbers or self.target_number(artifact) is not None

    def targets_of(self, documents: Integers) -> tuple[Integers, Integers]:
        """All targets of some documents, and for each where its document stands among those."""
        firsts = self.first_target[documents]
        sizes = self.first_target[documents + 1] - firsts
        owners = np.repeat(np.arange(len(documents)), sizes)
        return np.arange(len(owners)) + (firsts - np.cumsum(sizes) + sizes)[owners], owners

    def nested_with(self, target: int, artifact: Artifact) -> list[int]:
        """The target, and the others of its document that hold the artifact or lie in it."""
        first, end = self.first_target[self.document_of[target] :][:2].tolist()
        start, stop = artifact.first_line, artifact.last_line
        return [target] + [
            number
            for number, other in enumerate(self.targets[first:end], first)
            if (start - other.first_line) * (stop - other.last_line) <= 0
            and (start, stop) != (other.first_line, other.last_line)
        ]

    @cached_property
    def on_both_sides(self) -> tuple[Integers, Integers]:
        """The document and source numbers of the artifacts that are both."""
        shared = self.document_numbers.keys() & self.source_numbers.keys()
        both = sorted((self.document_numbers[id_], self.source_numbers[id_]) for id_ in shared)
        documents, sources = np.array(both, int).reshape(-1, 2).T
        return documents, sources

    @property
    def redundant_pairs(self) -> tuple[Integers, Integers]:
        """Where the sides overlap: each artifact with itself, and each other pair's mirror."""
        documents, sources = self.on_both_sides
        first, second = np.triu_indices(len(sources))
        return documents[first], sources[second]

    @cached_property
    def calls(self) -> Sparse:
        """Row `a` marks the documents that `a` calls or imports, judged by names defined once."""
        documents = self.documents.artifacts
        defines = vectors.members([self.catalog.files[each.path].defines for each in documents])
        names = vectors.Vocabulary(defines)
        uses = vectors.members([document.identifiers for document in documents])
        defines, uses = names.narrow(defines), names.narrow(uses)
        is_unique = np.bincount(defines.indices, minlength=len(names)) == 1
        found = (uses @ vectors.with_values(defines, is_unique[defines.indices] * 1.0).T).tocoo()
        others = found.row != found.col
        ones = np.ones(others.sum(), np.float32)
        return csr_array((ones, (found.row[others], found.col[others])), shape=found.shape)


@lru_cache(maxsize=1 << 17)
def _reading_order(path: str) -> tuple[str, str]:
    return ids.natural_order(path), path


def _split(
    direction: Direction, catalog: Catalog
) -> tuple[list[Artifact], list[Artifact], list[int]]:
    """The documents, the targets, and how many targets each document has."""
    documents: list[Artifact] = []
    targets: list[Artifact] = []
    sizes: list[int] = []
    for path in sorted(direction.targets_by_path, key=_reading_order):
        members = direction.targets_by_path[path]
        if members[0].shape is Shape.ITEM:
            sizes += [1] * len(members)
            documents += members
        else:
            members = members[1:] if members[0].shape is Shape.FILE and members[1:] else members
            sizes.append(len(members))
            documents.append(catalog.files[path].artifacts[0])
        targets += members
    return documents, targets, sizes
