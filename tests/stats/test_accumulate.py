import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import parity
from parity.stats.accumulate import PairwiseMoments


def hard_table(seed, n=120):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(n, 9)).cumsum(axis=1) * [1, 1, 1e180, 1e-180, 1, 1, 1, 1, 1]
    x[:, 1] += 1e14
    x[:, 4] += 1e6 * np.arange(n)
    x[:, 5] = 0.1
    x[rng.random(x.shape) < rng.choice([0, 0.3], 9)] = np.nan
    x[: n // 2, 6] = x[:, 8] = np.nan
    x[:, 7] = np.where(np.isnan(x[:, 6]), x[:, 7], 0.7)
    return x


@given(st.integers(0, 999), st.lists(st.integers(0, 120), max_size=12))
def test_any_batches_in_any_grouping_equal_the_whole(seed, cuts):
    x = hard_table(seed)
    total, other = PairwiseMoments(9), PairwiseMoments(9)
    for number, batch in enumerate(np.split(x, sorted(cuts))):
        (total if number % 3 else other).add(batch)
    total.merge(other)

    np.testing.assert_allclose(total.correlation(), parity.cor(x, use="pairwise"), atol=1e-13)
    np.testing.assert_array_equal(total.counts, parity.pairwise_count(x))
    np.testing.assert_allclose(total.means, pd.DataFrame(x).mean(), rtol=1e-11)
    units = np.array([1, 1, 1e180, 1e-180, 1, 1, 1, 1, 1])
    tame = pd.DataFrame(x / units - [0, 1e14, 0, 0, 0, 0.1, 0, 0, 0])
    np.testing.assert_allclose(total.sds(), tame.std() * units, rtol=1e-13)


def test_single_rows_equal_r(r):
    x = hard_table(0)[:, [0, 4, 5, 6, 7, 8]]
    total = PairwiseMoments(6)
    for row in x:
        total.add(row[None])
    theirs = r.call("cor", {"x": x, "use": "pairwise"}).value
    np.testing.assert_allclose(total.correlation(), theirs, atol=1e-13)


@pytest.mark.parametrize("rows", [0, 1])
def test_too_few_rows_leave_everything_undefined(rows):
    total = PairwiseMoments(2)
    total.add(np.ones((rows, 2)))
    assert total.counts.tolist() == [[rows] * 2] * 2
    assert np.isnan(total.correlation()).all()
    assert np.isnan(total.sds()).all()
