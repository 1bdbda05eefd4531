"""The fields, steps and proofs that `principal`, `factanal` and `fa` share."""

from collections.abc import Callable, Mapping
from itertools import combinations

import numpy as np
import pandas as pd

from parity.errors import Cause, collected_warnings
from parity.stats.correlation.matrices import smoothed
from parity.stats.correlation.polychoric import polychoric, read_grades
from parity.stats.factor.extraction import LOWEST_UNIQUENESS
from parity.stats.factor.fit import discrepancy, most_factors
from parity.stats.factor.model import FactorModel
from parity.stats.inputs import Floats
from parity.stats.numerics.linalg import cov2cor, eigenvalues, largest_difference
from parity.stats.rotation.criteria import CRITERIA
from parity.stats.rotation.orientation import has_equal_columns, is_undecided
from parity.validation.corpus.dataset import FEW_ROWS, Dataset
from parity.validation.corpus.grid import Grid
from parity.validation.diff.tolerances import Tolerance
from parity.validation.specs.declaration import Arguments, Field, OldFault, Proof, Step
from parity.validation.specs.polychoric import (
    FULL_MARGIN,
    OVERFULL,
    by_position,
    case_weights,
    mixed_table,
)
from parity.validation.specs.rotation import COLLAPSED, EMPTY_CLUSTER, NEVER_STARTED, VARIMAX_PROOF

SCRIPTS = (
    "procedures/rotation.R",
    "procedures/polychoric.R",
    "procedures/factor_model.R",
    "procedures/weighted_least_squares.R",
)

PSYCH_REFUSALS: Mapping[Cause, str] = {
    "constant": r"missing values \(NAs\) in the correlation matrix",
    "missing_values": r"missing values \(NAs\) in the correlation matrix",
    "too_many_factors": r"subscript out of bounds",
    "too_few_rows": OVERFULL,
    "too_few_variables": r"number of rows of matrices must match|subscript out of bounds",
    "singular": rf"infinite or missing values in 'x'|{EMPTY_CLUSTER}",
}


def solution_fields(tolerance: Tolerance) -> tuple[Field, ...]:
    return (
        Field("loadings", tolerance, "pattern", "field"),
        Field("phi", tolerance, "phi"),
        Field("structure", tolerance, "structure", "field"),
        Field("rot_mat", tolerance, "pattern", read=_rot_mat),
        Field("ss_loadings", tolerance, "rows", "field", read=lambda fit: fit.variance.iloc[0]),
        Field("weights", tolerance, "structure", "field", inverts=True),
        Field("scores", tolerance, "structure", "field", inverts=True, per_case=True),
        Field("dof", "exact"),
        *(
            Field(name, tolerance, inverts=True, read=tested(name))
            for name in ("objective", "statistic", "pval")
        ),
    )


def psych_fields(tolerance: Tolerance) -> tuple[Field, ...]:
    return (
        *solution_fields(tolerance),
        Field("values", tolerance, scale="field"),
        Field("communality", tolerance, scale="field"),
        Field("uniquenesses", tolerance, read=per_variance("uniquenesses")),
        Field("complexity", tolerance, read=_complexity),
        Field("residual", tolerance, read=per_variance("residual")),
        Field("fit", tolerance),
        Field("fit_off", tolerance),
        Field("rms", tolerance, read=per_variance("rms")),
        Field("chi", tolerance, read=per_variance("chi", 2)),
    )


def tested(name: str) -> Callable[[FactorModel], object]:
    """R's figure for a singular matrix is noise, so not even `as_r` is compared with it."""
    return lambda fit: None if fit.singular else getattr(fit, name)


def projection_step(argument: str) -> Step:
    rotated = "loadings", "phi", "structure", "rot_mat", "ss_loadings", "complexity"
    return Step(
        "gradient_projection",
        lambda arguments: arguments[argument] in CRITERIA,
        (
            *rotated,
            "weights",
            "scores",
            "r2",
            "r_scores",
            "valid",
            "score_cor",
            "bootstrap",
            "bootstrap_phi",
        ),
    )


POLYCHORIC_STEP = Step("polychoric", lambda arguments: arguments["cor"] in ("poly", "tet", "mixed"))


