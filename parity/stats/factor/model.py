"""What the results of `principal`, `factanal` and `fa` have in common."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from parity.errors import InputError
from parity.stats.deviations import Deviation
from parity.stats.display import Block, Plots, Result
from parity.stats.factor.fit import ChiSquare
from parity.stats.factor.sample import Sample
from parity.stats.factor.scores import Scored, matching_columns, weighted
from parity.stats.inputs import Data
from parity.stats.numerics.linalg import is_singular
from parity.stats.rotation.rotate import Rotate, Rotation


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class FactorModel(Result, Plots):
    """p variables on k factors, with R's signs, order and names.

    Attributes
    ----------
    correlation : DataFrame
        p × p: the matrix that was fitted, which holds covariances if those were asked for.
    n_obs : int or None
        The number of rows behind it.
    singular : bool
        Whether it has no inverse.
    smoothed : bool
        Whether it has a negative eigenvalue, so that the test is of its smoothed form.
    values : Series
        All p eigenvalues: of the matrix or, for `fa`, of its common part.
    unrotated : DataFrame
        p × k: the loadings before rotation.
    rotation : str
        The name of the rotation.
    normalize : bool
        Whether it used Kaiser's normalisation.
    loadings : DataFrame
        p × k: the pattern.
    phi : DataFrame or None
        k × k: the factor correlations, or None if the factors are orthogonal.
    rot_mat : DataFrame or None
        k × k: ``unrotated @ rot_mat`` gives the loadings. None if nothing was rotated.
    before_promax : DataFrame or None
        p × k: the varimax loadings that promax started from, neither sorted nor signed.
    uniquenesses : Series
        The variance of each variable that the factors leave.
    weights : DataFrame or None
        p × k: the scores are ``(data - center) / scale @ weights``.
    scores : DataFrame or None
        Rows × k. None without raw data.
    center, scale : Series or None
        The means and standard deviations behind the scores.
    dof : int
        The degrees of freedom of the test that k factors suffice.
    objective, statistic, pval : float or None
        The likelihood's discrepancy, its chi-square and the p-value. None where they do not exist:
        without `n_obs`, or without a likelihood.
    heywood : tuple of str
        The variables whose uniqueness is at its lower bound, or below it.
    converged : bool
        Of both the extraction and the rotation.
    deviations : tuple of Deviation
        Each way in which the result differs from R's, unless `as_r` was set.
    """

    correlation: pd.DataFrame
    n_obs: int | None
    singular: bool
    smoothed: bool
    values: "pd.Series[float]"
    unrotated: pd.DataFrame
    rotation: Rotate
    normalize: bool
    loadings: pd.DataFrame
    phi: pd.DataFrame | None
    rot_mat: pd.DataFrame | None
    before_promax: pd.DataFrame | None
    uniquenesses: "pd.Series[float]"
    weights: pd.DataFrame | None
    scores: pd.DataFrame | None
    center: "pd.Series[float] | None"
    scale: "pd.Series[float] | None"
    dof: int
    objective: float | None
    statistic: float | None
    pval: float | None
    heywood: tuple[str, ...]
    converged: bool
    deviations: tuple[Deviation, ...]

    @property
    def r(self) -> pd.DataFrame:
        """psych's name for `correlation`."""
        return self.correlation

    @property
    def factors(self) -> int:
        """k."""
        return self.loadings.shape[1]

    @property
    def structure(self) -> pd.DataFrame:
        """p × k: the correlations of the variables with the factors."""
        return self.loadings if self.phi is None else self.loadings @ self.phi

    @property
    def communality(self) -> "pd.Series[float]":
        return (self.unrotated**2).sum(axis=1)

    @property
    def complexity(self) -> "pd.Series[float]":
        """Hofmann's count of the factors that each variable loads on."""
        squares = self.loadings.to_numpy() ** 2
        whole: pd.Series[float] = pd.Series(squares.sum(axis=1) ** 2, self.loadings.index)
        return whole.div((squares**2).sum(axis=1))

    @property
    def residual(self) -> pd.DataFrame:
        """p × p: what the factors leave of the matrix, with the uniquenesses on its diagonal."""
        return self.correlation - self.unrotated @ self.unrotated.T

    @property
    def variance(self) -> pd.DataFrame:
        """The variance accounted for, as psych's `Vaccounted`."""
        sizes = self._sums_of_squares()
        of_all, of_common = sizes / np.trace(self.correlation), sizes / sizes.sum()
        table = {
            "SS loadings": sizes,
            "Proportion Var": of_all,
            "Cumulative Var": of_all.cumsum(),
            "Proportion Explained": of_common,
            "Cumulative Proportion": of_common.cumsum(),
        }
        return pd.DataFrame(table).T

    vaccounted = variance

    def predict(
        self, data: Data, center: Data | None = None, scale: Data | None = None
    ) -> pd.DataFrame:
        """Score new rows with the means and standard deviations of the training data.

        R's ``predict`` standardises the new rows by themselves instead: that is `parity.predict`.

        Parameters
        ----------
        data : DataFrame or array
            The new rows. A table's columns are matched by name, an array's by position.
        center : Series or array, optional
            The means. A fit to a matrix has none of its own.
        scale : Series or array, optional
            The standard deviations, likewise.

        Returns
        -------
        DataFrame
            Rows × factors. An incomplete row scores NaN.
        """
        if self.weights is None:
            raise InputError("This fit has no score weights. Fit again with scores='regression'.")
        center = self.center if center is None else center
        scale = self.scale if scale is None else scale
        if center is None or scale is None:
            raise InputError(
                "This fit has not seen the raw data. Give their means as center= and their "
                "standard deviations as scale=."
            )
        variables = self.loadings.index
        means, spreads = (
            matching_columns(given, variables, name).to_numpy()[0]
            for name, given in (("center", center), ("scale", scale))
        )
        if np.isnan(means).any() or not (spreads > 0).all():
            raise InputError("Every variable needs a center, and a scale above zero.")
        return weighted(
            matching_columns(data, variables, "The table"), self.weights, means, spreads
        )

    def _sums_of_squares(self) -> "pd.Series[float]":
        return (self.loadings * self.structure).sum()

    def _plotted(self) -> tuple["pd.Series[float]", pd.DataFrame, pd.DataFrame | None]:
        return self.values, self.loadings, self.scores

    def _title(self) -> str:
        raise NotImplementedError

    def _measures(self) -> dict[str, float | None]:
        return {}

    def _blocks(self) -> Iterable[Block]:
        rotated = "unrotated" if self.rot_mat is None else f"{self.rotation} rotation"
        yield f"{self._title()}, {rotated}" + (f", {self.n_obs:,} rows" if self.n_obs else "")
        summary = {"h2": self.communality, "u2": self.uniquenesses, "com": self.complexity}
        yield self.loadings.assign(**summary)
        yield self.variance
        if self.phi is not None:
            yield from ("Factor correlations", self.phi)
        yield from self._sentences()

    def _sentences(self) -> Iterable[str]:
        if self.pval is not None:
            of = " of the smoothed matrix" if self.smoothed else ""
            yield (
                f"Test{of} that the factors suffice: chi-square {self.statistic:.2f} on "
                f"{self.dof} degrees of freedom, p = {self.pval:.3g}."
            )
        measures = [f"{k} {v:.3f}" for k, v in self._measures().items() if v is not None]
        if measures:
            yield "Fit: " + ", ".join(measures) + "."
        if self.heywood:
            yield f"Heywood case, with no unique variance: {', '.join(map(str, self.heywood))}."
        if not self.converged:
            yield "The fit did not converge."
        if self.deviations:
            listed = "; ".join(map(str, self.deviations))
            yield f"Differs from R, unless as_r=True: {listed}."


def shared_fields(
    sample: Sample, rotation: Rotation, scored: Scored, test: ChiSquare
) -> dict[str, Any]:
    """The fields that every method fills in alike."""
    singular = is_singular(sample.values)
    return {
        "correlation": sample.table,
        "n_obs": sample.n_obs,
        "singular": singular,
        "smoothed": bool(sample.values[-1] < 0) and not singular,
        "unrotated": rotation.unrotated,
        "rotation": rotation.method,
        "normalize": rotation.normalize,
        "before_promax": rotation.before_promax,
        "loadings": rotation.loadings,
        "phi": rotation.phi if len(rotation.rotmat) > 1 else None,
        **scored._asdict(),
        **test._asdict(),
    }


def counted(values: Any) -> "pd.Series[float]":
    """Eigenvalues, numbered from 1."""
    return pd.Series(values, pd.RangeIndex(1, len(values) + 1), dtype=float)
