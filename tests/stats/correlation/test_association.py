import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats

import parity
from parity.stats.correlation.association import cramer_v_of, lambda_of, tau_of

ORDINAL = [
    parity.goodman_kruskal_gamma,
    parity.kendall_tau_a,
    parity.kendall_tau_b,
    parity.stuart_tau_c,
]
NOMINAL = [
    *((parity.goodman_kruskal_lambda, {"direction": way}) for way in ("row", "column")),
    (parity.goodman_kruskal_lambda, {}),
    (parity.goodman_kruskal_tau, {"direction": "column"}),
    (parity.goodman_kruskal_tau, {}),
    (parity.cramer_v, {"correct": True}),
    (parity.cramer_v, {}),
]
MEASURES = NOMINAL + [(measure, {}) for measure in ORDINAL]
TABLES = arrays(int, st.tuples(st.integers(1, 5), st.integers(1, 5)), elements=st.integers(0, 9))


@pytest.mark.parametrize(("measure", "options"), MEASURES)
def test_columns_and_tables_equal_desctools(agrees, dataset, measure, options):
    bfi = dataset("bfi", "psych")
    agrees(measure, x=bfi["A2"], y=bfi["education"], **options)
    agrees(measure, x=[1, 1, 1, None], y=[1, 2, 2, 3], **options)
    agrees(measure, x=[1, None], y=[None, 2], **options)
    for table in ([[5, 1, 3], [2, 7, 3]], [[4, 0, 1], [0, 0, 0], [2, 0, 6]], np.eye(3), [[3]]):
        agrees(measure, x=table, **options)


@pytest.mark.parametrize(("measure", "options"), NOMINAL)
def test_nominal_measures_take_text(agrees, dataset, measure, options):
    cars = dataset("Cars93", "MASS")
    agrees(measure, x=cars["Type"], y=cars["AirBags"].astype(str), **options)


@pytest.mark.parametrize("correct", [False, True])
def test_the_correlation_ratio_equals_lm(agrees, dataset, correct):
    cars = dataset("Cars93", "MASS")
    for groups in ("Type", "Manufacturer", "Make"):
        agrees(parity.correlation_ratio, x=cars[groups], y=cars["Luggage.room"], correct=correct)
    for y in (cars["Horsepower"] + 1e13, cars["Price"] * 1e-100, np.full(93, 0.1)):
        agrees(parity.correlation_ratio, x=cars["Type"], y=y, correct=correct)


def test_eta_of_two_groups_is_pearsons_r(dataset):
    cars = dataset("mtcars")
    expected = abs(parity.cor(cars["am"], cars["mpg"]))
    assert parity.correlation_ratio(cars["am"], cars["mpg"]) == pytest.approx(expected)


def test_corrections_take_noise_with_many_levels_for_noise():
    x, y = np.random.default_rng(0).integers(0, 30, (2, 200))
    for measure in (parity.cramer_v, parity.correlation_ratio):
        assert measure(x, y, correct=True) < 0.15 < 0.3 < measure(x, y)


@given(TABLES.filter(np.any))
def test_a_table_and_its_cases_give_the_same(table):
    x, y = np.repeat(np.indices(table.shape).reshape(2, -1), table.ravel(), axis=1)
    for measure, options in MEASURES:
        expected = measure(table, **options)
        assert measure(x, y, **options) == pytest.approx(expected, nan_ok=True, abs=1e-12)
        assert not abs(expected) > 1 + 1e-12


@given(st.lists(TABLES, min_size=1, max_size=4))
def test_tables_may_be_padded_and_stacked(tables):
    stack = np.zeros((len(tables), 5, 5))
    for padded, table in zip(stack, tables, strict=True):
        padded[: len(table), : table.shape[1]] = table
    for stacked, single in [
        (cramer_v_of(stack), lambda table: parity.cramer_v(table, correct=True)),
        (lambda_of(stack, "symmetric"), parity.goodman_kruskal_lambda),
        (tau_of(stack, "row"), parity.goodman_kruskal_tau),
    ]:
        np.testing.assert_allclose(stacked, [single(table) for table in tables], atol=1e-12)


def test_long_measurements_need_no_table():
    x, y = np.random.default_rng(1).normal(size=(2, 20_000)).cumsum(axis=0)
    for measure in ORDINAL:
        assert measure(x, y) == pytest.approx(stats.kendalltau(x, y).statistic)
    with pytest.raises(parity.Refusal, match="20,000 distinct values"):
        parity.cramer_v(x, y)


@pytest.mark.parametrize("measure", ORDINAL)
def test_text_is_never_ordered_by_the_alphabet(agrees, measure):
    words, numbers = pd.Series(["low", "mid", "high"] * 2, name="grade"), np.tile([1, 2, 3], 2)
    for unordered in (words, words.astype("category")):
        with pytest.raises(parity.InputError, match="'grade' have no order"):
            measure(unordered, numbers)
        with pytest.raises(parity.InputError, match="'grade' have no order"):
            measure(pd.crosstab(unordered, numbers))
    graded = pd.Categorical(words, ["none", "low", "mid", "high"], ordered=True)
    expected = measure(numbers, numbers)
    assert measure(graded, numbers) == measure(pd.crosstab(graded, numbers)) == expected
    assert measure(pd.crosstab(words, numbers).loc[["low", "mid", "high"]]) == expected
    agrees(measure, x=graded, y=numbers)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1, 2],), "not a table"),
        (([[1, -2], [3, 4]],), "negative or missing"),
        (([1, 2], [1, 2, 3]), "same rows"),
        (([[1, 2]], [1]), "one column"),
        ((pd.Series([1, 2]), pd.Series([1, 2], index=[1, 0])), "different orders"),
        (([[1]], None, "across"), "'row', 'column'"),
    ],
)
def test_bad_input_says_what_to_do(arguments, message):
    with pytest.raises(parity.InputError, match=message):
        parity.goodman_kruskal_lambda(*arguments)


@pytest.mark.parametrize("function", ["cramer_v", "goodman_kruskal_lambda", "goodman_kruskal_tau"])
def test_a_missing_value_can_count_as_a_level(agrees, function):
    x, y = pd.Series(["a", "b", None, "a", None, "b"] * 3), pd.Series([1, 2, 3, np.nan, 3, 1] * 3)
    agrees(function, x=x, y=y, usena="ifany")
    measure = getattr(parity, function)
    assert measure(x, y, useNA="if") == measure(x.fillna("z"), y.fillna(9)) != measure(x, y)
