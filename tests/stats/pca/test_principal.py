import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import parity
from tests.stats.synthetic import ROTATIONS, blocks, codes, factor_data, provinces
from tests.support import case_table, case_value

KNOWN = ("known_deviation",)
MTCARS = case_table("pca-sign-order-scores")


@pytest.mark.parametrize("rotate", ROTATIONS)
@pytest.mark.parametrize("normalize", [True, False])
def test_rotations_equal_r(agrees, rotate, normalize):
    agrees("principal", outcomes=KNOWN, r=MTCARS, nfactors=3, rotate=rotate, normalize=normalize)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"nfactors": 2, "scores": False},
        {"nfactors": 2, "use": "complete"},
        {"nfactors": 2, "missing": True},
        {"nfactors": 2, "missing": True, "impute": "mean", "rotate": "promax"},
        {"nfactors": 2, "covar": True},
        {"nfactors": 2, "cor": "spearman"},
        {"nfactors": 2, "cor": "poly"},
    ],
    ids=str,
)
def test_options_equal_r_on_data_with_gaps(agrees, dataset, options):
    agrees("principal", outcomes=KNOWN, r=dataset("bfi", "psych").iloc[:300, :8], **options)


@pytest.mark.parametrize("options", [{}, {"n_obs": 32}, {"n_obs": 32, "covar": True}], ids=str)
def test_a_covariance_matrix_equals_r(agrees, options):
    agrees("principal", outcomes=KNOWN, r=MTCARS.cov(), nfactors=2, **options)


@pytest.mark.parametrize("as_matrix", [False, True])
def test_a_negative_eigenvalue_equals_r(agrees, as_matrix):
    x = factor_data(1, rows=25, variables=9, loading=0.85, gaps=0.35)
    given = {"r": x.corr(), "n_obs": 25} if as_matrix else {"r": x}
    assert parity.principal(**given).smoothed
    agrees("principal", outcomes=KNOWN, nfactors=2, **given)


@pytest.mark.parametrize(
    ("data", "nfactors"),
    [(MTCARS.assign(flat=0.1), 2), (MTCARS, 12), (MTCARS[["mpg"]], 1)],
    ids=["constant", "too many", "one variable"],
)
def test_refusals_equal_r(agrees, data, nfactors):
    agrees("principal", outcomes=("both_refuse",), r=data, nfactors=nfactors)


@pytest.mark.parametrize("rotate", ["none", "varimax", "promax", "oblimin"])
def test_tied_eigenvalues_equal_r_up_to_the_tie(agrees, rotate):
    freedom = ("none", "signs", "orthogonal") if rotate == "none" else ("none", "signs")
    tied = blocks(3, 3, within=0.6, between=0.2)
    agrees("principal", outcomes=KNOWN, freedom=freedom, r=tied, nfactors=3, rotate=rotate)


def test_signs_order_and_names_are_rs():
    expected = case_value("pca-sign-order-scores", "varimax")
    fit = parity.principal(MTCARS, 3)
    assert list(fit.loadings.columns) == expected["names"] == ["RC2", "RC3", "RC1"]
    assert_allclose(fit.loadings, expected["loadings"], atol=1e-10)
    assert_allclose(fit.scores.head(5), expected["scores_head"], atol=1e-10)
    assert_allclose(fit.scores.std(), 1)
    one = case_value("pca-sign-order-scores", "one")
    assert_allclose(parity.principal(MTCARS).loadings, one, atol=1e-10)
    from_matrix = case_value("pca-sign-order-scores", "from_matrix")
    assert_allclose(parity.principal(MTCARS.corr(), 3).loadings, from_matrix, atol=1e-10)


def test_singular_weights_are_those_of_spss(agrees):
    fit = parity.principal(provinces(), 2, rotate="none")
    spss = [0.158, -0.667, 0.548, -0.004, 0.056, -0.055, -0.020, 0.142, -0.041, -0.104]
    assert_allclose(fit.weights["PC2"], spss, atol=5e-4)
    assert_allclose(fit.scores.std(), 1)
    assert fit.singular
    assert fit.statistic is None
    in_r = parity.principal(provinces(), 2, rotate="none", as_r=True)
    assert_allclose(in_r.weights, in_r.loadings)
    assert in_r.deviations == ()

    comparison = agrees("principal", outcomes=KNOWN, r=provinces(), nfactors=2, rotate="promax")
    assert [match.basis for match in comparison.matches] == ["as_r", "mended"]
    proof = next(one for one in comparison.deviations if one.code == "singular_weights")
    assert proof.residual < 1e-12 < 0.01 < proof.r_residual


