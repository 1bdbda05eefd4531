import hashlib
import re
from html import unescape
from pathlib import Path

import pdfplumber
import pytest
from pypdf import PdfReader

from parity import messages
from parity.evidence.checks import Check
from parity.evidence.drift import Drift, Movement, VersionChange
from parity.evidence.environment import with_run_id
from parity.evidence.manifest import Manifest
from parity.evidence.presentation import Presentation
from parity.evidence.validation import Inputs, InputSeen
from parity.evidence.values import note
from parity.messages import catalogue
from parity.reporting.render import render_html
from parity.reporting.validation.call_checks import Finding
from parity.reporting.validation.chart import position
from parity.validation.validation_run import ValidationRun
from parity.validation.verdict import judged
from tests.audit.edits import call, check, edited, match
from tests.support import case_table, run_parity

SEEN = InputSeen(rows=32, columns=11, missing_cells=0, sha256="ab" * 32)


def rejudged(evidence, kind="suite", **parts):
    record = judged(evidence.validation.model_copy(update=parts), kind)
    return with_run_id(evidence.model_copy(update={"kind": kind, "validation": record}))


def sections(evidence, language="en"):
    """The text of each section, by its anchor."""
    dressed = evidence.model_copy(update={"presentation": Presentation(language=language)})
    found = re.findall(
        r'<section id="(.*?)"(.*?)</section>', render_html(dressed, "validation"), re.DOTALL
    )
    return {name: " ".join(unescape(re.sub("<.*?>", " ", body)).split()) for name, body in found}


@pytest.fixture(scope="module")
def troubled(evidence):
    """A run in which everything that can go wrong has."""

    def spoil(record):
        worst = {"row": "<b>收入</b>", "column": "RC1", "python": "0.5125", "r": "0.3125"}
        check(record, "principal", "loadings").update(
            outcome="differs", difference=0.2, worst=worst
        )
        match(record, "cutree")["checks"][0].update(outcome="differs", difference=1)
        check(record, "factanal", "loadings").update(
            outcome="repeatability", difference=2e-6, repeatability=1e-6
        )
        match(record, "prcomp")["alignment"].update(freedom="orthogonal")
        match(record, "cor")["r"]["warnings"] = ["the standard deviation is <zero>"]
        call(record, "factanal")["deviations"][0].update(outcome="differs", residual=0.3)
        record["faults"][0]["status"] = "missed"
        record["published"][0]["computed"] = [9.87]
        record["references"][0]["error"] = "R was killed."
        record["protocol"].update(built_in=False, looser=[note("looser.orthogonal").model_dump()])

    moved = Movement(
        comparison="factanal",
        procedure="factanal",
        reference="4.5",
        side="r",
        field="phi",
        before="-0.387",
        now="0.387",
        difference=0.774,
        tolerance=1e-6,
    )
    drift = Drift(
        baseline_run_id="20260101-00000000",
        baseline_created="2026-01-01T00:00:00Z",
        baseline_sha256="cd" * 32,
        versions=[VersionChange(engine="r", name="psych", before="2.4.3", now="2.6.1")],
        data_changed=False,
        settings_changed=[],
        compared=5,
        added=[],
        removed=[],
        movements=[moved],
    )
    sample = note("check.no_r").model_copy(update={"code": "", "text": "R saw 20 rows."})
    inputs = Inputs(python=SEEN, r=SEEN.model_copy(update={"missing_cells": 1}), sample=sample)
    return rejudged(edited(evidence, spoil), "run", drift=drift, inputs=inputs)


def test_the_pdf_has_twelve_sections_and_the_verdict_on_page_one(published, evidence):
    with pdfplumber.open(published / "validation.pdf") as pdf:
        first = pdf.pages[0].extract_text()
    assert len(re.findall(r"\.{5,} ?\d+", first)) == 12
    assert "Pass, with known deviations" in first
    assert f"{evidence.validation.tally().total()} checks of 5 calls" in first
    assert catalogue().say("deviation.scores_without_phi.title") in first
    assert "None differs" in first
    assert "looser" not in first


def test_every_script_is_attached_with_the_hash_that_is_printed(published, evidence):
    attached, appendix = (
        PdfReader(published / "validation.pdf").attachments,
        sections(evidence)["appendix"],
    )
    scripts = [files[0] for name, files in attached.items() if name.endswith(".R")]
    assert len(scripts) == len(evidence.validation.scripts) > 5
    assert all(hashlib.sha256(script).hexdigest() in appendix for script in scripts)


