"""What a search that rounding cut short in R may explain, and what it may not."""

from dataclasses import replace

import pytest

from parity.reporting.validation.caveats import caveats
from parity.reporting.words import words_for
from parity.validation.comparison import BUILT_IN, Case, CaseComparison, compare_case
from parity.validation.engines import ask_python, ask_r
from parity.validation.specs.fa import FA
from tests.stats.synthetic import factor_data

CALL = {"r": factor_data(3, rows=150, variables=6, factors=2), "nfactors": 2, "rotate": "none"}


def shifted(answer, *fields):
    return replace(
        answer, outputs={**answer.outputs, **{f: answer.outputs[f] + 0.02 for f in fields}}
    )


def codes(comparison):
    return {proof.code for proof in comparison.deviations}


@pytest.fixture
def stalled(r):
    """R's answer, as if its search had stopped 0.02 short of where other orders take it."""
    return shifted(ask_r(r, FA, CALL), "loadings", "communality")


def test_it_explains_loadings_that_r_reaches_from_another_order(r, stalled):
    found = compare_case(Case(FA, CALL, r=stalled), r)
    assert (found.outcome, codes(found)) == ("known_deviation", {"search_cut_short"})


@pytest.mark.parametrize("field", ["weights", "rmsea", "scores"])
def test_it_does_not_let_a_wrong_answer_through(r, stalled, field):
    wrong = shifted(ask_python(FA, CALL), field)
    found = compare_case(Case(FA, CALL, python=wrong, r=stalled), r)
    assert (found.outcome, codes(found)) == ("differs", set())


def test_it_explains_nothing_where_the_loadings_are_the_same(r):
    call = {**CALL, "fm": "pa"}
    found = compare_case(Case(FA, call, r=shifted(ask_r(r, FA, call), "rmsea")), r)
    assert [one.rule.field for one in found.checks if one.outcome != "agrees"] == ["rmsea"]
    assert codes(found) == set()


def test_a_right_default_does_not_vouch_for_a_wrong_as_r(r):
    call = {**CALL, "fm": "wls"}
    compared = CaseComparison(Case(FA, call), r, BUILT_IN)
    compared._asked["as_r"] = shifted(ask_python(FA, {**call, "as_r": True}), "loadings")
    found = compared.judged()
    assert (found.outcome, codes(found)) == ("differs", {"no_minimum"})


def test_page_one_does_not_doubt_a_right_default_because_rs_own_search_is_noise(validate, dataset):
    call = {
        "r": dataset("UScrime", "MASS"),
        "nfactors": 4,
        "rotate": "none",
        "covar": True,
        "fm": "ml",
    }
    evidence = validate([Case(FA, call)])
    assert evidence.validation.tally()["undetermined"]
    assert list(caveats(evidence.validation, words_for(evidence.presentation))) == []
