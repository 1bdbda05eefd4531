"""Stage 3: the one symmetric matrix on which variables are clustered and modelled."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import compress

import numpy as np
import pandas as pd
from scipy.sparse import csc_array

from parity.errors import Refusal
from parity.evidence.screening_selection import Kind
from parity.progress import tracked
from parity.screening.association.cross_tables import CrossTables
from parity.screening.sections import Correlation
from parity.stats.accumulate import PairwiseMoments
from parity.stats.correlation.association import cramer_v_of, epsilon_of
from parity.stats.correlation.cor import cor
from parity.stats.correlation.polychoric import polychoric
from parity.stats.inputs import Floats, Integers, check_choice
from parity.stats.numerics.threads import side_by_side

# As in psych: a longer scale is correlated as if it were continuous.
MAX_POLYCHORIC_LEVELS = 8
USUAL_CORRECTION = 0.5
BLOCK_CELLS = 2_000_000
MIN_BLOCK_ROWS = 5_000
# A spread below this share of the sum of squares is what rounding leaves of a constant.
_CONSTANT = 1e-12


@dataclass(frozen=True, eq=False)
class AssociationMatrix:
    matrix: pd.DataFrame
    counts: pd.DataFrame
    """The rows behind each cell."""
    means: pd.Series
    sds: pd.Series
    """Of the rows that were used, which are what scores are standardised by."""
    rows: int
    graded: Sequence[str] = ()
    """The variables between which the correlations are polychoric."""
    polychoric: Mapping[str, float] = field(default_factory=dict)
    """The options that those were estimated with, under R's names."""
    pearson: pd.DataFrame | None = None
    """Where `matrix` holds another correlation. It may have more variables."""

    @property
    def linear(self) -> pd.DataFrame:
        """The correlations that a linear regression meets."""
        return self.matrix if self.pearson is None else self.pearson

    def of(self, names: Sequence[str]) -> "AssociationMatrix":
        chosen = list(names)
        matrix, counts = (table.loc[chosen, chosen] for table in (self.matrix, self.counts))
        graded = [name for name in self.graded if name in matrix]
        means, sds = self.means[chosen], self.sds[chosen]
        return replace(self, matrix=matrix, counts=counts, means=means, sds=sds, graded=graded)

    @property
    def pair_counts(self) -> Integers:
        return self.counts.to_numpy()[np.triu_indices(len(self.counts), 1)]

    @property
    def smallest_n(self) -> int:
        return int(self.counts.to_numpy().min())


def association_matrix(
    x: pd.DataFrame, kinds: Mapping[str, Kind], method: Correlation = "pearson"
) -> AssociationMatrix:
    """Each pair on the rows that it shares. Nominal variables are coded 1, 2, and so on."""
    check_choice("method", method, Correlation)
    names = x.columns.tolist()
    is_nominal = np.array([kinds[name] == "nominal" for name in names])
    highest = np.fmax.reduce(x.to_numpy()[:, is_nominal], initial=0).astype(int)
    found = accumulate([x], x, dict(zip(compress(names, is_nominal), highest, strict=True)))
    if method == "pearson":
        return found
    found = replace(found, pearson=found.matrix.copy())
    matrix, numeric = found.matrix, x.columns[~is_nominal]
    if method in ("spearman", "kendall") and len(numeric):
        _overwrite(matrix, cor(x[numeric], use="pairwise", method=method))
    if not (graded := _graded(x, kinds, method)):
        return found
    rho, options = _polychoric(x[graded].rank(method="dense"))
    _overwrite(matrix, rho.where(matrix.loc[graded, graded].notna()))
    return replace(found, graded=graded, polychoric=options)


def accumulate(
    batches: Iterable[pd.DataFrame], held: pd.DataFrame, levels: Mapping[str, int]
) -> AssociationMatrix:
    """Pearson correlations and the nominal measures, from one pass over the rows.

    `held` has some of those rows, and `levels` the highest code of each nominal variable.
    """
    names = held.columns
    moments, sums, rows = PairwiseMoments(len(names)), NominalSums(held, levels), 0
    size = block_rows(len(names))

    def measured(block: Floats) -> tuple[Floats, PairwiseMoments]:
        part = PairwiseMoments(len(names))
        part.add(block)
        return block, part

    jobs = (partial(measured, block) for block in _blocks(batches, size))
    for block, part in tracked(side_by_side(jobs, size * len(names), 0)):
        moments.merge(part)
        sums.add(block)
        rows += len(block)
    matrix = _without_noise(moments.correlation())
    sums.fill(matrix)
    np.fill_diagonal(matrix, 1)
    return AssociationMatrix(
        pd.DataFrame(matrix, index=names, columns=names, copy=False),
        pd.DataFrame(moments.counts, index=names, columns=names, copy=False),
        pd.Series(moments.means, index=names),
        pd.Series(moments.sds(), index=names),
        rows,
    )


