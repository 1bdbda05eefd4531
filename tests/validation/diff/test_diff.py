"""The diff layer on a made-up oblique solution, whose right answers follow from algebra."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ortho_group

from parity.evidence.checks import AlignmentOptions, Rule
from parity.validation.diff.alignment import carry, tied_blocks
from parity.validation.diff.outputs import diff
from parity.validation.diff.worst_cell import as_table, judge


def rule(field, follows=None, limit=1e-10, **more):
    return Rule(field=field, tolerance="closed_form", limit=limit, follows=follows, **more)


RULES = [
    rule("loadings", "pattern"),
    rule("phi", "phi"),
    rule("structure", "structure"),
    rule("scores", "structure", per_case=True),
    rule("communality"),
]
SIGNS = AlignmentOptions(anchor="loadings")


def solution(turn=None, oblique=True):
    """Every field worked out afresh from the pattern A M, not carried by the code under test."""
    random = np.random.default_rng(1)
    axes, cases = random.normal(size=(8, 3)) / 3, random.normal(size=(20, 8))
    matrix = np.eye(3) + oblique * random.normal(size=(3, 3)) / 3
    matrix = matrix if turn is None else matrix @ turn
    loadings, phi = axes @ matrix, np.linalg.inv(matrix.T @ matrix)
    names, factors = list("abcdefgh"), ["F1", "F2", "F3"]
    return {
        "loadings": pd.DataFrame(loadings, names, factors),
        "phi": pd.DataFrame(phi, factors, factors),
        "structure": pd.DataFrame(loadings @ phi, names, factors),
        "scores": as_table(pd.DataFrame(cases @ loadings @ phi, columns=factors), per_case=True),
        "communality": as_table(pd.Series(np.diag(loadings @ phi @ loadings.T), names)),
    }


def differing(ours, theirs, leeway=SIGNS):
    checks = diff(RULES, ours, theirs, leeway).checks
    return [check.rule.field for check in checks if check.outcome != "agrees"]


@given(st.permutations(range(3)), st.lists(st.sampled_from([-1, 1]), min_size=3, max_size=3))
def test_one_change_of_signs_and_order_is_carried_to_every_field(order, signs):
    turn = np.eye(3)[:, order] * signs
    result = diff(RULES, solution(turn), solution(), SIGNS)
    assert result.outcome == "agrees"
    assert result.alignment.freedom == ("none" if (turn == np.eye(3)).all() else "signs")


@pytest.mark.parametrize(
    ("freedom", "turn"),
    [("orthogonal", ortho_group.rvs(3, random_state=2)), ("oblique", np.eye(3) + np.tri(3) / 4)],
)
def test_a_rotation_is_named_but_passes_only_where_it_is_permitted(freedom, turn):
    ours, theirs = solution(turn), solution()
    refused = diff(RULES, ours, theirs, SIGNS)
    assert (refused.outcome, refused.alignment.would_agree) == ("differs", freedom)
    allowed = diff(RULES, ours, theirs, AlignmentOptions(anchor="loadings", permitted=freedom))
    assert (allowed.outcome, allowed.alignment.freedom) == ("agrees", freedom)


def test_loadings_of_another_model_are_not_an_oblique_rotation():
    ours = solution()
    ours["loadings"] *= 2
    anything = AlignmentOptions(anchor="loadings", permitted="oblique")
    assert "loadings" in differing(ours, solution(), anything)


def test_tied_eigenvalues_free_their_own_block_alone():
    assert tied_blocks([3, 2, 2 - 1e-9, 1.999]) == [[1, 2]]
    tied = AlignmentOptions(anchor="loadings", tied=[[1, 2]])
    inside = np.array([[1, 0, 0], [0, 0.8, -0.6], [0, 0.6, 0.8]])
    theirs = solution(oblique=False)
    assert differing(solution(inside, oblique=False), theirs, tied) == []
    assert "loadings" in differing(solution(inside[::-1, ::-1], oblique=False), theirs, tied)


def test_one_loading_off_by_1e_4_is_found_at_its_cell():
    ours = solution()
    ours["loadings"].loc["f", "F2"] += 1e-4
    check = diff(RULES, ours, solution(), SIGNS).checks[0]
    assert (check.outcome, check.worst.row, check.worst.column) == ("differs", "f", "F2")
    assert check.difference == pytest.approx(1e-4)


def test_phi_left_in_the_old_order():
    ours = solution(np.eye(3)[:, [1, 2, 0]]) | {"phi": solution()["phi"]}
    assert differing(ours, solution()) == ["phi"]


def test_one_flipped_score_column():
    ours = solution()
    ours["scores"]["F3"] *= -1
    assert differing(ours, solution()) == ["scores"]


@pytest.mark.parametrize("field", ["loadings", "phi", "communality"])
@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_nan_or_an_infinity(field, value):
    ours = solution()
    ours[field].iloc[1, 0] = value
    assert differing(ours, solution()) == [field]
    assert differing(solution(), ours) == [field]


def test_a_swapped_label():
    ours = solution()
    ours["loadings"].index = list("bacdefgh")
    assert differing(ours, solution()) == ["loadings"]


def test_a_field_that_only_one_side_gives():
    ours = solution()
    del ours["structure"]
    assert differing(ours, solution()) == differing(solution(), ours) == ["structure"]


@pytest.mark.parametrize(
    ("gap", "moved", "outcome"),
    [
        (2e-5, 1e-5, "repeatability"),
        (4e-5, 1e-5, "differs"),
        (6e-3, 1.0, "undetermined"),
        (0.4, 0.1, "differs"),
    ],
)
def test_repeatability_excuses_three_times_itself_and_calls_much_undetermined(gap, moved, outcome):
    check = judge(rule("x"), as_table(0.5 + gap), as_table(0.5), repeatability=moved)
    assert check.outcome == outcome


def test_a_decision_that_r_does_not_repeat_is_not_confirmed():
    count = rule("count", limit=0, decision=True)
    assert judge(count, as_table(3), as_table(2), repeatability=1).outcome == "not_checked"
    assert judge(count, as_table(3), as_table(2), repeatability=0).outcome == "differs"


def test_nothing_excuses_an_exact_field():
    exact = rule("count", limit=0, inverts=True)
    assert judge(exact, as_table(2.001), as_table(2), 1e20, repeatability=1).outcome == "differs"


def test_carrying_keeps_the_model():
    ours, turn = solution(), np.eye(3) + np.tri(3) / 4
    pattern, phi = carry(ours["loadings"], "pattern", turn), carry(ours["phi"], "phi", turn)
    np.testing.assert_allclose(pattern @ phi, carry(ours["structure"], "structure", turn))


def test_where_r_does_not_repeat_an_order_of_rows_only_that_order_is_excused():
    theirs = {"items": pd.DataFrame({"loading": [0.7, 0.7, 0.2]}, list("abc"))}
    ours = theirs["items"].loc[list("bac")]

    def outcome(table, unsorted):
        return diff([rule("items")], {"items": table}, theirs, SIGNS, unsorted=unsorted).outcome

    assert outcome(ours, ["items"]) == "undetermined"
    assert outcome(ours, []) == "differs"
    assert outcome(ours + 1e-6, ["items"]) == "differs"
    assert outcome(ours.set_axis(list("cab")), ["items"]) == "differs"
