"""The active learner of Du et al. (2020): 34 features, rebalancing, and uncertainty sampling."""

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

from reqlens import tables, vectors
from reqlens.config import Classifier, Rebalancing
from reqlens.links import query_quality
from reqlens.links.corpus import Corpus
from reqlens.links.learner import Answers, Belief
from reqlens.links.retrieval import Pairs, Retrieval
from reqlens.vectors import Flags, Floats, Sparse

_SMOTE_NEIGHBOURS = 5


def cosines(documents: Sparse, sources: Sparse) -> Floats:
    """The paper's vector-space model (equations 5 and 6), from counts of terms."""
    idf = vectors.rarity(vstack([documents, sources], format="csr")) + 1
    return tables.products(vectors.weighted(documents, idf, 1), vectors.weighted(sources, idf, 1))


class Features:
    """Each pair's rank in both directions, and 16 metrics for each of its ends."""

    def __init__(self, corpus: Corpus) -> None:
        self._is_split = corpus.is_split
        sources, documents = corpus.sources.counts, corpus.documents.counts
        distance = -cosines(documents, sources)
        self._ranks = [
            distance.argsort(axis, kind="stable").argsort(axis).astype(np.int32) for axis in (0, 1)
        ]
        self._sources = query_quality.metrics(sources, documents)
        self._documents = query_quality.metrics(documents, sources)

    def of(self, pairs: Pairs) -> Floats:
        ranks = [table[pairs.document, pairs.source] for table in self._ranks]
        columns = [*ranks, self._sources[pairs.source], self._documents[pairs.document]]
        # The paper traces to whole classes. One more column tells a file's functions apart.
        return np.column_stack([*columns, pairs.prior] if self._is_split else columns)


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
    features: Features
    recipe: Recipe
    estimator: Any
    """None until there is an answer of each kind; retrieval ranks until then."""
    answer_count: int

    def probability(self, pairs: Pairs) -> Floats:
        if self.estimator is None or not len(pairs):
            return pairs.prior
        return self.recipe.probability(self.estimator, self.features.of(pairs))

    def influence(self, pair: Pairs) -> Floats:
        """These classifiers cannot attribute a score to single answers."""
        return np.zeros(self.answer_count)


class PaperLearner:
    def __init__(self, retrieval: Retrieval, recipe: Recipe) -> None:
        self._pairs = retrieval.shortlist
        self._features = Features(retrieval.corpus)
        self._recipe = recipe

    def believe(self, answers: Answers) -> Belief:
        estimator = None
        if answers.is_link.any() and not answers.is_link.all():
            estimator = self._recipe.fit(self._features.of(answers.pairs), answers.is_link)
        model = _Model(self._features, self._recipe, estimator, len(answers))
        probability = model.probability(self._pairs)
        uncertainty = probability * (1 - probability)
        return Belief(
            model, self._pairs, probability, uncertainty, None if estimator is None else 0.5
        )