@pytest.mark.parametrize("nfactors", [1, 10])
def test_r_has_the_right_weights_for_a_singular_matrix_without_rows(agrees, nfactors):
    matrix = parity.cor(provinces())
    assert "singular_weights" not in codes(parity.principal(matrix, nfactors))
    agrees("principal", outcomes=KNOWN, r=matrix, nfactors=nfactors, rotate="none", n_obs=10)


def test_a_deviation_is_listed_only_where_it_changes_a_number():
    assert codes(parity.principal(MTCARS, 11, rotate="none")) == []
    assert codes(parity.principal(MTCARS, 3, rotate="none")) == [
        "half_misfit",
        "component_determinacy",
    ]
    ours, in_r = parity.principal(MTCARS, 3), parity.principal(MTCARS, 3, as_r=True)
    assert codes(ours) == ["half_misfit", "unsorted_rotation", "component_determinacy"]
    assert all(deviation.minor for deviation in ours.deviations)
    assert ours.rms == pytest.approx(in_r.rms * np.sqrt(2))
    assert ours.loadings.equals(in_r.loadings)


@given(st.integers(0, 10**6), st.sampled_from(ROTATIONS), st.integers(1, 4))
def test_identities(seed, rotate, nfactors):
    fit = parity.principal(factor_data(seed), nfactors, rotate=rotate)
    phi = np.eye(nfactors) if fit.phi is None else fit.phi
    assert_allclose(fit.scores.cov(), phi, atol=1e-10)
    assert_allclose(fit.correlation @ fit.weights, fit.structure, atol=1e-10)
    assert_allclose((fit.loadings * fit.structure).sum(axis=1), fit.communality)
    assert fit.variance.loc["SS loadings"].sum() == pytest.approx(fit.values[:nfactors].sum())
    assert (fit.loadings.sum() > 0).all()
    if fit.rot_mat is not None:
        assert_allclose(fit.unrotated @ fit.rot_mat, fit.loadings, atol=1e-12)


@given(st.lists(st.integers(-200, 200), min_size=9, max_size=9))
def test_units_change_nothing(exponents):
    x = factor_data(0)
    scaled = parity.principal(x * 10.0 ** np.array(exponents), 3)
    assert_allclose(scaled.scores, parity.principal(x, 3).scores, atol=1e-9)


def test_a_mean_that_dwarfs_the_spread_gives_rs_scores(agrees):
    agrees("principal", outcomes=KNOWN, r=factor_data(0) * 1e-9 + 1, nfactors=2)


def test_ties_are_settled_by_the_order_of_the_variables():
    tied = blocks(2, 3, within=0.6, between=0.2)
    for nudge in (1e-15, -1e-15):
        tied.iloc[0, 1] = tied.iloc[1, 0] = 0.6 + nudge
        assert parity.principal(tied, 2, rotate="none").loadings.iloc[0, 1] > 0
        rotated = parity.principal(tied, 2).loadings
        assert_allclose(rotated.iloc[0], [0.8482, 0.1179], atol=1e-4)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"rotate": "varimx"}, "rotate='varimx' is not known"),
        ({"nfactors": 0}, "nfactors=0 is not valid"),
        ({"n_obs": 100}, "the data have 32 rows"),
        ({"cor": "spearman", "covar": True}, "ask for different matrices"),
        ({"r": MTCARS.corr() + np.triu(np.full((11, 11), 1e-6), 1)}, "not symmetric: 'mpg'"),
        ({"r": MTCARS.cov() + np.triu(np.full((11, 11), 1e-3), 1)}, "not symmetric: 'mpg'"),
        ({"r": pd.DataFrame([[1.0, 2], [2, 1]])}, "beyond ±1"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(parity.InputError, match=message):
        parity.principal(**{"r": MTCARS, **arguments})
