"""What kind of variable each column is, judged from a summary of its values."""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from parity.evidence.screening_selection import Kind

Storage = Literal["number", "text", "ordered", "date"]
Clue = Literal[
    "configured",
    "declared",
    "date",
    "serial",
    "identifier",
    "names",
    "code",
    "two_values",
    "ordered",
    "few_values",
    "text",
    "number",
]

# A rating from 0 to 10 is the longest scale in common use.
MOST_ORDINAL_LEVELS = 11

_DATE = re.compile(r"[0-9]{4}[-/][0-9]{1,2}[-/][0-9]{1,2}([ T]|$)")
_CODE_NAME = re.compile(
    r"(?i:(^|[^a-z])(id|code|zip|zipcode|postcode|serial))$|[a-z]I[Dd]$"
    r"|(编号|序号|代码|编码|邮编|番号)$"
)
_NEGATIVES = frozenset(
    ["no", "n", "false", "none", "off", "absent", "否", "无", "没有", "いいえ", "なし", "無"]
)


@dataclass(frozen=True)
class ColumnProfile:
    """What one pass over a column learns. Kinds and filters need nothing else of the rows."""

    name: str
    position: int
    storage: Storage
    rows: int
    present: int
    distinct: int
    top_count: int
    levels: tuple[str, ...] = ()
    """Text values: as declared if ordered, else commonest first and then as they first appear."""
    whole: bool = False
    increasing: bool = False
    """Whether no value is missing and each exceeds the one above it."""
    dated: bool = False
    """Whether every value is a date written as text or as yyyymmdd."""
    minimum: float = np.nan
    maximum: float = np.nan
    mean: float = np.nan
    sd: float = np.nan

    @property
    def missing_share(self) -> float:
        return (self.rows - self.present) / self.rows

    @property
    def top_share(self) -> float:
        return self.top_count / self.present if self.present else np.nan


def profile_column(column: pd.Series, position: int) -> ColumnProfile:
    name = str(column.name)
    if column.dtype.kind in "biuf":
        return _profile_numbers(name, position, column.to_numpy(dtype=float, na_value=np.nan))
    codes, values = pd.factorize(column)
    counts = np.bincount(codes[codes >= 0], minlength=len(values))
    storage: Storage
    if column.dtype.kind == "M":
        storage, levels = "date", ()
    elif isinstance(column.dtype, pd.CategoricalDtype) and column.dtype.ordered:
        storage, levels = "ordered", tuple(map(str, column.dtype.categories))
    else:
        storage = "text"
        levels = tuple(map(str, values[np.argsort(-counts, kind="stable")].tolist()))
    return ColumnProfile(
        name,
        position,
        storage,
        rows=len(column),
        present=int(counts.sum()),
        distinct=len(values),
        top_count=int(counts.max(initial=0)),
        levels=levels,
        dated=bool(levels) and all(map(_DATE.match, levels)),
    )


def _profile_numbers(name: str, position: int, values: np.ndarray) -> ColumnProfile:
    ordered = np.sort(values[~np.isnan(values)])
    if not ordered.size:
        return ColumnProfile(name, position, "number", len(values), 0, 0, 0)
    run_ends = np.flatnonzero(np.append(ordered[1:] != ordered[:-1], True))
    whole = bool((ordered == np.rint(ordered)).all())
    finite = bool(np.isfinite(ordered[[0, -1]]).all())
    return ColumnProfile(
        name,
        position,
        "number",
        rows=len(values),
        present=len(ordered),
        distinct=len(run_ends),
        top_count=int(np.diff(run_ends, prepend=-1).max()),
        whole=whole,
        increasing=bool((values[1:] > values[:-1]).all()),
        dated=whole and _are_yyyymmdd(ordered),
        minimum=float(ordered[0]),
        maximum=float(ordered[-1]),
        mean=float(ordered.mean()) if finite else np.nan,
        sd=float(ordered.std(ddof=1)) if finite and len(ordered) > 1 else np.nan,
    )


def _are_yyyymmdd(ordered: np.ndarray) -> bool:
    if ordered[0] < 1900_01_01 or ordered[-1] > 2100_12_31:
        return False
    month, day = ordered // 100 % 100, ordered % 100
    return bool(((month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)).all())


def guess_kind(column: ColumnProfile, declared: Kind | None = None) -> tuple[Kind, Clue]:
    """The kind, and the clue that gave it away. `declared` is what an SPSS file or the like says."""
    if clue := _label_clue(column):
        return "label", clue
    if column.distinct == 2:
        return "binary", "two_values"
    # Such files call any column ordinal, but text that carries no order cannot be treated so.
    if declared and (column.storage != "text" or declared in ("nominal", "label")):
        return declared, "declared"
    if column.storage == "ordered":
        return "ordinal", "ordered"
    if column.storage == "text":
        return "nominal", "text"
    if column.whole and _CODE_NAME.search(column.name):
        return "nominal", "code"
    if column.whole and 2 < column.distinct <= min(MOST_ORDINAL_LEVELS, column.present / 2):
        return "ordinal", "few_values"
    return "continuous", "number"


def _label_clue(column: ColumnProfile) -> Clue | None:
    if column.storage == "date" or column.dated:
        return "date"
    if column.distinct < max(column.present, 3):
        return None
    if column.storage == "text":
        return "names"
    if not column.whole:
        return None
    span = column.maximum - column.minimum + 1
    consecutive = column.rows >= 5 and span == column.rows
    # Row numbers that survive from a larger table have gaps, but they still come first.
    with_gaps = column.position == 0 and column.rows >= 20 and span < 10 * column.rows
    if column.increasing and (consecutive or with_gaps):
        return "serial"
    return "identifier" if _CODE_NAME.search(column.name) else None


def binary_order(column: ColumnProfile) -> tuple[str, ...]:
    """Two text levels as (0, 1): a word for "no" is 0; failing that, the commoner is."""
    return tuple(sorted(column.levels, key=lambda level: level.lower() not in _NEGATIVES))
