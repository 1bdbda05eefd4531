"""Nothing passes by being left out, and validate.toml says what may be."""

import pytest

from parity.errors import InputError
from parity.pairing.config import load_config

SCRIPT = """
    x <- c(a = 1, b = 4, c = 9)
    total <- sum(x)
    line <- lm(dist ~ speed, cars)
    pca <- prcomp(cbind(1:4, c(2, 1, 4, 3)))
    noise <- rnorm(3)
    twice <- 2 * noise
    write.csv(x, "x.csv")
    plot(no_such_thing)
"""
PORT = """
x = {"c": 9, "a": 1, "b": 4}
Total = 14
slope = 3.93241
pca = {"loadings": [[0.5**0.5, 0.5**0.5], [0.5**0.5, -(0.5**0.5)]]}
twice = [1, 2, 3]
with open("x.csv", "w") as file:
    file.write(",x\\na,1\\nb,4\\nc,9\\n")
"""
CONFIG = """
[[pair]]
r = "coef(line)[2]"
python = "slope"
tolerance = 1e-5
reason = "It is typed in."

[[ignore]]
line = 9
reason = "A plot."
"""


@pytest.fixture(scope="module")
def small(study):
    return study(SCRIPT, ["coef(line)[2]", "nothing"])


def test_with_its_config_it_passes_and_says_what_is_looser(small):
    done = small.validate(PORT, CONFIG)
    assert done.verdict == "pass"
    assert list(done.pairs) == ["x", "total", "coef(line)[2]", "pca", "x.csv"]
    assert done.unpaired("caveat") == dict.fromkeys(("noise", "twice"), "pairing.left.unseeded")
    allowances = [(one.reason, one.looser) for one in done.evidence.pairing.allowances]
    assert allowances == [("It is typed in.", True), ("A plot.", True)]
    assert done.toml.startswith(CONFIG.strip())
    again = small.validate(PORT, done.toml)
    assert (again.outcomes, again.toml) == (done.outcomes, done.toml)


def test_without_it_the_model_and_the_skipped_line_are_gaps(small):
    done = small.validate(PORT)
    assert (done.verdict, done.having("not_checked")) == (
        "incomplete",
        ["analysis.R:9", "line (R)"],
    )
    assert '# [[ignore]]\n# r = "line"' in done.toml
    assert "# line = 9" in done.toml


@pytest.mark.parametrize(
    ("right", "wrong", "gaps"),
    [
        ("pca = ", "other = ", ["pca (R)"]),
        ("pca = {", "pca = 'fitted'; _ = {", ["pca"]),
        ('"x.csv"', '"y.csv"', ["x.csv (R)", "y.csv (Python)"]),
        ("slope =", "gradient =", ["slope (Python)"]),
        ("twice = [1, 2, 3]", "twice = 1 / 0", ["analysis.py:6"]),
        ("twice = [1, 2, 3]", "raise SystemExit(2)", ["analysis.py:6"]),
        ("twice = [1, 2, 3]", "import os; os._exit(0)", ["analysis.py"]),
        ("Total = 14", "Total = = 14", ["analysis.py:3"]),
    ],
)
def test_what_is_missing_makes_it_incomplete(small, right, wrong, gaps):
    done = small.validate(PORT.replace(right, wrong), CONFIG)
    assert (done.verdict, done.having("not_checked")) == ("incomplete", gaps)


def test_no_pair_at_all_is_incomplete(study):
    done = study("a <- 1").validate("b = 1")
    assert done.verdict == "incomplete"
    assert done.evidence.validation.comparisons[0].checks[0].remark.code == "pairing.gap.no_pair"


def test_a_script_that_hangs_is_stopped(small):
    done = small.validate("import time; time.sleep(600)", CONFIG, time_limit=0.5)
    assert (done.verdict, done.evidence.pairing.python.stop.note.code) == (
        "incomplete",
        "pairing.stopped.late",
    )


def test_an_expression_that_fails_is_a_gap(small):
    done = small.validate(PORT, f'{CONFIG}[[pair]]\nr = "nothing"\npython = "Total"')
    assert done.having("not_checked") == ["nothing (R)"]


def test_the_variables_of_main_count(small):
    body = "".join(f"    {line}\n" for line in PORT.splitlines())
    done = small.validate(f'def main():\n{body}\nif __name__ == "__main__":\n    main()', CONFIG)
    assert (done.verdict, done.pairs["total"].python_place.line) == ("pass", 4)


def test_python_cannot_copy_what_r_once_wrote(small):
    (earlier := small.home / "x.csv").write_text(",x\na,1\nb,4\nc,9\n", encoding="utf-8")
    done = small.validate(f"print(open('x.csv').read())\n{PORT}", CONFIG)
    earlier.unlink()
    assert "FileNotFoundError" in done.evidence.pairing.python.stop.note.text


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ('[[pair]]\nr = "a"\ntolerance = 0.1', "need a reason"),
        ('[[pair]]\nr = "a"\ntolerance = -1\nreason = "x"', "greater than 0"),
        ('[[ignore]]\nr = "a"\nreason = " "', "needs a reason"),
        ('[[ignore]]\nreason = "x"', "give one of"),
        ('[[pairs]]\nr = "a"', "pairs: there is no such key"),
        ("r = ", "not valid TOML"),
    ],
)
def test_a_config_that_cannot_be_used_is_refused(tmp_path, text, told):
    (path := tmp_path / "validate.toml").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=told):
        load_config(path)


def test_only_what_chance_decides_is_set_aside(study, data):
    script = """
        x <- na.omit(read.csv("x.csv"))
        pca <- prcomp(x)
        suggested <- psych::fa.parallel(x, fa = "pc", n.iter = 2)
        k <- suggested$ncomp
        spread <- sum(pca$sdev[seq_len(min(k, 1))])
        test <- psych::cortest.bartlett(cor(x), nrow(x))
        km <- kmeans(x, 2)
    """
    done = study(script, x=data).validate("k = 99\nspread = -1\ntest = {'df': 0}\npca = 'none'")
    assert set(done.unpaired("caveat")) == {"suggested", "k"}
    assert done.having("differs") == ["spread", "test$df"]
    assert done.having("not_checked") == ["km (R)", "pca"]


def test_lists_named_by_cases_keep_the_names_out_of_the_evidence(study):
    done = study("""
        people <- data.frame(who = c("Qiu", "Tanaka", "Okoye"), team = c("red", "red", "blue"))
        people$age <- c(31, 45, 28)
        by_person <- split(people, people$who)
        ages <- lapply(by_person, function(one) one$age)
        by_team <- split(people["age"], people$team)
    """).validate("""
import pandas as pd
people = pd.DataFrame({"who": ["Qiu", "Tanaka", "Okoye"], "team": ["red", "red", "blue"]})
people["age"] = [31, 45, 28]
by_person = dict(iter(people.groupby("who")))
ages = {who: one["age"].iloc[0] + (who == "Qiu") for who, one in by_person.items()}
by_team = dict(iter(people[["age"]].groupby(people["team"])))
""")
    assert done.having("differs") == ["ages[[2]]"]
    assert {"by_person[[3]]", "by_team$red"} <= set(done.pairs)
    mailed = done.evidence.to_json().decode() + done.toml
    assert [who for who in ("Qiu", "Tanaka", "Okoye") if who in mailed] == []
