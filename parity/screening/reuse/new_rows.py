"""New rows, made to look as the screened table did, and counted against it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from parity.answers import plain
from parity.doubts import Doubt, refuse
from parity.errors import InputError, suggestion
from parity.evidence.application import Shift
from parity.screening.kinds.missing_codes import missing_code_doubts
from parity.screening.kinds.profiles import ColumnProfile, Profiler, comparable
from parity.screening.reuse.recipe import (
    UNSEEN,
    Ingredient,
    Recipe,
    numbers_or_truths,
    positions,
    spelt,
)
from parity.screening.reuse.shift import shift
from parity.screening.rows.changes import changes_of
from parity.screening.rows.dataset import is_unnamed, profile_columns, tidy
from parity.screening.rows.long import MAX_TALLIED
from parity.stats.inputs import Data
from parity.tables.grid import listed
from parity.tables.options import ReadOptions
from parity.tables.parsing.interpret import usual_spellings
from parity.tables.parsing.number_spellings import ALWAYS_MISSING, MISSING_WORDS
from parity.text_dtype import as_text


def names_in(header: Sequence[str], known: Iterable[str]) -> dict[str, str]:
    """For each known column that the new table has, its name there, in whatever letter case."""
    known, given = list(known), set(header)
    others: dict[str, list[str]] = {}
    for name in given.difference(known):
        others.setdefault(plain(name), []).append(name)
    wanted = Counter(plain(name) for name in known if name not in given)
    return {
        name: name if name in given else others[plain(name)][0]
        for name in known
        if name in given or len(others.get(plain(name), ())) == wanted[plain(name)] == 1
    }


def tidied(rows: Data, earlier: Sequence[str]) -> pd.DataFrame:
    """A screened table's columns 0, 1, 2 were called V1, V2, V3, and some of them still are."""
    table = tidy(rows)
    if not all(name == f"V{at}" for at, name in enumerate(earlier, start=1)):
        return table
    if is_unnamed(rows):
        check_positions(list(table.columns[-1:]), earlier)
    elif isinstance(rows, pd.DataFrame) and rows.columns.isin(range(len(earlier))).all():
        table.columns = pd.Index([earlier[int(at)] for at in rows.columns])
    return table


def check_positions(last: Sequence[str], earlier: Sequence[str]) -> None:
    """Without names, one column more or less would move those after it into the wrong place."""
    if earlier[-1] not in last:
        raise InputError(
            f"The new rows have no column names, and do not end at {earlier[-1]} as the screened "
            "table did. Give all of its columns in the same order, even those that are empty."
        )


def check_columns(recipe: Recipe, found: dict[str, str], header: Sequence[str]) -> None:
    if lacking := [name for name in recipe.needed if name not in found]:
        hint = suggestion(lacking[0], set(header).difference(found.values()))
        raise InputError(
            f"The new rows lack {len(lacking)} of the columns that were kept or modelled: "
            f"{', '.join(map(repr, listed(lacking)))}.{hint} Add them, even if they are empty, or "
            "screen again without them."
        )


