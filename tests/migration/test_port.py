"""What a port delivers, and how it reads."""

import re
import runpy
import shutil
import subprocess

import pandas as pd
import pytest
from ruff import find_ruff_bin

from tests.support import DATA

CASES = DATA / "scripts" / "cases"

REPORT = """raw <- read.csv("table.csv", row.names = 1)
head(raw)
pca.fit <- prcomp(raw, scale. = TRUE)
summary(pca.fit)
screeplot(pca.fit)
biplot(pca.fit)
pairs(cor(raw))
round(cor(raw), 2)
tree <- hclust(dist(raw))
png("tree.png"); plot(tree); rect.hclust(tree, k = 3); dev.off()
report <- function(table, factors, turn = "varimax") {
  fit <- factanal(table, factors, rotation = turn)
  heatmap(cov(table))
  cat("p =", fit$PVAL, "\\n")
  fit$uniquenesses
}
for (k in 1:3) print(report(raw, k, "none"))
fit <- princomp(raw)
fit <- princomp(raw, cor = TRUE)
model <- glm(rating ~ raises, data = raw)
write.csv(fit$scores, "scores.csv")
write.csv(AIC(model), "model.csv")
l <- round(2.675 * max(pca.fit$sdev), -1)
shuffled <- prcomp(raw[order(raw$raises, raw$rating), ])
"""