def block_rows(columns: int) -> int:
    return max(MIN_BLOCK_ROWS, BLOCK_CELLS // columns)


def _blocks(batches: Iterable[pd.DataFrame], size: int) -> Iterator[Floats]:
    """The same blocks however the rows arrive, and so the same sums to the last bit.

    An optimiser can magnify that bit a million times.
    """
    waiting: list[Floats] = []
    room = size
    for batch in batches:
        rest = batch.to_numpy()
        while len(rest) >= room:
            yield _joined([*waiting, rest[:room]])
            waiting, rest, room = [], rest[room:], size
        waiting.append(rest)
        room -= len(rest)
    if room < size:
        yield _joined(waiting)


def _joined(parts: Sequence[Floats]) -> Floats:
    return np.asfortranarray(parts[0] if len(parts) == 1 else np.concatenate(parts))


def _without_noise(matrix: Floats) -> Floats:
    """In a balanced design, rounding must not give a sign to a correlation of zero."""
    return np.where((matrix < 1e-13) & (matrix > -1e-13), 0.0, matrix)


def _overwrite(matrix: pd.DataFrame, part: pd.DataFrame) -> None:
    matrix.loc[part.index, part.columns] = np.where(
        np.eye(len(part)), 1, _without_noise(part.to_numpy())
    )


def _polychoric(grades: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, float]]:
    """With the largest continuity correction that does not overfill a sparse table."""
    # Global thresholds go uncorrected, and one empty cell of a 2 × 2 table then gives ±1.
    shared = bool(grades.max().max() > 2)

    def estimate(correct: float) -> tuple[pd.DataFrame, dict[str, float]]:
        rho = polychoric(grades, smooth=False, global_=shared, correct=correct).rho
        # The search's last digits would part correlations that are equal, and decide their ties.
        return rho.round(8), {"smooth": False, "global": shared, "correct": correct}

    for correct in (USUAL_CORRECTION, 0.1, 0.01):
        with suppress(Refusal):
            return estimate(correct)
    return estimate(0)


def _graded(x: pd.DataFrame, kinds: Mapping[str, Kind], method: Correlation) -> list[str]:
    if method != "polychoric":
        return []
    ordered = [name for name in x.columns if kinds[name] in ("ordinal", "binary")]
    graded = [name for name in ordered if 2 <= x[name].nunique() <= MAX_POLYCHORIC_LEVELS]
    return graded if len(graded) > 1 else []


class NominalSums:
    """Nominal variables, coded 1 to `levels`, against each other and against numeric ones."""

    def __init__(self, held: pd.DataFrame, levels: Mapping[str, int]) -> None:
        places = {name: at for at, name in enumerate(held.columns.tolist())}
        self._levels = {places[name]: size for name, size in levels.items()}
        self._numeric = np.array([at for name, at in places.items() if name not in levels], int)
        self._centres = np.zeros(len(self._numeric))
        if levels:
            # Any centre near the mean keeps the digits of the squares.
            numbers = held.to_numpy()[:, self._numeric]
            self._centres = np.nansum(numbers, 0) / np.maximum((numbers == numbers).sum(0), 1)
        self._by_level = {
            at: np.zeros((3, size, len(self._numeric))) for at, size in self._levels.items()
        }
        self._tables = CrossTables(self._levels)

    def add(self, rows: Floats) -> None:
        if not self._levels:
            return
        self._tables.add(rows)
        if not len(self._numeric):
            return
        centred = np.ascontiguousarray(rows[:, self._numeric] - self._centres)
        present = ~np.isnan(centred)
        centred[~present] = 0
        powers = present.astype(float), centred, centred**2
        # Level 0 collects the rows where the nominal variable is missing.
        codes = {at: np.nan_to_num(rows[:, at]).astype(int) for at in self._levels}
        for at, sums in self._by_level.items():
            entries = np.ones(len(rows)), codes[at], np.arange(len(rows) + 1)
            members = csc_array(entries, (self._levels[at] + 1, len(rows)))
            sums += [np.asarray(members @ power)[1:] for power in powers]

    def fill(self, matrix: Floats) -> None:
        """Write the measures into their cells of the matrix."""
        for at, sums in self._by_level.items() if len(self._numeric) else ():
            matrix[at, self._numeric] = matrix[self._numeric, at] = _cleared(_epsilon(*sums))
        for first, second, tables in self._tables:
            found = _cleared(cramer_v_of(tables))
            found = np.triu(found, 1) + np.triu(found, 1).T if first is second else found
            matrix[np.ix_(first, second)], matrix[np.ix_(second, first)] = found, found.T


def _cleared(roots: Floats) -> Floats:
    """Both measures are square roots, and the root of a rounding error would be 1e-8."""
    return np.where(roots < 1e-6, 0, roots)


def _epsilon(counts: Floats, sums: Floats, squares: Floats) -> Floats:
    n = counts.sum(axis=0)
    mean = sums.sum(axis=0) / np.maximum(n, 1)
    between = (counts * (sums / np.maximum(counts, 1) - mean) ** 2).sum(axis=0)
    total = squares.sum(axis=0) - n * mean**2
    total[total <= _CONSTANT * squares.sum(axis=0)] = 0
    return epsilon_of(between, total, n, (counts > 0).sum(axis=0))
