"""`psych::fa`."""

from collections.abc import Callable
from dataclasses import replace
from math import sqrt
from typing import Any, get_args

import numpy as np
import pandas as pd

from parity.errors import collected_warnings
from parity.stats.correlation.cor import cor, pairwise_count
from parity.stats.correlation.polychoric import read_grades
from parity.stats.factor.extraction import LOWEST_UNIQUENESS, Method, by_cell
from parity.stats.factor.fa import Fa, fa
from parity.stats.factor.fit import degrees_of_freedom
from parity.stats.factor.resampling import matching
from parity.stats.factor.scores import imputed
from parity.stats.inputs import Floats, numeric_frame
from parity.stats.numerics.linalg import cov2cor, eigen, largest_difference
from parity.stats.rotation.rotate import Usual
from parity.validation.corpus.dataset import Dataset
from parity.validation.corpus.grid import SELDOM, Grid
from parity.validation.specs import factor_model as shared
from parity.validation.specs.declaration import Arguments, Field, OldFault, Procedure, Proof
from parity.validation.specs.polychoric import by_position
from parity.validation.specs.rotation import OLDER_STEPS, model_cases


def _as_scored(fit: Fa, arguments: Arguments) -> Fa:
    """Imputed rows are scored by their own correlations, if Pearson's pairwise ones were fitted."""
    usual = arguments["cor"] in ("cor", "pearson") and arguments["use"].startswith("pairwise")
    if (
        not (arguments["missing"] and usual and fit.scores is not None)
        or arguments["covar"]
        or arguments["weight"] is not None
    ):
        return fit
    rows = imputed(
        numeric_frame(arguments["r"]), "mean" if arguments["impute"] == "mean" else "median"
    )
    return replace(fit, correlation=cor(rows))


def _weights_residual(fit: Fa, arguments: Arguments) -> float:
    """The identity that defines each kind of score, under the matrix that was fitted."""
    fit = _as_scored(fit, arguments)
    assert fit.weights is not None
    weights, matrix = fit.weights.to_numpy(), fit.correlation.to_numpy()
    identity = np.eye(weights.shape[1])
    # Large weights cancel, and leave rounding in proportion to their size.
    size = max(1.0, float(np.abs(weights).sum(axis=0).max() ** 2 * np.abs(matrix).max()))
    match arguments["scores"]:
        case "Bartlett" | "Harman":
            return largest_difference(weights.T @ fit.loadings.to_numpy(), identity) / sqrt(size)
        case "Anderson":
            return largest_difference(weights.T @ matrix @ weights, identity) / size
        case "tenBerge":
            phi = identity if fit.phi is None or arguments["oblique_scores"] else fit.phi.to_numpy()
            return largest_difference(weights.T @ matrix @ weights, phi) / size
    return shared.regression_residual(fit, arguments)


def _scale_residual(fit: Fa, arguments: Arguments) -> float:
    """The TLI's null model keeps the variances, and Ψ W lies in the span of the loadings."""
    differences = [shared.smoothed_residual(fit, arguments)]
    if fit.tli is not None and fit.statistic and fit.objective:
        matrix = fit.correlation.to_numpy()
        null = np.log(matrix.diagonal()).sum() - np.linalg.slogdet(matrix)[1]
        null_ratio = null * fit.statistic / fit.objective / degrees_of_freedom(len(matrix), 0)
        if not fit.smoothed:
            differences.append(
                abs(fit.tli - (null_ratio - fit.statistic / fit.dof) / (null_ratio - 1))
            )
    if fit.weights is not None and arguments["scores"] in ("Bartlett", "Anderson"):
        spanned, basis = fit.weights.mul(fit.uniquenesses, axis=0), np.linalg.qr(fit.loadings).Q
        outside = spanned.to_numpy() - basis @ basis.T @ spanned.to_numpy()
        differences.append(float(np.linalg.norm(outside) / np.linalg.norm(spanned)))
    return float(max(differences))


