import numpy as np
import pytest

from parity.stats.numerics.linalg import eigen, eigenvalues, is_above, is_clearly_definite
from parity.stats.numerics.memo import memo, remembering

R = np.corrcoef(np.random.default_rng(1).normal(size=(300, 900)))


def test_what_is_remembered_follows_a_changed_matrix_and_cannot_be_spoilt():
    r = R.copy()
    with remembering():
        for _ in range(2):
            values, vectors = eigen(r)
            np.testing.assert_allclose(r @ vectors, vectors * values, atol=1e-12)
            np.testing.assert_allclose(eigenvalues(r), values, atol=1e-12)
            vectors[:] = 0
        np.fill_diagonal(r, 2)
        np.testing.assert_allclose(eigenvalues(r), values + 1, atol=1e-12)
    assert memo() is None


@pytest.mark.parametrize("step", [-1e-9, 1e-9])
def test_cholesky_places_the_least_eigenvalue(step):
    assert is_above(R, eigenvalues(R)[-1] + step) == (step < 0)


def test_a_singular_or_incomplete_matrix_is_not_clearly_definite():
    assert is_clearly_definite(R)
    assert not is_clearly_definite(R[np.ix_([0, 1, 0], [0, 1, 0])])
    assert not is_clearly_definite(np.array([[1, np.nan], [np.nan, 1]]))
