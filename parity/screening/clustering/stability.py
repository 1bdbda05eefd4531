"""How firm the clusters and representatives are: the same choices, made on resampled rows."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from parity.errors import collected_warnings
from parity.evidence.screening_selection import Bootstrap
from parity.progress import tracked
from parity.screening.association.compute_associations import Associations
from parity.screening.association.matrix import association_matrix
from parity.screening.call_log import CallLog
from parity.screening.clustering.keep_list import KeepList
from parity.screening.clustering.partitions import Partitions, partition
from parity.screening.clustering.representatives import KEPT, possible_stand_ins, representatives
from parity.screening.settings import Settings
from parity.stats.inputs import Flags, Floats, Integers
from parity.stats.numerics.random import RandomStream
from parity.stats.numerics.threads import side_by_side

MAX_ROWS = 5_000
MIN_SAMPLES = 20
# Work is rows × variables², weighted by what each correlation costs beside Pearson's.
_WORK_ALLOWED = 2e10
_MAX_WORK = 25 * _WORK_ALLOWED
_WEIGHTS = {"pearson": 1, "spearman": 3, "kendall": 300, "polychoric": 300}
_PAIRWISE_RANKING_WEIGHT = 300
_NOMINAL_WEIGHT = 10
# Clustering the variables costs as much as correlating them over this many rows.
_CLUSTERING_ROWS = 4_000
_THREADED_CELLS = 400_000


@dataclass(frozen=True, eq=False)
class Stability:
    """Means over the samples: by cluster or group, and `kept_share` by variable."""

    bootstrap: Bootstrap
    hierarchical: Floats
    fuzzy: Floats
    groups: Floats
    kept_share: Floats


def bootstrap(
    associations: Associations,
    found: Partitions,
    chosen: KeepList,
    settings: Settings,
    log: CallLog,
) -> Stability | None:
    if associations.encoded is None or not settings.clusters.bootstrap:
        return None
    x = associations.encoded.held[associations.names]
    rows = min(len(x), MAX_ROWS)
    samples = _affordable(x, rows, list(associations.kinds.values()).count("nominal"), settings)
    if not samples:
        log.finding("clusters", "no_bootstrap")
        return None
    if rows < associations.measured.rows:
        log.sampled("clusters", "bootstrap", rows, associations.measured.rows)

    random = RandomStream(settings.models.seed)
    kinds, rules = associations.kinds, settings.clusters
    k, method = int(found.hierarchical.max()), settings.association.correlation
    columns = x.to_numpy().T

    def trial(positions: Integers) -> tuple[Floats, Floats, Floats, Flags]:
        drawn = pd.DataFrame(columns.take(np.sort(positions), 1).T, columns=x.columns, copy=False)
        with collected_warnings():
            measured = association_matrix(drawn, kinds, method)
        # A variable that is constant in a resample is like no other there.
        matrix = measured.matrix.fillna(0)
        again = partition(matrix, k, rules)
        able = possible_stand_ins(matrix, measured.counts, drawn, kinds, rules)
        choice = representatives(matrix, again.hierarchical, again.fuzzy, chosen.priority, able)
        return (
            best_jaccard(found.hierarchical, again.hierarchical),
            best_jaccard(found.fuzzy, again.fuzzy),
            best_jaccard(chosen.choice.groups, choice.groups),
            choice.stand_in == KEPT,
        )

    jobs = (partial(trial, random.sample(len(x), rows, replace=True)) for _ in range(samples))
    cells = len(columns) * max(rows, len(columns))
    log.progress.step("Bootstrapping the clusters")
    trials = list(tracked(side_by_side(jobs, cells, _THREADED_CELLS), samples))
    means = (np.mean(measure, axis=0) for measure in zip(*trials, strict=True))
    return Stability(Bootstrap(samples=samples, rows=rows, seed=settings.models.seed), *means)


def best_jaccard(clusters: Integers, others: Integers) -> Floats:
    """For each cluster, its Jaccard similarity to the most similar of the others (Hennig)."""
    base = len(clusters) + 1
    shared = np.unique_counts(clusters * base + others)
    mine, other = np.divmod(shared.values, base)
    either = np.bincount(clusters)[mine] + np.bincount(others)[other] - shared.counts
    best = np.zeros(clusters.max())
    np.maximum.at(best, mine - 1, shared.counts / either)
    return best


def _affordable(x: pd.DataFrame, rows: int, nominal: int, settings: Settings) -> int:
    """The samples that were asked for, fewer for a large table, or none if even few are slow."""
    method = settings.association.correlation
    reranked = method == "spearman" and x.isna().any(axis=None)
    pairs, weight = x.shape[1] ** 2, _PAIRWISE_RANKING_WEIGHT if reranked else _WEIGHTS[method]
    work = max(rows * (pairs * weight + nominal**2 * _NOMINAL_WEIGHT), _CLUSTERING_ROWS * pairs)
    samples = min(settings.clusters.bootstrap, max(MIN_SAMPLES, int(_WORK_ALLOWED / work)))
    return samples if samples * work <= _MAX_WORK else 0
