import numpy as np
import pandas as pd
import pytest

import parity
from parity.validation.comparison import Case, compare_case
from parity.validation.engines import from_python
from parity.validation.specs.project import PROJECT
from parity.validation.specs.registry import procedure_for
from tests.support import DATA

QUICK = {"iterations": 3, "bootstrap": 0, "listed_pairs": 4}


@pytest.fixture(scope="module")
def table(dataset):
    made = {
        "demo": parity.demo_table,
        "provinces": lambda: pd.read_csv(DATA / "examples" / "provinces.csv"),
        "bfi": lambda: dataset("bfi", "psych").iloc[:400, np.r_[:10, 25:28]],
        "Cars93": lambda: dataset("Cars93", "MASS"),
        "survey": lambda: dataset("survey", "MASS"),
        "matrix": lambda: dataset("mtcars").assign(total=lambda x: x.mpg + x.qsec).corr(),
    }
    return lambda name: made[name]() if name in made else dataset(name)


def faults(case, r):
    comparison = compare_case(case, r)
    parts = [*comparison.checks, *comparison.deviations]
    return [part for part in parts if part.outcome in ("differs", "not_checked")]


@pytest.mark.parametrize(
    ("name", "keys"),
    [
        ("demo", {"ranking": True}),
        ("iris", {}),
        ("mtcars", {"signed": True, "linkage": "ward.D2", "rule": "elbow", "prefer": ["wt"]}),
        ("mtcars", {"model_on": "all", "correlation": "kendall", "case_groups": 3}),
        ("Cars93", {"pin": ["Manufacturer"], "exclude": ["RPM"], "rule": "kaiser"}),
        ("USJudgeRatings", {"model_on": "all", "factors": 2}),
        ("provinces", {"model_on": "all", "ranking": True}),
        ("provinces", {"model_on": "all", "q_type": True, "scaling": "range"}),
        ("bfi", {"correlation": "polychoric", "extraction": "minres", "rotations": ["oblimin"]}),
        (
            "survey",
            {
                "correlation": "spearman",
                "deletion": "listwise",
                "levels": {"Exer": ["None", "Some", "Freq"]},
            },
        ),
        ("matrix", {"n_obs": 32, "k": 3}),
        ("matrix", {"n_obs": 100_000, "rule": "variance"}),
    ],
)
def test_r_agrees_on_the_whole_project_and_on_every_call(r, table, name, keys):
    arguments = {"x": table(name), **QUICK, **keys}
    found = parity.screen(**arguments)
    assert faults(Case(PROJECT, arguments, python=from_python(PROJECT, found)), r) == []
    for call in found.calls:
        procedure = procedure_for(call.function)
        answer = from_python(procedure, call.result)
        assert faults(Case(procedure, call.arguments, python=answer), r) == []


@pytest.mark.parametrize("seed", range(6))
def test_r_makes_the_same_decisions_on_a_messy_table(r, seed):
    random = np.random.default_rng(seed)
    rows = int(random.choice([9, 25, 120]))
    values = random.standard_normal((rows, 2)) @ random.standard_normal((2, 7))
    frame = pd.DataFrame(values + 0.4 * random.standard_normal((rows, 7)), columns=list("abcdefg"))
    frame = frame.assign(
        rating=frame.a.round().clip(-2, 2),
        total=frame.b + frame.c,
        doubled=2 * frame.d,
        colour=random.choice(["红", "绿", "蓝"], rows),
        answer=np.where(frame.e > 0, "yes", "no"),
        flat=1.0,
    )
    frame = frame.mask(random.random(frame.shape) < random.choice([0, 0.05, 0.3], frame.shape[1]))
    shuffled = frame[random.permutation(frame.columns)]
    assert faults(Case(PROJECT, {"x": shuffled, **QUICK}), r) == []


def test_a_different_decision_is_caught(r, dataset):
    arguments = {"x": dataset("mtcars"), **QUICK}
    other = from_python(PROJECT, parity.screen(**arguments, fuzzy_level=0.95))
    caught = {check.rule.field for check in faults(Case(PROJECT, arguments, python=other), r)}
    assert {"fuzzy_clusters", "stand_ins", "fates"} <= caught
    assert "association" not in caught


def test_rs_defaults_are_ours(r):
    defaults = r.call("get", {"x": "default_settings"}, "screening/settings.R").value
    ours = parity.Settings().flat()
    for key, value in defaults.items():
        assert np.ravel(value).tolist() == np.ravel([] if ours[key] == {} else ours[key]).tolist()


@pytest.mark.parametrize("method", ["pearson", "spearman", "kendall"])
@pytest.mark.parametrize("incomplete", [1, 2, 3])
def test_associations_whichever_columns_are_incomplete(r, method, incomplete):
    x = pd.DataFrame(np.random.default_rng(1).normal(size=(12, 3)), columns=list("abc"))
    x = x.mask(np.eye(12, 3, dtype=bool) & (np.arange(3) < incomplete))
    given = {"x": x, "kinds": dict.fromkeys(x, "continuous"), "method": method}
    reply = r.call("parity_association_matrix", given, *PROJECT.r_scripts)
    np.testing.assert_allclose(reply.value["matrix"], x.corr(method), atol=1e-12)
