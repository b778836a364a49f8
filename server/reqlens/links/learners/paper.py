"""The active learner of Du et al. (2020): 34 features, rebalancing, and uncertainty sampling.

It stands on the corpus alone, so no change to the default learner moves its results.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from imblearn.over_sampling import SMOTE
from imblearn.under_sampling import RandomUnderSampler
from scipy.sparse import vstack
from scipy.special import expit
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from reqlens.config import Classifier, Rebalancing
from reqlens.links.corpus import Corpus
from reqlens.links.inputs import Inputs
from reqlens.links.learners import query_quality
from reqlens.links.learners.base import Answers, Belief
from reqlens.links.pairs import Pairs
from reqlens.numeric import tables, vectors
from reqlens.numeric.vectors import Flags, Floats, Integers, Sparse

_SMOTE_NEIGHBOURS = 5
_MOST_CANDIDATES = 30_000
"""The paper classifies all pairs. Past this many, only the best-ranked ones are."""
_LEAST_PER_SOURCE = 8
_UNITS_PER_DOCUMENT = 3


class VectorSpace:
    """The paper's tf-idf model (equations 5 and 6)."""

    def __init__(self, corpus: Corpus) -> None:
        counts = vstack([corpus.documents.counts, corpus.sources.counts], format="csr")
        self._idf = vectors.idf(counts) + 1
        self.sources = self.weighted(corpus.sources.counts)

    def weighted(self, counts: Sparse) -> Sparse:
        return vectors.weighted(counts, self._idf, 1)

    def cosines(self, counts: Sparse) -> Floats:
        """Of each of some texts with each source."""
        return tables.products(self.weighted(counts), self.sources)


class PaperFeatures:
    """Each pair's rank in both directions, and 16 metrics for each of its ends."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._space = VectorSpace(corpus)
        self._targets = self._space.weighted(corpus.counted([t.terms for t in corpus.targets]))
        sources, documents = corpus.sources.counts, corpus.documents.counts
        distance = -self._space.cosines(documents)
        self._ranks = [
            distance.argsort(axis, kind="stable").argsort(axis).astype(np.int32) for axis in (0, 1)
        ]
        self._sources = query_quality.metrics(sources, documents)
        self._documents = query_quality.metrics(documents, sources)

    def of(self, pairs: Pairs) -> Floats:
        ranks = [table[pairs.document, pairs.source] for table in self._ranks]
        columns = [*ranks, self._sources[pairs.source], self._documents[pairs.document]]
        # The paper traces to whole classes. One more column tells a file's functions apart.
        return np.column_stack([*columns, self.cosine(pairs)] if self._corpus.is_split else columns)

    def cosine(self, pairs: Pairs) -> Floats:
        shared = self._targets[pairs.target].multiply(self._space.sources[pairs.source])
        return vectors.row_sums(shared)

    def best_ranked(self, per_source: int, per_document: int) -> tuple[Pairs, Integers]:
        """Every target of the best-ranked documents, and which of those matches each is from."""
        is_listed = (self._ranks[0] < per_source) | (self._ranks[1] < per_document)
        is_listed[self._corpus.redundant_pairs] = False
        documents, sources = np.nonzero(is_listed)
        targets, owners = self._corpus.targets_of(documents)
        return Pairs(sources[owners], targets, documents[owners]), owners

    def candidates(self) -> Pairs:
        per_source = max(_LEAST_PER_SOURCE, _MOST_CANDIDATES // len(self._corpus.sources))
        pairs, matches = self.best_ranked(per_source, 1)
        return pairs[vectors.ranks_within(matches, self.cosine(pairs)) < _UNITS_PER_DOCUMENT]


@dataclass(frozen=True)
class Recipe:
    classifier: Classifier = "forest"
    rebalancing: Rebalancing = "smote"
    seed: int = 0

    def fit(self, features: Floats, is_link: Flags) -> Any:
        """Needs at least one answer of each kind."""
        minority = min(int(is_link.sum()), int((~is_link).sum()))
        if self.rebalancing == "smote" and minority > 1:
            neighbours = min(_SMOTE_NEIGHBOURS, minority - 1)
            sampler = SMOTE(k_neighbors=neighbours, random_state=self.seed)
            features, is_link = sampler.fit_resample(features, is_link)
        elif self.rebalancing == "undersample":
            sampler = RandomUnderSampler(random_state=self.seed)
            features, is_link = sampler.fit_resample(features, is_link)
        estimators = {
            "forest": RandomForestClassifier(random_state=self.seed),
            "bayes": GaussianNB(),
            "logistic": make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000)),
            "svm": make_pipeline(StandardScaler(), LinearSVC(random_state=self.seed)),
        }
        return estimators[self.classifier].fit(features, is_link)

    def probability(self, estimator: Any, features: Floats) -> Floats:
        if self.classifier == "svm":
            return np.asarray(expit(estimator.decision_function(features)))
        with np.errstate(divide="ignore", invalid="ignore"):  # naive Bayes on equal rows
            return np.asarray(np.nan_to_num(estimator.predict_proba(features)[:, 1], nan=0.5))


@dataclass(frozen=True)
class _Model:
    features: PaperFeatures
    recipe: Recipe
    estimator: Any
    """None until there is an answer of each kind. The cosine ranks until then."""
    answer_count: int

    def probability(self, pairs: Pairs) -> Floats:
        if self.estimator is None or not len(pairs):
            return self.features.cosine(pairs) ** 2  # or faint matches would add up to many links
        return self.recipe.probability(self.estimator, self.features.of(pairs))

    def beyond(self, listed: Integers, depth: int) -> tuple[Pairs, Floats]:
        pairs = self.features.best_ranked(2 * depth, 2 * depth)[0].without(listed)
        return pairs, self.probability(pairs)

    def influence(self, pair: Pairs) -> Floats:
        """These classifiers cannot attribute a score to single answers."""
        return np.zeros(self.answer_count)


class PaperLearner:
    def __init__(self, inputs: Inputs, seed: int = 0) -> None:
        self._features = PaperFeatures(inputs.corpus)
        self._pairs = self._features.candidates()
        self._recipe = Recipe(inputs.settings.classifier, inputs.settings.rebalancing, seed)

    def believe(self, answers: Answers) -> Belief:
        estimator = None
        if answers.is_link.any() and not answers.is_link.all():
            estimator = self._recipe.fit(self._features.of(answers.pairs), answers.is_link)
        model = _Model(self._features, self._recipe, estimator, len(answers))
        probability = model.probability(self._pairs)
        uncertainty = probability * (1 - probability)
        cutoff = None if estimator is None else 0.5
        return Belief(model, self._pairs, probability, uncertainty, cutoff)