@pytest.mark.parametrize(
    ("difference", "outcome", "said"),
    [(2e-6, "differs", "in loadings of factanal."), (0, "agrees", "R itself moves about as far")],
)
def test_the_worst_difference_is_one_that_fails_or_says_why_it_passes(
    evidence, difference, outcome, said
):
    def spoil(record):
        check(record, "cor", "correlation").update(outcome="repeatability", difference=1e-9)
        check(record, "factanal", "loadings").update(outcome=outcome, difference=difference)

    assert said in sections(rejudged(edited(evidence, spoil)))["verdict"]


def test_the_first_page_gives_every_reason_for_a_failure(troubled):
    found = sections(troubled)
    for said in (
        "Fail",
        "2 checks differ",
        "loadings of principal",
        "One differs: groups of cutree",
        "fails its proof",
        "What moved: R",
        "R did not hold the same table",
        "A seeded fault was missed: A nudged loading",
        "A published figure is not reproduced",
        "was lost during the run. R was killed.",
        "not covered by the checks: R02",
        "The protocol is looser than the built-in one",
        "R saw 20 rows.",
        "One call agrees only up to a rotation",
    ):
        assert said in found["verdict"]
    assert "<b>收入</b>, RC1 0.5125 0.3125 2.0e−01" in found["results"]
    assert "Within repeatability R moves 1.0e−06" in found["results"]
    assert "4.67 9.87 Differs" in found["published"]
    assert "the standard deviation is <zero>" in found["deviations"]
    assert "psych 2.4.3 2.6.1" in found["baseline"]
    assert "R factanal phi -0.387 0.387 7.7e−01" in found["baseline"]
    assert "<b>收入" not in render_html(troubled, "validation")


def test_the_chinese_report_leaves_no_heading_or_sentence_in_english(troubled):
    text = " ".join(sections(troubled, "zh").values())
    english = [
        entry
        for code, entry in catalogue().entries.items()
        if code.startswith("validation.") and isinstance(entry, str) and len(entry) > 12
    ]
    assert "不通过" in text
    assert [entry for entry in english if entry in text] == []


def test_no_message_claims_compliance():
    assert "complian" not in str(catalogue().entries).lower()


def test_without_r_nothing_is_said_to_agree():
    validation_run = ValidationRun("run")
    validation_run.enter_asked("system", "No R was found.")
    found = sections(validation_run.evidence("parity run", Inputs(python=SEEN, r=None)))
    assert len(found) == 12
    assert "Incomplete" in found["verdict"]
    assert "R (system) was not available. No R was found." in found["verdict"]
    assert "No number was compared" in found["verdict"]
    assert "R gave no warning" not in found["deviations"]
    assert "R never confirmed" in found["environments"]


def test_a_suite_is_summarised_by_procedure_and_by_r(evidence, troubled):
    record = evidence.validation
    (new,) = record.references
    old = new.model_copy(update={"spec": "4.2", "versions": {"R": "4.2.3"}})
    calls = [
        one.model_copy(update={"id": f"{one.id}/{number}", "reference": reference.spec})
        for one in record.comparisons
        for number in range(200)
        for reference in (old, new)
    ]
    (failed,) = [one for one in troubled.validation.comparisons if one.id == "principal"]
    calls.append(failed.model_copy(update={"reference": "4.2", "outcome": "differs"}))
    results = sections(rejudged(evidence, comparisons=calls, references=[old, new]))["results"]
    assert "principal 1 of 201 differs 200 pass (200)" in results
    assert "cor 200 pass 200 pass" in results
    assert "principal R 4.2.3 loadings" in results
    assert "cor/1" not in results


@pytest.mark.parametrize("share", [1e-30, 0.3, 1.0, 1.000001, 1e30, float("inf")])
def test_the_chart_draws_no_check_on_the_wrong_side_of_its_tolerance(share):
    outcome = "agrees" if share <= 1 else "differs"
    drawn = position(Finding(None, None, Check(outcome=outcome, difference=share, tolerance=1)))
    assert (drawn < 0) == (outcome == "agrees")


def test_with_source_date_epoch_the_same_input_gives_the_same_bytes(tmp_path):
    data = tmp_path / "data.csv"
    case_table("pca-sign-order-scores").iloc[:, :4].to_csv(data, index=False)
    for seed, zone in ((1, "UTC"), (2, "Asia/Shanghai")):
        varied = {"SOURCE_DATE_EPOCH": 1767225600, "PYTHONHASHSEED": seed, "TZ": zone}
        assert run_parity("run", data, "--out", tmp_path / str(seed), **varied)[0] == 0
    first, second = (Manifest.of(tmp_path / name).files for name in "12")
    assert {"screening.pdf", "validation.pdf", "evidence.json"} < first.keys()
    assert first == second


def test_english_words_need_no_font_that_must_be_downloaded():
    files = sorted((Path(messages.__file__).parent / "en").glob("*.toml"))
    assert files
    assert [
        file.name for file in files if re.search("[\u2e80-\u9fff]", file.read_text("utf-8"))
    ] == []
