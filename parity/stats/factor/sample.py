"""What a factor model is fitted to: a matrix, and the rows behind it if they were given."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from parity.errors import InputError, Refusal
from parity.stats.correlation.cor import Use, case_weights, cor, cov, refuse_missing
from parity.stats.correlation.matrices import (
    is_correlation,
    is_matrix,
    refuse_asymmetry,
    refuse_constants,
    refuse_shuffled,
    refuse_undefined,
)
from parity.stats.correlation.pearson import weighted_moments
from parity.stats.correlation.polychoric import Matrix, polychoric, read_grades, tetrachoric
from parity.stats.correlation.serial import MixedCorrelations, mixed_cor
from parity.stats.deviations import Departures
from parity.stats.inputs import (
    Data,
    Floats,
    check_choice,
    check_count,
    check_flags,
    numeric_frame,
    quoted,
)
from parity.stats.numerics.linalg import EPSILON, cov2cor, eigenvalues, is_singular

Cor = Literal["cor", "pearson", "cov", "spearman", "kendall", "poly", "tet", "mixed"]
_LATENT = ("poly", "tet", "mixed")

_NOISY_CONDITION = 1e6


@dataclass(frozen=True)
class Sample:
    table: pd.DataFrame
    """Correlations, or covariances if `covar`."""
    rows: pd.DataFrame | None
    n_obs: int | None
    covar: bool = False
    given: pd.DataFrame | None = None
    """The matrix as it was given, before covariances became correlations."""
    pairwise_pearson: bool = False

    @cached_property
    def matrix(self) -> Floats:
        return self.table.to_numpy()

    @cached_property
    def values(self) -> Floats:
        """The eigenvalues of the correlations, whose conditioning no unit of measure affects."""
        return eigenvalues(cov2cor(self.matrix))

    @property
    def matrix_values(self) -> Floats:
        return eigenvalues(self.matrix) if self.covar else self.values

    @property
    def nearly_singular(self) -> bool:
        """So near that the rounding in R's likelihood rivals the gain at which its search stops."""
        return bool(self.values[0] > _NOISY_CONDITION * self.values[-1])

    @property
    def inverts_by_accident(self) -> bool:
        """Singular, but with rounding enough that R's `solve` may let it pass and return noise."""
        return is_singular(self.values) and bool(np.linalg.cond(self.matrix, 1) < 2 / EPSILON)

    def check_factors(self, name: str, factors: object) -> int:
        count, size = check_count(name, factors), len(self.table)
        if size < 2:
            raise Refusal("There is only one variable. Give two or more.", "too_few_variables")
        if count > size:
            raise Refusal(
                f"{name}={count} is more than the {size} variables. Ask for fewer.",
                "too_many_factors",
            )
        return count


def read_sample(
    data: Data,
    n_obs: int | None,
    use: Use,
    cor: Cor,
    covar: bool,
    correct: float,
    *,
    weight: Data | None = None,
    departures: Departures | None = None,
) -> Sample:
    """As psych reads its first argument: a symmetric table is a matrix, any other is raw data.

    With `departures` that do not follow R, a latent correlation of ±1 is refused.
    """
    check_choice("cor", cor, Cor)
    check_choice("use", use, Use)
    check_flags(covar=covar)
    frame = read_grades(data) if cor in _LATENT else numeric_frame(data)
    if is_matrix(frame):
        if weight is not None:
            raise InputError("weight is for the rows of raw data, and this is a matrix.")
        return read_matrix(frame, n_obs, covar=covar or cor == "cov")
    check_row_count(frame, n_obs)
    if covar and cor not in ("cor", "pearson", "cov"):
        raise InputError(f"covar=True and cor={cor!r} ask for different matrices. Give one.")
    covar = covar or cor == "cov"
    weights = case_weights(weight, frame, isinstance(data, pd.DataFrame))
    if weights is not None and cor in ("spearman", "kendall", "mixed"):
        raise InputError(f"cor={cor!r} has no weighted form, and R ignores weight. Leave one out.")
    table = _matrix_of(
        frame, use, "cov" if covar else cor, correct, weights, departures or Departures(as_r=True)
    )
    usual = cor in ("cor", "pearson") and use.startswith("pairwise") and not covar
    return Sample(table, frame, len(frame), covar, pairwise_pearson=usual and weights is None)


