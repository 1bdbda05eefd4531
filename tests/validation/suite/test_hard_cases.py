"""Cases of the full suite that the quick slice misses, and that test the comparison itself."""

from dataclasses import replace

import pytest

from parity.rbridge.installations import obtain
from parity.rbridge.session import RSession
from parity.validation.comparison import compare_case
from parity.validation.engines import ask_python
from parity.validation.suite.plan import Selection, built_in_cases


@pytest.fixture(scope="module")
def cases(public):
    return {
        case.id: case for case in built_in_cases(public, Selection(["fa", "factanal", "q_type"]))
    }


@pytest.fixture(scope="module")
def old_r():
    with RSession(obtain("4.2")) as session:
        yield session


def codes(comparison):
    assert comparison.outcome == "known_deviation"
    return {proof.code for proof in comparison.deviations}


def test_r_reaches_the_top_of_a_nearly_flat_varimax(cases, r):
    name = "q_type/extreme_scales/nfactors=2,rotate=varimax,scaling=none,similarity=correlation"
    assert codes(compare_case(cases[name], r)) == {"varimax_stopped_early"}


def test_older_rotation_steps_are_allowed_for_in_an_older_r_only(cases, r, old_r):
    case = cases["fa/Pima.tr2/fm=uls,min_err=1e-06,nfactors=3,rotate=equamax,scores=model"]
    assert "older_rotation_steps" in codes(compare_case(case, old_r))
    assert "older_rotation_steps" not in codes(compare_case(case, r))


@pytest.mark.parametrize(("field", "error"), [("loadings", 1e-3), ("scores", 1.0)])
def test_older_steps_do_not_excuse_a_wrong_answer(cases, old_r, field, error):
    case = cases["fa/Pima.tr2/fm=uls,min_err=1e-06,nfactors=3,rotate=equamax,scores=model"]
    right = ask_python(case.procedure, case.arguments)
    wrong = replace(right, outputs={**right.outputs, field: right.outputs[field] + error})
    assert compare_case(replace(case, python=wrong), old_r).outcome == "differs"


def test_an_older_factanal_sorts_oblique_factors_without_their_correlations(cases, old_r):
    case = cases["factanal/Bechtoldt.1/factors=6,n_obs=212,rotation=oblimin,scores=model"]
    assert codes(compare_case(case, old_r)) == {"unsorted_factor_correlations"}


def test_a_factor_that_r_leaves_empty_has_no_scores_to_compare(cases, r):
    options = "fm=wls,max_iter=200,nfactors=3,normalize=False,rotate=oblimin,scores=regression"
    assert codes(compare_case(cases[f"fa/USJudgeRatings/{options}"], r)) == {"no_minimum"}
