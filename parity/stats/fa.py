"""Exploratory factor analysis, as psych's `fa`."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from parity.errors import InputError, Refusal
from parity.stats import rotation as rotations
from parity.stats.cor import Use
from parity.stats.deviations import Departures, Deviation
from parity.stats.extraction import NEEDS_INVERSE, Method, extract
from parity.stats.fit import indices, likelihood_test, misfit
from parity.stats.inputs import Data, Floats, check_choice, check_count
from parity.stats.likelihood import LOWEST_UNIQUENESS
from parity.stats.linalg import eigenvalues, is_singular, unit_diagonal
from parity.stats.matrices import read_correlations, refuse_singular
from parity.stats.model import FactorModel, counted, shared_fields
from parity.stats.orientation import arranged, has_equal_columns, psych_rot_mat, signed
from parity.stats.pearson import shared_rows
from parity.stats.rotation import Rotate, Rotation
from parity.stats.sample import Cor, Sample, read_sample
from parity.stats.scores import ScoreMethod, score, score_weights

_PREFIXES = {"minres": "MR", "alpha": "alpha"}


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Fa(FactorModel):
    fm: Method
    e_values: "pd.Series[float]"
    """The eigenvalues of the matrix itself."""
    fit: float
    fit_off: float
    rms: float
    chi: float | None
    """These four are as in `Principal`, with each residual weighted by the rows behind it."""
    rmsea: float | None
    rmsea_interval: tuple[float, float] | None
    """At 90% confidence."""
    tli: float | None
    bic: float | None
    """These four need `n_obs`, a positive `dof` and a matrix that is not singular."""

    def _title(self) -> str:
        return f"Factor analysis by {self.fm}"

    def _measures(self) -> dict[str, float | None]:
        return {"RMS residual": self.rms, "RMSEA": self.rmsea, "TLI": self.tli, "BIC": self.bic}


def fa(
    r: Data,
    nfactors: int = 1,
    *,
    n_obs: int | None = None,
    rotate: Rotate = "oblimin",
    normalize: bool | None = None,
    scores: ScoreMethod = "regression",
    smc: bool = True,
    covar: bool = False,
    min_err: float = 0.001,
    max_iter: int = 50,
    fm: Method = "minres",
    use: Use = "pairwise",
    cor: Cor = "cor",
    correct: float = 0.5,
    as_r: bool = False,
) -> Fa:
    """Common factors of raw data, or of a correlation or covariance matrix.

    `normalize` is Kaiser's normalisation, by default for "varimax" and "promax". `min_err` and
    `max_iter` stop the iteration of "pa" and "alpha". Without `smc`, "pa" starts from
    communalities of 1.
    """
    check_choice("fm", fm, Method)
    check_choice("rotate", rotate, Rotate)
    check_choice("scores", scores, ScoreMethod)
    if not min_err >= 0:
        raise InputError(f"min_err={min_err!r} is not valid. Give a small number such as 0.001.")
    sample = read_sample(r, n_obs, use, cor, covar, correct)
    count = sample.check_factors("nfactors", nfactors)
    if fm in NEEDS_INVERSE:
        refuse_singular(sample.table, f"which fm={fm!r} cannot fit but minres can", sample.n_obs)
    departures = Departures(as_r)
    if fm == "alpha" and count == 1:
        _one_factor_in_r(departures, "fm='alpha'")

    found = extract(
        sample.matrix, count, fm, min_err, check_count("max_iter", max_iter), from_smc=smc
    )
    prefix = _PREFIXES.get(fm, fm.upper())
    unrotated = signed(found.loadings, sample.table.index, prefix)
    arbitrary = has_equal_columns(unrotated)
    normalize = rotate in ("varimax", "promax") if normalize is None else normalize
    raw = rotations.rotate(unrotated, rotate, normalize, departures, arbitrary=arbitrary)
    final = arranged(raw, prefix, with_phi=True)

    variances = sample.matrix.diagonal()
    uniquenesses = variances - (unrotated**2).sum(axis=1)
    pearson = cor in ("cor", "pearson") and use.startswith("pairwise") and not sample.covar
    weights = _weights(scores, sample, final, uniquenesses.to_numpy(), pearson, departures)
    scored = score(sample.rows, weights, scale=not sample.covar or (as_r and scores != "model"))
    test = likelihood_test(sample, found.loadings, departures)
    counts = None if sample.rows is None else shared_rows(sample.rows.to_numpy())
    return Fa(
        **shared_fields(sample, final, scored, test),
        **misfit(sample, found.loadings, departures, counts)._asdict(),
        **indices(sample, count, test)._asdict(),
        fm=fm,
        values=counted(found.values),
        e_values=counted(eigenvalues(sample.matrix) if sample.covar else sample.values),
        rot_mat=psych_rot_mat(raw, final, departures),
        uniquenesses=uniquenesses,
        weights=weights,
        heywood=tuple(uniquenesses.index[uniquenesses <= LOWEST_UNIQUENESS * variances]),
        converged=found.converged and final.converged,
        deviations=departures.found,
    )


def _weights(
    method: ScoreMethod,
    sample: Sample,
    rotation: Rotation,
    uniquenesses: Floats,
    pearson: bool,
    departures: Departures,
) -> pd.DataFrame | None:
    """`pearson`: whether the fitted matrix is the one that R takes its weights from."""
    if method == "none":
        return None
    loadings = rotation.loadings
    phi = np.eye(loadings.shape[1]) if rotation.phi is None else rotation.phi.to_numpy()

    def under(matrix: Floats, singular: bool, method: ScoreMethod = method) -> Floats:
        return score_weights(
            method, matrix, loadings.to_numpy(), phi, uniquenesses, singular=singular
        )

    singular = is_singular(sample.values)
    definite = sample.values[-1] > 0 and not singular
    weights = under(sample.matrix, singular)
    if method == "model":
        return pd.DataFrame(weights, loadings.index, loadings.columns)
    if sample.rows is not None and len(sample.rows) == len(sample.table):
        # R takes a square table of raw data for the matrix itself.
        departures.note(Deviation("pearson_weights", None, noise=True))
    elif sample.inverts_by_accident or (method == "tenBerge" and not definite):
        departures.note(Deviation("singular_weights", None, noise=True))
    elif (other := _matrix_in_r(sample, pearson)) is not None:
        in_r = under(other, is_singular(eigenvalues(unit_diagonal(other))))
        weights = departures.choose("pearson_weights", weights, in_r)
    if method in ("tenBerge", "Anderson") and len(phi) == 1:
        # R leaves out the divisor that gives the scores unit variance, or stops.
        unscaled = under(sample.matrix, singular, "regression")
        if method == "Anderson":
            unscaled = loadings.to_numpy() / uniquenesses[:, None]
        if 1 <= np.linalg.norm(weights) / np.linalg.norm(unscaled) < 2:
            weights = departures.choose("one_factor_scaling", weights, unscaled)
        else:
            _one_factor_in_r(departures, f"scores={method!r}")
    return pd.DataFrame(weights, loadings.index, loadings.columns)


def _matrix_in_r(sample: Sample, pearson: bool) -> Floats | None:
    """The matrix that R takes its weights from, if that is not the one that it fitted."""
    if sample.rows is not None:
        return None if pearson else read_correlations(sample.rows)[0].to_numpy()
    assert sample.given is not None
    return None if np.allclose(sample.given, sample.matrix, 0, 1e-8) else sample.given.to_numpy()


def _one_factor_in_r(departures: Departures, option: str) -> None:
    if departures.as_r:
        raise Refusal(f"R fails at {option} with one factor. Leave out as_r=True.", "out_of_range")
    departures.note(Deviation("one_factor_scaling", None))
