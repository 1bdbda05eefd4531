"""One comparison of all that a run delivers with what R makes of the same file and settings.

Whatever is delivered is found by looking: in the folder, the record and the page. So a new file,
column or printed table differs until R gives it too, or until it is declared here as not checked.
"""

import io
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from typing import Self

import pandas as pd

from parity.evidence.checks import Comparison
from parity.evidence.record import EVIDENCE, Evidence
from parity.evidence.validation import PRINTED, Delivery, Unchecked
from parity.evidence.values import Note, note
from parity.rbridge.session import Reply
from parity.reporting.html_tables import PrintedTable, printed_tables
from parity.reporting.render import render_tables
from parity.reporting.words import words_for
from parity.screening.result import Screening
from parity.stats.deviations import MINOR
from parity.stats.pca.principal import principal
from parity.validation.comparison import Case
from parity.validation.delivered.files import Sampled, WrittenFiles, read_csv
from parity.validation.delivered.printed import formula_views, printed_views
from parity.validation.delivered.procedure import DELIVERED, declared_for
from parity.validation.delivered.record import member_views, record_views
from parity.validation.delivered.views import View, is_per_case
from parity.validation.engines import from_python, from_r
from parity.validation.faults import Planted
from parity.validation.specs.declaration import Arguments

# By the reason that the reports give: R's tables, and which of their rows or columns. Empty: all.
NOT_CHECKED: Mapping[str, Mapping[str, Sequence[str]]] = {
    "sentences": {"variables": ["reason", "kind_reason", "label"], "scale_items": ["wording"]},
    "layout": {},
    "bootstrap": {
        "clusters": ["kept_share", "group_stability", "cluster_stability"],
        "hierarchical": ["stability"],
        "fuzzy": ["stability"],
    },
    "long": {
        **dict.fromkeys(
            [
                "variables",
                "filters",
                "extreme_cells",
                "correlation",
                "pair_counts",
                "distributions",
            ],
            (),
        ),
        "pairs": ["value", "n"],
        "selection": ["total", "used", "complete", "scored", "extreme_cell_count"],
        "decision": ["scored"],
    },
}
_ALWAYS = ("sentences", "layout")
# The tables of a solution that a known deviation changes, where that is not all of them.
_CHANGES: Mapping[str, Sequence[str]] = {
    **dict.fromkeys([*MINOR, "singular_suitability"], ()),
    **dict.fromkeys(
        ["scores_without_phi", "singular_weights", "pearson_weights"], ("weights", "scores")
    ),
    "half_misfit": ["fit"],
    "varimax_stopped_early": ["loadings", "variance", "structure", "phi", "weights", "scores"],
}
# Without these the record would have lost a whole result, and no number of it could differ.
_RESULTS = ("*_loadings", "kmo", "eigenvalues", "ranking", "case_centres", "scales")

_Faulty = tuple[View, Note] | None


