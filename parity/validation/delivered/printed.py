"""The numbers in the tables of the screening report, read back from its HTML with their labels.

A template puts `<!-- R: name -->` before a table, to name the table of R's that it prints. Rows and
columns are then known by nothing but the words that the reader sees.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pandas as pd

from parity.evidence.validation import PRINTED
from parity.reporting.html_tables import PrintedCell, PrintedTable
from parity.reporting.numbers import ABSENT
from parity.reporting.words import Words
from parity.validation.delivered.record import variance_by_dimension
from parity.validation.delivered.views import Tables, View, as_words, plain

_NUMBER = re.compile(r"(<\s*)?(−?)(\d[\d,]*(?:\.(\d+))?|∞)(?:e([−+]\d+))?(%?)")
_SHORT_FACTOR = re.compile(r"^F(\d+)$")
_NUMBERED = re.compile(r"(\[\d+\]) (.*)", re.DOTALL)
_LEADING = re.compile(r"(.+?)\u00a0\((−?\d[\d,]*\.\d+)\)", re.DOTALL)
_FORMULA = re.compile(r"<!-- R: ranking_weights -->\s*<p>(.*?)</p>", re.DOTALL)
_TERM = re.compile(r"(−?) ?(\d+\.\d+) × ([A-Za-z]+\d+)")
# These tables are cut short only when they are long.
_UNABRIDGED = ("loadings", "structure", "weights", "variance", "kmo", "ranking", "case_centres")
_LEAST_ROWS = 20

Cells = Iterator[tuple[str, str, str]]
"""The name of each cell's row, that of its column in R's table, and its text."""


@dataclass(frozen=True)
class _Layout:
    columns: Mapping[str, str] = field(default_factory=dict)
    """R's column for each title, by the title's message. Other columns of numbers keep theirs."""
    keys: Sequence[int] = (0,)
    """The columns that name a row."""
    terms: Mapping[int | str, str] = field(default_factory=dict)
    """The group of messages that a key, or one of R's columns of words, is translated by."""
    pick: Callable[[str, Tables], pd.DataFrame] | None = None


def _same(*names: str) -> dict[str, str]:
    return {name: name for name in names}


def _with_communality(table: str, tables: Tables) -> pd.DataFrame:
    return tables[table].join(tables[table.replace("_loadings", "_communality")])


def _by_rank_and_name(table: str, tables: Tables) -> pd.DataFrame:
    ranking = tables[table]
    names = ranking["label"].fillna(as_words(ranking["row"]))
    return ranking.set_axis(as_words(ranking["rank"]) + " ~ " + names)


