"""The factors as the scales of a questionnaire: their items, keys and reliability."""

from collections.abc import Mapping
from contextlib import suppress

import numpy as np
import pandas as pd

from parity.errors import Refusal, collected_warnings
from parity.evidence.screening_models import Item, Questionnaire, Scale, Solution
from parity.evidence.screening_selection import Kind
from parity.progress import tracked
from parity.screening.call_log import CallLog
from parity.screening.modelling.basis import Basis
from parity.screening.modelling.scores import keyed, mean_answer
from parity.screening.settings import Settings
from parity.stats.numerics.linalg import eigenvalues
from parity.stats.numerics.ties import round_ties
from parity.stats.reliability.alpha import alpha
from parity.stats.reliability.omega import omega

MIN_ON_ONE_SCALE = 0.75
MAX_ITEMS = 100
"""Of a scale that nobody asked for. Alpha without each item takes the cube of this."""
_SPREADS_APART = 3
_MIN_FOR_OMEGA = 3
_MIN_EIGENVALUE = 1e-6


def on_one_scale(basis: Basis, kinds: Mapping[str, Kind]) -> list[str]:
    """The variables whose mean and spread are like most, as answers to one scale are."""
    if basis.x is None:
        return list(basis.r.index)
    spread, binary = basis.scale.median(), basis.scale.index.map(kinds) == "binary"
    apart = np.maximum(basis.scale / spread, spread / basis.scale)
    apart = np.maximum(apart, (basis.center - basis.center.median()).abs() / spread)
    alike = (round_ties(apart) <= _SPREADS_APART) & (binary == (binary.mean() > 0.5))
    return list(basis.scale.index[alike])


def questionnaire(
    basis: Basis, solution: Solution, kinds: Mapping[str, Kind], settings: Settings, log: CallLog
) -> Questionnaire | None:
    section = settings.fa
    if section.questionnaire is False or basis.of_cases:
        return None
    names = on_one_scale(basis, kinds)
    mixed = len(names) < MIN_ON_ONE_SCALE * len(basis.r)
    loadings = solution.loadings.frame().loc[basis.r.index if mixed else names]
    items = [_item(str(name), row, section.min_loading) for name, row in loadings.iterrows()]
    members = {
        factor: [item for item in items if item.factor == factor and not item.weak]
        for factor in loadings
    }
    if section.questionnaire == "auto" and (mixed or max(map(len, members.values())) > MAX_ITEMS):
        return None
    log.progress.step("Reliability")
    x = (basis.x - basis.center) / basis.scale if mixed and basis.x is not None else basis.x
    scales, judged = [], {item.name: item for item in items}
    for dimension in tracked(solution.dimensions):
        if len(own := members[dimension.name]) < 2:
            continue
        answers = np.zeros(1) if mixed or x is None else x[[item.name for item in own]].to_numpy()
        scale = Scale(
            factor=dimension.name,
            name=dimension.title or dimension.name,
            items=[item.name for item in own],
            reversed=[item.name for item in own if item.loading < 0],
            pivot=np.nanmin(answers) + np.nanmax(answers),
        )
        with suppress(Refusal), collected_warnings():
            scale, by_item = _reliability(scale, basis.r, x, settings.models.min_answered)
            scales.append(scale)
            judged |= {name: judged[name].model_copy(update=by_item[name]) for name in by_item}
    if not scales:
        return None
    log.r_line("fa", "psych::alpha(x[items], keys = reversed) # for each scale")
    log.r_line("fa", "psych::omega(r[items, items], 1, key = signs)$omega.tot")
    return Questionnaire(
        solution=solution.stem,
        min_loading=section.min_loading,
        min_answered=settings.models.min_answered,
        standardised=mixed or x is None,
        scales=scales,
        items=[judged[name] for name in solution.loadings.rows if name in judged],
    )


def _item(name: str, loadings: pd.Series, least: float) -> Item:
    sizes = round_ties(loadings.abs())
    first, *others = np.argsort(-sizes, kind="stable")
    crossed = bool(others) and sizes[others[0]] >= least
    return Item(
        name=name,
        factor=loadings.index[first],
        loading=loadings.iloc[first],
        weak=sizes[first] < least,
        cross_factor=loadings.index[others[0]] if crossed else None,
        cross_loading=loadings.iloc[others[0]] if crossed else None,
    )


def _reliability(
    scale: Scale, r: pd.DataFrame, x: pd.DataFrame | None, min_answered: float
) -> tuple[Scale, dict[str, dict[str, float]]]:
    signs = np.where(np.isin(scale.items, scale.reversed), -1, 1)
    r = r.loc[scale.items, scale.items] * np.outer(signs, signs)
    answers = None if x is None else keyed(x, scale)
    # The items are keyed already, and the report names those that do not fit.
    with collected_warnings():
        found = alpha(r if answers is None else answers, delete=False, discrete=False)
        whole = {"alpha": found.total["raw_alpha"], "standardised_alpha": found.total["std_alpha"]}
        if len(r) >= _MIN_FOR_OMEGA and eigenvalues(r.to_numpy())[-1] > _MIN_EIGENVALUE:
            whole["omega"] = omega(r, 1, flip=False).omega_tot
    if answers is not None:
        scores = mean_answer(answers, min_answered)
        whole |= {"mean": scores.mean(), "sd": scores.std()}
    by_item = {"item_total": found.item_stats["r_drop"].tolist()}
    if found.alpha_drop is not None:
        by_item["alpha_if_dropped"] = found.alpha_drop["raw_alpha"].tolist()
    return (
        scale.model_copy(update={name: float(value) for name, value in whole.items()}),
        {
            name: {figure: values[at] for figure, values in by_item.items()}
            for at, name in enumerate(scale.items)
        },
    )
