import numpy as np
import pandas as pd
import pytest

import parity
from tests.stats.synthetic import factor_data

X = factor_data(1, 400, 4, factors=2)
pytestmark = pytest.mark.filterwarnings("ignore::parity.ParityWarning")


@pytest.mark.parametrize("algorithm", ["Hartigan-Wong", "Lloyd", "MacQueen"])
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("x", [X, X.round()], ids=["measured", "tied"])
def test_the_same_seed_gives_rs_clusters(agrees, x, seed, algorithm):
    agrees("kmeans", x=x, centers=2 + 3 * seed, nstart=1 + seed, algorithm=algorithm, seed=seed)


@pytest.mark.parametrize("algorithm", ["Hartigan-Wong", "Lloyd", "MacQueen"])
@pytest.mark.parametrize("unit", [1, 1e-3], ids=["tied", "measured"])
@pytest.mark.parametrize("offset", [0, 1e9])
def test_rows_that_are_cleared_in_blocks_end_where_rs_do(agrees, algorithm, unit, offset):
    x = (factor_data(2, 5_000, 3, factors=2) / unit).round() + offset
    agrees("kmeans", x=x, centers=7, iter_max=50, algorithm=algorithm, seed=1)


def test_no_single_move_improves_hartigan_and_wongs_clusters():
    fit = parity.kmeans(X, 5, 50, seed=1)
    squares = ((X.to_numpy()[:, None] - fit.centers.to_numpy()) ** 2).sum(axis=2)
    own, sizes = np.eye(5, dtype=bool)[fit.cluster - 1], fit.size.to_numpy()
    loss, gain = (squares * sizes / (sizes - 1))[own], squares * sizes / (sizes + 1)
    assert (np.where(own, np.inf, gain).min(axis=1) >= loss).all()
    assert fit.tot_withinss == pytest.approx(squares[own].sum())


def test_centres_are_matched_to_the_columns_by_name(agrees):
    start = X.head(3)
    agrees("kmeans", x=X, centers=start.iloc[:, ::-1])
    assert parity.kmeans(X, start.iloc[:, ::-1]).cluster.equals(parity.kmeans(X, start).cluster)


@pytest.mark.parametrize(
    ("x", "centers"),
    [
        (X.mask(X > 2), 2),
        (pd.DataFrame({"a": [1.0, 1, 2, 2]}), 3),
        (X.head(3), 3),
        (X, X.head(2) + np.array([[0], [99]])),
    ],
    ids=["missing", "too few different rows", "as many as rows", "empty cluster"],
)
def test_both_refuse(agrees, x, centers):
    agrees("kmeans", outcomes=("both_refuse",), x=x, centers=centers, seed=1)


def test_a_search_that_is_cut_short_warns():
    with pytest.warns(parity.ParityWarning, match="after 1 passes"):
        assert not parity.kmeans(X, 8, iter_max=1, seed=1).converged
