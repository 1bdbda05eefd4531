"""The declaration of the delivered comparison, whose fields are whatever the run delivered."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any, cast

import pandas as pd

from parity.rbridge.session import RSession
from parity.screening.result import Screening
from parity.validation.delivered.views import View, labelled
from parity.validation.diff.tolerances import TOLERANCES, Tolerance
from parity.validation.diff.worst_cell import as_table
from parity.validation.engines import r_arguments
from parity.validation.matching import BUILT_IN, rules_for
from parity.validation.specs.declaration import Arguments, Field, Procedure, Proof
from parity.validation.specs.project import PROJECT
from parity.validation.specs.registry import PROCEDURES, procedure_for

_OWN_ARGUMENTS = ("whole", "order", "factors_too")
_WORDS = " (words)"
_OF_ROWS = ("variables", "filters", "extreme_cells", "screened", "pair_counts", "selection")
_SIMULATED = ("eigenvalues", "simulated", "counts")
_OF_CASES = (
    "ranking",
    "ranking_weights",
    "case_groups",
    "case_centres",
    "case_tree",
    "ranking_agreement",
)
_INVERTING = ("_weights", "_scores", "_fit", "kmo", "suitability", *_OF_CASES)
_DECISIONS = ("variables", "screened", "ranking", "case_groups")

DELIVERED = Procedure(
    lambda **arguments: None,
    "result_tables",
    name="delivered",
    fields=(),
    cases=(),
    scripts=tuple(
        dict.fromkeys(
            [
                *(
                    path
                    for name in ("principal", "factanal", "fa", "alpha")
                    for path in PROCEDURES[name].r_scripts
                ),
                *PROJECT.scripts,
                *("screening/8_models.R", "screening/9_scales.R"),
                *("screening/stability.R", "screening/tables.R"),
                "procedures/delivered.R",
            ]
        )
    ),
    to_r=lambda arguments: {
        **PROJECT.to_r(
            {name: one for name, one in arguments.items() if name not in _OWN_ARGUMENTS}
        ),
        **{name: arguments.get(name) for name in _OWN_ARGUMENTS},
    },
)


def share_bootstrap(session: RSession, arguments: Arguments) -> str | None:
    """The folder in which R leaves its screening for another R; None if it needs no help."""
    given = r_arguments(DELIVERED, arguments)
    folder: str | None = session.call("parity_share_bootstrap", given, *DELIVERED.r_scripts).value
    return folder


def help_bootstrap(session: RSession, folder: str) -> None:
    session.call("parity_help_bootstrap", {"folder": folder}, *DELIVERED.r_scripts)


def of_all_rows(screening: Screening) -> Arguments:
    """What R cannot know of a long table, of which it reads a sample: stages 1 to 3."""
    record, measured = screening.record, screening.associations.measured
    assert screening.associations.encoded is not None
    return {
        "row_numbers": screening.associations.encoded.dataset.held.index.to_numpy() + 1,
        "rows": record.rows.total,
        "used": record.rows.used,
        "kinds": pd.Series({one.name: one.kind for one in record.variables}),
        "levels": {one.name: one.levels for one in record.variables if one.levels},
        "filters": pd.Series(
            {"": "none"} | {one.variable: one.rule for one in record.filters.dropped}
        ),
        # The empty name keeps a vector from having no elements, and so no type.
        "unclean": ["", *sorted(screening.associations.unclean)],
        "spared": pd.Series({"": 0.0, **screening.associations.spared}),
        "comparable": [
            "",
            *(
                one.name
                for one in record.variables
                if one.target_association is not None or one.information_value is not None
            ),
        ],
        "r": measured.matrix,
        "n": measured.counts,
        "center": measured.means,
        "scale": measured.sds,
    }


def split(view: View, cells: pd.DataFrame | None = None) -> dict[str, pd.DataFrame]:
    """A field for the view's numbers and one for its words; R's `cells` are split alike."""
    ours = view.cells if view.cells is not None else cells
    cells = ours if cells is None else cells
    if ours is None or cells is None:
        return {}
    words = [] if view.cells is None else list(ours.select_dtypes(exclude="number").columns)
    is_word = cells.columns.isin(words)
    parts = {view.name: cells.loc[:, ~is_word]} if len(words) < ours.shape[1] else {}
    parts |= {view.name + _WORDS: cells.loc[:, is_word]} if words else {}
    return {name: as_table(part, view.per_case) for name, part in parts.items()}


def declared_for(
    views: Sequence[View],
    screening: Screening,
    label_columns: Collection[str],
    hidden: Mapping[str, Sequence[str]],
) -> Procedure:
    """`hidden` are the columns of R's tables that are not checked."""
    tolerances, q_type = _tolerances(screening), screening.record.q_type
    fields = []
    for view in views:
        parts: Mapping[str, pd.DataFrame | None] = split(view)
        for name, cells in (parts or {view.name: None}).items():
            fields.append(
                Field(
                    name,
                    "exact" if name.endswith(_WORDS) else tolerances(view.table),
                    scale="cell" if view.table.endswith(("_weights", "_scores")) else "own",
                    inverts=view.table.endswith(_INVERTING),
                    decision=view.table in _DECISIONS and not view.part,
                    per_case=view.per_case,
                    stored=not view.part,
                    read=lambda _, cells=cells: cells,  # type: ignore[misc]
                )
            )

    needed = {view.table for view in views} | {"tree"}
    needed |= {name.replace("_loadings", "_communality") for name in needed}

    def from_r(values: Mapping[str, Any]) -> dict[str, Any]:
        tables = {
            name: labelled(name, table, q_type, label_columns).drop(
                columns=hidden.get(name, []), errors="ignore"
            )
            for name, table in {**values["files"], **values["figures"]}.items()
            if name in needed
        }
        given: dict[str, Any] = dict.fromkeys(one.name for one in fields)
        for view in views:
            if (theirs := view.in_r(tables)) is not None:
                given |= split(view, theirs)
        return given | {"condition": values["condition"]}

    # A search that R cuts short is that of minres: in parallel analysis, or as the extraction.
    searched = ("fa_", "scale", *_OF_CASES) if screening.settings.fa.extraction != "ml" else ()
    movable = [view.name for view in views if view.table.startswith((*_SIMULATED, *searched))]
    latent = Proof("search_cut_short", latent=True, fields=tuple(movable))
    # Components alone are quick to fit again.
    again = {"factors_too": not all(view.table.startswith("pca_") for view in views)}
    return replace(
        DELIVERED,
        fields=tuple(fields),
        from_r=from_r,
        proofs=(latent,),
        reorder=lambda arguments, order: {**arguments, **again, "order": order},
    )


