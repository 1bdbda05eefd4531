"""K-means clustering, as R's `kmeans`: the same clusters from the same seed."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import fsum
from typing import Literal

import numpy as np
import pandas as pd

from parity.errors import InputError, Refusal, warn
from parity.stats.cluster.transfers import Partition, Points, hartigan_wong, lloyd, macqueen
from parity.stats.conventions import r_conventions
from parity.stats.correlation.cor import refuse_missing
from parity.stats.display import Block, Result
from parity.stats.factor.scores import matching_columns
from parity.stats.inputs import Data, Floats, check_choice, check_count, numeric_frame
from parity.stats.numerics.random import RandomStream, Seed
from parity.stats.numerics.threads import threads_for

Algorithm = Literal["Hartigan-Wong", "Lloyd", "Forgy", "MacQueen"]

_SEARCHES = {"Hartigan-Wong": hartigan_wong, "Lloyd": lloyd, "Forgy": lloyd, "MacQueen": macqueen}


@dataclass(frozen=True, repr=False, eq=False)
class KMeans(Result):
    """n rows in k clusters, which are numbered from 1.

    Attributes
    ----------
    cluster : Series
        Each row's cluster.
    centers : DataFrame
        k × p: the clusters' means.
    size, withinss : Series
        Each cluster's number of rows, and their sum of squares about its mean.
    totss, tot_withinss, betweenss : float
        The sum of squares in all, within the clusters and between them.
    iter : int
        The number of passes.
    converged : bool
        Whether the search came to rest.

    Examples
    --------
    >>> import parity
    >>> parity.kmeans([1, 2, 10, 12], 2, seed=1).fitted()["V1"].tolist()
    [1.5, 1.5, 11.0, 11.0]
    """

    cluster: "pd.Series[int]"
    centers: pd.DataFrame
    size: "pd.Series[int]"
    withinss: "pd.Series[float]"
    totss: float
    iter: int
    converged: bool

    @property
    def tot_withinss(self) -> float:
        return fsum(self.withinss)

    @property
    def betweenss(self) -> float:
        return self.totss - self.tot_withinss

    def fitted(self) -> pd.DataFrame:
        """The centre of each row's cluster."""
        return self.centers.loc[self.cluster].set_axis(self.cluster.index)

    def _blocks(self) -> Iterable[Block]:
        yield f"K-means with clusters of sizes {', '.join(map(str, self.size))}"
        yield from ("Cluster means", self.centers)
        yield self.withinss.to_frame("Within sum of squares").T
        if self.totss:
            yield f"Between the clusters: {self.betweenss / self.totss:.1%} of the sum of squares."


@r_conventions(abbreviated=("algorithm",), display_only=("trace",))
def kmeans(
    x: Data,
    centers: int | Data,
    iter_max: int = 10,
    nstart: int = 1,
    algorithm: Algorithm = "Hartigan-Wong",
    *,
    seed: Seed | None = None,
) -> KMeans:
    """Split the rows into clusters that lie near their means, as R's ``kmeans``.

    Parameters
    ----------
    x : DataFrame or array
        Rows without missing values. Standardise them first if their units differ.
    centers : int, DataFrame or array
        The number of clusters, or the centres to start from.
    iter_max : int, default 10
        The most passes over the rows.
    nstart : int, default 1
        How many random starts to take the best of, where `centers` is a number.
    algorithm : {"Hartigan-Wong", "Lloyd", "Forgy", "MacQueen"}, default "Hartigan-Wong"
        The search. Lloyd's and Forgy's are the same.
    seed : int or array of int, optional
        The argument of R's ``set.seed``. The clusters and their numbers are then R's.

    Returns
    -------
    KMeans
        `cluster`, `centers`, `size` and the sums of squares.

    References
    ----------
    Hartigan, J. A. and Wong, M. A. (1979). Algorithm AS 136: a K-means clustering algorithm.
    Applied Statistics, 28, 100-108.

    Examples
    --------
    >>> import parity
    >>> parity.kmeans([1, 2, 10, 12, 30], 3, nstart=5, seed=1).cluster.tolist()
    [1, 1, 3, 3, 2]
    """
    check_choice("algorithm", algorithm, Algorithm)
    passes, frame = check_count("iter_max", iter_max), numeric_frame(x)
    refuse_missing(frame, "Drop those rows, or fill them.")
    values = frame.to_numpy()
    starts = _starts(frame, centers, check_count("nstart", nstart), seed)
    count = len(starts[0])
    if algorithm == "Hartigan-Wong" and 1 < count == len(values):
        raise Refusal(
            "Hartigan-Wong needs fewer clusters than rows. Ask for fewer.", "out_of_range"
        )
    search = macqueen if count == 1 else _SEARCHES[algorithm]
    # A rough distance may come out undefined, which only means that the exact one is taken.
    with threads_for(count), np.errstate(all="ignore"):
        points = Points(values)
        ends = (search(Partition(points, start), passes) for start in starts)
        best = min(ends, key=lambda end: fsum(end.withinss))
    if not best.converged:
        said = f"K-means had not come to rest after {min(best.passes, passes)} passes."
        warn(f"{said} Raise iter_max, or nstart.", stacklevel=3)
    if not best.sizes.all():
        warn("A cluster is empty. Try other centres.", stacklevel=3)
    numbers = pd.RangeIndex(1, count + 1)
    return KMeans(
        cluster=pd.Series(best.home + 1, frame.index, name="cluster"),
        centers=pd.DataFrame(best.centres, numbers, frame.columns),
        size=pd.Series(best.sizes, numbers).astype(int),
        withinss=pd.Series(best.withinss, numbers),
        totss=float(((values - values.mean(axis=0)) ** 2).sum()),
        iter=best.passes,
        converged=best.converged,
    )


def _starts(
    frame: pd.DataFrame, centers: int | Data, tries: int, seed: Seed | None
) -> list[Floats]:
    values = frame.to_numpy()
    if np.iterable(centers) and not isinstance(centers, str):
        one_column = frame.shape[1] == 1 and not isinstance(centers, pd.DataFrame)
        given = np.reshape(centers, (-1, 1)) if one_column else centers
        start = matching_columns(given, frame.columns, "centers")
        if start.isna().any(axis=None):
            raise InputError("centers has missing values. Give every coordinate.")
        if start.duplicated().any() or len(start) > len(values):
            raise Refusal("Give centres that differ, and no more than rows.", "out_of_range")
        return [start.to_numpy()]
    count, stream = check_count("centers", centers), RandomStream(seed)
    if tries == 1 and count <= len(values):
        drawn = values[stream.sample(len(values), count)]
        if len(set(map(tuple, drawn.tolist()))) == count:
            return [drawn]
    distinct = frame.drop_duplicates().to_numpy()
    if len(distinct) < count:
        raise Refusal(
            f"{len(distinct)} different rows cannot make {count} clusters. Ask for fewer.",
            "out_of_range",
        )
    return [distinct[stream.sample(len(distinct), count)] for _ in range(tries)]
