"""What `parity run` catches between the user's file and what it hands over."""

from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

from parity.commands import run
from parity.errors import InputError
from parity.rbridge.installations import obtain
from parity.rbridge.session import RSession
from parity.reporting.output.sentences import findings
from parity.reporting.render import render_tables
from parity.reporting.screening import model_tables
from parity.screening import files, result
from parity.screening.modelling import fit_models, fits
from parity.validation.delivered.procedure import DELIVERED, help_bootstrap, share_bootstrap
from tests.runs import differing, run_beside, synthetic_table
from tests.support import case_table

TABLE = synthetic_table()


@pytest.fixture(scope="module")
def passed(r, tmp_path_factory):
    folder = tmp_path_factory.mktemp("passed")
    evidence = run_beside(r, TABLE, folder)
    (folder / "evidence.json").write_bytes(evidence.to_json())
    return evidence, folder


def test_a_plain_pass_names_the_deviation_that_changes_a_file(passed):
    record = passed[0].validation
    assert record.verdict == "pass"
    assert (record.inputs.reader, record.inputs.from_python) == ("base::scan", [])
    assert {"half_misfit", "unsorted_rotation"} <= {
        proof.code for one in record.comparisons for proof in one.deviations
    }
    assert record.delivery.changed_by == {
        "scores_without_phi": ["fa_promax_scores.csv", "fa_promax_weights.csv"]
    }
    (line,) = findings(record)
    assert "fa_promax_scores.csv" in line
    assert "fa_promax_scores.csv" in render_tables(passed[0]).partition('id="data"')[0]


def test_a_wrong_argument_and_a_wrong_file_are_seeded_in_what_was_delivered(passed):
    faults = {one.code: one for one in passed[0].validation.faults}
    assert {one.status for one in faults.values()} == {"caught"}
    assert {faults[code].comparison for code in ("wrong_argument", "wrong_file")} == {"delivered"}


def test_a_model_fitted_to_another_matrix_fails_though_its_own_call_agrees(
    r, tmp_path, monkeypatch
):
    def absolute(basis, *more, real=fits.components):
        return real(replace(basis, r=basis.r.abs(), direct=False), *more)

    monkeypatch.setattr(fit_models, "components", absolute)
    evidence = run_beside(r, TABLE, tmp_path, factors=1)
    outcomes = {one.id: one.outcome for one in evidence.validation.comparisons}
    assert (outcomes["pca/principal"], outcomes["delivered"]) == ("known_deviation", "differs")
    assert "pca_loadings.csv" in differing(evidence)


def test_a_skipped_stage_and_a_file_that_r_lacks_are_differences(r, tmp_path, monkeypatch):
    def with_extra(self, real=result.Screening._summaries):
        return [*real(self), ("extra", pd.DataFrame({"name": ["a"], "value": [1.5]}))]

    monkeypatch.setattr(fit_models, "factors", lambda *_: [])
    monkeypatch.setattr(result.Screening, "_summaries", with_extra)
    evidence = run_beside(r, TABLE, tmp_path, rotations=["varimax"])
    assert differing(evidence) >= {"fa_varimax_loadings.csv", "extra.csv", "tables.xlsx: extra"}


def test_the_bytes_and_the_pages_are_what_is_checked(r, tmp_path, monkeypatch):
    def reversed_scores(self, folder, *more, real=result.Screening.write_tables):
        real(self, folder, *more)
        header, *lines = (folder / "pca_scores.csv").read_bytes().splitlines(keepends=True)
        (folder / "pca_scores.csv").write_bytes(b"".join([header, *lines[::-1]]))

    def misprinted(self, frame, real=model_tables.ModelTables.weights):
        return real(self, frame.set_axis(frame.index[::-1]))

    monkeypatch.setattr(result.Screening, "write_tables", reversed_scores)
    monkeypatch.setattr(model_tables.ModelTables, "weights", misprinted)
    evidence = run_beside(r, TABLE, tmp_path, factors=1)
    assert differing(evidence) == {
        *("pca_scores.csv", "pca_scores.csv (words)"),
        *("screening report: pca_weights", "screening report: fa_varimax_weights"),
    }
    assert "person 1" not in evidence.to_json().decode()