def regression_residual(fit: FactorModel, arguments: Arguments) -> float:
    """Regression weights solve C W = L Φ or, where C is singular, its normal equations."""
    assert fit.weights is not None
    matrix, weights = fit.correlation.to_numpy(), fit.weights.to_numpy()
    # fa's switch means the opposite of principal's.
    pattern = arguments.get("oblique_scores") is ("fm" in arguments)
    missed = matrix @ weights - (fit.loadings if pattern else fit.structure).to_numpy()
    if fit.singular:
        missed = matrix @ missed / np.trace(matrix)
    return float(np.abs(missed).max() / (np.abs(matrix) @ np.abs(weights)).max())


def likelihood_residual(fit: FactorModel, arguments: Arguments) -> float:
    """At the optimum, the variances are reproduced as far as the bound allows, and C Σ⁻¹ L = L."""
    loadings = fit.unrotated.to_numpy()
    psi = (1 - fit.communality).clip(lower=arguments.get("lower", LOWEST_UNIQUENESS))
    implied = loadings @ loadings.T + np.diag(psi)
    return largest_difference(
        fit.correlation.to_numpy() @ np.linalg.solve(implied, loadings), loadings
    )


def _misfit_residual(fit: FactorModel, _: Arguments) -> float:
    apart = fit.residual.to_numpy()[~np.eye(len(fit.loadings), dtype=bool)]
    return float(abs(vars(fit)["rms"] - np.sqrt((apart**2).mean())) / _largest_variance(fit))


def _rotation_residual(fit: FactorModel, _: Arguments) -> float:
    assert fit.rot_mat is not None
    gap = largest_difference((fit.unrotated @ fit.rot_mat).to_numpy(), fit.loadings.to_numpy())
    return gap / _largest_variance(fit) ** 0.5  # type: ignore[no-any-return]


def _test_residual(fit: FactorModel, _: Arguments) -> float:
    """A test needs a determinant: either there is one, or no statistic is given."""
    sizes = np.abs(eigenvalues(cov2cor(fit.correlation.to_numpy())))
    return float(sizes.min() / sizes.max()) if fit.objective is None else fit.objective


def smoothed_residual(fit: FactorModel, _: Arguments) -> float:
    """The test of a smoothed matrix has the model and the matrix in the same units."""
    if not (fit.smoothed and fit.objective):
        return 0.0
    implied = fit.correlation - fit.residual + np.diag(fit.uniquenesses)
    standard = cov2cor(implied.to_numpy()), smoothed(cov2cor(fit.correlation.to_numpy()))
    return abs(fit.objective - discrepancy(*standard)) / fit.objective


def _weighted_residual(fit: FactorModel, arguments: Arguments) -> float:
    """Each cell is the weighted covariance or correlation of the rows that have both values."""
    rows, weights = _rows_and_weights(arguments)
    values, matrix = rows.to_numpy(), fit.correlation.to_numpy()
    present = ~np.isnan(values)
    if not arguments["use"].startswith("pairwise"):
        present &= present.all(axis=1, keepdims=True)
    worst = 0.0
    for pair in combinations(range(len(matrix)), 2):
        both = present[:, pair].all(axis=1)
        cells = np.cov(values[both][:, pair].T, aweights=weights[both], bias=True)
        cells = cells if arguments["covar"] or arguments["cor"] == "cov" else cov2cor(cells)
        worst = max(worst, abs(cells[0, 1] - matrix[pair]))
    return worst / _largest_variance(fit)


def _thresholds_residual(fit: FactorModel, arguments: Arguments) -> float:
    """The matrix is that of `polychoric`, whose thresholds are proved on their own."""
    rows, weights = _rows_and_weights(arguments)
    with collected_warnings():
        rho = polychoric(rows, weight=weights, correct=arguments["correct"]).rho
    return largest_difference(rho.to_numpy(), fit.correlation.to_numpy())


def _rows_and_weights(arguments: Arguments) -> tuple[pd.DataFrame, Floats]:
    return read_grades(arguments["r"]), by_position(arguments)["weight"]


PSYCH_PROOFS = (
    Proof("weights_with_missing", _weighted_residual),
    Proof("unweighted_thresholds", _thresholds_residual),
    FULL_MARGIN,
    VARIMAX_PROOF,
    COLLAPSED,
    NEVER_STARTED,
    Proof("half_misfit", _misfit_residual),
    Proof("unsorted_rotation", _rotation_residual),
    Proof("singular_suitability", _test_residual, refuses="singular"),
)
PSYCH_OLD_FAULTS = (OldFault("residuals_counted_twice", "psych", (2, 6)),)
UNWEIGHTED_COVARIANCES = OldFault(
    "unweighted_covariances",
    "psych",
    (2, 6),
    lambda given: (
        given["weight"] is not None
        and (given["cor"] == "cov" or (given["covar"] and "fm" in given))
    ),
)
"""It gives every field anew, so it comes after the other faults."""


