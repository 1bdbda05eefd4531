"""`parity.screen`: the whole project on a table in memory."""

import threading
import warnings
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager

import numpy as np
import pandas as pd

from parity.errors import InputError
from parity.evidence.screening_selection import Kind
from parity.progress import SILENT, Progress
from parity.screening.kinds.assign import kinds_and_doubts, text_codings
from parity.screening.kinds.scales import binary_order
from parity.screening.pipeline import screen_matrix, screen_rows
from parity.screening.result import Screening
from parity.screening.rows.dataset import (
    check_size,
    declare_missing,
    in_memory,
    is_unnamed,
    profile_columns,
    tidy,
)
from parity.screening.settings import Settings
from parity.stats.correlation.matrices import asymmetric_cells, is_correlation
from parity.stats.inputs import Data, numeric_frame
from parity.tables.correlation_file import is_correlation_matrix

_ROUNDING = 1e-8
_turn, _filters, _running = threading.Lock(), ExitStack(), 0


def screen(
    x: Data,
    settings: Settings | None = None,
    *,
    labels: Mapping[str, str] | None = None,
    declared_kinds: Mapping[str, Kind] | None = None,
    n_obs: int | None = None,
    progress: Progress = SILENT,
    **keys: object,
) -> Screening:
    """Choose the variables worth keeping, and find their components and factors.

    Parameters
    ----------
    x : pandas or polars DataFrame, Arrow table or 2-D array
        A row for each case and a column for each variable, of any kinds.
    settings : Settings, optional
        The defaults if not given.
    labels : mapping of str to str, optional
        A description of each column, such as an SPSS file holds.
    declared_kinds : mapping of str to str, optional
        The kinds that such a file gives its columns.
    n_obs : int, optional
        If given, `x` is a correlation matrix of that many rows.
    progress : Progress, optional
        Is told of each stage.
    **keys
        Keys of parity.toml, such as ``model_on="all"``. They override `settings`.

    Returns
    -------
    Screening
        The kept variables, the fate of each column, the models and every table.

    Raises
    ------
    InputError
        If a number may be a code for missing, or answers have no known order. The message gives
        the keys that settle it, such as ``missing=[-99]`` or ``real_values=[999]``.

    References
    ----------
    Horn, J. L. (1965). A rationale and test for the number of factors in factor analysis.
    Psychometrika, 30, 179-185.

    Examples
    --------
    >>> import parity
    >>> table = parity.demo_table()[["sessions", "page_views", "revenue", "complaints"]]
    >>> result = parity.screen(table, pin=["sessions"], bootstrap=0)
    >>> result.kept
    ['sessions', 'revenue', 'complaints']
    """
    with _filters_kept():
        table, settings = table_and_settings(x, resolve(settings, n_obs, keys))
        return _screen(table, settings, labels or {}, declared_kinds or {}, progress)


def table_and_settings(x: Data, settings: Settings) -> tuple[pd.DataFrame, Settings]:
    """Both with the same names for the columns, and the table without its codes for missing."""
    table = tidy(x)
    if is_unnamed(x):
        settings = settings.renamed({str(at): name for at, name in enumerate(table.columns)})
    return table if settings.input.matrix else declare_missing(table, settings.input), settings


def codings(x: Data, settings: Settings, declared: Mapping[str, Kind]) -> dict[str, list[str]]:
    """The orders of answers that R is told. That of two plain words it can find for itself."""
    table, settings = table_and_settings(x, settings)
    profiles = profile_columns(table.select_dtypes(exclude="number"))
    columns = kinds_and_doubts(profiles, settings, declared)[0]
    usual = {
        it.name: binary_order(it) for it in profiles if it.storage == "text" and it.distinct == 2
    }
    return text_codings([it for it in columns if it.levels != usual.get(it.name)])


@contextmanager
def _filters_kept() -> Iterator[None]:
    """pandas swaps the warning filters for a moment, and in threads may put the wrong ones back.

    So the first screening to start notes the filters, and the last to end restores them.
    """
    global _running
    with _turn:
        if not _running:
            _filters.enter_context(warnings.catch_warnings())
        _running += 1
    try:
        yield
    finally:
        with _turn:
            _running -= 1
            if not _running:
                _filters.close()


def _screen(
    table: pd.DataFrame,
    settings: Settings,
    labels: Mapping[str, str],
    declared: Mapping[str, Kind],
    progress: Progress,
) -> Screening:
    if settings.input.matrix:
        return screen_matrix(_matrix(table, settings.input.n_obs), settings, labels, progress)
    if is_correlation_matrix(table, _ROUNDING):
        raise InputError(
            "This is a correlation matrix. Give the number of rows behind it: n_obs= in Python, "
            "or --matrix --n-obs N."
        )
    return screen_rows(in_memory(table), settings, labels, declared, progress)


def resolve(settings: Settings | None, n_obs: int | None, keys: Mapping[str, object]) -> Settings:
    """The settings with `keys` applied. A number of observations implies a matrix."""
    settings = (settings or Settings()).changed(**keys)
    n_obs = settings.input.n_obs or None if n_obs is None else n_obs
    return settings if n_obs is None else settings.changed(matrix=True, n_obs=n_obs)


def _matrix(table: pd.DataFrame, n_obs: int) -> pd.DataFrame:
    if n_obs < 3:
        raise InputError(
            "A correlation matrix needs the number of rows behind it, at least 3. Give n_obs."
        )
    check_size(n_obs, table.shape[1])
    matrix = numeric_frame(table)
    if sorted(map(str, matrix.index)) == sorted(matrix.columns):
        matrix = matrix.rename(index=str).loc[matrix.columns]
    values = matrix.to_numpy()
    if not is_correlation(matrix):
        raise InputError(
            "With n_obs, the table must be a correlation matrix: square, with ones on the diagonal "
            "and nothing beyond ±1. For rows of data, leave n_obs out."
        )
    if len(uneven := asymmetric_cells(matrix)):
        first, second = matrix.columns[uneven[0]]
        raise InputError(f"The matrix gives {first!r} and {second!r} two correlations. Mend one.")
    # A matrix may be given as one triangle.
    whole = np.fmax(values, values.T)
    np.fill_diagonal(whole, 1)
    return pd.DataFrame(whole, index=matrix.columns, columns=matrix.columns)
