from typing import get_args

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import parity
from parity.stats.factor.extraction import Method
from parity.stats.factor.scores import ScoreMethod
from tests.stats.synthetic import ROTATIONS, codes, factor_data, provinces
from tests.support import case_table, case_value

EITHER = ("agrees", "known_deviation")
# Rounding can decide where R's least-squares search stops.
SEARCHED = (*EITHER, "repeatability")
MTCARS = case_table("pca-sign-order-scores")
TWELVE = case_table("promax-variants")


@pytest.fixture(scope="module")
def items(dataset):
    """Questionnaire answers, with gaps."""
    return dataset("bfi", "psych").iloc[:300, :10]


def proof_of(comparison, code):
    return next(proof for proof in comparison.deviations if proof.code == code)


@pytest.mark.parametrize("fm", get_args(Method))
@pytest.mark.parametrize("nfactors", [1, 3])
def test_methods_equal_r(agrees, fm, nfactors):
    x = factor_data(1, rows=200, factors=nfactors)
    agrees("fa", outcomes=SEARCHED, r=x, nfactors=nfactors, fm=fm)


def test_a_nearly_singular_matrix_is_fitted_to_the_optimum(agrees):
    x = case_table("factanal-no-optimize")
    assert parity.fa(x, 3, fm="ml").communality.to_numpy() == pytest.approx(
        parity.factanal(x, 3).communality.to_numpy(), abs=1e-8
    )
    proof = proof_of(agrees("fa", outcomes=EITHER, r=x, nfactors=3, fm="ml"), "optimiser_gave_up")
    assert proof.residual < 1e-9


@pytest.mark.parametrize("rotate", ROTATIONS)
@pytest.mark.parametrize("normalize", [True, False])
def test_rotations_equal_r(agrees, rotate, normalize):
    agrees("fa", outcomes=EITHER, r=MTCARS, nfactors=3, fm="pa", rotate=rotate, normalize=normalize)


@pytest.mark.parametrize("scores", get_args(ScoreMethod))
def test_scores_equal_r(agrees, items, scores):
    agrees("fa", outcomes=EITHER, r=items, nfactors=2, scores=scores, fm="ml", rotate="promax")


@pytest.mark.parametrize(
    "options",
    [{"smc": False}, {"max_iter": 1}, {"min_err": 1e-8, "max_iter": 500}, {"use": "complete"}],
    ids=str,
)
def test_options_equal_r(agrees, items, options):
    agrees("fa", outcomes=EITHER, r=items, nfactors=2, fm="pa", **options)


@pytest.mark.parametrize("cor", ["spearman", "kendall", "poly", "tet", "cov"])
def test_weights_come_from_the_matrix_that_was_fitted(agrees, items, cor):
    x = (items > 3).astype(float) if cor == "tet" else items
    comparison = agrees("fa", outcomes=EITHER, r=x, nfactors=2, cor=cor, fm="ml")
    proof = proof_of(comparison, "pearson_weights")
    assert proof.residual < 1e-12 < 1e-3 < proof.r_residual


@pytest.mark.parametrize("scores", ["Bartlett", "Anderson"])
def test_covariances_keep_their_variances(agrees, items, scores):
    call = {"r": items.cov(), "n_obs": 300, "nfactors": 2, "fm": "ml", "scores": scores}
    proof = proof_of(agrees("fa", outcomes=EITHER, covar=True, **call), "unit_variances")
    assert proof.residual < 1e-12 < 0.01 < proof.r_residual


@pytest.mark.parametrize("scores", ["tenBerge", "Anderson"])
def test_one_factor_has_scores_of_unit_variance(agrees, scores):
    fit = parity.fa(TWELVE, scores=scores)
    assert_allclose(fit.scores.std(), 1)
    assert codes(fit) == ["one_factor_scaling"]
    agrees("fa", outcomes=("known_deviation", "both_refuse"), r=TWELVE, scores=scores, fm="ml")


@pytest.mark.parametrize("scores", ["regression", "tenBerge", "Bartlett"])
@pytest.mark.parametrize("rows", [8, 10], ids=["wide", "square"])
def test_singular_data_equal_r(agrees, scores, rows):
    agrees("fa", outcomes=EITHER, r=provinces()[:rows], nfactors=2, fm="pa", scores=scores)


@pytest.mark.parametrize(
    "call",
    [
        {"r": MTCARS.assign(flat=0.1)},
        {"r": MTCARS, "nfactors": 12},
        {"r": MTCARS.assign(copy=MTCARS.wt), "fm": "gls"},
        {"r": case_table("ml-scale-heywood"), "nfactors": 5, "fm": "pa"},
        {"r": TWELVE, "fm": "alpha"},
        {"r": np.ones((4, 4)), "fm": "pa"},
    ],
    ids=["constant", "too many", "singular", "negative eigenvalue", "diverges", "rank one"],
)
def test_refusals_equal_r(agrees, call):
    agrees("fa", outcomes=("both_refuse",), **call)


