"""Stage 3: the one symmetric matrix on which variables are clustered and modelled."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from parity.evidence.screening_selection import Kind
from parity.screening.dataset import Coded
from parity.screening.nominal import NominalSums
from parity.screening.sections import Correlation
from parity.stats.accumulate import PairwiseMoments
from parity.stats.cor import cor, pairwise_count
from parity.stats.inputs import check_choice
from parity.stats.polychoric import polychoric

# As in psych: a longer scale is correlated as if it were continuous.
MOST_POLYCHORIC_LEVELS = 8


@dataclass(frozen=True, eq=False)
class Associations:
    matrix: pd.DataFrame
    counts: pd.DataFrame
    """The rows behind each cell."""
    means: pd.Series
    sds: pd.Series
    """Of the rows that were used, which are what scores are standardised by."""
    rows: int
    graded: Sequence[str] = ()
    """The variables between which the correlations are polychoric."""

    def of(self, names: Sequence[str]) -> "Associations":
        chosen = list(names)
        matrix, counts = (table.loc[chosen, chosen] for table in (self.matrix, self.counts))
        graded = [name for name in self.graded if name in matrix]
        return Associations(matrix, counts, self.means[chosen], self.sds[chosen], self.rows, graded)

    @property
    def smallest_n(self) -> int:
        return int(self.counts.to_numpy().min())


def association_matrix(
    x: pd.DataFrame, kinds: Mapping[str, Kind], method: Correlation = "pearson"
) -> Associations:
    """Each pair on the rows that it shares. Nominal variables are coded 1, 2, and so on."""
    check_choice("method", method, Correlation)
    matrix = measure_all(x, kinds, method)
    graded = _graded(x, kinds, method)
    return Associations(matrix, pairwise_count(x), x.mean(), x.std(), len(x), graded)


def measure_all(x: pd.DataFrame, kinds: Mapping[str, Kind], method: Correlation) -> pd.DataFrame:
    names = x.columns
    nominal = np.array([kinds[name] == "nominal" for name in names])
    numeric = x.loc[:, ~nominal] if nominal.any() else x
    matrix = np.empty((len(names), len(names)))
    if not numeric.empty:
        plain = "pearson" if method == "polychoric" else method
        matrix[np.ix_(~nominal, ~nominal)] = cor(numeric, use="pairwise", method=plain)
    if graded := _graded(x, kinds, method):
        at = names.get_indexer(pd.Index(graded))
        defined = ~np.isnan(matrix[np.ix_(at, at)])
        rho = polychoric(x[graded].rank(method="dense"), smooth=False).rho
        matrix[np.ix_(at, at)] = np.where(defined, rho, np.nan)
    if nominal.any():
        levels = {name: int(np.nan_to_num(x[name].max())) for name in names[nominal]}
        sums = NominalSums(levels, list(numeric.columns), numeric.mean().to_numpy())
        sums.add(x)
        sums.fill(matrix, names)
    np.fill_diagonal(matrix, 1)
    return pd.DataFrame(matrix, index=names, columns=names, copy=False)


def accumulate(coded: Coded, names: Sequence[str]) -> Associations:
    """What `association_matrix` gives for Pearson correlations, from one pass over the batches."""
    labels = pd.Index(names)
    columns = [coded.columns[name] for name in names]
    levels = {one.name: one.profile.distinct for one in columns if one.kind == "nominal"}
    numeric = [name for name in names if name not in levels]
    sums = NominalSums(levels, numeric, coded.held[numeric].mean().fillna(0).to_numpy())
    moments, rows = PairwiseMoments(len(names)), 0
    for batch in coded.batches(names):
        if len(batch):
            moments.add(batch.to_numpy())
            sums.add(batch)
            rows += len(batch)
    matrix = moments.correlation()
    sums.fill(matrix, labels)
    np.fill_diagonal(matrix, 1)
    return Associations(
        pd.DataFrame(matrix, index=labels, columns=labels),
        pd.DataFrame(moments.counts.astype(np.int64), index=labels, columns=labels),
        pd.Series(moments.means, index=labels),
        pd.Series(moments.sds(), index=labels),
        rows,
    )


def _graded(x: pd.DataFrame, kinds: Mapping[str, Kind], method: Correlation) -> list[str]:
    if method != "polychoric":
        return []
    ordered = [name for name in x.columns if kinds[name] in ("ordinal", "binary")]
    graded = [name for name in ordered if 2 <= x[name].nunique() <= MOST_POLYCHORIC_LEVELS]
    return graded if len(graded) > 1 else []
