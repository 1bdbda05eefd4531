# Each measure takes two columns, or a table of counts.

# Empty levels are dropped first: they would change tau-c, and turn tau and V into NaN.
observed_table <- function(x, y) {
  counts <- if (is.null(y)) as.table(x) else table(x, y)
  counts[rowSums(counts) > 0, colSums(counts) > 0, drop = FALSE]
}

# DescTools fails or gives Inf on a table for which the measure has no divisor. That is NA here.
measure_with <- function(measure, defined = function(counts) length(counts) > 0) {
  function(x, y = NULL, ...) {
    counts <- observed_table(x, y)
    list(value = if (defined(counts)) unname(measure(counts, ...)) else NA_real_)
  }
}

both_vary <- function(counts) min(dim(counts)) > 1

parity_goodman_kruskal_lambda <- measure_with(\(...) DescTools::Lambda(...))
parity_goodman_kruskal_tau <- measure_with(\(...) DescTools::GoodmanKruskalTau(...))
parity_goodman_kruskal_gamma <- measure_with(\(...) DescTools::GoodmanKruskalGamma(...))
parity_kendall_tau_a <- measure_with(\(...) DescTools::KendallTauA(...))
parity_kendall_tau_b <- measure_with(\(...) DescTools::KendallTauB(...), both_vary)
parity_stuart_tau_c <- measure_with(\(...) DescTools::StuartTauC(...))

parity_cramer_v <- function(x, y = NULL, correct = FALSE) {
  counts <- observed_table(x, y)
  defined <- both_vary(counts) && (!correct || max(dim(counts)) < sum(counts))
  list(square = if (defined) DescTools::CramerV(counts, correct = correct)^2 else NA_real_)
}

# Eta squared is the R squared of the numbers y on the groups x, and epsilon squared the adjusted one.
parity_correlation_ratio <- function(x, y, correct = FALSE) {
  rows <- droplevels(stats::na.omit(data.frame(x = factor(x), y = as.numeric(y))))
  if (nlevels(rows$x) < 2 || length(unique(rows$y)) < 2) return(list(square = NA_real_))
  # lm() does not centre, and would lose the digits of a spread that is small beside the mean.
  fit <- summary(stats::lm(scale(y) ~ x, rows))
  list(square = max(0, if (correct) fit$adj.r.squared else fit$r.squared))
}