def _rot_mat(fit: FactorModel) -> pd.DataFrame | None:
    """Its rows follow the unrotated axes, so it is not compared where rounding decides those."""
    if fit.rot_mat is None or is_undecided(fit.unrotated):
        return None
    return fit.rot_mat.reset_index(drop=True)


def _complexity(fit: FactorModel) -> "pd.Series[float] | None":
    return None if fit.rot_mat is None and has_equal_columns(fit.loadings) else fit.complexity


def per_variance(name: str, power: int = 1) -> Callable[[FactorModel], object]:
    """What is left of a covariance is as exact as the largest variance allows, however small."""

    def read(fit: FactorModel) -> object:
        value = getattr(fit, name)
        return None if value is None else value / _largest_variance(fit) ** power

    return read


def _largest_variance(fit: FactorModel) -> float:
    return float(fit.correlation.to_numpy().diagonal().max())


def identified(data: Dataset) -> int:
    return max(1, min(data.factors, most_factors(data.numbers.shape[1])))


def factors(data: Dataset) -> Arguments:
    return {**data.sample(), "nfactors": identified(data)}


def with_missing(data: Dataset) -> Arguments | None:
    return factors(data) if data.has_missing else None


def graded(data: Dataset, name: str = "r") -> Arguments | None:
    return {name: data.grades.iloc[:, :6], "cor": "poly"} if data.grades.shape[1] >= 5 else None


def binary(data: Dataset, name: str = "r") -> Arguments | None:
    return {name: data.halves, "cor": "tet"} if data.grades.shape[1] >= 5 else None


def _few_rows(data: Dataset) -> Arguments | None:
    return None if data.is_matrix else {**factors(data), "r": data.numbers.head(FEW_ROWS)}


def oblique(given: Callable[[Dataset], Arguments], option: str = "rotate") -> Grid:
    return Grid(lambda d: {**given(d), option: "oblimin"}, {}, ("algorithm",), "Harman74.cor", 0)


def mixed(data: Dataset, name: str = "r") -> Arguments | None:
    return None if (table := mixed_table(data)) is None else {name: table, "cor": "mixed"}


def _weighted(
    given: Callable[[Dataset], Arguments | None],
) -> Callable[[Dataset], Arguments | None]:
    def with_weights(data: Dataset) -> Arguments | None:
        arguments = None if data.is_matrix else given(data)
        return arguments and {**arguments, "weight": case_weights(data)}

    return with_weights


def chosen_rows(**options: object) -> tuple[Grid, ...]:
    """The cases of `subset` and `na_action`."""

    def rows(data: Dataset) -> Arguments:
        return {"x": data.numbers, **options}

    def most_rows(data: Dataset) -> Arguments:
        return {**rows(data), "subset": np.arange(data.n) % 5 > 0, "na_action": "exclude"}

    return Grid(rows, {}, ("na_action",), "gaps", 0, "incomplete"), Grid(
        most_rows, home="gaps", draws=0, view="subset"
    )


NO_FORMULA = dict.fromkeys(("formula", "data"), "Give the columns themselves, not a formula.")
USUAL_SCORES = "none", "regression", "Thurstone", "model", "Bartlett", "tenBerge", "Anderson"
_CORS = {"cor": ("cor", "pearson", "cov", "spearman", "kendall")}
PSYCH_CASES = (
    Grid(_few_rows, _CORS, home="state.x77", draws=0, view="other_matrix"),
    Grid(graded, {"correct": (None, 0)}, home="graded"),
    Grid(binary, view="halves"),
    Grid(Dataset.with_constant, home="swiss", draws=0, view="constant"),
    Grid(_weighted(factors), {"cor": ("cov",)}, home="attitude", draws=0, view="weighted"),
    Grid(_weighted(factors), {"use": ("complete",)}, home="gaps", draws=0, view="weighted"),
    Grid(_weighted(graded), home="graded", draws=0, view="weighted"),
    Grid(_weighted(binary), home="lsat6", draws=0, view="weighted"),
    Grid(mixed, {"nfactors": (2,)}, home="graded", draws=0, view="mixed"),
)
