"""The tables, the workbook and the recipe, read back from the bytes that were written."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
from numpy.typing import NDArray
from python_calamine import CalamineWorkbook

from parity.screening.result import WORKBOOK
from parity.screening.reuse.recipe import RECIPE, Ingredient, Recipe
from parity.tables.write_workbook import MAX_SHEET_CELLS, MAX_SHEET_COLUMNS
from parity.validation.delivered.views import View, is_per_case, labelled

# The apostrophe that keeps a spreadsheet from taking text for a formula.
_GUARD = r"^'([\t\r]|\s*[=+\-@＝＋－＠])"
_LONGEST_TITLE = 31


@dataclass(frozen=True)
class Sampled:
    """The rows of a long table that R saw, from 0, and how many it has in all."""

    rows: NDArray[np.int64]
    total: int


@dataclass(frozen=True)
class WrittenFiles:
    paths: Sequence[Path]
    q_type: bool
    labels: Sequence[str]
    """The columns that name the cases."""
    sampled: Sampled | None
    rows: pd.DataFrame
    """Those that R saw."""

    @property
    def tables(self) -> dict[str, Path]:
        return {path.stem: path for path in self.paths if path.suffix in (".csv", ".parquet")}

    def view(self, stem: str, cells: pd.DataFrame, sheet: bool = False) -> View:
        file, part = (WORKBOOK, stem) if sheet else (self.tables[stem].name, "")
        table = labelled(stem, cells, self.q_type, self.labels)
        return View(file, part, stem, table, whole=True, per_case=is_per_case(stem, self.q_type))

    def views(self) -> Iterator[View]:
        sheets: dict[str, pd.DataFrame] = {}
        for path in self.paths:
            if path.name == WORKBOOK:
                sheets = dict(_sheets(path))
            elif path.name == RECIPE:
                recipe = Recipe.model_validate_json(path.read_bytes())
                yield from _recipe_views(recipe)
                yield from _scored_by(recipe, self.rows)
            elif path.stem not in self.tables:
                yield View(path.name, "", path.name, pd.DataFrame({"bytes": [path.stat().st_size]}))
        for stem, path in self.tables.items():
            in_batches = self.sampled and (stem == "screened" or stem.endswith("_scores"))
            with path.open("rb") as stream:
                read = read_csv if path.suffix == ".csv" else _read_parquet
                cells = read(stream, self.sampled if in_batches else None)
            yield self.view(stem, cells)
            sheet = sheets.pop(stem[:_LONGEST_TITLE], None)
            if sheet is None and not in_batches:
                yield View(WORKBOOK, stem, stem, None)
            elif (
                sheet is not None
                and cells.size <= MAX_SHEET_CELLS
                and cells.shape[1] <= MAX_SHEET_COLUMNS
            ):
                # A sheet does not record the empty rows at its end.
                yield self.view(stem, sheet.reindex(range(max(len(sheet), len(cells)))), sheet=True)
        yield from (self.view(title, cells, sheet=True) for title, cells in sheets.items())


def read_csv(stream: BinaryIO, sampled: Sampled | None = None) -> pd.DataFrame:
    """Every cell as text. Of a long file the sampled rows, and an empty one if any are lost."""
    text = io.TextIOWrapper(stream, encoding="utf-8-sig", newline="")
    header = next(csv.reader(text))
    text.detach().seek(0)
    places = [str(at) for at in range(len(header))]
    batches = pyarrow.csv.open_csv(
        stream,
        pyarrow.csv.ReadOptions(column_names=places, skip_rows_after_names=1, block_size=1 << 24),
        pyarrow.csv.ParseOptions(newlines_in_values=True),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(places, pa.string()),
            # A lone empty cell would be a blank line, so there it is written as NA.
            null_values=["NA"] if len(header) == 1 else [],
            strings_can_be_null=True,
        ),
    )
    cells = _rows_of(batches, batches.schema, sampled)
    unguarded: pd.DataFrame = cells.apply(_unguarded)
    return unguarded.set_axis([re.sub(_GUARD, r"\1", name) for name in header], axis=1)


def _unguarded(cells: pd.Series) -> pd.Series:
    is_guarded = cells.str.startswith("'", na=False).any()
    return cells.str.replace(_GUARD, r"\1", regex=True) if is_guarded else cells


def _read_parquet(stream: BinaryIO, sampled: Sampled | None) -> pd.DataFrame:
    file = pyarrow.parquet.ParquetFile(stream)
    return _rows_of(file.iter_batches(), file.schema_arrow, sampled)


def _rows_of(
    batches: Iterable[pa.RecordBatch], schema: pa.Schema, sampled: Sampled | None
) -> pd.DataFrame:
    kept, done = [], 0
    for batch in batches:
        rows = sampled.rows - done if sampled else None
        kept.append(batch if rows is None else batch.take(rows[(rows >= 0) & (rows < len(batch))]))
        done += len(batch)
    cells: pd.DataFrame = pa.Table.from_batches(kept, schema).to_pandas()
    if sampled and done != sampled.total:
        cells = cells.reindex(range(len(cells) + 1))
    return cells


def _recipe_views(recipe: Recipe) -> Iterator[View]:
    def view(table: str, cells: pd.DataFrame, per_case: bool = False) -> View:
        return View(
            RECIPE, table, table, labelled(table, cells, False, ()), True, per_case=per_case
        )

    for stem, weights in recipe.weights.items():
        yield view(f"{stem}_weights", weights.frame().reset_index())
    if recipe.center:
        scaling = recipe.model_dump(include={"center", "scale", "min_answered"})
        yield view("scaling", pd.DataFrame(scaling).reset_index())
    if recipe.scales:
        pivots = [key.model_dump(include={"name", "pivot"}) for key in recipe.scales]
        yield view("pivots", pd.DataFrame(pivots))
    lines = [
        (f"{one.name} ~ {at}", level, code, bound, count)
        for one in recipe.ingredients
        for at, (level, code, bound, count) in enumerate(_bins(one))
    ]
    # A level may be free text, which must not reach the record even where it differs.
    columns = ["name", "level", "code", "bound", "count"]
    yield view("distributions", pd.DataFrame(lines, columns=columns), per_case=True)


def _scored_by(recipe: Recipe, rows: pd.DataFrame) -> Iterator[View]:
    """Whatever the stored recipe has lost shows in the scores that it gives."""
    for stem, scores in recipe.scores(rows).items():
        cells = scores.reset_index(drop=True)
        yield View(RECIPE, f"{stem}_scores", f"{stem}_scores", cells, per_case=True)


def _bins(one: Ingredient) -> Iterator[tuple[str | None, float | None, float | None, int]]:
    """The gaps, with the lowest value, and then each level or bin."""
    own = one.distribution
    yield None, None, own.lowest, own.missing
    is_coded = one.kind != "nominal" and own.levels
    codes = one.code(pd.Series(own.levels)).tolist() if is_coded else []
    yield from zip_longest(own.levels, codes, own.upper, own.counts)


def _sheets(path: Path) -> Iterator[tuple[str, pd.DataFrame]]:
    with CalamineWorkbook.from_path(path) as book:
        for title in book.sheet_names:
            header, *rows = book.get_sheet_by_name(title, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
            cells = pd.DataFrame(rows, columns=range(len(header)), dtype=object)
            yield title, cells.mask(cells == "").infer_objects().set_axis(header, axis=1)