class NewColumn:
    """One column of the new rows, a batch at a time."""

    def __init__(self, ingredient: Ingredient, word_values: Mapping[str, float]) -> None:
        self.ingredient, self.name = ingredient, ingredient.name
        self._word_values = word_values
        self.unseen = Counter[str]()
        # The last two count unseen levels and gaps, so that their positions index them.
        self._counts = np.zeros(len(ingredient.distribution.counts) + 2, dtype=int)
        self._outside = Profiler(self.name, 0, MAX_TALLIED)

    def add(self, values: pd.Series) -> pd.Series:
        """The values as the screened table would have had them."""
        own, before = self.ingredient, self.ingredient.distribution
        values = self.as_numbers(values) if own.is_number else self._respelt(values)
        if before.upper:
            numbers = values.to_numpy(dtype=float, na_value=np.nan)
            missing = np.count_nonzero(np.isnan(numbers))
            # For ten bins, counting up to each end is far quicker than placing each number.
            up_to = [np.count_nonzero(numbers <= end) for end in [*before.upper[:-1], np.inf]]
            self._counts += [*np.diff(up_to, prepend=0), 0, missing]
            beyond = values[(numbers < before.lowest) | (numbers > before.upper[-1])]
            if len(beyond):
                self._outside.add(beyond)
        else:
            bins = positions(values, before.levels)
            self._counts += np.bincount(bins % len(self._counts), minlength=len(self._counts))
        if own.kind != "continuous":
            known = own.levels or before.levels or spelt(pd.Index(before.upper))
            # The deciles of a rating or a count need not name each of its values.
            suspects = (
                beyond if own.kind == "ordinal" and not own.levels and before.upper else values
            )
            unseen = comparable(suspects[positions(suspects, known) == UNSEEN]).value_counts()
            self.unseen.update(dict(zip(spelt(unseen.index), unseen.tolist(), strict=True)))
        return values

    def shift(self) -> Shift:
        return shift(self.ingredient, self._counts, self.unseen, self._outside.profile().present)

    def check_answers(self) -> None:
        """Codes in place of words would all count as gaps, and the scores would look sound."""
        levels = self.ingredient.levels
        if not (levels and self.unseen) or self._counts[:UNSEEN].any():
            return
        new, earlier = (numbers_or_truths(pd.Series(list(it))) for it in (self.unseen, levels))
        if new.notna().all() and earlier.isna().all():
            raise InputError(
                f"Column {self.name!r} held words when it was screened, such as {levels[0]!r}, but "
                f"its new rows hold only codes, such as {next(iter(self.unseen))}. Replace them by "
                "the words, or list them under missing."
            )

    def doubts(self, options: ReadOptions) -> Iterator[Doubt]:
        """A number is judged among the earlier ones, so that -99 stands out in a single row."""
        before, beyond = self.ingredient.distribution, self._outside.profile()
        is_plain = not (self.ingredient.levels or self.ingredient.changed)
        if beyond.present and is_plain and before.lowest is not None:
            earlier = {before.lowest: 1} | dict(zip(before.upper, before.counts, strict=True))
            present = beyond.present + sum(before.counts)
            both = replace(beyond, ends={**earlier, **beyond.ends}, present=present)
            if options.real_values != "all":
                real = {"real_values": [*options.real_values, *earlier]}
                yield from missing_code_doubts([both], options.model_copy(update=real))

    def as_numbers(self, values: pd.Series) -> pd.Series:
        if values.dtype.kind not in "biuf":
            meant = {word: repr(value) for word, value in self._word_values.items()}
            text = as_text(values).str.strip().replace(meant)
            text = text.mask(text.isin(["", *MISSING_WORDS, *ALWAYS_MISSING]))
            if self.ingredient.kind == "binary":
                values = numbers_or_truths(text)
            else:
                values = pd.to_numeric(text, errors="coerce").astype(float)
            if len(words := text[values.isna()].dropna()):
                raise InputError(
                    f"Column {self.name!r} held numbers when it was screened, but its new row "
                    f"{words.index[0] + 1} holds {words.iloc[0]!r}. Mend the cell, or list it "
                    "under missing."
                )
        if len(infinite := values[np.isinf(values.to_numpy(dtype=float, na_value=np.nan))]):
            raise InputError(
                f"Column {self.name!r} is infinite in its new row {infinite.index[0] + 1}. Mend "
                "the cell, or empty it."
            )
        return values

    def _respelt(self, values: pd.Series) -> pd.Series:
        """NORTH is the level North, 2.0 is the level 2, and N/A is a gap unless it was a level."""
        if values.dtype.kind in "biufM":
            return values
        known = dict.fromkeys([*self.ingredient.levels, *self.ingredient.distribution.levels], 99)
        text = comparable(values)
        strangers = [word for word in text.dropna().unique() if word not in known]
        usual = usual_spellings(dict.fromkeys(strangers, 1) | known)
        changes: dict[str, str | None] = {
            word: usual[word] for word in strangers if usual.get(word) in known
        }
        whole = {level.removesuffix(".0"): level for level in known}
        changes |= {it: whole[bare] for it in strangers if (bare := it.removesuffix(".0")) in whole}
        gaps = {"", *MISSING_WORDS, *ALWAYS_MISSING}
        changes = {word: None for word in strangers if word.strip() in gaps} | changes
        return as_text(text.mask(text.isin(changes), text.map(changes))) if changes else values


class NewRows:
    """`found` holds each column's name in the new table, under its name in the screened one."""

    def __init__(self, recipe: Recipe, found: dict[str, str], options: ReadOptions) -> None:
        self.columns = [NewColumn(one, options.word_values) for one in recipe.ingredients]
        self._options = options
        self.read = {name: found[name] for name in recipe.columns if name in found}
        self._recipe = recipe
        self._before_changes: list[ColumnProfile] = []

    def add(self, batch: pd.DataFrame, index: pd.Index | None = None) -> pd.DataFrame:
        """The rows as the screened table would have had them.

        Changes are taken within the batch, in the order of its time column or else of `index`.
        """
        columns = {name: batch[given] for name, given in self.read.items()}
        if changed := [it for it in self.columns if it.ingredient.changed]:
            numbers = {it.name: it.as_numbers(columns[it.name]) for it in changed}
            self._before_changes = profile_columns(pd.DataFrame(numbers))
            values = pd.DataFrame(columns | numbers).set_axis(
                batch.index if index is None else index
            )
            values = changes_of(values, list(numbers), self._recipe.changes, self._recipe.time)
            columns |= {name: values[name].set_axis(batch.index) for name in numbers}
        return pd.DataFrame(columns | {it.name: it.add(columns[it.name]) for it in self.columns})

    def check(self) -> None:
        """Refuse what is in doubt, once every row has been added."""
        options = self._options
        for column in self.columns:
            column.check_answers()
        own = [doubt for column in self.columns for doubt in column.doubts(options)]
        refuse([*own, *missing_code_doubts(self._before_changes, options)], dict(options))