def read_matrix(frame: pd.DataFrame, n_obs: int | None, *, covar: bool = False) -> Sample:
    """A covariance or correlation matrix, as correlations unless `covar`."""
    values = frame.to_numpy()
    if len(values) != values.shape[1]:
        raise InputError(f"The matrix is {len(values)} × {values.shape[1]}. Give a square one.")
    refuse_shuffled(frame)
    flat = ~(values.diagonal() > 0)
    if flat.any():
        raise Refusal(
            f"Variable {quoted(frame.columns[flat][0])} has no variance in the matrix. Drop it.",
            "constant",
        )
    standard = pd.DataFrame(cov2cor(values), columns=frame.columns, copy=False)
    if not is_correlation(standard):
        raise InputError(
            "The table is square, but as a covariance matrix it implies correlations beyond ±1. "
            "Give the raw data, or a correlation or covariance matrix."
        )
    refuse_asymmetry(standard)
    refuse_undefined(standard, None)
    matrix, names = values if covar else standard.to_numpy(), frame.columns
    count = None if n_obs is None else check_count("n_obs", n_obs, 2)
    table = pd.DataFrame((matrix + matrix.T) / 2, names, names, copy=False)
    return Sample(table, None, count, covar, frame)


def check_row_count(rows: pd.DataFrame, n_obs: int | None) -> None:
    if n_obs is not None and n_obs != len(rows):
        raise InputError(
            f"n_obs={n_obs!r}, but the data have {len(rows)} rows. Give n_obs only with a matrix."
        )


def _matrix_of(
    rows: pd.DataFrame,
    use: Use,
    kind: Cor,
    correct: float,
    weights: Floats | None,
    departures: Departures,
) -> pd.DataFrame:
    if kind in (*_LATENT, "cov") or weights is not None:
        refuse_constants(rows, "so it shares nothing with the others")
    if kind == "poly" or kind == "tet" or kind == "mixed":
        latent: Matrix | MixedCorrelations
        if kind == "mixed":
            latent = mixed_cor(rows, correct=correct, use=use)
        elif kind == "tet":
            latent = tetrachoric(rows, correct=correct, weight=weights)
        else:
            latent = polychoric(
                rows, correct=correct, weight=weights, counts=False, as_r=departures.as_r
            )
            for deviation in latent.deviations:
                departures.note(deviation)
        if latent.unbounded and not departures.as_r:
            first, second = latent.unbounded[0]
            raise Refusal(
                f"Empty cells make the correlation of {quoted(first)} and {quoted(second)} ±1, so "
                "the matrix is singular. Merge rare categories or, for binary items, use "
                "cor='tet'.",
                "singular",
            )
        table = latent.rho
    elif weights is not None:
        table = _weighted(rows, weights, use, kind == "cov", departures)
    elif kind == "cov":
        table = cov(rows, use=use)
    else:
        table = cor(rows, use=use, method="pearson" if kind == "cor" else kind)
    refuse_undefined(table, rows)
    return table


def _weighted(
    rows: pd.DataFrame, weights: Floats, use: Use, covar: bool, departures: Departures
) -> pd.DataFrame:
    values, kept = rows.to_numpy(), weights
    incomplete = np.isnan(values).any(axis=1)
    if use in ("everything", "all.obs"):
        refuse_missing(rows, "Choose use='pairwise' or use='complete'.")
    elif not use.startswith("pairwise"):
        kept = weights * ~incomplete
    matrix = weighted_moments(values, kept)[0 if covar else 1]
    if incomplete.any():
        # psych counts a missing value as 0 in the mean, and then as equal to that mean.
        shares = weights / weights.sum()
        centred = np.nan_to_num(values - shares @ np.nan_to_num(values))
        in_r = centred.T * shares @ centred
        matrix = departures.choose("weights_with_missing", matrix, in_r if covar else cov2cor(in_r))
    return pd.DataFrame(matrix, rows.columns, rows.columns)
