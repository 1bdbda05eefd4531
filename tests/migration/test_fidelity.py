"""A port must follow the script on other data too, or say where it does not."""

import shutil

import numpy as np
import pandas as pd
import pytest

from parity.migration.emit.helpers import indicators
from tests.support import DATA

MARKS = ("SAVED from", "FIXED", "MATCHED", "NOT PORTED")

FOLLOWED = """library(psych)
d <- read.csv("d.csv")
d$a[d$a == 99] <- NA
attach(d)
attached <- cor(a, b, use = "complete.obs")
detach(d)
inside <- with(d, cor(a, c, use = "complete.obs"))
for (level in 1) {
  part <- na.omit(d[d$g == level, 1:4])
  fit <- do.call(pca, list(part, nfactors = 2))
}
d$high <- ifelse(d$a > 0, 1, 0)
d$mean <- rowMeans(d[, c("a", "b")])
derived <- cor(d[, c("c", "high", "mean")], use = "pairwise.complete.obs")
unequal <- cor(subset(d, a != 0, select = b:e))
whole <- na.omit(d[1:4])
components <- prcomp(scale(whole))
tested <- cortest.bartlett(cor(whole), n = dim(whole)[1])
both <- princomp(whole)
turned <- varimax(both$loadings[, 1:2] %*% diag(both$sdev[1:2]))
apart <- dist(predict(both))
counted <- cor(1 * (d[1:3] > 0), as.numeric(d$a > 1), use = "complete.obs")
shares <- cor(colMeans(d[1:4] > 0, na.rm = TRUE), c(mean(d$a > 0, na.rm = TRUE), 1, 3, 2))
d$rounded <- as.character(round(d$a))
ones <- cor(d[which(d$rounded == "1"), 2:4])
tests <- corr.test(d[1:4], method = "spearman")
from_tests <- KMO(round(tests$r, 3))
from_others <- eigen(lowerCor(d[1:4]) + cov.wt(whole, cor = TRUE)$cor)
for (rows in c("pair", "complete")) shortened <- cor(d[1:3], use = rows)
d$both <- ifelse(d$a > 0 & d$b > 0, 1, 0); d$other <- ifelse(d$b != round(d$a), d$c, 0)
d$flag <- d$b > d$a; d$true <- as.logical(round(d$a)); d$rank <- rank(d$a)
recoded <- cor(d[c("e", "both", "other", "flag", "true", "rank")], use = "pair")
weighted <- cov(whole * mean(d$flag, na.rm = TRUE))
positive <- cor(d[d$a > 0, 2:4], use = "pair"); kept <- d$a > 0 | d$b > 1
write.csv(d[kept & d$c < 1, 1:3], "kept.csv", row.names = FALSE)
write.csv(d$b[d$a < 0], "b.csv", row.names = FALSE)
odd <- which(d$g == 2 & !is.na(d$b) & nrow(d) < 70)
sizes <- cor(c(nrow(d[-odd, ]), nrow(d[-which(d$rank < 70 - nrow(d)), ]), 5), 1:3)
tree <- hclust(apart); fitness <- cor(apart, cophenetic(tree))
padded <- princomp(~ a + b + c, d, na.action = na.exclude, cor = "TRUE")
twice <- cor(cbind(whole, whole[1:2])); unnamed <- cov(cbind(1:nrow(whole), as.matrix(whole)))
scale(whole, center = TRUE, scale = FALSE); yes <- 9; truthy <- princomp(whole, cor = yes)
half <- as.data.frame(unname(cov(whole))); rownames(half) <- NULL; mirrored <- eigen(half + t(half))
leave <- function() { cat("done"); q("no") }
if (!interactive()) leave()
"""