def _one_factor_residual(fit: Fa, arguments: Arguments) -> float:
    """Besides the scores' identity: an alpha factor is an eigenvector, to within `min_err`."""
    residual = (
        0.0
        if fit.weights is None or arguments["scores"] == "model"
        else _weights_residual(fit, arguments)
    )
    if fit.fm != "alpha":
        return residual
    shared_variance = fit.communality.to_numpy()
    reduced = fit.correlation.to_numpy() - np.diag(fit.uniquenesses)
    values, vectors = eigen(cov2cor(reduced), 1)
    change = np.abs(shared_variance * (values[0] * vectors[:, 0] ** 2 - 1)).sum()
    return max(residual, float(change) - 2 * arguments["min_err"])


def minimum_residual(fit: Fa, arguments: Arguments) -> float:
    """At a minimum the criterion has no slope."""
    matrix = fit.correlation.to_numpy()
    r, loadings = cov2cor(matrix), fit.unrotated.to_numpy() / np.sqrt(matrix.diagonal())[:, None]
    if fit.fm == "gls":
        return _generalised_residual(r, loadings)
    counts = None
    if fit.fm == "minchi":
        given = arguments["np_obs"]
        counts = np.asarray(pairwise_count(read_grades(arguments["r"])) if given is None else given)
    criterion = by_cell(r, fit.fm, counts)
    steps = 1e-6 * np.cos(np.outer(np.arange(1, 9), np.arange(loadings.size))).reshape(
        8, *loadings.shape
    )
    return max(
        abs(criterion(loadings + one)[0] - criterion(loadings - one)[0]) for one in steps
    ) / (2e-6 * sqrt(loadings.size))


def _generalised_residual(r: Floats, loadings: Floats) -> float:
    """Ψ R⁻¹ L = L (I − Lᵀ R⁻¹ L), and R⁻¹ E R⁻¹ has a zero diagonal where Ψ is off its bounds."""
    solved = np.linalg.solve(r, loadings)
    wanted = loadings - loadings @ (loadings.T @ solved)
    psi = (solved * wanted).sum(axis=1) / (solved**2).sum(axis=1)
    left = np.linalg.solve(r, np.linalg.solve(r, r - loadings @ loadings.T - np.diag(psi)).T)
    slopes = psi * left.diagonal() * ((psi > 1.001 * LOWEST_UNIQUENESS) & (psi < 0.999))
    size = max(1.0, float(np.abs(psi * np.linalg.inv(r).diagonal()).max()))
    return (
        max(largest_difference(psi[:, None] * solved, wanted), float(np.abs(slopes).max()))
        / size**2
    )


def _covariance_residual(fit: Fa, arguments: Arguments) -> float:
    """The likelihood equations hold in standard units; least squares leaves E L = 0."""
    variances = pd.Series(np.diag(fit.correlation), fit.correlation.index)
    units = variances**0.5
    if fit.fm == "ml":
        r = fit.correlation.div(units, axis=0) / units
        standard = replace(fit, correlation=r, unrotated=fit.unrotated.div(units, axis=0))
        return shared.likelihood_residual(standard, arguments)
    residual = fit.residual - np.diag(fit.uniquenesses.clip(lower=LOWEST_UNIQUENESS * variances))
    slopes = (residual @ fit.unrotated).div(units, axis=0)
    return float(slopes.abs().to_numpy().max() / variances.max())


def _alpha_residual(fit: Fa, _: Arguments) -> float:
    """They are the eigenvalues of a matrix with a unit diagonal."""
    return abs(float(fit.values.mean()) - 1)


def _determinacy_residual(fit: Fa, _: Arguments) -> float:
    if fit.r2 is None or fit.phi is None:  # R's own solution can be improper where ours is not
        return 1.0
    return r2_residual(fit.r2, fit.loadings, fit.phi)


