"""All that turns rows into the screened table and its scores, as data that can be stored."""

from collections.abc import Mapping, Sequence
from typing import Literal, Self

import numpy as np
import pandas as pd

from parity.evidence.screening import ScreeningRecord
from parity.evidence.screening_models import ScaleKey
from parity.evidence.screening_selection import Changes, Kind
from parity.evidence.values import Real, Record, Table
from parity.screening.kinds.assign import KindedColumn
from parity.screening.kinds.profiles import comparable
from parity.screening.modelling.fit_models import Modelled
from parity.screening.modelling.scores import case_scores, keyed, mean_answer
from parity.screening.rows.dataset import EncodedData
from parity.stats.inputs import Floats, Integers
from parity.stats.numerics.threads import threads_for
from parity.text_dtype import as_text

RECIPE = "recipe.json"
BINS = 10
MISSING, UNSEEN = -1, -2


class Distribution(Record):
    """How often a variable took each level, or fell into each bin."""

    levels: list[str] = []
    lowest: Real | None = None
    upper: list[Real] = []
    """Where each bin ends: at the deciles, or at each value if there are no more than ten."""
    counts: list[int]
    missing: int

    @classmethod
    def of(cls, column: KindedColumn, held: pd.Series) -> Self:
        """From the sample, if the values of a long table were too many to count."""
        profile = column.profile
        counts, missing = profile.counts, profile.rows - profile.present
        if not profile.exact:
            counts, missing = comparable(held).value_counts(sort=False), int(held.isna().sum())
        if profile.storage != "number" or column.kind == "nominal":
            return cls(levels=spelt(counts.index), counts=counts.tolist(), missing=missing)
        order = np.argsort(counts.index.to_numpy())
        values, so_far = counts.index.to_numpy()[order], counts.to_numpy()[order].cumsum()
        ends = np.arange(len(values))
        if len(values) > BINS:
            ends = np.searchsorted(so_far * BINS, so_far[-1] * np.arange(1, BINS + 1))
            # A ceiling that many rows reach has a bin of its own.
            ends = np.union1d(ends, [ends[-1] - (ends[-2] == ends[-1])])
        in_bins = np.diff(so_far[ends], prepend=0).tolist()
        return cls(lowest=values[0], upper=values[ends].tolist(), counts=in_bins, missing=missing)


class Ingredient(Record):
    """A column that is kept, modelled, or needed to tell whether a row is complete."""

    name: str
    kind: Kind
    is_number: bool
    levels: list[str]
    """The values that are coded 1, 2, ..., or 0 and 1 if binary; empty for plain numbers."""
    private: bool
    """Whether it is free text, which no report may quote."""
    changed: bool
    """Whether its changes were screened, in place of its values."""
    distribution: Distribution

    def code(self, values: pd.Series) -> Floats:
        if self.is_number and not self.levels:
            return values.to_numpy(dtype=float, na_value=np.nan)
        at = positions(values, self.levels or self.distribution.levels)
        return np.where(at < 0, np.nan, at + (self.kind != "binary"))