_MEASURES = ("pearson", "spearman", "gamma", "tau_a", "tau_b", "tau_c", "lambda", "tau_y")
_SIZES = _Layout(_same("size", "stability"))
_LAYOUTS: Mapping[str, _Layout] = {
    "variables": _Layout(
        {"kind_title": "kind", "fate_title": "fate", "missing": "missing_share"}
        | {"VIF": "vif", "outcome_section.gain": "target_gain"}
        | {"outcome_section.association": "target_association"}
        | {"outcome_section.information_value": "information_value"}
        | _same("distinct", "mean", "sd"),
        terms={"kind": "kind", "fate": "fate"},
    ),
    "filters": _Layout(_same("measured", "threshold"), (0, 1), {1: "filter"}),
    "extreme_cells": _Layout(
        {f"filters.{name}": name for name in ("next_value", "median", "distance")} | _same("value"),
        (0, 1),
    ),
    "kind_pairs": _Layout({"association.pair_count": "pairs"}, terms={0: "kind"}),
    "pairs": _Layout(
        {f"measure.{name}": name for name in (*_MEASURES, "correlation_ratio")},
        (0, 1),
        {"measure": "measure"},
    ),
    "shared_trends": _Layout({f"trend.{name}": name for name in ("levels", "changes")}, (0, 1)),
    "collinear": _Layout({"R²": "explained"}),
    "hierarchical": _SIZES,
    "fuzzy": _SIZES,
    "clusters": _Layout({"kept_in": "kept_share"} | _same("r2_own", "r2_nearest", "ratio"), (1,)),
    "kmo": _Layout({"KMO": "msa", "suitability.band": "band"}, terms={"band": "band"}),
    "counts": _Layout({"components": "value"}, terms={0: "counts.rule"}),
    "eigenvalues": _Layout(
        {f"counts.{name}_value": name for name in ("component", "factor")}
        | _same("cumulative", "threshold")
    ),
    "variance": _Layout(
        _same("ss_loadings", "share", "cumulative"),
        pick=lambda table, tables: variance_by_dimension(table.removesuffix("_variance"), tables),
    ),
    "loadings": _Layout({"h²": "communality", "u²": "uniqueness"}, pick=_with_communality),
    "ranking": _Layout({"cases.composite": "composite"}, (0, 1), pick=_by_rank_and_name),
    "ranking_agreement": _Layout({"r": "value"}),
    "scales": _Layout(
        {f"scales.{name}": name for name in ("items", "reversed", "standardised_alpha")}
        | {"α": "alpha", "ω": "omega"}
        | _same("mean", "sd")
    ),
    "scale_items": _Layout(
        {f"scales.{name}": name for name in ("loading", "item_total", "alpha_if_dropped")}
    ),
    "case_centres": _Layout(_same("size")),
}
_TEST = ("statistic", "dof", "p_value")
_FACTS: Mapping[str, Sequence[str]] = {
    "suitability.modelled": ["modelled"],
    "suitability.share": ["share_above"],
    "suitability.kmo": ["kmo"],
    "suitability.bartlett": _TEST,
    "suitability.determinant": ["determinant"],
    "fit.test": _TEST,
    "fit.rmsea_interval": ("rmsea", "rmsea_low", "rmsea_high"),
    "fit.heywood": [],
}


def printed_views(tables: Sequence[PrintedTable], words: Words) -> Iterator[View]:
    read, seen = _Reader(words), Counter[str]()
    for table in tables:
        if not table.source:
            continue
        layout = _LAYOUTS.get(table.source) or _LAYOUTS.get(
            table.source.rpartition("_")[2], _Layout()
        )
        cells = list(read.grid(table, layout) if table.titles else read.facts(table))
        seen[table.source] += 1
        if cells:
            values, rounding = _values(cells, set(layout.terms))
            yield View(
                PRINTED,
                table.source + (f" ({seen[table.source]})" if seen[table.source] > 1 else ""),
                table.source,
                values,
                sparse=True,
                rounding=rounding,
                per_case=table.source in ("ranking", "case_centres"),
                pick=layout.pick and partial(layout.pick, table.source),
                least_rows=_LEAST_ROWS if table.source.endswith(_UNABRIDGED) else 0,
            )
        if table.source.endswith("_variance") and (cells := list(read.leading(table))):
            values, rounding = _values(cells, set())
            loadings = table.source.removesuffix("variance") + "loadings"
            part = f"{table.source} ({seen[table.source]}), leading"
            yield View(PRINTED, part, loadings, values, sparse=True, rounding=rounding)


def formula_views(page: str) -> Iterator[View]:
    """The composite's weights, which stand in a sentence and in no table."""
    for sentence in _FORMULA.findall(page):
        terms = [(name, "value", sign + size) for sign, size, name in _TERM.findall(sentence)]
        values, rounding = _values(terms, set())
        name = "ranking_weights"
        yield View(PRINTED, name, name, values, sparse=True, rounding=rounding)


