"""Weights, weighted least squares, imputation, random starts and the bootstrap."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize

import parity
from parity.validation.corpus.synthetic import synthetic
from parity.validation.engines import ask_r
from parity.validation.specs.registry import procedure_for
from tests.stats.synthetic import codes, factor_data
from tests.support import case_table

X = factor_data(3, rows=150, variables=6, factors=2)
UNEQUAL = X * np.arange(1, 7)
GAPS = factor_data(3, rows=150, variables=6, factors=2, gaps=0.08)
GRADES = (GAPS * 1.2 + 3).round().clip(1, 5)
WEIGHT = pd.Series(np.arange(150) % 3 + 1.0)


@pytest.fixture
def proved(agrees):
    """The deviations of a call. A latent one would hide a wrong `as_r`, so none may be needed."""

    def check(function="fa", **arguments):
        comparison = agrees(function, outcomes=("agrees", "known_deviation"), **arguments)
        found = {proof.code: proof for proof in comparison.deviations}
        assert "search_cut_short" not in found
        return found

    return check


@pytest.mark.parametrize(
    ("code", "call"),
    [
        ("no_minimum", {"r": X, "fm": "wls"}),
        ("no_minimum", {"r": X, "fm": "gls"}),
        ("no_minimum", {"r": GAPS, "fm": "minchi"}),
        ("unscaled_search", {"r": UNEQUAL, "covar": True}),
        ("unscaled_search", {"r": UNEQUAL, "covar": True, "fm": "uls"}),
        ("unscaled_search", {"r": X / 20, "covar": True, "fm": "ols"}),
        ("unscaled_search", {"r": X / 20, "covar": True, "fm": "ml"}),
        ("no_minimum", {"r": X, "fm": "old.min"}),
        ("component_determinacy", {"function": "principal", "r": X}),
        ("alpha_values", {"r": X, "fm": "alpha"}),
        ("harman_weights", {"r": X, "scores": "Harman"}),
        ("oblique_determinacy", {"r": X}),
        ("weights_with_missing", {"r": GAPS, "weight": WEIGHT}),
        ("unweighted_thresholds", {"r": GRADES, "weight": WEIGHT, "cor": "poly"}),
        (
            "covariances_ignored",
            {"function": "principal", "r": X * [1, 2, 3, 4, 5, 6], "covar": True},
        ),
    ],
)
def test_rs_number_fails_the_identity_that_ours_meets(proved, code, call):
    proof = proved(nfactors=2, **call)[code]
    assert proof.residual < 1e-7 < 1e-5 < proof.r_residual


@pytest.mark.parametrize(
    "options",
    [
        {"fm": "ols"},
        {"missing": True},
        {"missing": True, "impute": "mean"},
        {"impute": "median"},
        {"oblique_scores": True, "grice": True, "alpha": 0.05},
        {"n_rotations": 3, "seed": 1},
        {"n_iter": 3, "seed": 1, "p": 0.1},
    ],
    ids=str,
)
def test_options_equal_r(proved, options):
    proved(r=GAPS, nfactors=2, **options)


def test_r_takes_the_wrong_start_where_some_tie(proved, dataset):
    call = {"r": dataset("Harman74.cor")["cov"], "nfactors": 4, "rotate": "simplimax"}
    call |= {"n_rotations": 6, "hyper": 0.02}
    seed = next(
        seed for seed in range(40) if "wrong_rotation_start" in codes(parity.fa(**call, seed=seed))
    )
    assert "wrong_rotation_start" in proved(**call, seed=seed)


def test_the_bootstrap_matches_the_factors_of_its_replicates(proved):
    # Three equally strong factors come in any order, and only two of them correlate.
    x = pd.concat(
        [factor_data(1, 200, 6, 2, phi=0.6), factor_data(2, 200, 3, 1).add_prefix("w")], axis=1
    )
    call = {"r": x, "nfactors": 3, "n_iter": 8, "seed": 1}
    ours, in_r = (parity.fa(**call, as_r=as_r).cis.sds_rot.max() for as_r in (False, True))
    assert ours < 0.15 < in_r
    assert "unmatched_replicates" in proved(**call)


def test_no_other_loadings_have_a_lower_weighted_criterion():
    r = X.corr().to_numpy()
    unique = 1 / np.linalg.inv(r).diagonal()

    def criterion(flat):
        residual = r - flat.reshape(6, 2) @ flat.reshape(6, 2).T
        return unique @ (residual - np.diag(residual.diagonal())) ** 2 @ unique

    ours, in_r = (
        parity.fa(X, 2, fm="wls", as_r=as_r).unrotated.to_numpy().ravel() for as_r in (False, True)
    )
    assert criterion(ours) <= minimize(criterion, in_r, tol=1e-12).fun + 1e-14 < criterion(in_r)


@pytest.mark.parametrize("cor", ["cor", "poly"])
def test_a_whole_weight_is_a_repeated_row(cor):
    repeated = GRADES.loc[GRADES.index.repeat(WEIGHT.astype(int))]
    weighted = parity.fa(GRADES, 2, cor=cor, weight=WEIGHT)
    assert_allclose(weighted.correlation, parity.fa(repeated, 2, cor=cor).correlation, atol=1e-9)


def test_weights_go_by_label():
    expected = parity.principal(X[10:], weight=WEIGHT[10:].to_numpy()).correlation
    assert_allclose(parity.principal(X[10:], weight=WEIGHT.sort_values()).correlation, expected)
    with pytest.raises(parity.InputError, match="labels of weight"):
        parity.principal(X[10:], weight=WEIGHT[:140])


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"weight": -WEIGHT}, "0 or more"),
        ({"weight": [1, 2]}, "each of the 150 rows"),
        ({"weight": WEIGHT, "cor": "spearman"}, "no weighted form"),
        ({"weight": WEIGHT, "n_iter": 5}, "drops the weights"),
        ({"n_rotations": 5, "rotate": "varimax"}, "one start"),
        ({"np_obs": np.ones((6, 6))}, "goes with a matrix"),
    ],
)
def test_what_r_would_drop_is_an_error(options, said):
    with pytest.raises(parity.InputError, match=said):
        parity.fa(X, 2, **options)


def test_a_step_onto_every_bound_is_followed_as_in_r(agrees):
    r = case_table("three-variables").corr()
    agrees("fa_parallel", x=r, n_obs=40, n_iter=100, seed=1)


def test_a_search_that_gains_too_slowly_stops_as_rs_does():
    """The mixed correlations of MASS::birthwt. R stops here in 98 of 100 column orders."""
    assert parity.fa(case_table("slow-gain")).values[1] == pytest.approx(2.08060026, abs=1e-7)


@pytest.mark.parametrize("function", ["factanal", "fa"])
def test_r_decides_for_itself_that_its_search_gave_up(r, function):
    matrix = case_table("factanal-no-optimize").corr()
    call = (
        {"covmat": matrix, "factors": 3}
        if function == "factanal"
        else {"r": matrix, "nfactors": 3, "fm": "ml"}
    )
    ours = getattr(parity, function)(**call)
    assert "optimiser_gave_up" in codes(ours)
    theirs = ask_r(r, procedure_for(function), call, "_corrected").outputs["uniquenesses"]
    assert_allclose(theirs.iloc[:, 0], ours.uniquenesses, atol=1e-7)


@pytest.mark.parametrize("fm", ["minres", "uls", "ols", "ml"])
@pytest.mark.parametrize("unit", [1e-3, 1, 1e4])
def test_an_exact_model_of_covariances_is_recovered_in_any_unit(fm, unit):
    units = unit * np.array([1, 30, 2, 5, 100, 0.5, 3, 8])
    loadings = units[:, None] * np.kron([[1, 0.3], [0.2, 1]], [[0.8], [0.7], [0.6], [0.5]])
    matrix = loadings @ loadings.T
    np.fill_diagonal(matrix, units**2)
    fit = parity.fa(matrix, 2, fm=fm, covar=True, rotate="none")
    assert fit.converged
    assert_allclose(fit.communality, (loadings**2).sum(axis=1), rtol=1e-6)


def test_of_two_minima_of_covariances_the_lower_is_found(proved, dataset):
    assert "unscaled_search" in proved(
        r=dataset("Boston", "MASS"), nfactors=4, covar=True, rotate="none"
    )


@pytest.mark.parametrize("order", [[0, 1, 2, 3], [3, 2, 1, 0], [1, 3, 0, 2]])
def test_a_search_from_tied_eigenvalues_stops_where_rs_does(r, dataset, order):
    """One variable has no loading, so its uniqueness must stay on the upper bound."""
    matrix = parity.cor(dataset("withinBetween", "psych")[["V1", "V3", "V4", "V8"]]).iloc[
        order, order
    ]
    theirs = ask_r(r, procedure_for("fa"), {"r": matrix}).outputs["values"]
    assert_allclose(parity.fa(matrix).values, theirs.iloc[:, 0], atol=1e-6)


def test_weights_in_a_dict_or_a_table_go_by_their_labels():
    weights = pd.Series(1.0 + np.arange(len(X)) % 7, X.index)
    expected = parity.fa(X, 2, weight=weights).loadings
    backwards = weights.iloc[::-1]
    for given in (backwards.to_frame(), backwards.to_dict()):
        assert_allclose(parity.fa(X, 2, weight=given).loadings, expected)


def test_communalities_stop_at_the_bound_in_a_heywood_case(proved, dataset):
    iris = dataset("iris").iloc[:, :4]
    proved(r=iris)
    fit = parity.fa(iris)
    assert fit.communalities["Petal.Length"] == pytest.approx(0.995)
    assert fit.communality["Petal.Length"] > 1
    assert parity.fa(iris, fm="pa").communalities is None


def test_minrank_is_refused_with_the_nearest_method():
    with pytest.raises(parity.InputError, match="nearest method is fm='minres'"):
        parity.fa(X, fm="minrank")


@pytest.mark.parametrize("function", ["fa", "principal"])
def test_smoothed_covariances_are_tested_in_the_models_own_units(proved, function):
    rows = next(one for one in synthetic() if one.name == "indefinite").numbers
    proof = proved(function, r=rows, cor="cov")["unit_variances"]
    assert proof.residual < 1e-7 < 1e-2 < proof.r_residual


@pytest.mark.parametrize("rotate", ["oblimin", "quartimax"])
def test_two_equal_blocks_are_rotated_though_r_leaves_them_on_the_maximum(proved, rotate):
    cells = np.kron([[0.6, 0.2], [0.2, 0.6]], np.ones((3, 3))) + 0.4 * np.eye(6)
    matrix = pd.DataFrame(cells, list("abcdef"), list("abcdef"))
    call = {"r": matrix, "nfactors": 2, "rotate": rotate}
    # The two factors are equally strong, so R has no rule for their order.
    proof = proved("principal", freedom=("none", "signs"), **call)["rotation_never_started"]
    assert proof.residual < 1e-7 < 1e-5 < proof.r_residual
    assert_allclose(parity.fa(matrix, 2).phi.iloc[0, 1], 1 / 3, atol=1e-4)
    assert_allclose(parity.omega(matrix, 2).omega_h, 3 / 7, atol=1e-4)