class Recipe(Record):
    format_version: Literal[1] = 1
    carried: list[str]
    """The columns by which the screened table is joined back to the input."""
    case_label: str | None
    changes: Changes
    time: str | None
    """The column that orders the rows, if their changes are taken."""
    kept: list[str]
    complete_in: list[str]
    """Under listwise deletion, the columns in which a row must have values to be scored."""
    ingredients: list[Ingredient]
    center: dict[str, Real]
    scale: dict[str, Real]
    weights: dict[str, Table]
    """By the stem of each model's files. A score is (coded - center) / scale @ weights."""
    min_answered: Real = 1.0
    """The share of its values that a row needs for a score. The others count as the centre."""
    scales: list[ScaleKey] = []
    standardised: bool = False
    """Whether the scales' items are taken in standard units."""

    @classmethod
    def of(
        cls,
        encoded: EncodedData,
        carried: Sequence[str],
        case_label: str | None,
        record: ScreeningRecord,
        models: Modelled,
    ) -> Self:
        basis = models.basis if models.basis and not models.basis.of_cases else None
        fits = [one for one in (models.pca, *models.factors) if one and basis]
        complete_in = list(encoded.required) if fits else []
        used = {*record.kept, *complete_in, *(models.names if fits else ())}
        ingredients = [
            Ingredient(
                name=name,
                kind=column.kind,
                is_number=column.profile.storage == "number",
                levels=list(column.levels),
                private=column.private,
                changed=column.clue == "changes",
                distribution=Distribution.of(column, encoded.dataset.held[name]),
            )
            for name, column in encoded.columns.items()
            if name in used
        ]
        found, series = models.questionnaire, record.time_series
        fields = set(ScaleKey.model_fields)
        keys = [ScaleKey(**one.model_dump(include=fields)) for one in found.scales] if found else []
        return cls(
            carried=list(carried),
            case_label=case_label,
            changes=series.changes if series else "none",
            time=series.time if series and series.changes != "none" else None,
            kept=record.kept,
            complete_in=complete_in,
            ingredients=ingredients,
            center=dict(basis.center) if basis and fits else {},
            scale=dict(basis.scale) if basis and fits else {},
            weights={one.record.stem: Table.of(one.weights) for one in fits},
            min_answered=basis.min_answered if basis else 1.0,
            scales=keys,
            standardised=bool(found and found.standardised),
        )

    @property
    def needed(self) -> list[str]:
        return [*([self.time] if self.time else []), *(one.name for one in self.ingredients)]

    @property
    def columns(self) -> list[str]:
        """All that it uses, if a table has them."""
        label = [self.case_label] if self.case_label else []
        return list(dict.fromkeys([*self.carried, *label, *self.needed]))

    @threads_for(1)
    def scores(self, rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
        """By the stem of each model's files. An unseen level counts as a missing value."""
        by_name = {one.name: one for one in self.ingredients}
        values = np.empty((len(rows), len(self.center)), order="F")
        for at, name in enumerate(self.center):
            values[:, at] = by_name[name].code(rows[name])
        if self.complete_in:
            values[rows[self.complete_in].isna().any(axis=1).to_numpy()] = np.nan
        x = pd.DataFrame(values, rows.index, list(self.center), copy=False)
        center, scale = pd.Series(self.center), pd.Series(self.scale)
        items = (x - center) / scale if self.standardised else x
        means = {key.name: mean_answer(keyed(items, key), self.min_answered) for key in self.scales}
        return ({"scale": pd.DataFrame(means)} if means else {}) | {
            stem: case_scores(x, weights.frame(), center, scale, self.min_answered)
            for stem, weights in self.weights.items()
        }

    def tables(
        self, rows: pd.DataFrame, row_names: pd.Index | None = None
    ) -> Mapping[str, pd.DataFrame]:
        """By the stems of their files. `rows` are indexed by their position in the table."""
        if self.case_label in rows:
            row_names = pd.Index(rows[self.case_label])
        names = pd.Index(rows.index + 1, name="row") if row_names is None else row_names
        shown = dict.fromkeys([*(name for name in self.carried if name in rows), *self.kept])
        scores = {f"{stem}_scores": one.set_axis(names) for stem, one in self.scores(rows).items()}
        return {"screened": rows[list(shown)], **scores}

    def to_json(self) -> bytes:
        return self.model_dump_json(indent=1).encode() + b"\n"


def spelt(values: pd.Index) -> list[str]:
    ending = {"f": ".0", "M": " 00:00:00"}.get(values.dtype.kind, "")
    return [str(value).removesuffix(ending) for value in values]


def numbers_or_truths(text: pd.Series) -> pd.Series:
    """TRUE is 1, FALSE is 0, and any other word is NaN."""
    lower = as_text(text).str.lower()
    return pd.to_numeric(lower.replace({"true": "1", "false": "0"}), errors="coerce").astype(float)


def positions(values: pd.Series, levels: Sequence[str]) -> Integers:
    """Where each value is among the levels, or else MISSING or UNSEEN. Numbers go by value."""
    codes, found = pd.factorize(comparable(values))
    known, seen = pd.Index(list(levels)), pd.Index(found)
    if seen.dtype.kind == "f":
        known = pd.Index(numbers_or_truths(known.to_series()))
    else:
        seen = pd.Index(spelt(seen))
    at = {level: place for place, level in enumerate(known)}
    return np.array([*(at.get(value, UNSEEN) for value in seen), MISSING])[codes]
