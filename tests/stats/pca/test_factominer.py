import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import parity
from tests.stats.synthetic import factor_data

X = factor_data(1, 40, 6, factors=2)
TABLE = X.assign(kind=list("abcd") * 10, side=["a", "z"] * 20)


@pytest.mark.parametrize("options", [{}, {"scale_unit": False, "ncp": 2}], ids=str)
def test_pca_equals_r(agrees, options):
    agrees("factominer_pca", x=X, **options)


def test_one_component_equals_rs_but_for_its_sign(agrees):
    agrees("factominer_pca", freedom=("none", "signs"), x=X, ncp=1)


def test_supplementary_points_and_weights_equal_r(agrees):
    extra = {"ind_sup": [1, 2], "quanti_sup": "v5", "quali_sup": ["kind", "side"]}
    agrees("factominer_pca", x=TABLE, row_w=np.arange(1.0, 39), **extra)


def test_supplementary_points_do_not_shape_the_components():
    whole = parity.factominer_pca(TABLE, ind_sup=[1], quanti_sup=[6], quali_sup=[7, 8])
    assert_allclose(whole.var.coord, parity.factominer_pca(X.iloc[1:, :5]).var.coord)


def test_contributions_and_squared_cosines_add_up():
    fit = parity.factominer_pca(X, ncp=6)
    assert_allclose([fit.var.contrib.sum(), fit.ind.contrib.sum()], 100)
    assert_allclose(fit.ind.cos2.sum(axis=1), 1)
    assert_allclose(fit.eig["eigenvalue"], parity.eigen(X.corr()).values)


def test_weights_are_matched_by_label():
    weights = pd.Series(np.arange(1.0, 7), X.columns)
    expected = parity.factominer_pca(X, col_w=weights.to_numpy()).eig
    assert parity.factominer_pca(X, col_w=weights.iloc[::-1]).eig.equals(expected)


def test_position_zero_is_refused_and_missing_values_are_announced():
    with pytest.raises(parity.InputError, match="positions from 1 to 6"):
        parity.factominer_pca(X, quanti_sup=[0])
    with pytest.warns(parity.ParityWarning, match="6 missing values"):
        parity.factominer_pca(X.mask(np.eye(40, 6, dtype=bool)))


def test_new_rows_are_placed_as_supplementary_ones_are():
    rows = factor_data(2, rows=30, variables=4)
    fit = parity.factominer_pca(rows, ind_sup=[1, 2], col_w=[1, 2, 3, 4])
    placed = parity.predict(fit, rows.head(2).iloc[:, ::-1])
    for part in ("coord", "cos2", "dist"):
        assert_allclose(getattr(placed, part), getattr(fit.ind_sup, part))


def test_a_constant_column_is_no_component_though_rs_rounding_makes_it_one(dataset):
    checked = parity.check(parity.factominer_pca, dataset("attitude").assign(k=1))
    assert [proof.code for proof in checked.comparison.deviations] == ["constant_component"]
    assert checked.outcome == "known_deviation"
    totals = [side["eig"]["eigenvalue"].sum() for side in (checked.python, checked.r)]
    assert totals == pytest.approx([7, 8])
