"""Going on past a broken statement, and never on stale data."""

import pytest

from parity.evidence.validation import verdict_of
from parity.migration.trace.script import read_script

HARMLESS = """Let's look at the cars, shall we
library(not.a.package)
suppressMessages({ library(nor.this); library("psych", lib.loc = "/no/library") })
install.packages("anything"); devtools::install_github("some/thing")
speed <- undefined + 1
fast <- subset(cars, speed > 10)
plot(fast$speed, fast$dist
first <- cor(fast)
plot(fast, col = undefined)
scale <- undefined
scaled <- scale(fast)
speed <- fast$speed
for (i in undefined) i
total <- 0; for (i in 1:3) total <- total + i
second <- cor(speed, fast$dist * total)
     speed  dist
[1,]  4.25 17.75
fancy_plot(fast)
recurse <- function() recurse()
recurse()
names(fast) <- scan(what = "")
'x' 'y'

pasted <- read.table(stdin(), header = TRUE)
a b
1 2
2 1
3 5

few <- scan(n = 3)
1
2 4
stopifnot(identical(names(fast), c("x", "y")), few == c(1, 2, 4), nrow(pasted) == 3)
KMO(cbind(pasted, few)[c(1:3, 1), ] + c(0, 0, 0, 1:9))
report <- function(x) { fit <- prcomp(x); plot(undefined); cat("done") }; report(cars)
own <- "stats"; stopifnot(require(own, char = TRUE)); if (require(not.a.package)) cleaned(cars)
tryCatch(nor.this::cleaned(cars), error = function(problem) cars)
try(cleaned(cars)); try(stop("its own"))
-data(trees); cov(trees)
"""


@pytest.fixture(scope="module")
def harmless(migrated):
    return migrated(HARMLESS)


def reasons(done):
    return {one.place.line: one.reason.code.rpartition(".")[2] for one in done.record.skipped}


def test_lines_that_feed_no_call_are_listed_and_do_not_keep_it_from_passing(harmless):
    assert reasons(harmless) == {
        **dict.fromkeys([1, 7, 16], "syntax"),
        **dict.fromkeys([2, 3], "package"),
        **dict.fromkeys([5, 9, 10, 13, 20, 35, 39], "error"),
        18: "function",
    }
    assert [call.place.line for call in harmless.record.calls] == [8, 11, 15, 34, 35, 39]
    assert (harmless.record.finished, harmless.passes) == (True, True)
    assert harmless.failing_tests() == []


def test_every_absent_package_is_named_at_once_with_the_remedy(harmless):
    absent = harmless.record.adjustments[0]
    assert absent.note.values["names"] == ["not.a.package", "nor.this"]
    assert "--r system" in absent.note.text


def test_a_scripts_own_way_round_an_absent_package_is_reported(harmless):
    rounds = {one.place.line: one.note.values["name"] for one in harmless.record.adjustments[1:]}
    assert rounds == {36: "not.a.package", 37: "nor.this", 38: "cleaned"}


def test_pasted_output_is_one_entry_and_stays_out_of_the_evidence(harmless):
    (pasted,) = [one for one in harmless.record.skipped if one.place.line == 16]
    assert pasted.last_line == 17
    assert "17.75" not in harmless.record.model_dump_json()


