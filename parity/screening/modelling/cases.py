"""On request: the cases ranked by their composite score, and grouped by their scores."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from parity.evidence.screening_models import CaseGroup, Cases, Grouping, RankedCase, Ranking
from parity.screening.clustering.stage import tree_record
from parity.screening.journal import Journal
from parity.screening.modelling.fits import Fitted
from parity.screening.rows.labels import distinct_names
from parity.screening.settings import Settings
from parity.stats.case_groups import group_cases
from parity.stats.composite import composite

MOST_CLUSTERED = 2_000
"""Clustering needs every distance between cases, so a longer table is sampled."""
_MOST_RANKED = 100
_MOST_MEMBERS = 30
_MOST_DRAWN = 100


@dataclass(frozen=True, eq=False)
class Judged:
    record: Cases
    tables: dict[str, pd.DataFrame]


def judge_cases(
    fitted: Fitted | None,
    labels: pd.Series,
    label_column: str | None,
    settings: Settings,
    journal: Journal,
) -> Judged | None:
    if fitted is None or fitted.scores is None:
        journal.skip(["cases"], "no_scores")
        return None
    wishes, scores = settings.cases, fitted.scores.dropna()
    if len(scores) < max(2, wishes.case_groups):
        journal.skip(["cases"], "too_few_cases", rows=len(scores))
        return None
    journal.progress.step("Ranking and grouping the cases")
    labels = labels[scores.index]
    who = pd.DataFrame({"row": scores.index + 1, "label": labels}).join(scores)
    tables, ranking, grouping = {}, None, None
    if wishes.ranking:
        weights = fitted.model.variance.loc["Proportion Var"].to_numpy()
        found = journal.call("cases", composite, model=scores, weights=weights)
        table = who.assign(composite=found.score, rank=found.rank.astype(int))
        tables["ranking"] = table.sort_values("rank", kind="stable")
        ranking = _ranking(tables["ranking"], found.weights)
    if wishes.case_groups:
        groups, grouping = _grouping(scores.set_axis(distinct_names(labels)), settings, journal)
        tables["case_groups"] = who.assign(group=groups)
    record = Cases(
        based_on=wishes.based_on,
        dimensions=list(scores.columns),
        label_column=label_column,
        ranking=ranking,
        grouping=grouping,
    )
    return Judged(record, tables)


def _ranking(table: pd.DataFrame, weights: pd.Series) -> Ranking:
    half = _MOST_RANKED // 2
    shown = table if len(table) <= _MOST_RANKED else pd.concat([table[:half], table[-half:]])
    cases = [
        RankedCase(row=row, label=label, scores=scores, composite=total, rank=rank)
        for row, label, *scores, total, rank in shown.itertuples(index=False)
    ]
    return Ranking(weights=dict(weights), ranked=len(table), cases=cases)


def _grouping(
    scores: pd.DataFrame, settings: Settings, journal: Journal
) -> tuple[np.ndarray, Grouping]:
    wishes, size = settings.cases, len(scores)
    chosen = np.sort(np.random.default_rng(journal.seed).permutation(size)[:MOST_CLUSTERED])
    options = {"k": wishes.case_groups, "method": wishes.case_linkage}
    found = journal.call("cases", group_cases, scores=scores.iloc[chosen], **options)
    tree = f'hclust(dist(scores), "{wishes.case_linkage}")'
    journal.in_r("cases", "cutree", tree, k=wishes.case_groups)
    if len(chosen) < size:
        journal.sampled("cases", "case_groups", len(chosen), size)
    groups = cdist(scores, found.centres).argmin(axis=1) + 1
    groups[chosen] = found.groups
    drawn = tree_record(found.tree) if size <= _MOST_DRAWN else None
    # A tree names every case anyway, and its boxes need to know the group of each.
    most = size if drawn else _MOST_MEMBERS
    described = [
        CaseGroup(
            number=number,
            size=(groups == number).sum(),
            centre=scores[groups == number].mean().tolist(),
            members=list(scores.index[groups == number][:most]),
        )
        for number in range(1, wishes.case_groups + 1)
    ]
    return groups, Grouping(linkage=wishes.case_linkage, groups=described, tree=drawn)
