"""From a snapshot to suggestions, redoing only the work that the snapshot has outdated."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from reqlens.config import LinkSettings
from reqlens.decisions.records import Verdict
from reqlens.index.files import Progress, no_progress
from reqlens.links.corpus import Corpus
from reqlens.links.embeddings import Embeddings, text_of
from reqlens.links.suggestions import Suggestions
from reqlens.links.track import Guesses, Track
from reqlens.model import Shape, SourceFile
from reqlens.trace.directions import Direction
from reqlens.trace.link import Link, State
from reqlens.trace.matrix import Matrix
from reqlens.trace.snapshot import Contents, Snapshot
from reqlens.vectors import Floats

_CELLS_PER_TRACK = 12_000_000
_TEXTS_WORTH_WAITING_FOR = 10


@dataclass(frozen=True)
class _Basis:
    """All that a corpus is made from."""

    direction: Direction
    files: list[SourceFile]


@dataclass(frozen=True)
class _State:
    basis: _Basis
    corpus: Corpus
    inputs: tuple[object, ...] = ()
    track: Track | None = None


class LinkAdvisor:
    """One thread at a time may call `advise`; another may call `catch_up` meanwhile."""

    def __init__(self) -> None:
        self._contents: Contents | None = None
        self._states: list[_State] = []
        self._embeddings: Embeddings | None = None
        self.texts_to_embed: list[str] = []
        """Left for `catch_up`. Until then, suggestions do without embeddings."""

    def advise(self, snapshot: Snapshot, embedding: Progress | None = no_progress) -> Suggestions:
        """With `embedding` as None, does not wait for more than a few texts to be embedded."""
        contents = snapshot.contents
        if contents is not self._contents:
            self._states = [self._state_for(basis, contents) for basis in _bases(contents)]
            self._contents = contents
        known, answers = sort_evidence(snapshot.matrix)
        self.texts_to_embed = []
        found: list[Guesses] = []
        for number in range(len(self._states)):
            track = self._track(number, known, contents, embedding)
            found.append(track.guess(answers, snapshot.matrix))
        return Suggestions(found)

    def catch_up(self, progress: Progress) -> None:
        if self._embeddings:
            self._embeddings.compute(self.texts_to_embed, progress)

    def _state_for(self, basis: _Basis, contents: Contents) -> _State:
        same = next((state for state in self._states if state.basis == basis), None)
        return same or _State(basis, Corpus(basis.direction, contents.catalog))

    def _track(
        self, number: int, known: list[Link], contents: Contents, embedding: Progress | None
    ) -> Track:
        state, settings = self._states[number], contents.config.links
        corpus = state.corpus
        own = [link for link in known if corpus.has(link.source) and corpus.has(link.target)]
        inputs = sorted(link.pair for link in own), settings
        if state.track and state.inputs == inputs:
            return state.track
        meaning = self.meaning(corpus, contents, settings, embedding)
        track = Track(corpus, own, settings, meaning)
        is_final = meaning is not None or not settings.embeddings
        self._states[number] = replace(state, inputs=inputs if is_final else (), track=track)
        return track

    def meaning(
        self, corpus: Corpus, contents: Contents, settings: LinkSettings, embedding: Progress | None
    ) -> Floats | None:
        """The cosines of the embeddings, documents by sources."""
        if not settings.embeddings:
            return None
        if not self._embeddings or self._embeddings.name != settings.embeddings:
            self._embeddings = Embeddings(settings.embeddings, contents.root)
        documents, sources = (
            [text_of(artifact, contents.language_of(artifact.path)) for artifact in side.artifacts]
            for side in (corpus.documents, corpus.sources)
        )
        missing = self._embeddings.missing(documents + sources)
        if (
            embedding is None
            and len(missing) > self._embeddings.is_loaded * _TEXTS_WORTH_WAITING_FOR
        ):
            self.texts_to_embed += missing
            return None
        self._embeddings.compute(missing, embedding or no_progress)
        return np.asarray(self._embeddings.table(documents) @ self._embeddings.table(sources).T)


def sort_evidence(matrix: Matrix) -> tuple[list[Link], list[Link]]:
    """The links that are only known to be right, and the answers, oldest first.

    Markers and imported matrices list links and no rejections. Taken as answers, they would teach
    that everything is linked.
    """
    known: list[Link] = []
    answers: list[Link] = []
    is_import: dict[str, bool] = {}
    for link in matrix:
        if link.state is State.DECLARED:
            known.append(link)
        elif link.state is not State.DISPUTED:
            action = link.rulings[0].action
            if action.id not in is_import:
                verdicts = [decision.verdict for decision in action.decisions]
                is_import[action.id] = len(verdicts) > 1 and Verdict.REJECTED not in verdicts
            (known if is_import[action.id] else answers).append(link)
    return known, sorted(answers, key=lambda x: (x.rulings[0].action.time, x.rulings[0].id))


def _bases(contents: Contents) -> Iterator[_Basis]:
    """Cuts a direction's sources into runs where its tables would otherwise grow too large."""
    files = contents.catalog.files
    for direction in contents.directions:
        paths = direction.targets_by_path
        is_prose = next(iter(paths.values()))[0].shape is Shape.ITEM
        documents = len(direction.targets if is_prose else paths)
        runs = -(-len(direction.sources) * documents // _CELLS_PER_TRACK)
        size = -(-len(direction.sources) // runs)
        for start in range(0, len(direction.sources), size):
            part = replace(direction, sources=direction.sources[start : start + size])
            yield _Basis(part, [files[path] for path in paths])
