"""The default learner's posterior against the textbook, on the real kernels of the demo."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.stats import norm

from project import FIXTURES, Project
from reqlens.links.corpus import Corpus
from reqlens.links.inputs import Inputs
from reqlens.links.learners import gaussian
from reqlens.links.learners.gaussian import Posterior
from reqlens.links.learners.kernel import PairKernel
from reqlens.links.ranking.shortlist import Shortlist

COUNT = 24
PRIORS = st.lists(st.floats(0.001, 0.97), min_size=COUNT, max_size=COUNT)
ANSWERS = st.lists(
    st.tuples(st.integers(0, COUNT - 1), st.booleans()), max_size=16, unique_by=lambda a: a[0]
)


@pytest.fixture(scope="module", params=["code", "prose"])
def shortlist(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("gaussian")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(folder / "cache"))
        snapshot = Project(shutil.copytree(FIXTURES / "demo", folder / "demo")).snapshot()
    whole_files = (
        replace(
            d,
            targets_by_path={
                p: a[:1] if a[0].unit_kind else a for p, a in d.targets_by_path.items()
            },
        )
        for d in snapshot.contents.directions
    )
    corpora = (Corpus(direction, snapshot.catalog) for direction in whole_files)
    corpus = next(c for c in corpora if c.is_code == (request.param == "code"))
    known = csr_array((len(corpus.documents), len(corpus.sources)), dtype=np.float32)
    return Shortlist(Inputs(corpus, known))


@pytest.fixture(scope="module")
def kernel(shortlist):
    return PairKernel(shortlist)


@pytest.fixture(scope="module")
def pairs(shortlist):
    """Three sources by eight targets, so that many are alike and answers act on each other."""
    return shortlist.at(*np.divmod(np.arange(COUNT), 3))


def prior_of(kernel, pairs):
    """A pair is a link if its score plus noise is above 0, which must have the prior's chance."""
    covariance = kernel.between(pairs, pairs).astype(float)
    spread = np.sqrt(covariance.diagonal() + kernel.parameters.noise)
    return norm.ppf(pairs.prior) * spread, covariance


def filtered(mean, covariance, noise, answers):
    """Assumed-density filtering, with the moments of Rasmussen and Williams (2006), equation 3.58."""
    for at, is_link in answers:
        sign, column = 1 if is_link else -1, covariance[at]
        total = column[at] + noise
        z = sign * mean[at] / np.sqrt(total)
        ratio = np.exp(norm.logpdf(z) - norm.logcdf(z))
        mean = mean + column * sign * ratio / np.sqrt(total)
        covariance = covariance - np.outer(column, column) * ratio * (z + ratio) / total
    return mean, covariance.diagonal()


def assert_predicts(kernel, pairs, answers, mean, variance):
    asked = pairs[np.array([at for at, _ in answers], int)]
    posterior = Posterior(kernel, asked, np.array([is_link for _, is_link in answers], bool))
    linked = {pairs.document[at] for at, is_link in answers if is_link}
    penalty = [kernel.parameters.exclusion * (document in linked) for document in pairs.document]
    probability = norm.cdf(mean / np.sqrt(variance + kernel.parameters.noise) - penalty)
    found = posterior.predict(pairs)
    assert found[0] == pytest.approx(probability, abs=1e-4)
    assert found[1] == pytest.approx(variance, abs=1e-4)
    return posterior


@given(priors=PRIORS, answers=ANSWERS)
def test_the_posterior_is_that_of_dense_assumed_density_filtering(kernel, pairs, priors, answers):
    pairs = replace(pairs, prior=np.array(priors))
    before, covariance = prior_of(kernel, pairs)
    mean, variance = filtered(before, covariance, kernel.parameters.noise, answers)
    posterior = assert_predicts(kernel, pairs, answers, mean, variance)
    moved = [posterior.influence(pairs[at : at + 1]).sum() for at in (0, 11, 23)]
    assert moved == pytest.approx((mean - before)[[0, 11, 23]], abs=1e-4)


@pytest.mark.parametrize("is_link", [True, False])
@pytest.mark.parametrize("prior", [0.001, 0.3, 0.95])
def test_one_answer_gives_the_moments_of_the_exact_posterior(kernel, pairs, prior, is_link):
    pairs = replace(pairs, prior=np.full(COUNT, prior))
    mean, covariance = prior_of(kernel, pairs)
    scores = np.linspace(-15, 15, 30_001)
    density = norm.pdf(scores, mean[0], np.sqrt(covariance[0, 0]))
    density *= norm.cdf((scores if is_link else -scores) / np.sqrt(kernel.parameters.noise))
    # Given the answered pair's score, each other score is normal around a straight line.
    slope = covariance[0] / covariance[0, 0]
    lines = mean + np.outer(scores - mean[0], slope)
    exact = np.average(lines, axis=0, weights=density)
    spread = np.average((lines - exact) ** 2, axis=0, weights=density)
    variance = spread + covariance.diagonal() - slope * covariance[0]
    assert_predicts(kernel, pairs, [(0, is_link)], exact, variance)


def test_with_no_answers_the_probability_is_the_prior_short_of_certainty(kernel, pairs):
    pairs = replace(pairs, prior=np.linspace(0, 1, COUNT))
    found, _ = Posterior(kernel, pairs[:0], np.zeros(0, bool)).predict(pairs)
    assert found == pytest.approx(np.minimum(pairs.prior, 0.97), abs=1e-6)


def test_pairs_are_predicted_alike_in_chunks(kernel, pairs, monkeypatch):
    posterior = Posterior(kernel, pairs[:2], np.array([True, False]))
    whole = np.array(posterior.predict(pairs))
    monkeypatch.setattr(gaussian, "_CELLS_AT_ONCE", 10)
    assert np.array(posterior.predict(pairs)) == pytest.approx(whole, abs=1e-5)


@given(numbers=st.lists(st.integers(0, 10_000), min_size=1, max_size=80))
def test_the_kernel_is_a_covariance_whose_diagonal_is_the_variance(
    shortlist, kernel, pairs, numbers
):
    some = type(pairs).joined([pairs, shortlist.pairs[np.array(numbers) % len(shortlist.pairs)]])
    table = kernel.between(some, some).astype(float)
    np.testing.assert_allclose(table, table.T, atol=1e-5)
    assert np.linalg.eigvalsh(table).min() > -1e-4
    np.testing.assert_allclose(kernel.variance(some), table.diagonal(), atol=1e-5)
    np.testing.assert_allclose(kernel.between(some[5:], some[:9]), table[5:, :9], atol=1e-5)