# Each starts with x <- cars, and ends in a call that would run on stale data.
STALE = {
    "a failed assignment": "x <- clean(x)\ncor(x)",
    "part of a table": "x$dist[undefined] <- NA\ncor(x)",
    "its names": "names(x)[3] <- undefined\ncor(x)",
    "to the right": "undefined -> x\ncor(x)",
    "down a chain": "x <- undefined\ny <- x * 2\nz <- y\ncor(z)",
    "a built-in data set": "trees <- undefined\ncor(trees)",
    "one that was changed": "women <- x\n{ undefined; data(women) }\ncor(women)",
    "one half changed": "{ data(rock); undefined; rock <- rock[1:9, ] }\ncor(rock)",
    "half a loop": "for (i in 1:3) x[[i]] <- x[[i]] * 2\ncor(x)",
    "a function's side effect": "f <- function() { undefined; x <<- x[1:9, ] }\nf()\ncor(x)",
    "an environment": "e <- new.env(); e$x <- x\nf <- function() e$x <- no\nf()\ncor(e$x)",
    "one handed on": "e <- new.env(); e$x <- x\nf <- function(to) to$x <- no\nf(e)\ncor(e$x)",
    "assign": "assign(paste0('x'), undefined)\ncor(x)",
    "load": "load('absent.RData')\ncor(x)",
    "source": "source('absent.R')\ncor(x)",
    "attach": "attach(x)\nattach(undefined)\ncor(speed, dist)",
    "read in a function": "f <- function() cor(x)\nx <- undefined\nf()",
    "read by name": "x <- undefined\nsapply(list(get('x')), cor)",
    "read under try": "x <- undefined\ntry(stats::cor(x))",
    "read by a formula": "v <- x$speed; w <- x$dist\nv <- undefined\nprcomp(~ v + w)",
    "named like a function": "df <- x\ndf <- undefined\ncor(df)",
    "a line that does not parse": "x <- x[1:9, ]]\ncor(x)",
    "with =": "x[1, 2] = 3 4\ncor(x)",
    "a broken loop": "for (i in 1:2) {\n  a b\n  x[i, ] <- 0\n}\ncor(x)",
    "a stranded else": "if (FALSE) { y <- 1 }\nelse { x <- x[1:9, ] }\ncor(x)",
    "a broken pipe": "x <- x |>\n  head(9 9) |>\n  tail(5)\ncor(x)",
    "a broken function": "f <- identity\nf <- function(t) {\n  t[1:9, ]]\n}\ncor(f(x))",
    "a file": "write.csv(x, 'x.csv')\nwrite.csv(undefined, 'x.csv')\ncor(read.csv('x.csv'))",
    "in a loop": "saveRDS(x, 'x1')\nfor (k in no) saveRDS(x, paste0('x', k))\ncor(readRDS('x1'))",
    "a shell": "write.csv(x, 'y.csv')\nsystem('true')\ncor(read.csv('y.csv'))",
    "random draws": "set.seed(1)\nsample(undefined)\ncor(x[sample(50, 9), ])",
    "the call itself, unparsed": "fit <- prcomp(x, scale. = TRUE))",
    "the call itself, in a plot": "not.a.function(cor(x))",
    "the rest of a function": "f <- function() { if (TRUE) { 1; undefined }; cor(x) }\nf()",
    "an inner function": "f <- function() { g <- \\() cor(x); h <- \\() g(); no; h() }\nf()",
    "the rest of a loop": "for (i in 1:2) { if (i == 2) cor(x); undefined }",
    "a function's next call": "f <- function(k) { if (k) cor(x); undefined }\n{ f(0); f(1) }",
}


@pytest.fixture(scope="module")
def stale(migrated):
    """One script, since R takes a second to start. Gives the last line of each case."""
    lines, ends = [], {}
    for name, code in STALE.items():
        lines += ["rm(list = ls()); set.seed(1); x <- cars", *code.splitlines()]
        ends[name] = len(lines)
    return migrated("\n".join([*lines, "set.seed(2); cov(women[sample(15, 9), ])"])), ends


@pytest.mark.parametrize("name", STALE)
def test_a_call_on_what_a_skipped_statement_would_have_changed_is_not_checked(stale, name):
    done, ends = stale
    assert done.on_line(ends[name]) == []
    assert ends[name] in [gap.place.line for gap in done.record.gaps]


def test_the_verdict_is_then_incomplete_and_sound_calls_are_still_ported(stale):
    done, ends = stale
    assert verdict_of(one.outcome for one in done.comparisons) == "incomplete"
    assert [call.status for call in done.record.calls] == ["ported"]
    (gap,) = [gap for gap in done.record.gaps if gap.place.line == ends["down a chain"]]
    assert gap.note.values == {"name": "z", "cause": f"analysis.R:{ends['down a chain'] - 3}"}


def test_a_sourced_file_goes_on_too_unless_the_script_catches_its_error(migrated, tmp_path):
    (tmp_path / "helpers.R").write_text("plot(undefined)\nx <- cars\n")
    (tmp_path / "a.R").write_text(
        "stopifnot(inherits(try(source('helpers.R')), 'try-error'), !exists('x'))\n"
        "source('helpers.R')\ncor(x)\n"
    )
    done = migrated(tmp_path / "a.R")
    assert [str(one.place) for one in done.record.skipped] == ["helpers.R:1"]
    assert done.passes


def test_a_copy_of_the_console_runs_without_its_prompts(migrated):
    done = migrated("> x <- cor(cars,\n+   method = 's')\n> x[2]\n[1] 0.8303568\n")
    assert (done.record.ported, done.passes, reasons(done)) == (1, True, {4: "syntax"})


def test_a_quarto_chunk_that_is_switched_off_is_not_run(tmp_path):
    (tmp_path / "a.qmd").write_text("```{r}\n#| eval: false\noff\n```\n```{r}\non\n```")
    code = read_script(tmp_path / "a.qmd").lines
    assert ("off" in code, code.index("on")) == (False, 5)


def test_psych_is_attached_where_the_script_takes_it_for_granted(migrated):
    done = migrated("fit <- principal(attitude, 2)")
    assert [one.note.code for one in done.record.adjustments] == ["migration.adjusted.psych"]
    assert (done.record.ported, done.passes) == (1, True)