@dataclass(frozen=True)
class _Reader:
    words: Words

    def grid(self, table: PrintedTable, layout: _Layout) -> Cells:
        titles = {
            self.words.get(f"screening_report.{code}", code): name
            for code, name in layout.columns.items()
        }
        # A matrix with long names heads its columns with the numbers of its rows.
        numbered = [_NUMBERED.fullmatch(row[0].text) for row in table.rows]
        is_numbered = bool(numbered) and all(numbered) and table.titles[1:2] == ["[1]"]
        titles |= {found[1]: found[2] for found in numbered if found and is_numbered}
        for row in table.rows:
            keys = [self._key(row[at], layout.terms.get(at), is_numbered) for at in layout.keys]
            name, previous = " ~ ".join(keys), ""
            for at, cell in enumerate(row):
                column = titles.get(cell.title, cell.title)
                if table.source.startswith("fa_"):
                    column = _SHORT_FACTOR.sub(r"Factor\1", column)
                if table.source == "pairs" and cell.is_number and not row[at - 1].is_number:
                    column = "value"
                    is_mixed = at > len(layout.keys)
                    measure = row[at - 1].text if is_mixed else cell.title
                    yield name, "measure", self._term("measure", measure)
                elif column == "threshold" and table.source == "eigenvalues":
                    column = f"{previous}_threshold"
                elif (
                    table.source.endswith("_loadings")
                    and cell.title == self.words("screening_report.solution.loading")
                    and not row[at - 1].is_number
                ):
                    column = row[at - 1].text
                previous = column
                if column in layout.terms:
                    yield name, column, self._term(layout.terms[column], cell.text)
                elif cell.is_number and at not in layout.keys and _is_stated(cell.text):
                    yield name, column, cell.text

    def leading(self, table: PrintedTable) -> Cells:
        """The loadings that stand in brackets after each dimension's leading variables."""
        between = self.words("list_separator")
        for dimension, listed, *_ in table.rows:
            for at, (name, loading) in enumerate(_LEADING.findall(listed.text)):
                yield name.removeprefix(between) if at else name, dimension.text, loading

    def facts(self, table: PrintedTable) -> Cells:
        groups = {"decision": "decision.tile", "suitability": "suitability"}
        group = groups.get(table.source, "fit")
        for cell in (cell for row in table.rows for cell in row):
            term = self._term(group, cell.title)
            numbers = [found[0] for found in _NUMBER.finditer(cell.text)]
            names = _FACTS.get(f"{group}.{term}", [term])
            if term == "determinant" and numbers != [cell.text]:
                names = ["log_determinant"]
            yield from ((name, "value", text) for name, text in zip(names, numbers, strict=False))

    def _key(self, cell: PrintedCell, group: str | None, is_numbered: bool) -> str:
        if group:
            return " ~ ".join(self._term(group, part) for part in cell.text.split(" × "))
        if cell.is_number:
            return cell.text.strip().replace(",", "")
        return cell.text.partition(" ")[2] if is_numbered else cell.text

    def _term(self, group: str, text: str) -> str:
        """The name of the message that was printed as `text`, whatever values it was given."""
        prefix = f"screening_report.{group}."
        for code, entry in self.words.entries.items():
            if code.startswith(prefix):
                forms = [entry] if isinstance(entry, str) else entry.values()
                patterns = (
                    r"[\d.,%]+".join(map(re.escape, re.split(r"\{.*?\}", one))) for one in forms
                )
                if any(re.fullmatch(pattern, text) for pattern in patterns):
                    return code.removeprefix(prefix)
        return text


def _values(
    cells: Sequence[tuple[str, str, str]], words: set[int | str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    values: dict[str, dict[str, object]] = {}
    rounding: dict[str, dict[str, float]] = {}
    for row, column, text in cells:
        value, room = (text, 0.0) if column in words else _number(text)
        values.setdefault(column, {})[row], rounding.setdefault(column, {})[row] = value, room
    return plain(pd.DataFrame(values)), pd.DataFrame(rounding)


def _is_stated(text: str) -> bool:
    """A dash says that there is no value, where a blank says nothing."""
    return text == ABSENT or bool(_NUMBER.search(text))


def _number(text: str) -> tuple[float, float]:
    """The middle of the values that are printed so, and how far they reach from it."""
    if not (found := _NUMBER.search(text)):
        return np.nan, 0.0
    below, minus, digits, decimals, exponent, percent = found.groups("")
    unit = 10.0 ** (int(exponent.replace("−", "-") or 0) - (2 if percent else 0))
    value = (np.inf if digits == "∞" else float(digits.replace(",", ""))) * (
        -unit if minus else unit
    )
    return (value / 2, value / 2) if below else (value, unit * 10.0 ** -len(decimals) / 2)
