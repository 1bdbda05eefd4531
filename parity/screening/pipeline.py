"""The eight stages in their order, from a dataset or a correlation matrix."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd

from parity.errors import InputError
from parity.evidence.screening import Rows, ScreeningRecord
from parity.evidence.screening_selection import FilterResult, Filters, Kind
from parity.progress import Progress, watched
from parity.screening.association.compute_associations import (
    Associations,
    association_record,
    associations_of_matrix,
    compute_associations,
    describe_pairs,
)
from parity.screening.association.trends import time_series
from parity.screening.call_log import CallLog
from parity.screening.clustering.cluster_variables import cluster
from parity.screening.fates import variable_records, verdicts
from parity.screening.filtering.filter_variables import Filtered, filter_matrix, filter_variables
from parity.screening.kinds.assign import KindedColumn, assign_kinds, remark_on_codings
from parity.screening.modelling.fit_models import model
from parity.screening.outcome.target import Target, target_of_matrix, target_of_rows
from parity.screening.result import Screening
from parity.screening.rows.changes import Time, find_time, with_changes
from parity.screening.rows.dataset import Dataset, carried_columns, label_column
from parity.screening.settings import Settings
from parity.stats.numerics.memo import remembering
from parity.stats.numerics.threads import threads_for

_MAX_EXPLAINED = 5


def screen_rows(
    dataset: Dataset,
    settings: Settings,
    labels: Mapping[str, str],
    declared_kinds: Mapping[str, Kind],
    progress: Progress,
) -> Screening:
    columns = assign_kinds(dataset.profiles, settings, declared_kinds)
    return screen_columns(dataset, settings, labels, columns, progress)


def screen_columns(
    dataset: Dataset,
    settings: Settings,
    labels: Mapping[str, str],
    columns: list[KindedColumn],
    progress: Progress,
) -> Screening:
    names = [column.name for column in columns]
    with watched(progress) as progress, threads_for(len(columns)):
        log = CallLog(settings.models.seed, progress)
        progress.step("Checking the columns")
        remark_on_codings(columns, log)
        time = find_time(dataset, columns, settings)
        if settings.association.changes != "none":
            dataset, columns = with_changes(dataset, columns, time, settings)
        target = target_of_rows(dataset, columns, settings, log)
        progress.step("Filtering")
        filtered = filter_variables(
            dataset, columns, target.regression if target else None, settings, log
        )
        _check_enough(filtered.passed, filtered.record.dropped, columns, settings)
        assert filtered.encoded is not None
        progress.step("Measuring associations")
        associations = compute_associations(filtered.encoded, filtered.passed, settings, log)
        return _finish(names, columns, filtered, associations, target, time, settings, labels, log)


def screen_matrix(
    matrix: pd.DataFrame, settings: Settings, labels: Mapping[str, str], progress: Progress
) -> Screening:
    names, n_obs = list(matrix.columns), settings.input.n_obs
    settings.check_names(names)
    filtered = filter_matrix(matrix, n_obs, settings.columns)
    passed, target = filtered.passed, target_of_matrix(matrix, settings)
    associations = associations_of_matrix(matrix.loc[passed, passed], n_obs, settings.columns.pin)
    with watched(progress) as progress, threads_for(len(names)):
        log = CallLog(settings.models.seed, progress)
        return _finish(names, [], filtered, associations, target, None, settings, labels, log)


def _finish(
    names: Sequence[str],
    columns: list[KindedColumn],
    filtered: Filtered,
    associations: Associations,
    target: Target | None,
    time: Time | None,
    settings: Settings,
    labels: Mapping[str, str],
    log: CallLog,
) -> Screening:
    filters = _with_dropped(filtered.record, associations.dropped)
    _check_enough(associations.names, filters.dropped, columns, settings)
    pairs = describe_pairs(associations, settings.association.listed_pairs, log)
    associations = replace(associations, unclean=filtered.unclean, spared=filtered.spared)
    series = time_series(associations, time, settings, log)
    regression = target.regression if target else None
    with remembering():
        clusters, chosen = cluster(associations, regression, settings, log)
        fates = verdicts(filters.dropped, clusters, chosen, settings.columns)
        kept = [name for name in associations.names if fates[name].fate == "kept"]
        outcome = target.record(kept, log) if target else None
        case_label = label_column(columns, settings)
        models = model(associations, kept, case_label, settings, log)

    order = [associations.names[at - 1] for at in clusters.tree.order]
    used = associations.measured.rows
    record = ScreeningRecord(
        input="rows" if associations.encoded else "matrix",
        rows=Rows(
            total=associations.encoded.dataset.rows if associations.encoded else used,
            used=used,
            complete=associations.encoded.complete_rows(models.names)
            if associations.encoded
            else used,
            for_tests=models.basis.n_obs if models.basis else associations.measured.smallest_n,
            scored=models.scored,
        ),
        variables=variable_records(
            names, columns, fates, set(models.names), labels, chosen, target
        ),
        kept=kept,
        filters=filters,
        association=association_record(associations, pairs, order, settings),
        clusters=clusters,
        model_on=settings.models.model_on,
        modelled=models.names,
        q_type=settings.models.q_type,
        suitability=models.suitability,
        counts=models.counts,
        pca=models.pca.record if models.pca else None,
        factors=[fitted.record for fitted in models.factors],
        cases=models.cases.record if models.cases else None,
        questionnaire=models.questionnaire,
        not_run=log.not_run,
        remarks=log.remarks,
        samples=log.samples,
        r_calls=log.r_calls,
        collinearity=chosen.collinearity,
        outcome=outcome,
        time_series=series,
    )
    calls, carried = tuple(log.calls), carried_columns(columns, settings)
    return Screening(record, settings, calls, associations, pairs, models, case_label, carried)


def _with_dropped(filters: Filters, more: Sequence[FilterResult]) -> Filters:
    gone = {result.variable for result in more}
    near = [miss for miss in filters.near_misses if miss.variable not in gone]
    return filters.model_copy(update={"dropped": [*filters.dropped, *more], "near_misses": near})


def _check_enough(
    passed: Sequence[str],
    dropped: Sequence[FilterResult],
    columns: Sequence[KindedColumn],
    settings: Settings,
) -> None:
    if len(passed) > 1:
        return
    causes = [f"{one.variable!r}: {one.reason.text}" for one in dropped]
    causes += [
        f"{column.name!r} is a label: {column.reason.text}"
        for column in columns
        if column.kind == "label"
    ]
    if target := settings.columns.target:
        causes.insert(0, f"{target!r} is the target.")
    more = len(causes) - _MAX_EXPLAINED
    left = f"Only {passed[0]!r} is usable" if passed else "No variable is usable"
    raise InputError(
        f"{left}, and screening needs two. {' '.join(causes[:_MAX_EXPLAINED])}"
        + (f" {more} more were set aside." if more > 0 else "")
        + " Check how the file was read, or change [filters] or [columns.kinds]."
    )