def r2_residual(
    r2: "pd.Series[float] | None", loadings: pd.DataFrame, correlations: pd.DataFrame
) -> float:
    """1 − R² is the variance of the factors given the variables: diag((Φ⁻¹ + LᵀΨ⁻¹L)⁻¹)."""
    pattern, phi = loadings.to_numpy(), correlations.to_numpy()
    psi = 1 - (pattern @ phi * pattern).sum(axis=1)
    left = np.linalg.inv(np.linalg.inv(phi) + pattern.T / psi @ pattern).diagonal()
    return largest_difference(1 - np.asarray(r2), left)


def _start_residual(fit: Fa, arguments: Arguments) -> float:
    """The start that is taken has as many small loadings as the one that R takes, or more."""
    with collected_warnings():
        in_r = fa(**{**arguments, "as_r": True})
    ours, theirs = (
        int((one.loadings.abs() < arguments["hyper"]).sum().sum()) for one in (fit, in_r)
    )
    return (
        max(theirs - ours, 0)
        if ours != theirs
        else max(float(fit.complexity.mean() - in_r.complexity.mean()), 0)
    )


def _replicates_residual(fit: Fa, _: Arguments) -> float:
    """No other order or signs bring a replicate nearer to the fit."""
    assert fit.cis is not None
    if fit.cis.means_rot is None:  # only R's comparison shows that they were fitted rightly
        return 0.0
    moves = np.array([matching(one, fit.loadings.to_numpy()) for one in fit.cis.patterns])
    return largest_difference(moves, np.eye(moves.shape[1]))


def _bootstrap(*names: str) -> Callable[[Fa], object]:
    def read(fit: Fa) -> object:
        parts: list[Any] = [getattr(fit.cis, name, None) for name in names]
        return None if parts[0] is None else np.column_stack(parts)

    return read


def _with(**options: object) -> Callable[[Dataset], Arguments]:
    return lambda data: {**shared.factors(data), **options}


def _counted(data: Dataset) -> Arguments:
    return {
        "r": data.correlation,
        "nfactors": 3,
        "np_obs": pairwise_count(data.numbers),
        "n_obs": data.n,
    }


OLDER_DETERMINACY = OldFault(
    "older_determinacy", "psych", (2, 6), lambda arguments: not arguments["grice"]
)
_FIT = {"smc": SELDOM, "min_err": (None, None, 1e-6), "max_iter": (None, None, 200)}