@pytest.fixture(scope="module")
def report(migrated, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    shutil.copy(CASES / "table.csv", folder)
    (folder / "2 final-report.R").write_text(REPORT)
    return migrated(folder / "2 final-report.R")


def test_importing_a_port_computes_its_results_and_does_nothing_else(report, capsys):
    assert report.record.port == "port_2_final_report.py"
    shutil.rmtree(report.out / "output", ignore_errors=True)
    names = runpy.run_path(str(report.out / report.record.port))
    assert (capsys.readouterr().out, (report.out / "output").exists()) == ("", False)
    assert {"raw", "pca_fit", "tree", "fit", "fit_1"} <= set(names)
    assert names["fit"].sdev.max() < 3 < names["fit_1"].sdev.max()


def test_running_a_port_prints_draws_and_writes(report, capsys):
    files = report.run().files
    assert {"scores.csv", "tree.png", "figure_1.png", "figure_2.png"} <= set(files)
    printed = capsys.readouterr().out
    assert "Cumulative Proportion" in printed
    assert printed.count("p = ") == 3
    assert pd.read_csv(files["scores.csv"], index_col=0).index[0] == "p1"


def test_ruff_accepts_a_port_and_its_tests(report):
    for command in (["check"], ["check", "--select", "E4,E7,E9,F"], ["format", "--check"]):
        arguments = [find_ruff_bin(), *command, "--isolated", "--no-cache", "."]
        run = subprocess.run(arguments, cwd=report.out, capture_output=True, text=True, check=False)
        assert run.returncode == 0, run.stdout


def test_loops_and_functions_stay_and_a_repeated_call_is_made_once(report):
    assert 'def report(table, factors, turn="varimax"):' in report.code
    assert "for k in range(1, 4):" in report.code
    assert report.code.count("parity.factanal(") == report.code.count("parity.cor(raw)") == 1
    assert len(report.on_line(12)) == 3
    assert all(call.follows_data for call in report.record.calls[:-1])


def test_all_that_is_not_ported_is_listed_with_a_reason(report):
    left = {one.r: one.reason.code.split(".")[-1] for one in report.record.left_out}
    assert left == {
        "head(raw)": "look",
        "pairs(cor(raw))": "function",
        "heatmap(cov(table))": "function",
        "model <- glm(rating ~ raises, data = raw)": "function",
        'write.csv(AIC(model), "model.csv")': "function",
    }
    assert all(text in report.code for text in left)
    written = {one.name: one.path for one in report.record.written}
    assert written == {"scores.csv": "output/scores.csv", "model.csv": None}
    assert {"stats::glm", "stats::heatmap"} <= {one.function for one in report.record.others}
    assert "stats::biplot" not in {one.function for one in report.record.others}


def test_the_record_pairs_the_scripts_variables_with_the_ports(report):
    record = report.record
    assert {"pca.fit": "pca_fit", "fit": "fit", "l": "l_"}.items() <= record.variables.items()
    assert set(record.absent_variables) == {"model", "k"}
    assert "lm" in record.absent_variables["model"].text


@pytest.mark.parametrize(
    ("old", "new", "failing"),
    [
        ("", "", []),
        ("rotation=turn", 'rotation="varimax"', ["test_factanal_on_line_12"]),
        ("range(1, 4)", "range(1, 3)", ["test_factanal_on_line_12", "test_cov_on_line_13"]),
        ("fit.scores.", "fit.scores.round(4).", ["test_scores_csv"]),
        ('"scores.csv"', '"other.csv"', ["test_scores_csv"]),
    ],
)
def test_the_generated_tests_notice_a_change(report, old, new, failing):
    code, port = report.code, report.out / report.record.port
    assert old in code
    port.write_text(code.replace(old, new), encoding="utf-8")
    try:
        assert report.failing_tests() == failing
    finally:
        port.write_text(code, encoding="utf-8")


IDIOMS = {
    "06_pipe_dot": ['parity.factanal(raw.set_index("id"), factors=2)'],
    "07_positions_become_drop": ["raw.iloc[:, 1:8]"],
    "08_lost_outputs": [".summary())", 'OUTPUT / "scores.csv"', "\nnew = "],
    "12_idioms": ['all_but(raw, raw["rating"] < 45)', ".merge(", "raw.isna().sum() < 5"],
}


def test_common_idioms_keep_the_link_to_the_file(migrated, tmp_path):
    shutil.copy(CASES / "table.csv", tmp_path)
    script = tmp_path / "idioms.R"
    script.write_text("\n".join((CASES / f"{name}.R").read_text() for name in IDIOMS))
    done = migrated(script)
    assert done.passes
    assert {one.path for one in done.record.inputs} == {"data/table.csv"}
    assert all(call.follows_data for call in done.record.calls)
    assert done.record.left_out == []
    code = re.sub(r"\braw_\d", "raw", done.code)
    assert [line for lines in IDIOMS.values() for line in lines if line not in code] == []
    assert done.failing_tests() == []


def test_a_translation_that_gives_another_value_is_not_used(oddities):
    # R counts the cells of a matrix, and the rule takes it for a data frame.
    assert [call.follows_data for call in oddities.on_line(13)] == [False]
    assert [call.follows_data for call in oddities.on_line(14)] == [True, True]
    assert "cells =" not in oddities.code


ODDITIES = """library(psych)
for (turn in c("None", "varimax", "Quartimax")) print(fa(attitude, 2, rotate = turn))
principal(attitude, 2, rotate = "varimx")
tree <- as.hclust(as.dendrogram(hclust(dist(USArrests[1:9, ]))))
groups <- cutree(tree, h = 60)
for (k in 2:5) cutree(tree, k)
squares <- sapply(1:5000, function(at) at^2)
cor(squares, 1:5000)
corr.test(attitude)$p
r <- corr.test(attitude)$r; eigen(r)
draw <- function(turn) biplot(principal(attitude, 2, rotate = turn))
sapply(c("none", "varimax", "promax"), draw)
m <- as.matrix(attitude); x <- attitude[1:(length(m) / 7), ]; cor(x)
for (i in 1:2) { cells <- length(m) * i; print(cor(cars) * cells) }
factanal(attitude, 2, method = "mle"); fa(attitude, 2, fm = "pc"); dist(iris[c(1:3, 51), ])
d <- women; d$near <- jitter(d$height); d$tag <- abbreviate(state.name[1:15]); prcomp(d[1:2])
cor(d[!d$tag %in% "none", 1:2])
d <- cars; d$noise <- jitter(d$speed); cor(d)
"""


@pytest.fixture(scope="module")
def oddities(migrated):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("parity.migration.emit.program._SECONDS", 0)
        done = migrated(ODDITIES)
    assert done.passes
    assert done.failing_tests() == []
    return done


def test_a_rotation_that_psych_passes_over_is_none_with_advice(oddities):
    advised = [one.note.values["rotation"] for one in oddities.record.advice[:3]]
    assert advised == ["None", "Quartimax", "varimx"]
    assert all(call.follows_data for call in oddities.on_line(2) + oddities.on_line(3))
    assert oddities.code.count("parity.fa(") == 2


def test_what_r_passes_over_is_passed_over_with_advice(oddities):
    advised = [one.note.code.split(".")[-1] for one in oddities.record.advice[3:]]
    assert advised == ["ignored", "method", "words"]
    assert [call.follows_data for call in oddities.on_line(15)] == [True] * 3


def test_a_column_with_no_translation_is_blank_unless_a_call_hangs_on_it(oddities):
    follows = [call.follows_data for line in (16, 17, 18) for call in oddities.on_line(line)]
    assert follows == [True, False, False]
    left = [one.reason for one in oddities.record.left_out if one.place.line == 16]
    assert [one.values["names"] for one in left] == [["near"], ["tag"]]


def test_a_tree_that_only_r_made_is_saved_once_and_cut_in_python(oddities):
    cuts = oddities.on_line(5) + oddities.on_line(6)
    assert [(call.status, call.follows_data) for call in cuts] == [("ported", False)] * 5
    assert [one.source for one in oddities.record.inputs].count("tree") == 1
    assert oddities.code.count("parity.cutree(") == 2


def test_a_loop_that_runs_out_of_time_is_listed_and_its_value_saved(oddities):
    left = {one.place.line: one.reason.code for one in oddities.record.left_out}
    assert left[7] == "migration.left_out.slow"
    assert [call.follows_data for call in oddities.on_line(8)] == [False]


def test_the_tests_of_correlations_are_listed_as_not_ported(oddities):
    assert 9 in [one.place.line for one in oddities.record.left_out]
    assert "psych::corr.test" in [one.function for one in oddities.record.others]
    assert 'r = parity.cor(attitude, use="pairwise.complete.obs")' in oddities.code


def test_a_call_that_a_function_only_draws_follows_the_data(oddities):
    assert [call.follows_data for call in oddities.on_line(11)] == [True] * 3
    assert oddities.code.count("parity.principal(") == 2


def test_tables_from_rs_own_files_and_from_the_script_are_named_files(migrated):
    done = migrated(
        'cars2 <- mtcars[1:4]; save(cars2, file = "c.RData"); rm(cars2)\n'
        'load("c.RData"); cor(cars2)\n'
        'typed <- read.table(header = TRUE, text = "a b\\n1 2\\n2 5\\n4 4"); cor(typed)\n'
        "cor(Harman23.cor$cov)\n"
    )
    assert {one.path: one.kind for one in done.record.inputs} == {
        "data/c.RData": "copied",
        "data/typed.csv": "dataset",
        "data/Harman23_cor_cov.csv": "dataset",
    }
    assert all(call.follows_data for call in done.record.calls)
    assert done.failing_tests() == []
