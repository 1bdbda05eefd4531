"""What a screening gives: its record, its tables and the calls that it made."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, SupportsIndex

import pandas as pd

from parity.evidence.environment import new_evidence
from parity.evidence.presentation import Presentation
from parity.evidence.record import EVIDENCE, parse_evidence
from parity.evidence.screening_selection import Pair
from parity.evidence.source import Source
from parity.progress import SILENT, Progress
from parity.reporting.branding import load_logo
from parity.screening import result_tables as summaries
from parity.screening.association.compute_associations import Associations
from parity.screening.call_log import Call
from parity.screening.modelling.fit_models import Modelled
from parity.screening.modelling.fits import Fitted
from parity.screening.reuse.findings import Findings
from parity.screening.reuse.recipe import Recipe
from parity.screening.reuse.saved import SavedScreening
from parity.screening.settings import SETTINGS
from parity.stats.factor.model import FactorModel
from parity.tables.write import TableWriters, write_csv
from parity.tables.write_workbook import write_workbook

WORKBOOK = "tables.xlsx"


@dataclass(frozen=True, repr=False, eq=False)
class Screening(Findings):
    """What `screen` found. Its properties give the kept variables, the models and every table.

    Attributes
    ----------
    record : ScreeningRecord
        All that the report shows.
    settings : Settings
        The settings that were in force.
    calls : sequence of Call
        Every call of a library function, in order.
    associations : Associations
        How the variables that passed the filters are related.
    pairs : sequence of Pair
        The pairs of variables that are strongly associated.
    models : Modelled
        The fitted components and factors.
    case_label : str or None
        The column that names the cases, if there is one.
    carried : sequence of str
        The labels and the target, which the screened table has before the kept columns.
    source : Source or None
        The file, if the table came from one.
    """

    calls: Sequence[Call]
    associations: Associations
    pairs: Sequence[Pair]
    models: Modelled
    case_label: str | None
    carried: Sequence[str]
    source: Source | None = None

    @property
    def correlation(self) -> pd.DataFrame:
        """The association matrix of the variables that passed the filters."""
        return self.associations.measured.matrix.copy()

    @property
    def pca(self) -> FactorModel | None:
        return self._with_scores(self.models.pca) if self.models.pca else None

    @property
    def factors(self) -> dict[str, FactorModel]:
        """By rotation."""
        return {one.record.rotation: self._with_scores(one) for one in self.models.factors}

    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table, under the stem of its CSV file."""
        batches = list(self._row_tables())
        by_row = {stem: pd.concat([batch[stem] for batch in batches]) for stem in batches[0]}
        return dict(self._summaries()) | by_row

    def write_tables(self, folder: str | PathLike[str], progress: Progress = SILENT) -> None:
        """A file for each table, and a workbook of those that are not written in batches."""
        folder, sheets = Path(folder), dict(self._summaries())
        folder.mkdir(parents=True, exist_ok=True)
        progress.step("Writing the tables", 0, self.record.rows.total)
        for stem, table in sheets.items():
            write_csv(table, folder / f"{stem}.csv")
        with TableWriters(folder, self.settings.output.tables) as writers:
            done = 0
            for batch in self._row_tables():
                writers.write(batch)
                done += len(batch.get("screened", ()))
                progress.step("Writing the tables", done, self.record.rows.total)
                if not (self.associations.encoded and self.associations.encoded.sampled):
                    sheets |= batch
        write_workbook(sheets, folder / WORKBOOK, self.settings.report.language)

    def evidence_parts(self) -> dict[str, Any]:
        logo = self.settings.report.logo
        return {
            "presentation": self.settings.report,
            "logo": load_logo(Path(logo)) if logo else None,
            "settings": self.settings.model_dump(mode="json"),
            "source": self.source,
            "screening": self.record,
        }

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[Any, ...]:
        """The rows of a long table stay in its file, so its pickle is what `load` would give."""
        if self.associations.encoded and self.associations.encoded.sampled:
            stored = self._evidence_json()
            evidence = parse_evidence(stored, EVIDENCE)
            return SavedScreening, (self.record, self.settings, evidence, stored, self._recipe)
        return super().__reduce_ex__(protocol)

    @cached_property
    def _recipe(self) -> Recipe | None:
        if (encoded := self.associations.encoded) is None:
            return None
        return Recipe.of(encoded, self.carried, self.case_label, self.record, self.models)

    @property
    def _presentation(self) -> Presentation:
        return self.settings.report

    def _evidence_json(self) -> bytes:
        command = f"parity.screen(table, parity.load_settings({SETTINGS!r}))"
        return new_evidence("screen", command, **self.evidence_parts()).to_json()

    @property
    def _fits(self) -> list[Fitted]:
        return [fitted for fitted in (self.models.pca, *self.models.factors) if fitted]

    def _with_scores(self, fitted: Fitted) -> FactorModel:
        """A model that was fitted to the matrix, made able to score rows as well."""
        basis = self.models.basis
        if basis is None or fitted.scores is None:
            return fitted.model
        scores = fitted.scores if self.record.q_type else self._reindexed(fitted.scores)
        return replace(fitted.model, scores=scores, center=basis.center, scale=basis.scale)

    def _reindexed(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Under the input's own index, in place of positions."""
        index = self.associations.encoded.dataset.index if self.associations.encoded else None
        return rows if index is None else rows.set_axis(index[rows.index])

    def _summaries(self) -> summaries.Tables:
        record, counts = self.record, self.associations.measured.counts
        yield "variables", self.variables
        yield "correlation", self.correlation.rename_axis("variable")
        if record.association.smallest_n < record.rows.used:
            yield "pair_counts", counts.rename_axis("variable")
        yield "pairs", summaries.pair_table(self.pairs)
        yield "clusters", summaries.cluster_table(record.clusters)
        yield from summaries.findings(record)
        for fitted in self._fits:
            yield from summaries.model_tables(fitted, "case" if record.q_type else "variable")
            if record.q_type and fitted.scores is not None:
                yield f"{fitted.record.stem}_scores", fitted.scores.rename_axis("variable")
        if self.models.cases:
            yield from self.models.cases.tables.items()

    def _row_tables(self) -> Iterator[Mapping[str, pd.DataFrame]]:
        """The kept columns and the scores, with a line for every row of the input."""
        if (encoded := self.associations.encoded) is None:
            yield {}
            return
        for batch in encoded.dataset.read(self.recipe.columns):
            tables = self.recipe.tables(batch, encoded.dataset.row_names)
            yield {**tables, "screened": self._reindexed(tables["screened"])}