def write_data(folder, changed):
    """Synthetic. The changed data have other rows, missing values, a new site and a new column."""
    rng, rows = np.random.default_rng(int(changed)), 75 if changed else 60
    common = rng.normal(size=(rows, 2)) @ [[1, 1, 1, 0.2, 0.3, 0.1], [0.1, 0.3, 0.2, 1, 1, 1]]
    values = (common + rng.normal(size=(rows, 6)) * [0.5, 0.6, 1, 0.5, 1.1, 0.6]).round(3)
    people = pd.DataFrame(values, columns=["q1", "q2", "q3", "q4", "q5", "Home Score"])
    people.insert(0, "site", rng.choice(["north", "south", "west", "hill"][: 3 + changed], rows))
    people.insert(0, "id", [f"p{number}" for number in rng.permutation(rows)])
    sites = pd.DataFrame({"site": ["west", "east", "north"], "size": [3.5, 1, 9]})
    letters = people.iloc[:, 2:6].set_axis(list("abce"), axis=1).assign(g=1 + people.index % 2)
    if changed:
        people = people.assign(
            q1=people["q1"].mask(people.index % 9 == 2), q6=rng.normal(size=rows)
        )
        letters = letters.assign(a=letters["a"].mask(letters.index < 5, 99), h=1.5)
    gaps = letters[["b", "c", "e"]].assign(
        k=rng.integers(1, 6, rows), s=rng.choice(["n", "s", "h" if changed else "w"], rows)
    )
    gaps["t"] = rng.choice(["u", "v"], rows)
    for name, every in {"b": 9, "k": 11, "s": 13}.items() if changed else ():
        gaps[name] = gaps[name].convert_dtypes().mask(gaps.index % every == 2)
    gaps.to_csv(folder / "gaps.csv", index=False, na_rep="NA")
    people.to_csv(folder / "people.csv", index=False)
    letters.to_csv(folder / "d.csv", index=False)
    sites.to_csv(folder / "sites.csv", index=False, sep=";")
    sites.to_excel(folder / "sites.xlsx", index=False)


@pytest.mark.parametrize("name", ["followed", "base", "tidy", "gaps"])
def test_a_port_gives_rs_results_and_files_on_other_data(migrated, tmp_path, name):
    script = tmp_path / "analysis.R"
    idioms = DATA / "scripts" / "idioms" / f"{name}.R"
    script.write_text(FOLLOWED if name == "followed" else idioms.read_text())
    write_data(tmp_path, changed=False)
    first = migrated(script, install=name in ("tidy", "gaps"))
    assert first.passes
    assert not first.record.skipped
    assert first.record.left_out == []
    assert [mark for mark in MARKS if mark in first.code] == [], first.code
    assert all(call.follows_data for call in first.record.calls)

    write_data(tmp_path, changed=True)
    second = migrated(script, install=name in ("tidy", "gaps"))
    assert second.passes
    assert all(one.path for one in second.record.written)
    shutil.copy(first.out / "analysis.py", second.out)
    assert second.failing_tests() == []


def test_dummy_columns_have_one_for_missing_values():
    table = pd.DataFrame({"k": [1, None, 2], "t": list("uvu")})
    in_r = {"k_1": [1, None, 0], "k_2": [0, None, 1], "k_NA": [0, 1, 0]}
    in_r |= {"t_u": [1, 0, 1], "t_v": [0, 1, 0]}
    pd.testing.assert_frame_equal(indicators(table, False), pd.DataFrame(in_r), check_dtype=False)


MARKED = """x <- attitude
cor(x[, grep("^r", names(x))])
cor(x[, colMeans(x) > 60])
wide <- unname(mapply(fivenum, x)[3, ] > 60)
cor(x[, wide])
cor(list2DF(x[3:1]))
cor(stack(x)[1:9, 1], 1:9)
for (k in 2:5) cor(jitter(as.matrix(x[1:k * 5, ])))
lapply(list(x), mad)
df <- data.frame(a = 1:3); do.call("lm", list(a ~ 1, df)); lapply(df, length)
for (name in "x") assign(name, na.omit(get(name)))
cov(x)
main <- function() { if (TRUE) quit(); cov(x); quit() }
main()
"""


@pytest.fixture(scope="module")
def marked(migrated):
    return migrated(MARKED)


@pytest.mark.parametrize(
    ("line", "mark"),
    [(2, ""), (3, ""), (5, "FIXED"), (6, "MATCHED"), (7, "SAVED"), (8, "SAVED"), (12, "MATCHED")],
)
def test_what_does_not_follow_the_data_is_marked(marked, line, mark):
    assert {call.follows_data for call in marked.on_line(line)} == {not mark}
    heading = f"# Line {line - 1 if line in (5, 12) else line}:"
    comments = "".join(part for part in marked.code.split("\n\n") if heading in part)
    assert mark in comments
    assert marked.failing_tests() == []


def test_a_loop_over_saved_values_stays_a_loop_with_one_file(marked):
    assert len(marked.on_line(8)) == 4
    assert marked.code.count("# Line 8:") == 2
    assert sum("jitter" in one.source for one in marked.record.inputs) == 1


def test_other_statistics_are_listed_when_handed_to_another_function(marked):
    assert {"stats::mad", "stats::lm"} <= {one.function for one in marked.record.others}


def test_a_quit_that_leaves_code_unrun_is_a_stop(marked):
    assert [one.note.code for one in marked.record.gaps] == ["migration.stopped.quit"]