def test_an_oblique_rotation_that_collapses_is_refused(agrees, dataset):
    agrees("fa", outcomes=("both_refuse",), r=dataset("state.x77"), nfactors=3, cor="cov")


@pytest.mark.parametrize("procedure", ["principal", "fa"])
@pytest.mark.filterwarnings("ignore::parity.ParityWarning")
def test_a_latent_correlation_of_one_is_refused(agrees, procedure):
    x = (factor_data(0, variables=4, factors=1) > 0).astype(float)
    x["v3"] *= x["v0"]
    with pytest.raises(parity.Refusal, match="'v0' and 'v3' ±1"):
        getattr(parity, procedure)(x, cor="poly")
    agrees(procedure, outcomes=("known_deviation", "both_refuse"), r=x, cor="poly")
    agrees(procedure, outcomes=EITHER, r=x, cor="tet")


def test_column_order_does_not_decide_where_the_search_ends(agrees, dataset):
    judges = dataset("USJudgeRatings")
    first = parity.fa(judges, 2, fm="gls").communality
    for shift in range(1, 12, 2):
        again = parity.fa(judges[np.roll(judges.columns, shift)], 2, fm="gls").communality
        assert_allclose(again[first.index], first, atol=1e-8)
    agrees("fa", outcomes=SEARCHED, r=judges, nfactors=2, fm="gls")


@pytest.mark.parametrize("rotate", ["promax", "Promax"])
def test_both_meanings_of_promax(rotate):
    expected = case_value("promax-variants", f"psych_fa_{rotate}")
    assert_allclose(parity.fa(TWELVE, 3, fm="ml", rotate=rotate).loadings, expected, atol=1e-6)


def test_principal_axes_on_raw_scales():
    fit = parity.fa(case_table("ml-scale-heywood"), 2, fm="pa", rotate="none")
    assert_allclose(fit.loadings, case_value("ml-scale-heywood", "pa")["loadings"], atol=1e-10)


def test_heywood_cases_and_non_convergence_are_named(dataset):
    iris = parity.fa(dataset("iris").iloc[:, :4], fm="pa")
    assert iris.heywood == ("Petal.Length",)
    assert iris.uniquenesses["Petal.Length"] < 0
    assert iris.statistic is None
    assert parity.fa(TWELVE, 3).converged
    stopped = parity.fa(TWELVE, 3, fm="pa", max_iter=1)
    assert "did not converge" in repr(stopped)
    assert not parity.fa(case_table("plain-ml-fit"), 2, covar=True, as_r=True).converged


@pytest.mark.parametrize("fm", ["minres", "uls", "ml", "pa", "alpha"])
def test_an_exact_model_is_recovered(fm):
    loadings = np.kron(np.eye(2), [[0.8], [0.7], [0.6], [0.5]]) * [1, 0.9]
    matrix = loadings @ [[1, 0.3], [0.3, 1]] @ loadings.T
    np.fill_diagonal(matrix, 1)
    fit = parity.fa(matrix, 2, fm=fm, n_obs=200, min_err=1e-9, max_iter=500)
    assert_allclose(fit.loadings, loadings, atol=1e-3)
    assert fit.phi.iloc[0, 1] == pytest.approx(0.3, abs=1e-3)
    assert (fit.rmsea, fit.rmsea_interval) == (0, (0, 0))


@given(st.integers(0, 10**6), st.sampled_from(["varimax", "oblimin", "promax"]))
def test_each_kind_of_score_meets_its_definition(seed, rotate):
    x = factor_data(seed, rows=200)

    def scored(method):
        return parity.fa(x, 3, fm="pa", rotate=rotate, scores=method)

    fit = scored("regression")
    assert_allclose(fit.correlation @ fit.weights, fit.structure, atol=1e-10)
    assert_allclose(scored("Bartlett").weights.T @ fit.loadings, np.eye(3), atol=1e-10)
    assert_allclose(scored("Anderson").scores.cov(), np.eye(3), atol=1e-10)
    phi = np.eye(3) if fit.phi is None else fit.phi
    assert_allclose(scored("tenBerge").scores.cov(), phi, atol=1e-10)


def test_the_rmsea_interval_of_a_small_sample_stops_where_rs_search_does(agrees, dataset):
    r = parity.cor(dataset("painters", "MASS").iloc[:, :4], method="kendall")
    comparison = agrees("fa", r=r, n_obs=54, fm="uls", outcomes=["known_deviation"])
    interval = next(one for one in comparison.checks if one.rule.field == "rmsea_interval")
    assert interval.difference < 1e-10