def _tolerances(screening: Screening) -> Callable[[str], Tolerance]:
    """A table's tolerance is the loosest among the steps between the file and it."""
    is_polychoric = screening.settings.association.correlation == "polychoric"
    steps: dict[str, Tolerance] = dict.fromkeys(_SIMULATED, "simulation")
    for fitted in filter(None, [screening.models.pca, *screening.models.factors]):
        call = next(one for one in screening.calls if one.result is fitted.model)
        procedure = procedure_for(call.function)
        further = [
            one.tolerance for one in procedure.proofs if one.deviation in fitted.record.deviations
        ]
        rules = rules_for(procedure, call.arguments, BUILT_IN, further)
        steps[f"{fitted.record.stem}_"] = next(
            cast(Tolerance, one.tolerance) for one in rules if one.field == procedure.anchor
        )
    scored = next(
        (name for name in steps if name.startswith(screening.settings.cases.based_on)), ""
    )
    steps |= dict.fromkeys(_OF_CASES, steps.get(scored, "closed_form"))
    if scales := screening.record.questionnaire:
        steps |= {"scales": "optimiser", "scale_items": steps[f"{scales.solution}_"]}

    def tolerance(table: str) -> Tolerance:
        own = [step for start, step in steps.items() if table.startswith(start)]
        earlier: Tolerance = (
            "polychoric" if is_polychoric and table not in _OF_ROWS else "closed_form"
        )
        return max([earlier, *own], key=TOLERANCES.__getitem__)

    return tolerance
