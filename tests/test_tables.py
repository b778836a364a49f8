import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array

from reqlens.numeric import tables, vectors
from reqlens.text.words import TERM_SPACE


def texts(count, seed):
    """A few words are common and most are rare, so that both ways of multiplying are used."""
    chance = np.random.default_rng(seed)
    is_used = chance.random((count, 300)) < 1 / np.arange(1, 301)
    return (is_used * chance.random((count, 300))).astype(np.float32)


SIZES = st.sampled_from([1, 2, 64, 65, 900])


@settings(max_examples=20)
@given(SIZES, SIZES, st.integers(0, 99))
def test_products_equal_the_dense_ones_however_many_bands_they_take(height, width, seed):
    left, right = texts(height, seed), texts(width, seed + 1)
    found = tables.products(csr_array(left), csr_array(right))
    np.testing.assert_allclose(found, left @ right.T, atol=1e-5)


def test_rows_without_any_word_are_like_nothing():
    empty = csr_array((70, 9), dtype=np.float32)
    assert (tables.products(empty, empty).any(), tables.nearest(empty, 3).sum()) == (False, 0)


@settings(max_examples=10)
@given(SIZES, st.integers(0, 99))
def test_the_nearest_rows_are_the_most_similar_other_ones(size, seed):
    rows = texts(size, seed)
    similarity = rows @ rows.T * (1 - np.eye(size))
    found = tables.nearest(csr_array(rows), 3).toarray()
    np.testing.assert_allclose(np.sort(found)[:, -3:], np.sort(similarity)[:, -3:], atol=1e-5)
    np.testing.assert_allclose(found, similarity * (found > 0), atol=1e-5)


@given(st.lists(st.tuples(st.integers(0, 2), st.floats(allow_nan=False, width=32)), min_size=1))
def test_ranks_count_the_larger_values_and_earlier_ties_of_a_group(entries):
    expected = [
        sum(g == group and (v, -n) > (value, -number) for n, (g, v) in enumerate(entries))
        for number, (group, value) in enumerate(entries)
    ]
    assert vectors.ranks_within(*map(np.array, zip(*entries, strict=True))).tolist() == expected


def test_jobs_may_nest_and_a_failure_on_either_thread_is_raised():
    squares = tables.in_parallel(lambda n: sum(tables.in_parallel(int, [n] * n)), range(40))
    assert squares == [n * n for n in range(40)]
    for failing in range(8):
        with pytest.raises(ZeroDivisionError):
            tables.in_parallel(lambda n, bad=failing: np.ones(50_000).size / (n - bad), range(8))


def test_a_vocabulary_numbers_its_terms_in_order_and_all_others_zero():
    random = np.random.default_rng(0)
    terms = np.unique(
        [0, TERM_SPACE - 1, *random.integers(TERM_SPACE, size=500), *range(60, 99, 2)]
    )
    bag = np.column_stack([terms, np.ones_like(terms)]).astype(np.int32).tobytes()
    expected = np.zeros(TERM_SPACE, int)
    expected[terms] = np.arange(1, len(terms) + 1)
    columns = vectors.Vocabulary(vectors.counts([bag])).columns(np.arange(TERM_SPACE))
    assert np.array_equal(columns, expected)