@dataclass(frozen=True, eq=False)
class Delivered:
    screening: Screening
    files: WrittenFiles
    printed: Sequence[PrintedTable]
    views: Sequence[View]

    @classmethod
    def read_back(cls, screening: Screening, draft: Evidence, written: Sequence[Path]) -> Self:
        """`draft` is the evidence so far, parsed from the bytes that will store it."""
        record, encoded = draft.screening, screening.associations.encoded
        assert record is not None
        labels = [one.name for one in record.variables if one.kind == "label"]
        sampled = None
        if encoded and encoded.sampled:
            sampled = Sampled(encoded.dataset.held.index.to_numpy(), record.rows.total)
        rows = encoded.dataset.held if encoded else pd.DataFrame()
        files = WrittenFiles(written, record.q_type, labels, sampled, rows)
        printed = printed_tables(page := render_tables(draft))
        on_pages = [*printed_views(printed, words_for(draft.presentation)), *formula_views(page)]
        recorded = [*record_views(record), *member_views(record, screening.models.cases)]
        return cls(screening, files, printed, [*files.views(), *recorded, *on_pages])

    def case(self, arguments: Arguments, reply: Reply | None) -> Case:
        """`reply` is R's to `arguments`; None if R could not be asked."""

        def case_of(views: Sequence[View]) -> Case:
            for reason in self._reasons(reply):
                views = [kept for view in views if (kept := _without(view, NOT_CHECKED[reason]))]
            procedure = declared_for(views, self.screening, self.files.labels, self._hidden(reply))
            ours, in_r = from_python(procedure, None), from_r(procedure, reply) if reply else None
            return Case(procedure, arguments, stage=DELIVERED.name, python=ours, r=in_r)

        def mistake(code: str, plant: Callable[[], _Faulty]) -> tuple[str, Planted, Case] | None:
            faulty = plant()
            return faulty and (code, Planted(faulty[0].name, {}, faulty[1]), case_of(faulty[:1]))

        faults = {"wrong_argument": self._wrong_argument, "wrong_file": self._wrong_file}
        mistakes = [partial(mistake, *fault) for fault in faults.items()]
        return replace(case_of([*self.views, *self._only_in_r(reply)]), mistakes=mistakes)

    def delivery(self, reply: Reply | None, compared: Comparison) -> Delivery:
        unchecked = [
            Unchecked(note=note(f"unchecked.{reason}"), matters=reason not in _ALWAYS)
            for reason in self._reasons(reply)
        ]
        own = [
            table.caption.strip() or ", ".join(table.titles)
            for table in self.printed
            if not table.source and any(cell.is_number for row in table.rows for cell in row)
        ]
        if own:
            unchecked.append(Unchecked(note=note("unchecked.tables", names=own), matters=True))
        files = [path.name for path in self.files.paths]
        return Delivery(files=files, unchecked=unchecked, changed_by=self._changed_by(compared))

    def _reasons(self, reply: Reply | None) -> list[str]:
        skipped = bool(reply and reply.value and reply.value["bootstrap_skipped"])
        applies = {"long": self.files.sampled is not None, "bootstrap": skipped}
        return [*(reason for reason, holds in applies.items() if holds), *_ALWAYS]

    def _hidden(self, reply: Reply | None) -> dict[str, list[str]]:
        hidden: dict[str, list[str]] = {}
        for reason in self._reasons(reply):
            for table, names in NOT_CHECKED[reason].items():
                hidden.setdefault(table, []).extend(names)
        return hidden

    def _only_in_r(self, reply: Reply | None) -> Iterator[View]:
        given = (reply.value if reply else None) or {"files": {}, "figures": {}}
        recorded = {view.table for view in self.views if view.file == EVIDENCE}
        for name in given["files"]:
            if name not in self.files.tables:
                yield View(f"{name}.csv", "", name, None, per_case=is_per_case(name, False))
        for name in {**given["files"], **given["figures"]}:
            if name not in recorded and any(fnmatchcase(name, result) for result in _RESULTS):
                yield View(EVIDENCE, name, name, None)

    def _changed_by(self, compared: Comparison) -> dict[str, list[str]]:
        """Only a CSV file is named for a table that has one; the report for one that has none."""
        tables: dict[str, list[str]] = {}
        for solution in filter(None, [self.screening.record.pca, *self.screening.record.factors]):
            for code in solution.deviations:
                patterns = [f"{solution.stem}_{part}" for part in _CHANGES.get(code, ["*"])]
                tables.setdefault(code, []).extend(patterns)
        for proof in compared.deviations:
            tables.setdefault(proof.code, []).append("eigenvalues")
        changed = {}
        for code, patterns in tables.items():
            own = [
                view for view in self.views if any(fnmatchcase(view.table, one) for one in patterns)
            ]
            files = [view.file for view in own if not view.part]
            if files or any(view.file == PRINTED for view in own):
                changed[code] = files or ["screening.pdf"]
        return changed

    def _wrong_file(self) -> _Faulty:
        """The bytes of a file with its lines in reverse, read back as the real ones were."""
        long = ("_scores", "screened") if self.files.sampled else ()
        wanted = ("pca_scores", "pca_loadings", "clusters")
        csv = {stem: path for stem, path in self.files.tables.items() if path.suffix == ".csv"}
        stem = next(one for one in wanted if one in csv and not one.endswith(long))
        header, *lines = csv[stem].read_bytes().splitlines(keepends=True)
        try:
            cells = read_csv(io.BytesIO(b"".join([header, *reversed(lines)])))
        except ValueError:  # A label with a line break in it.
            return None
        view = self.files.view(stem, cells)
        return view, note("planted.file", file=view.name)

    def _wrong_argument(self) -> _Faulty:
        """Components that are right for an argument that R, going by the settings, did not use."""
        basis, fitted = self.screening.models.basis, self.screening.models.pca
        if basis is None or fitted is None:
            return None
        count = fitted.weights.shape[1]
        wrong = count - 1 if count > 1 else 2
        loadings = principal(basis.r, wrong, rotate="none").loadings.reset_index()
        view = self.files.view("pca_loadings", loadings)
        what = note("planted.argument", function="principal", name="nfactors", value=wrong)
        return view, what


def _without(view: View, parts: Mapping[str, Sequence[str]]) -> View | None:
    if view.table not in parts:
        return view
    names = parts[view.table]
    if not names or view.cells is None:
        return view if names else None
    cells = view.cells.drop(columns=list(names), errors="ignore")
    in_rows = view.table in ("selection", "decision")
    return replace(view, cells=cells.drop(list(names), errors="ignore") if in_rows else cells)