FA = Procedure(
    fa,
    "psych::fa",
    fields=(
        *shared.psych_fields("optimiser"),
        Field("communalities", "optimiser", scale="field"),
        Field("e_values", "closed_form", scale="field"),
        *(
            Field(name, "optimiser", inverts=True, read=shared.tested(name))
            for name in ("rmsea", "rmsea_interval", "tli", "bic", "sabic", "cfi", "null_chisq")
        ),
        Field("crms", "optimiser", read=shared.per_variance("crms")),
        *(Field(name, "optimiser") for name in ("epval", "ebic", "esabic")),
        *(Field(name, "optimiser", "rows", inverts=True) for name in ("r2", "valid")),
        *(Field(name, "optimiser", "phi", inverts=True) for name in ("r_scores", "score_cor")),
        Field("bootstrap", "optimiser", read=_bootstrap("means", "sds", "ci", "p")),
        Field("bootstrap_phi", "optimiser", read=_bootstrap("means_rot", "sds_rot", "ci_rot")),
    ),
    steps=(shared.projection_step("rotate"), shared.POLYCHORIC_STEP),
    anchor="loadings",
    reverse=("r",),
    proofs=(
        *shared.PSYCH_PROOFS,
        Proof("optimiser_gave_up", shared.likelihood_residual, "optimiser"),
        Proof("search_cut_short", latent=True),
        Proof("no_minimum", minimum_residual, "optimiser"),
        Proof("unscaled_search", _covariance_residual, "optimiser"),
        Proof("alpha_values", _alpha_residual),
        Proof("harman_weights", _weights_residual),
        Proof("oblique_determinacy", _determinacy_residual),
        Proof("wrong_rotation_start", _start_residual),
        Proof("unmatched_replicates", _replicates_residual),
        Proof("pearson_weights", _weights_residual),
        Proof("singular_weights", _weights_residual),
        Proof("unit_variances", _scale_residual),
        Proof("one_factor_scaling", _one_factor_residual, overcomes="out_of_range"),
    ),
    corrects_listed=True,
    old_way=OLDER_STEPS,
    old_faults=(*shared.PSYCH_OLD_FAULTS, OLDER_DETERMINACY, shared.UNWEIGHTED_COVARIANCES),
    refusals={
        **shared.PSYCH_REFUSALS,
        "singular": r"finite values of 'fn'|infinite or missing|non-conformable|'eigens' not found"
        r"|must be of a vector type|must be square|Cluster structure produces",
        "too_many_factors": r"subscript out of bounds|missing value where|infinite or missing",
        "too_few_variables": r"cannot allocate|subscript out of bounds",
        "no_convergence": r"non-conformable arguments|infinite or missing",
        "out_of_range": r"non-conformable arguments",
    },
    scripts=(
        *shared.SCRIPTS,
        "procedures/factanal.R",
        "procedures/fa.R",
        "procedures/fa_resampling.R",
    ),
    noun="factors",
    to_r=by_position,
    not_offered={
        "symmetric": "A matrix that is not symmetric is an error. Give both triangles.",
        'fm="minrank"': "It could not be checked: R needs Rcsdp for it, which conda-forge lacks.",
        'cor="Yule"': "Use tetrachoric correlations, which Yule's coefficients only approximate.",
        "smooth": "R smooths only for the test of fit, which an improper matrix otherwise lacks.",
    },
    cases=(
        Grid(
            shared.factors,
            {
                "normalize": SELDOM,
                "rotate": get_args(Usual),
                **_FIT,
                "fm": get_args(Method),
                "scores": shared.USUAL_SCORES,
            },
            (),
            "attitude",
            5,
        ),
        Grid(shared.factors, {"covar": (True,), "nfactors": (1, 3)}, (), "swiss", 0),
        Grid(_with(covar=True), {"fm": ("uls", "ols", "ml")}, (), "swiss", 0),
        Grid(_with(covar=True), {"nfactors": (1,)}, (), "indefinite", 0),
        Grid(shared.with_missing, literals=("use",), home="airquality", view="gaps"),
        shared.oblique(shared.factors),
        *shared.PSYCH_CASES,
        Grid(
            shared.factors,
            {"fm": ("ols", "minchi", "old.min"), "scores": (None, "Harman")},
            home="gaps",
            view="further",
        ),
        Grid(
            shared.factors,
            {"oblique_scores": (True,), "grice": (True,), "alpha": (0.05,)},
            home="attitude",
            draws=0,
        ),
        Grid(_with(missing=True), {}, ("impute",), "gaps", 0),
        Grid(_with(), {"impute": ("mean",)}, (), "gaps", 0),
        Grid(_with(fm="pa", smc=np.full(9, 0.4)), home="Thurstone", draws=0, view="given_start"),
        Grid(_counted, {"fm": ("minchi",)}, home="gaps", draws=0, view="counted"),
        Grid(
            _with(n_rotations=5, seed=1),
            {"rotate": ("geominQ", "quartimax"), "hyper": (0.1,), "seed": (2, 3)},
            home="Harman74.cor",
            draws=0,
        ),
        *(
            Grid(
                _with(n_iter=4, seed=1),
                {"rotate": ("varimax",), "p": (0.2,), "nfactors": (1,)},
                home=home,
                draws=0,
            )
            for home in ("gaps", "Thurstone")
        ),
        *model_cases(shared.factors, "rotate"),
    ),
)
