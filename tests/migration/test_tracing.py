import subprocess

import pytest

from parity.evidence.validation import verdict_of
from parity.rbridge.installations import DEFAULT, folder, obtain

AWKWARD = r"""library(psych)
set.seed(3)
evaluations <- 0
counted <- function(x) { evaluations <<- evaluations + 1; x }
fit <- factanal(counted(attitude), 2, rot = "none")
again <- update(fit, factors = 1)
some <- princomp(~ mpg + wt + hp, mtcars, subset = cyl > 4, cor = TRUE)
pass_on <- function(table, unused = stop("forced"), ...) principal(if (TRUE) table else unused, ...)
pca <- pass_on(attitude, nfactors = 1)
several <- list(
  first = cor(cars),
  second = cor(cars, method = "s")
)
each <- lapply(list(women, trees), stats::cov)
noise <- runif(1)
parallel <- fa.parallel(attitude, fa = "pc", n.iter = 3, plot = FALSE)
internal <- alpha(attitude)$total
unnamed <- prcomp(unname(as.matrix(trees)))
tree <- hclust(dist(scale(trees$Girth)))
shown <- withVisible(cor(cars))$visible
for (i in 1:2) { table <- swiss[, i:4]; table <- log(table); looped <- cor(table) }
odd <- stats::setNames(trees, c('say "no"', "line\nbreak", "=1+1"))
`class` <- odd[, c('say "no"', "=1+1")]
`_v0` <- cor(`class`)
local({ cor <- function(x) "mine"; own <<- cor(cars) })
identical <- nrow <- c <- function(...) stop("the script's own")
last <- cov(cars)
results <- list(evaluations, fit, again, some[names(some) != "terms"], pca, several, each, parallel,
                internal, unnamed, tree, shown, looped, own, last, .Random.seed, interactive())
dput(results, "results.txt", control = "exact")
"""


@pytest.fixture(scope="module")
def awkward(migrated, tmp_path_factory):
    script = tmp_path_factory.mktemp("awkward") / 'my "1st".try.R'
    script.write_text(AWKWARD)
    return migrated(script), script


def test_tracing_does_not_change_what_the_script_computes(awkward):
    done, script = awkward
    assert done.record.finished
    traced = (script.parent / "results.txt").read_text()
    (script.parent / "results.txt").unlink()
    environment = {**obtain().environment, "LC_ALL": "C.UTF-8", "MC_CORES": "1"}
    with script.open() as code:
        command = [folder(DEFAULT) / "bin" / "Rscript", "--vanilla", "-"]
        subprocess.run(command, stdin=code, cwd=script.parent, env=environment, check=True)
    assert traced == (script.parent / "results.txt").read_text()


def test_the_scripts_own_calls_are_recorded_with_their_lines_and_no_others(awkward):
    lines = [call.place.line for call in awkward[0].record.calls]
    assert lines == [5, 6, 7, 8, 11, 12, 14, 14, 16, 17, 18, 19, 19, 19, 20, 21, 21, 24, 27]


def test_awkward_names_stay_text_in_a_port_that_runs(awkward):
    done, _ = awkward
    assert done.passes
    assert done.record.tests == 'test_my "1st"_try.py'
    assert done.failing_tests() == []
    assert "v0 = parity.cor(class_)" in done.code
    assert "seed=rng" in done.code
    assert done.record.advice == []


INCOMPLETE = """psych::fa(attitude, 2, smooth = FALSE)
psych::principal(attitude, 0)
try(factanal(trees, 3))
psych::KMO(transform(trees, total = Girth + Height))
psych::cortest.bartlett(cor(trees))
for (i in 1:2000) cor(cars)
parallel::mclapply(1:2, function(i) cov(cars), mc.cores = 2)
RNGkind("Wichmann-Hill"); try(factanal(USJudgeRatings, 3))
psych::fa.parallel(trees, fa = "pc", n.iter = 2, plot = FALSE)
draw <- function(table) {
  tree <- hclust(dist(table))
  stop("defunct")
}
draw(trees)
cov(trees)
"""


@pytest.fixture(scope="module")
def incomplete(migrated):
    return migrated(INCOMPLETE, most_calls=3)


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        (1, "not_checked", "smooth"),
        (2, "not_checked", "nfactors=0 is not valid"),
        (3, "refused", "too many"),
        (4, "refused", "singular"),
        (9, "not_checked", "RNGkind"),
    ],
)
def test_a_call_that_cannot_be_ported_says_why(incomplete, line, status, words):
    (call,) = incomplete.on_line(line)
    assert (call.status, call.python) == (status, None)
    assert words in call.remarks[0].text
    assert f"# Line {line}: " in incomplete.code


def test_a_fit_that_r_gives_up_is_ported_and_held_to_r_with_more_iterations(incomplete):
    (call,) = incomplete.on_line(8)
    assert call.status == "ported"
    assert [one.code for one in call.remarks] == [
        "migration.remark.mended",
        "deviation.optimiser_gave_up.title",
    ]


def test_the_sample_size_that_r_assumes_is_spelt_out_and_questioned(incomplete):
    assert incomplete.on_line(5)[1].python.endswith("n=100)")
    assert incomplete.record.advice[0].note.values == {"given": 100, "rows": 31}


def test_calls_that_were_not_recorded_and_the_stop_are_told_with_their_lines(incomplete):
    loop, fork, stop = incomplete.record.gaps
    assert len(incomplete.on_line(6)) == 3
    assert (loop.place.line, loop.note.values["count"]) == (6, 1997)
    assert (fork.place.line, fork.note.code) == (7, "migration.skipped.forked")
    assert stop.place.line == 12
    assert "defunct" in stop.note.text
    assert verdict_of(one.outcome for one in incomplete.comparisons) == "incomplete"
    assert [call.place.line for call in incomplete.record.calls[-2:]] == [11, 11]
    assert incomplete.failing_tests() == []


@pytest.mark.parametrize(
    ("ending", "words"),
    [
        ("stopifnot(nrow(cars) > 100)", "nrow(cars) > 100 is not TRUE"),
        ('tryCatch(log("a"), error = function(e) stop("no use"))', "no use"),
        ("tools::pskill(Sys.getpid(), tools::SIGKILL)", "SIGKILL"),
    ],
)
def test_a_script_that_ends_early_keeps_what_it_did(migrated, ending, words):
    done = migrated(f"cor(cars)\n{ending}\ncov(cars)\n")
    (stop,) = done.record.gaps
    assert (stop.place.line, done.record.ported, done.passes) == (2, 1, False)
    assert words in stop.note.text


def test_a_syntax_error_gives_its_line(migrated):
    done = migrated("x <- 1\ny <- (2 +\n]\n")
    assert done.record.skipped[0].lines("analysis.R") == "2–3"
    assert (done.record.port, done.passes) == (None, False)


def test_a_script_with_no_mirrored_call_does_not_pass(migrated):
    done = migrated("summary(lm(dist ~ speed, cars))")
    assert [one.note.code for one in done.record.gaps] == ["migration.no_calls"]
    assert (done.record.port, done.passes) == (None, False)


def test_it_is_the_result_that_the_script_got_that_is_compared(migrated):
    done = migrated(
        "home <- getNamespace('stats'); real <- home$cov; unlockBinding('cov', home)\n"
        "home$cov <- function(x) real(x) + 1e-3\n"
        "stats::cov(cars)\n"
    )
    assert [call.status for call in done.record.calls] == ["differs"]
    assert done.failing_tests() == ["test_cov_cars"]