def test_a_misread_cell_is_found_and_placed_but_not_quoted(r, tmp_path, monkeypatch):
    def misread(frame, *more, real=files._arguments):
        frame.loc[4, "income"] = 54321.5
        return real(frame, *more)

    monkeypatch.setattr(files, "_arguments", misread)
    record = run_beside(r, TABLE, tmp_path, exclude=["income"], factors=1).validation
    assert record.verdict == "fail"
    assert (record.inputs.check.worst.row, record.inputs.check.worst.column) == ("5", "income")
    assert "54321" not in record.model_dump_json()


def test_of_a_long_table_r_reads_a_sample_and_page_one_says_what_it_took(r, tmp_path, monkeypatch):
    monkeypatch.setattr("parity.screening.files.MAX_CELLS_IN_MEMORY", 0)
    monkeypatch.setattr("parity.screening.rows.long.SAMPLE_ROWS", 150)
    evidence = run_beside(r, synthetic_table(400), tmp_path, ranking=True)
    record = evidence.validation
    assert (record.verdict, record.inputs.r.rows) == ("pass", 150)
    assert [one.note.code for one in record.delivery.unchecked if one.matters] == ["unchecked.long"]
    checked = {one.rule.field: one.cells for one in record.comparisons[-1].checks}
    assert checked["pca_scores.csv (words)"] == 150
    assert "correlation.csv" not in checked


def test_a_table_of_the_users_own_template_is_listed_as_not_checked(r, tmp_path):
    (own := tmp_path / "own" / "screening").mkdir(parents=True)
    (own / "ledger.html.j2").write_text(
        '{% import "macros.html.j2" as ui %}'
        '{{ ui.table("Our own", [names("Name", ["a"]), numbers("Size", [1.5])]) }}'
    )
    record = run_beside(r, TABLE, tmp_path, templates=str(own.parent), factors=1).validation
    assert record.verdict == "pass"
    assert any("not checked" in line and "Our own" in line for line in findings(record))


def test_signs_that_rounding_decides_are_undetermined_and_no_failure(r, tmp_path, monkeypatch):
    """Two opposed variables load +a and −a, so R's rule of a positive sum decides nothing."""
    pair = pd.DataFrame({"up": TABLE["height"], "down": -TABLE["reach"]})
    records = [run_beside(r, pair, tmp_path / "a").validation]
    monkeypatch.setattr(fits, "_fitted", flipped(fits._fitted))
    records.append(run_beside(r, pair, tmp_path / "b").validation)
    assert [one.verdict for one in records] == ["pass", "pass"], findings(records[1])
    assert any(
        "Undetermined: pca_loadings.csv" in line for one in records for line in findings(one)
    )


def flipped(fitted):
    def flip(stage, model, *more, **choices):
        for part in ("loadings", "weights", "scores"):
            object.__setattr__(model, part, -getattr(model, part))
        return fitted(stage, model, *more, **choices)

    return flip


def test_flipped_signs_fail_where_r_has_a_rule_and_are_drift(r, passed, tmp_path, monkeypatch):
    monkeypatch.setattr(fits, "_fitted", flipped(fits._fitted))
    evidence = run_beside(r, TABLE, tmp_path, baseline=passed[1])
    assert {"loadings", "pca_loadings.csv", "fa_varimax_scores.csv"} <= differing(evidence)
    moved = {(one.comparison, one.field, one.side) for one in evidence.validation.drift.movements}
    assert ("fa/factanal", "loadings", "python") in moved
    assert not evidence.validation.drift.data_changed

    (tmp_path / "evidence.json").write_bytes(evidence.to_json())
    with pytest.raises(InputError, match="a run that failed"):
        run_beside(r, TABLE, tmp_path, baseline=tmp_path)


