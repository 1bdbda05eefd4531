import numpy as np
import pytest
from scipy.linalg import block_diag

from parity.stats.factor.one_factor import leading_pair


def noise(size):
    return np.corrcoef(np.random.default_rng(size).normal(size=(size, 3 * size)))


@pytest.mark.parametrize("size", [5, 60, 500])
@pytest.mark.parametrize("change", [0, 1e-4, 0.5])
def test_it_is_the_first_eigenpair_however_far_the_matrix_has_moved(size, change):
    before = noise(size)
    after = before + np.diag(change * np.random.default_rng(1).normal(size=size))
    value, vector = leading_pair(after, leading_pair(before, None, 3)[1], 5)
    assert value == pytest.approx(np.linalg.eigvalsh(after)[-1], abs=1e-12)
    np.testing.assert_allclose(after @ vector, value * vector, atol=1e-12)


@pytest.mark.parametrize("size", [30, 250])
def test_the_lead_passes_to_a_block_that_the_last_vector_does_not_touch(size):
    block = noise(size)
    values, vectors = np.linalg.eigh(block)
    near = np.r_[vectors[:, -1], np.zeros(size)]
    value, _ = leading_pair(block_diag(block, block + 0.01 * np.eye(size)), near, 3)
    assert value == pytest.approx(values[-1] + 0.01, abs=1e-12)
