# Each measure takes two columns, or a table of counts.

# Empty levels are dropped first: they would change tau-c, and turn tau and V into NaN.
observed_table <- function(x, y, usena = "no") {
  counts <- if (is.null(y)) as.table(x) else table(x, y, exclude = if (usena == "no") c(NA, NaN), useNA = usena)
  counts[rowSums(counts) > 0, colSums(counts) > 0, drop = FALSE]
}

with_limits <- function(found, ..., conf.level = NULL) {
  found <- unname(found)
  list(value = found[1], limits = if (!is.null(conf.level)) found[2:3])
}

# DescTools fails or gives Inf on a table for which the measure has no divisor. That is NA here.
measure_with <- function(measure, defined = function(counts) length(counts) > 0) {
  function(x, y = NULL, ..., usena = "no") {
    counts <- observed_table(x, y, usena)
    with_limits(if (defined(counts)) measure(counts, ...) else NA_real_, ...)
  }
}

both_vary <- function(counts) min(dim(counts)) > 1

parity_goodman_kruskal_lambda <- measure_with(\(...) DescTools::Lambda(...))
parity_goodman_kruskal_tau <- measure_with(\(...) DescTools::GoodmanKruskalTau(...))
parity_goodman_kruskal_gamma <- measure_with(\(...) DescTools::GoodmanKruskalGamma(...))
parity_kendall_tau_a <- measure_with(\(...) DescTools::KendallTauA(...))
parity_kendall_tau_b <- measure_with(\(...) DescTools::KendallTauB(...), both_vary)
parity_stuart_tau_c <- measure_with(\(...) DescTools::StuartTauC(...))

# The variance of tau-a as Samara and Randles define it, from DescTools' counts of each case's pairs.
parity_kendall_tau_a_corrected <- function(x, y = NULL, conf.level) {
  counts <- observed_table(x, y)
  n <- sum(counts)
  tau <- DescTools::KendallTauA(counts)
  excess <- with(DescTools::ConDisPairs(counts), rep(pi.c - pi.d, counts))
  variance <- 2 / (n * (n - 1)) * (2 * (n - 2) / (n * (n - 1)) * stats::var(excess) + 1 - tau^2)
  list(limits = pmin(1, pmax(-1, tau + c(-1, 1) * stats::qnorm((1 + conf.level) / 2) * sqrt(variance))))
}

# The large-sample variance of tau-b, in the form that Brown and Benedetti (1977) give it.
parity_kendall_tau_b_corrected <- function(x, y = NULL, conf.level) {
  counts <- observed_table(x, y)
  n <- sum(counts)
  tau <- DescTools::KendallTauB(counts)
  untied <- n^2 - c(sum(rowSums(counts)^2), sum(colSums(counts)^2))
  excess <- with(DescTools::ConDisPairs(counts), pi.c - pi.d)
  terms <- 2 * sqrt(prod(untied)) * excess + tau * outer(rowSums(counts) * untied[2], colSums(counts) * untied[1], "+")
  variance <- sum(counts * (terms - sum(counts * terms) / n)^2) / prod(untied)^2
  list(limits = pmin(1, pmax(-1, tau + c(-1, 1) * stats::qnorm((1 + conf.level) / 2) * sqrt(variance))))
}

parity_cramer_v <- function(x, y = NULL, correct = FALSE, conf.level = NULL, method = "ncchisq", usena = "no") {
  counts <- observed_table(x, y, usena)
  defined <- both_vary(counts) && (!correct || max(dim(counts)) < sum(counts))
  cramer <- function(...) if (defined) unname(DescTools::CramerV(counts, correct = correct, ...)) else NA_real_
  if (is.null(conf.level)) return(list(square = cramer()^2, limits = NULL))
  # A chi-square too small for any upper limit sends DescTools into an endless loop.
  df <- prod(dim(counts) - 1)
  chisq <- if (defined) suppressWarnings(stats::chisq.test(counts, correct = FALSE)$statistic)
  limits <- if (defined && startsWith(method, "nc") && stats::pchisq(chisq, df) < (1 - conf.level) / 2) {
    rep(sqrt((method == "ncchisqadj") * df / (sum(counts) * (min(dim(counts)) - 1))), 2)
  } else {
    cramer(conf.level = conf.level, method = method)[2:3]
  }
  list(square = cramer()^2, limits = limits)
}

# Eta squared is the R squared of the numbers y on the groups x, and epsilon squared the adjusted one.
parity_correlation_ratio <- function(x, y, correct = FALSE) {
  rows <- droplevels(stats::na.omit(data.frame(x = factor(x), y = as.numeric(y))))
  if (nlevels(rows$x) < 2 || length(unique(rows$y)) < 2) return(list(square = NA_real_))
  # lm() does not centre, and would lose the digits of a spread that is small beside the mean.
  fit <- summary(stats::lm(scale(y) ~ x, rows))
  list(square = max(0, if (correct) fit$adj.r.squared else fit$r.squared))
}