def test_changed_settings_and_vanished_results_are_drift(r, passed, tmp_path):
    record = run_beside(r, TABLE, tmp_path, baseline=passed[1], rotations=["varimax"]).validation
    assert record.verdict == "fail"
    said = {(one.comparison, one.field, one.remark.code) for one in record.drift.movements}
    assert ("settings", "fa.rotations", "drift.setting") in said
    assert ("fa/factanal/2", "", "drift.vanished") in said
    assert ("delivered", "fa_promax_phi.csv", "drift.vanished") in said


def test_an_older_r_confirms_the_same_files(tmp_path):
    with RSession(obtain("4.2")) as older:
        assert run_beside(older, TABLE, tmp_path, ranking=True).validation.verdict == "pass"


@pytest.mark.parametrize(
    ("name", "keys"),
    [
        ("USArrests", {"q_type": True, "model_on": "all"}),
        ("ToothGrowth", {}),
        ("airquality", {"deletion": "listwise", "case_groups": 2, "language": "zh"}),
    ],
)
def test_real_tables_raise_no_alarm(r, dataset, tmp_path, name, keys):
    table = dataset(name)
    table = table if isinstance(table.index, pd.RangeIndex) else table.reset_index(names="name")
    record = run_beside(r, table, tmp_path, **keys).validation
    assert record.verdict == "pass", findings(record)


def test_three_ordinary_variables_raise_no_alarm(r, tmp_path):
    record = run_beside(r, case_table("three-variables"), tmp_path, iterations=100).validation
    assert record.verdict == "pass", findings(record)


@pytest.mark.parametrize(("name", "package"), [("d.whisky", "DescTools"), ("birthwt", "MASS")])
def test_empty_cells_and_a_heywood_case_raise_no_polychoric_alarm(
    r, dataset, tmp_path, name, package
):
    keys = {"correlation": "polychoric", "model_on": "all", "bootstrap": 0}
    record = run_beside(r, dataset(name, package), tmp_path, **keys).validation
    assert record.verdict == "pass", findings(record)


def test_equal_distances_between_cases_do_not_leave_their_groups_to_rounding(r, dataset, tmp_path):
    keys = {"correlation": "spearman", "rule": "kaiser", "case_groups": 3}
    assert run_beside(r, dataset("minn38", "MASS"), tmp_path, **keys).validation.verdict == "pass"


@pytest.mark.parametrize("keys", [{"extraction": "pa"}, {"correlation": "polychoric"}], ids=str)
def test_exact_ties_leave_a_result_undetermined_and_raise_no_alarm(r, dataset, tmp_path, keys):
    keys = {**keys, "model_on": "all", "bootstrap": 0}
    record = run_beside(r, dataset("withinBetween", "psych"), tmp_path, **keys).validation
    assert record.verdict == "pass", findings(record)
    assert record.tally()["undetermined"]
    assert "missed" not in {fault.status for fault in record.faults}


def test_a_column_with_one_value_has_no_standard_deviation(r, tmp_path):
    table = synthetic_table().assign(once=lambda rows: rows["height"][:1])
    evidence = run_beside(r, table, tmp_path)
    assert (evidence.screening.variables[-1].sd, evidence.validation.verdict) == (None, "pass")


def test_r_takes_the_resamples_that_another_r_has_made(r, tmp_path, monkeypatch):
    made = {}

    def share_and_wait(session, arguments):
        folder = share_bootstrap(session, arguments)
        help_bootstrap(r, folder)
        made.update({file: file.stat().st_mtime_ns for file in Path(folder).glob("[0-9]")})
        return folder

    monkeypatch.setattr(run, "share_bootstrap", share_and_wait)
    with RSession(obtain(r.spec)) as first:
        always = {"x": "worth_sharing", "value": 0, "inherits": True}
        first.call("assign", always, *DELIVERED.r_scripts)
        record = run_beside(first, TABLE, tmp_path, bootstrap=5).validation
        assert made == {file: file.stat().st_mtime_ns for file in made}
    assert (record.verdict, len(made)) == ("pass", 5)
    assert "unchecked.bootstrap" not in [one.note.code for one in record.delivery.unchecked]
