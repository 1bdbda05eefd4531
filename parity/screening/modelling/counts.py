"""Stage 7: how many components and factors, by five rules side by side."""

from typing import Literal

import numpy as np
import pandas as pd

from parity.evidence.screening import Stage
from parity.evidence.screening_models import CountRule, Counts, Scree
from parity.screening.call_log import CallLog
from parity.screening.settings import Settings
from parity.stats.factor.fit import most_factors
from parity.stats.factor.parallel_analysis import ParallelAnalysis, Spectrum, fa_parallel
from parity.stats.factor.vss import minimum_average_partial
from parity.stats.inputs import Floats
from parity.stats.numerics.ties import round_ties

MAX_SIMULATED_CELLS = 500_000
"""Past this many rows × variables, the simulated matrices are drawn directly, without rows."""
MANY_VARIABLES = 500
ITERATIONS_FOR_MANY = 20
_MAP_BEYOND_PARALLEL = 8


def parallel_analysis(
    r: pd.DataFrame,
    n_obs: int,
    fa: Literal["pc", "both"],
    stage: Stage,
    settings: Settings,
    log: CallLog,
    r_name: str = "r",
) -> ParallelAnalysis:
    options: dict[str, object] = {
        "n_obs": n_obs,
        "fa": fa,
        "n_iter": _iterations(len(r), settings),
        "quant": settings.counts.quantile,
    }
    log.in_r(stage, f"set.seed({log.seed}); psych::fa.parallel", r_name, **options)
    if n_obs * len(r) > MAX_SIMULATED_CELLS and n_obs > len(r):
        options["draws"] = "wishart"
        log.sampled(stage, "wishart", n_obs, n_obs)
    log.progress.step("Parallel analysis")
    return log.call(stage, fa_parallel, x=r, seed=log.seed, **options)


def count(r: pd.DataFrame, n_obs: int, settings: Settings, log: CallLog) -> Counts:
    section = settings.counts
    most = most_factors(len(r))
    with_factors = most and not too_wide_for_factors(len(r), n_obs, settings)
    found = parallel_analysis(r, n_obs, "both" if with_factors else "pc", "counts", settings, log)
    components, factors = _scree(found.components), _scree(found.factors)
    values = np.array(components.observed)
    cumulative = values.cumsum() / len(r)
    by_rule: dict[CountRule, int] = {
        "parallel": components.count,
        "variance": min(len(r), int((round_ties(cumulative) < section.variance).sum()) + 1),
        "kaiser": int((round_ties(values) > 1).sum()),
        "elbow": before_elbow(values),
        "map": least_partial(r.to_numpy(), values, components.count + _MAP_BEYOND_PARALLEL),
    }
    suggested = factors.count if section.rule == "parallel" else by_rule[section.rule]
    if section.factors == "auto" and suggested > most > 0:
        log.finding("counts", "factors_capped", suggested=suggested, most=most)
    return Counts(
        components=components,
        factors=factors,
        cumulative=cumulative.tolist(),
        variance_target=section.variance,
        by_rule=by_rule,
        rule=section.rule,
        n_components=by_rule[section.rule] if section.components == "auto" else section.components,
        n_factors=min(suggested, most) if section.factors == "auto" else section.factors,
        most_factors=most,
        iterations=_iterations(len(r), settings),
        quantile=section.quantile,
        seed=log.seed,
    )


def too_wide_for_factors(variables: int, n_obs: int, settings: Settings) -> bool:
    """Counting so many factors is slow, and of no use where the extraction must be refused."""
    return variables > max(MANY_VARIABLES, n_obs) and settings.fa.extraction == "ml"


def before_elbow(values: Floats) -> int:
    """The elbow is the eigenvalue that lies farthest below the line from the first to the last."""
    return int(round_ties(np.linspace(values[0], values[-1], len(values)) - values).argmax())


def least_partial(r: Floats, values: Floats, most: int) -> int:
    """Velicer's MAP: the count, from 0, that leaves the least mean squared partial correlation."""
    # With one dimension left, every partial correlation is ±1, and with none it is rounding noise.
    most = max(0, min(most, int((values > 1e-8).sum()) - 2))
    before = ((r**2).sum() - len(r)) / (r.size - len(r))
    return int(np.nanargmin(round_ties(np.array([before, *minimum_average_partial(r, most)]))))


def _iterations(variables: int, settings: Settings) -> int:
    wanted = settings.counts.iterations
    return min(wanted, ITERATIONS_FOR_MANY) if variables > MANY_VARIABLES else wanted


def _scree(line: Spectrum | None) -> Scree:
    """It is empty where factors were not counted."""
    if line is None:
        return Scree(
            observed=[],
            threshold=[],
            simulated_mean=[],
            count=0,
            margin_kept=None,
            margin_next=None,
        )
    return Scree(
        observed=line.observed.tolist(),
        threshold=line.threshold.tolist(),
        simulated_mean=line.mean.tolist(),
        count=line.count,
        margin_kept=line.margin_kept,
        margin_next=line.margin_next,
    )
